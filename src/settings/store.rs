//! Storing a setting for the whole server, as `ALTER SYSTEM` does, but inside a transaction too.

use std::ffi::{CStr, CString};

use pgrx::pg_sys::{self, GucSource, NodeTag};
use snowid_core::error::CopyError;
use snowid_core::{Result, SECOND};

use super::record;
use crate::pg::clock;

/// Which earlier values a change may override. It may always override one that `ALTER SYSTEM`
/// stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Replace {
    OnlyStored,
    AnyFile,
}

/// A new value that would take effect if it were stored.
pub struct Change {
    name: &'static CStr,
    value: CString,
}

impl Change {
    /// Fails if the setting has its value from somewhere that the change may not override.
    pub fn new(name: &'static CStr, value: String, replace: Replace) -> Result<Self> {
        let (sources, shown) = (record::sources(name), name.to_string_lossy().into_owned());
        let is_stored = |file: &String| file.ends_with("/postgresql.auto.conf");
        let place = match sources.current {
            GucSource::PGC_S_DEFAULT => None,
            GucSource::PGC_S_FILE => (sources.file)
                .filter(|file| replace == Replace::OnlyStored && !is_stored(file))
                .map(|file| format!("in the file \"{}\"", file.escape_default())),
            GucSource::PGC_S_ARGV => Some("on the server's command line".into()),
            GucSource::PGC_S_DATABASE => Some("for this database, by ALTER DATABASE".into()),
            GucSource::PGC_S_GLOBAL | GucSource::PGC_S_USER | GucSource::PGC_S_DATABASE_USER => {
                Some("for this role, by ALTER ROLE".into())
            }
            _ => Some("for this session".into()),
        };
        if let Some(place) = place {
            return Err(CopyError::SetElsewhere { name: shown, place }.into());
        }
        // SAFETY: the answer is null before PostgreSQL 17, or a C string that is read at once.
        let is_forbidden = unsafe {
            let allowed = pg_sys::GetConfigOption(c"allow_alter_system".as_ptr(), true, false);
            !allowed.is_null() && CStr::from_ptr(allowed) == c"off"
        };
        if is_forbidden {
            return Err(CopyError::CannotStore(shown).into());
        }
        let value = CString::new(value).expect("the value was printed by snowid");
        Ok(Self { name, value })
    }

    /// Writes the value to `postgresql.auto.conf`, and gives it to this process as a reload would.
    pub fn store(&self) {
        let (name, value) = (self.name.as_ptr(), self.value.as_ptr());
        let mut constant = pg_sys::A_Const {
            type_: NodeTag::T_A_Const,
            ..Default::default()
        };
        // SAFETY: these are the nodes that the parser makes of `ALTER SYSTEM SET name = 'value'`.
        // PostgreSQL only reads them, and copies the value.
        unsafe {
            let string = *pg_sys::makeString(value.cast_mut());
            #[cfg(feature = "pg14")]
            let place = &mut constant.val;
            #[cfg(not(feature = "pg14"))]
            let place = &mut constant.val.sval;
            *place = string;
            let mut set = pg_sys::VariableSetStmt {
                type_: NodeTag::T_VariableSetStmt,
                kind: pg_sys::VariableSetKind::VAR_SET_VALUE,
                name: name.cast_mut(),
                args: pg_sys::lappend(std::ptr::null_mut(), (&raw mut constant).cast()),
                ..Default::default()
            };
            pg_sys::AlterSystemSetConfigFile(&mut pg_sys::AlterSystemStmt {
                type_: NodeTag::T_AlterSystemStmt,
                setstmt: &mut set,
            });
            let (context, source) = (pg_sys::GucContext::PGC_SIGHUP, GucSource::PGC_S_FILE);
            pg_sys::SetConfigOption(name, value, context, source);
        }
    }
}

/// Has the server read its configuration again, and waits a moment for it to pass that on.
pub fn reload() {
    // SAFETY: a flag that the signal handler sets, and that only the next statement clears.
    let is_told = || unsafe { (&raw const pg_sys::ConfigReloadPending).read_volatile() != 0 };
    // SAFETY: as `pg_reload_conf`. A server in single-user mode has no postmaster.
    if unsafe { !pg_sys::IsUnderPostmaster || libc::kill(pg_sys::PostmasterPid, libc::SIGHUP) != 0 }
    {
        return;
    }
    // The postmaster signals its children once it has the values, so new connections have them too.
    let deadline = clock::read().steady.0 + 2 * SECOND;
    while !is_told() && clock::read().steady.0 < deadline {
        clock::nap(1000);
    }
}
