//! Converting online.

use pgrx::prelude::*;
use snowid_convert::Error;

use crate::convert::in_procedure;

macro_rules! pending {
    ($($name:ident),*) => {$(
        #[pg_extern]
        fn $name(fcinfo: pg_sys::FunctionCallInfo) {
            // SAFETY: `fcinfo` is this call's.
            unsafe { in_procedure(fcinfo, |_| Err(Error::InTransaction {})) }
        }
    )*};
}
pending!(
    snowflake_online_plan,
    snowflake_online_plan_accepting,
    convert_online
);
