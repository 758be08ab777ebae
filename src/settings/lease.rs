//! The settings of leases.
//!
//! `snowid.registry` may hold a password by mistake, and a reload logs each value that changes. So
//! a value that is refused is never kept. Nor may the setting fall back to unset, or the node would
//! issue with no lease. An unset value is therefore always the null pointer, and a refused one is
//! the empty string. PostgreSQL treats the two as the same value, but snowid can tell them apart.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use parking_lot::Mutex;
use pgrx::guc::{GucContext::Sighup, GucFlags, GucRegistry, GucSetting};
use pgrx::{pg_guard, pg_sys};
use snowid_core::error::LeaseError;
use snowid_core::lease::{BadAddress, LONGEST_TERM, LeaseNodes, Namespace, SHORTEST_TERM};
use snowid_core::{Result, SECOND};
use snowid_registry::{Address, Registry};

use super::define::{
    Text, define_duration, define_text, is_typed, parses, proposed, text, verdict,
};

static REGISTRY: Text = Text::new(None);
static PASSWORD_FILE: Text = Text::new(None);
static NAMESPACE: Text = Text::new(Some(c"default"));
static LEASE_NODES: Text = Text::new(Some(c"all"));
static ON_STANDBY: GucSetting<bool> = GucSetting::<bool>::new(false);
static LEASE_TTL_SECONDS: GucSetting<i32> = GucSetting::<i32>::new(600);

/// Why `snowid.registry` was last emptied.
static REFUSAL: Mutex<BadAddress> = Mutex::new(BadAddress::Password);

/// Defines the settings.
pub fn define() {
    define_text(
        c"snowid.registry",
        c"Where to lease the node number: a libpq connection string or a Redis URI.",
        &REGISTRY,
        Sighup,
        GucFlags::SUPERUSER_ONLY,
        Some(check_registry),
    );
    define_text(
        c"snowid.registry_password_file",
        c"A file whose first line is the password for the registry.",
        &PASSWORD_FILE,
        Sighup,
        GucFlags::SUPERUSER_ONLY,
        None,
    );
    define_text(
        c"snowid.namespace",
        c"The name under which nodes share out node numbers in the registry.",
        &NAMESPACE,
        Sighup,
        GucFlags::default(),
        Some(check_namespace),
    );
    define_text(
        c"snowid.lease_nodes",
        c"The range of node numbers that the server may be given, such as 0-27.",
        &LEASE_NODES,
        Sighup,
        GucFlags::default(),
        Some(check_lease_nodes),
    );
    // Only the worker reads it, which needs the library preloaded.
    GucRegistry::define_bool_guc(
        c"snowid.lease_on_standby",
        c"Whether a standby holds a lease, so that its promotion needs no registry.",
        c"",
        &ON_STANDBY,
        Sighup,
        GucFlags::default(),
    );
    define_duration(
        c"snowid.lease_ttl",
        c"The longest that a lease lasts without being renewed.",
        &LEASE_TTL_SECONDS,
        Sighup,
        (SHORTEST_TERM / SECOND) as i32..=(LONGEST_TERM / SECOND) as i32,
        GucFlags::UNIT_S,
    );
}

/// Whether `snowid.registry` is set, even to something that was refused.
pub fn has_registry() -> bool {
    REGISTRY.get().is_some()
}

/// The registry, if one is set.
pub fn registry() -> Result<Option<Registry>> {
    if !has_registry() {
        return Ok(None);
    }
    let address =
        text(&REGISTRY).map_or_else(|| Err(*REFUSAL.lock()), |text| Address::parse(&text));
    Ok(Some(Registry {
        address: address.map_err(LeaseError::Address)?,
        password_file: text(&PASSWORD_FILE),
    }))
}

/// `snowid.namespace`.
pub fn namespace() -> Result<Namespace> {
    text(&NAMESPACE).as_deref().unwrap_or("default").parse()
}

/// `snowid.lease_nodes`.
pub fn lease_nodes() -> Result<LeaseNodes> {
    text(&LEASE_NODES).as_deref().unwrap_or("all").parse()
}

/// `snowid.lease_on_standby`.
pub fn lease_on_standby() -> bool {
    ON_STANDBY.get()
}

/// `snowid.lease_ttl`, in microseconds.
pub fn lease_ttl() -> i64 {
    i64::from(LEASE_TTL_SECONDS.get()) * SECOND
}

#[pg_guard]
unsafe extern "C-unwind" fn check_registry(
    value: *mut *mut c_char,
    _extra: *mut *mut c_void,
    source: pg_sys::GucSource::Type,
) -> bool {
    #[cfg(any(feature = "pg14", feature = "pg15"))]
    use libc::free;
    #[cfg(not(any(feature = "pg14", feature = "pg15")))]
    use pg_sys::guc_free as free;

    // SAFETY: Postgres calls this as a check hook.
    let Some(proposed) = (unsafe { proposed(value) }) else {
        // SAFETY: a check hook may free its value and put another in its place.
        unsafe { free(value.replace(null_mut()).cast()) };
        return true;
    };
    let Err(refusal) = Address::parse(&proposed) else {
        return true;
    };
    if is_typed(source) {
        // SAFETY: null is valid. It keeps the statement out of the log entry for the error.
        unsafe { pg_sys::debug_query_string = null() };
    } else if REGISTRY.get().is_none_or(|current| current.is_empty()) {
        *REFUSAL.lock() = refusal;
        // SAFETY: the value is not blank, and a check hook may change it.
        unsafe { **value = 0 };
        return true;
    }
    verdict::<()>(Err(LeaseError::Address(refusal)))
}

#[pg_guard]
unsafe extern "C-unwind" fn check_namespace(
    value: *mut *mut c_char,
    _extra: *mut *mut c_void,
    source: pg_sys::GucSource::Type,
) -> bool {
    // SAFETY: Postgres calls this as a check hook.
    unsafe { parses::<Namespace>(value, source) }
}

#[pg_guard]
unsafe extern "C-unwind" fn check_lease_nodes(
    value: *mut *mut c_char,
    _extra: *mut *mut c_void,
    source: pg_sys::GucSource::Type,
) -> bool {
    // SAFETY: Postgres calls this as a check hook.
    unsafe { parses::<LeaseNodes>(value, source) }
}
