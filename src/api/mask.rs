//! Public IDs. Text arguments arrive as bytes, so that no encoding error can quote a secret.

use pgrx::pg_extern;
use snowid_core::mask::Mask;

use crate::pg::error::OrRaise;

#[pg_extern]
fn snowflake_mask(id: i64, secret: &[u8], prefix: &[u8]) -> String {
    Mask::new(secret, prefix).or_raise().mask(id)
}

#[pg_extern]
fn snowflake_unmask(public_id: &[u8], secret: &[u8], prefix: &[u8]) -> i64 {
    let mask = Mask::new(secret, prefix).or_raise();
    mask.unmask(public_id).or_raise()
}
