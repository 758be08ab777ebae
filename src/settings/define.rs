//! How a setting is defined, checked and read.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use pgrx::guc::{GucContext, GucFlags, GucRegistry, GucSetting};
use pgrx::{pg_guard, pg_sys};
use snowid_core::Result;
use snowid_core::error::Report;

use super::late_load;
use crate::pg::error::sqlstate_code;
use crate::pg::permit_flags;

/// A setting that holds text.
pub type Text = GucSetting<Option<CString>>;

/// Counts the changes that this process has seen. One thread uses it.
static VERSION: AtomicU64 = AtomicU64::new(0);

/// Ends the definitions: other `snowid.*` names are typos from here on.
pub fn finish() {
    // SAFETY: the prefix is a static string.
    unsafe {
        #[cfg(feature = "pg14")]
        pg_sys::EmitWarningsOnPlaceholders(c"snowid".as_ptr());
        #[cfg(not(feature = "pg14"))]
        pg_sys::MarkGUCPrefixReserved(c"snowid".as_ptr());
    }
}

/// Defines a text setting whose loss in a late load is noticed, and whose change drops the backend's permit.
pub fn define_text(
    name: &'static CStr,
    about: &'static CStr,
    setting: &'static Text,
    context: GucContext,
    flags: GucFlags,
    check: pg_sys::GucStringCheckHook,
) {
    #[pg_guard]
    extern "C-unwind" fn assign(_value: *const c_char, _extra: *mut c_void) {
        changed();
    }
    let assign = Some(assign as _);
    // SAFETY: the hooks are guarded, and keep no pointer.
    late_load::watch(name, || unsafe {
        GucRegistry::define_string_guc_with_hooks(
            name, about, c"", setting, context, flags, check, assign, None,
        );
    });
}

/// Defines a length of time, in the same way as `define_text`.
pub fn define_duration(
    name: &'static CStr,
    about: &'static CStr,
    setting: &'static GucSetting<i32>,
    context: GucContext,
    range: std::ops::RangeInclusive<i32>,
    unit: GucFlags,
) {
    #[pg_guard]
    extern "C-unwind" fn assign(_value: c_int, _extra: *mut c_void) {
        changed();
    }
    let ((min, max), assign) = (range.into_inner(), Some(assign as _));
    // SAFETY: the hook is guarded, and keeps no pointer.
    late_load::watch(name, || unsafe {
        GucRegistry::define_int_guc_with_hooks(
            name, about, c"", setting, min, max, context, unit, None, assign, None,
        );
    });
}

fn changed() {
    VERSION.fetch_add(1, Relaxed);
    permit_flags::drop_permit();
}

/// Changes whenever a setting may have.
#[inline]
pub fn version() -> u64 {
    VERSION.load(Relaxed)
}

/// Fails unless every setting has its configured value.
pub fn check_all() -> Result<()> {
    late_load::require(|_| true)
}

/// The value of a text setting, unless it is blank.
pub fn text(setting: &Text) -> Option<String> {
    unless_blank(&setting.get()?)
}

fn unless_blank(text: &CStr) -> Option<String> {
    let text = text.to_string_lossy();
    (!text.trim().is_empty()).then(|| text.into_owned())
}

/// Whether a value comes from a command whose author is there to read an error.
pub fn is_typed(source: pg_sys::GucSource::Type) -> bool {
    // SAFETY: the active portal is null or valid.
    let command = unsafe { pg_sys::ActivePortal.as_ref() }.map(|portal| portal.commandTag);
    // ALTER SYSTEM checks its value as if it came from a file.
    source >= pg_sys::GucSource::PGC_S_INTERACTIVE
        || command == Some(pg_sys::CommandTag::CMDTAG_ALTER_SYSTEM)
}

/// The answer of a check hook: true, or false with the error's words left for Postgres to raise.
pub fn verdict<T>(checked: std::result::Result<T, impl Into<Report>>) -> bool {
    let Err(error) = checked else { return true };
    let words = error.into();
    // SAFETY: Postgres reads these after the hook returns, while the copies' context is still there.
    unsafe {
        let copy = |words: String| pg_sys::pstrdup(crate::pg::text::encode(&words).as_ptr());
        pg_sys::GUC_check_errcode(sqlstate_code(words.sqlstate));
        pg_sys::GUC_check_errmsg_string = copy(words.message);
        pg_sys::GUC_check_errdetail_string = copy(words.detail);
        pg_sys::GUC_check_errhint_string = copy(words.hint);
    }
    false
}

/// The text that a check hook is given, unless it is blank.
///
/// # Safety
/// `value` is the hook's first argument.
pub unsafe fn proposed(value: *mut *mut c_char) -> Option<String> {
    // SAFETY: Postgres passes the address of a C string, or of a null pointer.
    unsafe {
        (*value)
            .as_ref()
            .and_then(|text| unless_blank(CStr::from_ptr(text)))
    }
}

/// A check hook that refuses a typed value unless it is a `T`.
///
/// # Safety
/// The arguments are a check hook's.
pub unsafe fn parses<T: FromStr<Err: Into<Report>>>(
    value: *mut *mut c_char,
    source: pg_sys::GucSource::Type,
) -> bool {
    // SAFETY: the caller's promise.
    let typed = unsafe { proposed(value) }.filter(|_| is_typed(source));
    typed.is_none_or(|text| verdict(text.parse::<T>()))
}
