//! The flags that PostgreSQL's callbacks clear, so that no callback reaches up to the code that
//! relies on them. One thread uses them. They are atomics so that a callback needs no lock.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

/// The end of this backend's reserved run of IDs, or 0 if the next call must look further first.
pub static RUN_END: AtomicI64 = AtomicI64::new(0);
/// False if this backend must ask for a permit before it issues.
pub static HAS_PERMIT: AtomicBool = AtomicBool::new(false);

/// Makes the next call ask for a new permit. Safe in any callback.
pub fn drop_permit() {
    HAS_PERMIT.store(false, Relaxed);
    RUN_END.store(0, Relaxed);
}
