//! Finding the current database's sequences, and noticing when they change.

use std::cell::Cell;
use std::ffi::CStr;
use std::sync::Once;

use pgrx::pg_sys::{self, Datum, Oid};
use pgrx::{PgRelation, pg_guard};
use snowid_core::Result;
use snowid_core::error::HorizonError;

use crate::pg::permit_flags;

/// The sequences' OIDs.
#[derive(Clone, Copy, PartialEq)]
pub struct Found {
    /// `snowflake_horizon`.
    pub dumped: Oid,
    /// `horizon` and `catch_up` in `snowid_internal`, which the SQL objects of 0.1.0 lack.
    pub private: Option<[Oid; 2]>,
}

impl Found {
    /// All of them.
    pub fn all(self) -> impl Iterator<Item = Oid> {
        self.private.into_iter().flatten().chain([self.dumped])
    }
}

thread_local! {
    /// What was last found, unless one of them has changed since, and whether they were checked.
    static KNOWN: Cell<Option<(Found, bool)>> = const { Cell::new(None) };
}

/// Finds the sequences, and has `lock` lock each. If one is dropped or altered later, so is the
/// backend's permit.
pub fn find_and_lock(mut lock: impl FnMut(Oid) -> Result<()>) -> Result<Found> {
    static WATCHING: Once = Once::new();
    // SAFETY: the callback is guarded, and is registered once.
    WATCHING.call_once(|| unsafe {
        pg_sys::CacheRegisterRelcacheCallback(Some(on_invalidation), 0.into());
    });
    loop {
        let (found, is_checked) = match KNOWN.get() {
            // The update that adds the private ones need not touch the other.
            Some((found, is_checked)) if found.private.is_some() => (found, is_checked),
            _ => (look_up()?, false),
        };
        KNOWN.set(Some((found, is_checked)));
        // A lock takes in pending invalidations, so a relation that is still known afterwards exists.
        found.all().try_for_each(&mut lock)?;
        if KNOWN.get().is_some() {
            if !is_checked {
                found.all().try_for_each(check)?;
                KNOWN.set(KNOWN.get().map(|_| (found, true)));
            }
            return Ok(found);
        }
    }
}

/// Looks in the extension's schema, so that `search_path` plays no part.
fn look_up() -> Result<Found> {
    // SAFETY: there is a transaction. The tuple is null or a copy of a row of `pg_extension`.
    let (public, private) = unsafe {
        pg_sys::AcceptInvalidationMessages();
        let extension = pg_sys::get_extension_oid(c"snowid".as_ptr(), true);
        let catalog =
            PgRelation::with_lock(pg_sys::ExtensionRelationId, pg_sys::AccessShareLock as _);
        let by_oid = pg_sys::Anum_pg_extension_oid as _;
        let tuple = pg_sys::get_catalog_object_by_oid(catalog.as_ptr(), by_oid, extension);
        if tuple.is_null() {
            return Err(HorizonError::NoSequence.into());
        }
        let row = pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_extension>(tuple);
        (
            (*row).extnamespace,
            pg_sys::get_namespace_oid(c"snowid_internal".as_ptr(), true),
        )
    };
    // Under 0.1.0's objects, anyone can have made a schema of that name.
    let own = |name| sequence_in(private, name).filter(|&oid| is_superuser_s(oid));
    Ok(Found {
        dumped: sequence_in(public, c"snowflake_horizon").ok_or(HorizonError::NoSequence)?,
        private: own(c"horizon").zip(own(c"catch_up")).map(Into::into),
    })
}

fn sequence_in(schema: Oid, name: &CStr) -> Option<Oid> {
    // SAFETY: lookups in a transaction, which take any OID.
    unsafe {
        let oid = pg_sys::get_relname_relid(name.as_ptr(), schema);
        (pg_sys::get_rel_relkind(oid) as u8 == pg_sys::RELKIND_SEQUENCE).then_some(oid)
    }
}

fn is_superuser_s(relation: Oid) -> bool {
    const CACHE: i32 = pg_sys::SysCacheIdentifier::RELOID as _;
    // SAFETY: the tuple is null or a private copy of a row of `pg_class`.
    unsafe {
        let none = Datum::null();
        let tuple = pg_sys::SearchSysCacheCopy(CACHE, relation.into(), none, none, none);
        !tuple.is_null()
            && pg_sys::superuser_arg(
                (*pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_class>(tuple)).relowner,
            )
    }
}

/// Refuses a locked sequence that has been altered so that a bound may not fit, or not travel.
fn check(sequence: Oid) -> Result<()> {
    const CACHE: i32 = pg_sys::SysCacheIdentifier::SEQRELID as _;
    /// The places of `seqmax` and `seqmin` in `pg_sequence`.
    const LIMITS: [i16; 2] = [5, 6];
    // SAFETY: a sequence that is locked has its row, and those columns are `bigint NOT NULL`.
    let (is_logged, [greatest, least]) = unsafe {
        let none = Datum::null();
        let tuple = pg_sys::SearchSysCacheCopy(CACHE, sequence.into(), none, none, none);
        assert!(!tuple.is_null(), "a sequence has a row in pg_sequence");
        let column =
            |place| pg_sys::SysCacheGetAttr(CACHE, tuple, place, &mut false).value() as i64;
        (
            pg_sys::get_rel_persistence(sequence) as u8 == pg_sys::RELPERSISTENCE_PERMANENT,
            LIMITS.map(column),
        )
    };
    match is_logged && greatest == i64::MAX && least <= 0 {
        true => Ok(()),
        false => Err(HorizonError::Altered(name_of(sequence)).into()),
    }
}

/// A sequence's name, for a message.
pub fn name_of(sequence: Oid) -> String {
    let private = KNOWN
        .get()
        .and_then(|(found, _)| found.private)
        .unwrap_or_default();
    match private.iter().position(|&it| it == sequence) {
        Some(0) => "snowid_internal.horizon",
        Some(_) => "snowid_internal.catch_up",
        None => "snowflake_horizon",
    }
    .into()
}

#[pg_guard]
extern "C-unwind" fn on_invalidation(_argument: Datum, relation: Oid) {
    let is_known = KNOWN
        .get()
        .is_some_and(|(found, _)| found.all().any(|it| it == relation));
    if relation == Oid::INVALID || is_known {
        KNOWN.set(None);
        permit_flags::drop_permit();
    }
}
