//! What snowid reads of Citus, where a database has it. All of this needs a transaction.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Datum, Oid};
use pgrx::{FromDatum, PgRelation};

use super::catalog;

/// One of Citus's catalogs, if the database has Citus.
fn catalog(name: &CStr) -> Option<Oid> {
    let schema = Oid::from_u32(pg_sys::PG_CATALOG_NAMESPACE);
    // SAFETY: the name is a C string.
    Some(unsafe { pg_sys::get_relname_relid(name.as_ptr(), schema) })
        .filter(|&it| it != Oid::INVALID)
}

/// The first column, which is passed by value and never null, of each row of one of those catalogs.
fn first_column(name: &CStr) -> Vec<Datum> {
    let Some(table) = catalog(name) else {
        return Vec::new();
    };
    // SAFETY: the table is locked, and a row is read before the next is fetched. After an error,
    // the abort ends the scan.
    unsafe {
        let table = PgRelation::with_lock(table, pg_sys::AccessShareLock as _);
        let (latest, no_keys) = (std::ptr::null_mut(), std::ptr::null_mut());
        let scan =
            pg_sys::systable_beginscan(table.as_ptr(), Oid::INVALID, false, latest, 0, no_keys);
        let values = std::iter::repeat_with(|| pg_sys::systable_getnext(scan))
            .take_while(|row| !row.is_null())
            .map(|row| pg_sys::heap_getattr(row, 1, table.rd_att, &mut false))
            .collect();
        pg_sys::systable_endscan(scan);
        values
    }
}

/// Whether this database has Citus.
pub fn is_installed() -> bool {
    catalog(c"pg_dist_local_group").is_some()
}

/// The ID that Citus has given this node in this database. There is none during `pg_upgrade`.
pub fn group() -> Option<i32> {
    Some(first_column(c"pg_dist_local_group").first()?.value() as i32)
}

/// Whether this connection runs a part of a statement that a client sent to another node.
pub fn is_running_a_task() -> bool {
    // SAFETY: the setting is a C string, which is read at once.
    let name = unsafe { CStr::from_ptr(pg_sys::application_name) };
    name.to_bytes().starts_with(b"citus_internal") && is_installed()
}

/// Whether this transaction has named a table that Citus manages. The parser locks each such table.
pub fn has_used_a_table() -> bool {
    first_column(c"pg_dist_partition").into_iter().any(|table| {
        let tag = pg_sys::LOCKTAG {
            locktag_field1: super::transaction::database(),
            locktag_field2: table.value() as u32,
            locktag_type: pg_sys::LockTagType::LOCKTAG_RELATION as u8,
            locktag_lockmethodid: pg_sys::DEFAULT_LOCKMETHOD as u8,
            ..Default::default()
        };
        // SAFETY: it looks the tag up among this backend's own locks.
        (pg_sys::AccessShareLock..=pg_sys::AccessExclusiveLock).any(|mode| unsafe {
            #[cfg(any(feature = "pg14", feature = "pg15", feature = "pg16"))]
            return pg_sys::LockHeldByMe(&tag, mode as _);
            #[cfg(not(any(feature = "pg14", feature = "pg15", feature = "pg16")))]
            pg_sys::LockHeldByMe(&tag, mode as _, false)
        })
    })
}

/// The address of another node that has the number `node`, if one answers that it has.
pub fn node_with_number(node: u32) -> Option<String> {
    let function = catalog::function_in(
        catalog::private_schema(),
        c"citus_node_with",
        &[pg_sys::INT8OID],
    );
    // SAFETY: the scripts declare the function so. It returns a `text` that is never null.
    let address = unsafe {
        let address = pg_sys::OidFunctionCall1Coll(function, Oid::INVALID, i64::from(node).into());
        <&[u8]>::from_datum(address, false)?
    };
    (!address.is_empty()).then(|| address.escape_ascii().to_string())
}
