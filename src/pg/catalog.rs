//! Lookups in the catalog.
//!
//! They go by the catalog caches, which are current whatever the transaction's snapshot, and by the
//! OID of the extension's schema, whose name its owner can give to another. All need a transaction.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Datum, Oid};
use pgrx::{FromDatum, PgRelation};
use snowid_core::Result;
use snowid_core::error::ServerError;

/// The schema that the extension was created in. Fails if its objects are too old for this library.
pub fn extension_schema() -> Result<Oid> {
    // SAFETY: the tuple is null or a copy of a row of `pg_extension`, whose version is a `text`.
    let (schema, version) = unsafe {
        let oid = pg_sys::get_extension_oid(c"snowid".as_ptr(), true);
        let catalog =
            PgRelation::with_lock(pg_sys::ExtensionRelationId, pg_sys::AccessShareLock as _);
        let by_oid = pg_sys::Anum_pg_extension_oid as _;
        let tuple = pg_sys::get_catalog_object_by_oid(catalog.as_ptr(), by_oid, oid);
        let tuple = tuple.as_mut().ok_or(ServerError::NoExtension)?;
        let (column, mut is_null) = (pg_sys::Anum_pg_extension_extversion as _, false);
        let version = pg_sys::heap_getattr(tuple, column, catalog.rd_att, &mut is_null);
        let row = pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_extension>(tuple);
        ((*row).extnamespace, <&[u8]>::from_datum(version, is_null))
    };
    match version {
        Some(b"0.1.0") => Err(ServerError::Outdated.into()),
        _ => Ok(schema),
    }
}

/// The schema `snowid_internal`, which is invalid if there is none.
pub fn private_schema() -> Oid {
    // SAFETY: the name is a C string.
    unsafe { pg_sys::get_namespace_oid(c"snowid_internal".as_ptr(), true) }
}

/// The function with exactly these argument types, which is invalid if there is none.
pub fn function_in(schema: Oid, name: &CStr, arguments: &[Oid]) -> Oid {
    // SAFETY: these are the three keys that this cache takes.
    unsafe {
        pg_sys::GetSysCacheOid(
            pg_sys::SysCacheIdentifier::PROCNAMEARGSNSP as _,
            pg_sys::Anum_pg_proc_oid as _,
            name.as_ptr().into(),
            pg_sys::buildoidvector(arguments.as_ptr(), arguments.len() as _).into(),
            schema.into(),
            Datum::null(),
        )
    }
}

/// The sequence of this name, if there is one.
pub fn sequence_in(schema: Oid, name: &CStr) -> Option<Oid> {
    // SAFETY: both lookups take any OID.
    unsafe {
        let oid = pg_sys::get_relname_relid(name.as_ptr(), schema);
        (pg_sys::get_rel_relkind(oid) as u8 == pg_sys::RELKIND_SEQUENCE).then_some(oid)
    }
}
