//! Moves new IDs above the keys that a database already holds, wherever those came from.

use pgrx::FromDatum;
use pgrx::pg_sys::{self, Oid};
use snowid_core::Result;

use super::permit::advance;
use crate::pg::owner::as_owner;
use crate::pg::{catalog, clock};
use crate::{settings, shmem};

/// Makes every later ID greater than every key in this database. Returns the greatest key.
pub fn advance_all() -> Result<Option<i64>> {
    advance_past_keys(i64::MAX)
}

/// The same, but it ignores keys that are too far ahead, because they must not keep a copy from
/// getting a number. This server's own IDs are covered by its horizon however far ahead they are.
pub fn advance_past_plausible_keys() -> Result<Option<i64>> {
    let layout = shmem::layout()?;
    // A floor lies a little over a tick above its key.
    let reach = settings::limits().leap - 3000 * layout.tick_ms();
    advance_past_keys(layout.min_id(clock::read().wall.plus(reach)) - 1)
}

fn advance_past_keys(limit: i64) -> Result<Option<i64>> {
    let keys = key_columns().into_iter().map(|it| greatest_key(it, limit));
    let greatest = keys.flatten().max().filter(|&key| key >= 0);
    greatest.map(advance).transpose()?;
    Ok(greatest)
}

/// Each table's OID, and the number of a column whose default is a Snowflake ID.
fn key_columns() -> Vec<(Oid, i16)> {
    let function = catalog::function_in(catalog::private_schema(), c"key_columns", &[]);
    // SAFETY: the scripts that have this function's callers declare it so, and it never returns null.
    let packed = unsafe {
        Vec::<i64>::from_datum(pg_sys::OidFunctionCall0Coll(function, Oid::INVALID), false)
    };
    let unpack = |it: i64| (Oid::from_u32((it >> 16) as u32), it as i16);
    packed.into_iter().flatten().map(unpack).collect()
}

/// Reads the table as its owner, as `ANALYZE` does: planning alone can run the owner's functions.
/// There is no key if the table has been dropped meanwhile.
fn greatest_key((table, column): (Oid, i16), limit: i64) -> Option<i64> {
    let types = [pg_sys::REGCLASSOID, pg_sys::INT2OID, pg_sys::INT8OID];
    let function = catalog::function_in(catalog::private_schema(), c"greatest_key", &types);
    // SAFETY: the relation is read while it is open.
    let owner = unsafe {
        let relation = pg_sys::try_relation_open(table, pg_sys::AccessShareLock as _).as_mut()?;
        let owner = (*relation.rd_rel).relowner;
        pg_sys::relation_close(relation, pg_sys::NoLock as _);
        owner
    };
    // SAFETY: the function is declared as it is called.
    let key = as_owner(owner.to_u32(), || unsafe {
        let (table, column, limit) = (table.into(), column.into(), limit.into());
        pg_sys::OidFunctionCall3Coll(function, Oid::INVALID, table, column, limit)
    });
    Some(key.value() as i64)
}
