//! What a node's processes share about transactions that took IDs. None of it has a lock.

use pgrx::pg_sys;
use snowid_core::settled::{Cell, Fence, History};

/// The start of the memory. A cell for each backend follows it. All starts as zeros.
#[repr(C, align(64))]
pub(super) struct Header {
    fence: Fence,
    history: History,
}
const _: () = assert!(align_of::<Header>().is_multiple_of(align_of::<Cell>()));

/// This process's view of the memory.
#[derive(Clone, Copy)]
pub struct Transactions {
    header: &'static Header,
    /// Every process's cell.
    pub cells: &'static [Cell],
}

/// The bytes that the header and the cells need, at any address.
pub(super) fn size() -> usize {
    size_of::<Header>() + align_of::<Header>() + backends() * size_of::<Cell>()
}

#[cfg(not(feature = "pg14"))]
fn backends() -> usize {
    // SAFETY: a plain value, set before shared memory is asked for.
    unsafe { pg_sys::MaxBackends as usize }
}

/// `MaxBackends`, which is not yet set when a library must ask for memory.
#[cfg(feature = "pg14")]
fn backends() -> usize {
    unsafe extern "C" {
        static autovacuum_max_workers: std::ffi::c_int;
    }
    // SAFETY: plain values, which do not change once the configuration is read.
    unsafe {
        let workers = autovacuum_max_workers + 1 + pg_sys::max_worker_processes;
        (pg_sys::MaxConnections + workers + pg_sys::max_wal_senders) as usize
    }
}

impl Transactions {
    /// # Safety
    /// `header` is the first aligned address in `size()` bytes that have been set up, and stay mapped.
    #[inline]
    pub(super) unsafe fn at(header: *const Header) -> Self {
        // SAFETY: by the contract above. The cells are reached from the pointer to the whole memory.
        unsafe {
            Self {
                header: &*header,
                cells: std::slice::from_raw_parts(header.add(1).cast(), backends()),
            }
        }
    }

    /// No transaction takes its first ID below this.
    #[inline]
    pub fn fence(&self) -> &Fence {
        &self.header.fence
    }

    /// This backend's cell.
    #[inline]
    pub fn own_cell(&self) -> &Cell {
        // SAFETY: a plain value, set before a backend runs any statement.
        #[cfg(any(feature = "pg14", feature = "pg15", feature = "pg16"))]
        let index = unsafe { pg_sys::MyBackendId } - 1;
        // SAFETY: likewise.
        #[cfg(not(any(feature = "pg14", feature = "pg15", feature = "pg16")))]
        let index = unsafe { pg_sys::MyProcNumber };
        &self.cells[index as usize]
    }

    /// The last transactions that took IDs and ended.
    #[inline]
    pub fn history(&self) -> &History {
        &self.header.history
    }
}
