//! What PostgreSQL knows of where a setting's value came from.

use std::ffi::CStr;

use pgrx::pg_sys::{self, GucSource};

/// Where a setting got its values.
pub struct Sources {
    /// Of the value in force.
    pub current: GucSource::Type,
    /// Of the value that `RESET` would give.
    pub reset: GucSource::Type,
    /// The file that the value in force is from, if one is known.
    pub file: Option<String>,
}

/// The sources of the setting or placeholder `name`, which is in lower case.
pub fn sources(name: &CStr) -> Sources {
    // SAFETY: the records are valid until the next setting is defined, and are not kept. Postgres
    // keeps them sorted by their names in lower case.
    #[cfg(any(feature = "pg14", feature = "pg15"))]
    let record = unsafe {
        let count = pg_sys::GetNumConfigOptions() as usize;
        let records = std::slice::from_raw_parts(pg_sys::get_guc_variables(), count);
        let place = records.binary_search_by(|&record| {
            let other = CStr::from_ptr((*record).name).to_bytes();
            other.to_ascii_lowercase().as_slice().cmp(name.to_bytes())
        });
        place.ok().map(|place| &*records[place])
    };
    // SAFETY: the record is null, or valid until the next setting is defined, and is not kept.
    #[cfg(not(any(feature = "pg14", feature = "pg15")))]
    let record = unsafe { pg_sys::find_option(name.as_ptr(), false, true, 0).as_ref() };
    Sources {
        current: record.map_or(GucSource::PGC_S_DEFAULT, |record| record.source),
        reset: record.map_or(GucSource::PGC_S_DEFAULT, |record| record.reset_source),
        // SAFETY: the name is null, or a C string that lasts until the next reload.
        file: record.and_then(|record| unsafe {
            Some(
                CStr::from_ptr(record.sourcefile.as_ref()?)
                    .to_string_lossy()
                    .into_owned(),
            )
        }),
    }
}
