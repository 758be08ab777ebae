//! Settings that are lost when the library is loaded after a connection has started.
//!
//! Until the library is loaded, a setting is a placeholder, which any role can overwrite with a
//! connection option. On load PostgreSQL rejects that value, but the configured value has been lost
//! too. Such a connection is refused IDs until it ends, because the default that takes the
//! setting's place could give IDs of the wrong kind.

use std::ffi::CStr;

use parking_lot::Mutex;
use pgrx::pg_sys::GucSource;
use snowid_core::Result;
use snowid_core::error::ServerError;

use super::record;

/// Settings that had a value as placeholders, and lost it when they were defined.
static LOST: Mutex<Vec<&'static CStr>> = Mutex::new(Vec::new());

/// Runs `define`, and notes whether the setting `name` lost its value to it.
pub fn watch(name: &'static CStr, define: impl FnOnce()) {
    // Only values from later sources than the files and the command line count. A value from a file
    // is lost here only if it is bad, and a reload would have ignored it too.
    let had_value = record::sources(name).reset > GucSource::PGC_S_ARGV;
    define();
    if had_value && record::sources(name).reset == GucSource::PGC_S_DEFAULT {
        LOST.lock().push(name);
    }
}

/// Fails if a setting that `matters` was lost.
pub fn require(matters: impl Fn(&CStr) -> bool) -> Result<()> {
    match LOST.lock().iter().find(|name| matters(name)) {
        Some(name) => Err(ServerError::SettingLost(name.to_string_lossy().into()).into()),
        None => Ok(()),
    }
}
