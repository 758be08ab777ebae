//! Symbols that released scripts name, and that no longer do anything.
//!
//! `CREATE FUNCTION` and `pg_upgrade` look a symbol up, so none may go away.

use snowid_core::error::{Report, ServerError};

use crate::pg::direct_export::export;
use crate::pg::error::raise;

export! {
    snowflake_retired_wrapper(_call) => raise(ServerError::Retired);
    snowflake_survey_wrapper(_call) => raise(ServerError::Retired);
    snowflake_survey_more_wrapper(_call) => raise(ServerError::Retired);
    add_twins_wrapper(_call) => refuse_twins();
    fill_twins_wrapper(_call) => refuse_twins();
    swap_twins_wrapper(_call) => refuse_twins();
    validate_constraints_wrapper(_call) => refuse_twins();
    drop_twins_wrapper(_call) => refuse_twins();
}

fn refuse_twins() -> ! {
    raise(Report::new(
        "0A000",
        "this statement is from a plan of snowid 0.2.0",
        "That release converted online with twin columns, which snowid no longer uses.",
        "Run the statements that snowflake_online_plan returns now.",
    ))
}
