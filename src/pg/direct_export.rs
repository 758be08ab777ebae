//! Exports for the functions that must cost about as little as arithmetic in SQL.
//!
//! `#[pg_extern]` takes as long to unpack two arguments as that arithmetic takes in all.

use pgrx::pg_sys::FunctionCallInfo;

/// Exports strict functions. The install script must declare the arguments that each reads.
///
/// A `quick` expression is tried first, and gives an `Option`. It runs outside pgrx's guard, which
/// would cost as much as it does, so it must neither panic nor call PostgreSQL.
macro_rules! export {
    ($($symbol:ident($call:ident) $(quick $quick:expr)? => $result:expr;)*) => {$(
        const _: () = {
            use pgrx::pg_sys::{Datum, FunctionCallInfo, Pg_finfo_record};

            #[unsafe(export_name = concat!("pg_finfo_", stringify!($symbol)))]
            extern "C" fn info() -> &'static Pg_finfo_record {
                &Pg_finfo_record { api_version: 1 }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C-unwind" fn $symbol($call: FunctionCallInfo) -> Datum {
                #[inline(never)]
                fn guarded(#[allow(unused_variables)] $call: FunctionCallInfo) -> Datum {
                    // SAFETY: the install script declares the arguments that `$result` reads, and
                    // PostgreSQL is the caller, as the guard needs.
                    unsafe { pgrx::pgrx_extern_c_guard(|| $result) }
                }
                $(
                    // SAFETY: the install script declares the arguments that `$quick` reads.
                    #[allow(unused_unsafe)]
                    if let Some(result) = unsafe { $quick } {
                        return result.into();
                    }
                )?
                guarded($call)
            }
        };
    )*};
}
pub(crate) use export;

/// # Safety
/// `call` is a running call of a strict function whose argument at `place` is a `bigint`.
#[inline]
pub unsafe fn bigint(call: FunctionCallInfo, place: usize) -> i64 {
    // SAFETY: by the contract above.
    unsafe { (*call).args.as_slice(place + 1)[place].value.value() as i64 }
}
