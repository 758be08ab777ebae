//! Symbols that released scripts name, and that no longer do anything.
//!
//! `CREATE FUNCTION` and `pg_upgrade` look a symbol up, so none may go away.

use snowid_core::error::ServerError;

use crate::pg::direct_export::export;
use crate::pg::error::raise;

export! {
    snowflake_retired_wrapper(_call) => raise(ServerError::Retired);
    snowflake_survey_wrapper(_call) => raise(ServerError::Retired);
    snowflake_survey_more_wrapper(_call) => raise(ServerError::Retired);
}
