//! Snowflake IDs for PostgreSQL. The rules are in `snowid_core`; this crate puts them in a server.

use pgrx::{pg_guard, pg_sys};

mod api;
mod convert;
mod copies;
mod horizon;
mod issue;
mod lease;
mod pg;
mod planner;
mod settings;
mod settled;
mod shmem;

pgrx::pg_module_magic!(name, version);

/// Runs once in each process that loads the library: the postmaster, if it is preloaded.
#[allow(unsafe_code)]
#[pg_guard]
pub extern "C-unwind" fn _PG_init() {
    settings::define();
    settings::on_stored_node(issue::bind_stored_number);
    // SAFETY: a plain flag, in a process with one thread.
    if unsafe { pg_sys::process_shared_preload_libraries_in_progress } {
        shmem::reserve();
        horizon::record_exact_bound_at_stop();
        issue::take_slots_at_login();
        lease::register_worker();
    }
}
