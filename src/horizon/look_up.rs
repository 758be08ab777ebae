//! Finding the current database's sequences, and noticing when they change.

use std::cell::Cell;
use std::ffi::CStr;
use std::sync::Once;

use pgrx::pg_guard;
use pgrx::pg_sys::{self, Datum, Oid};
use snowid_core::Result;
use snowid_core::error::HorizonError;

use crate::pg::{catalog, permit_flags};

const DUMPED: &str = "snowflake_horizon";
const PRIVATE: &str = "snowid_internal.horizon";
const CATCH_UP: &str = "snowid_internal.catch_up";

/// The sequences' OIDs.
#[derive(Clone, Copy, PartialEq)]
pub struct Found {
    /// `snowflake_horizon`.
    pub dumped: Oid,
    /// `snowid_internal.horizon`.
    pub private: Oid,
    /// `snowid_internal.catch_up`.
    pub catch_up: Oid,
    /// `snowid_internal.stamp`, which a database of 0.2.0 lacks until it is updated.
    pub stamp: Option<Oid>,
}

impl Found {
    /// All of them.
    pub fn all(self) -> impl Iterator<Item = Oid> {
        [self.private, self.catch_up, self.dumped]
            .into_iter()
            .chain(self.stamp)
    }
}

thread_local! {
    /// The sequences that were last found, and whether they passed `check`. It is `None` once one
    /// of them has changed.
    static KNOWN: Cell<Option<(Found, bool)>> = const { Cell::new(None) };
}

/// Finds the sequences, and has `lock` lock each. If one of them is dropped or altered later, the
/// backend loses its permit.
pub fn find_and_lock(mut lock: impl FnMut(Oid) -> Result<()>) -> Result<Found> {
    static WATCHING: Once = Once::new();
    // SAFETY: the callback is guarded, and is registered once.
    WATCHING.call_once(|| unsafe {
        pg_sys::CacheRegisterRelcacheCallback(Some(on_invalidation), 0.into());
    });
    loop {
        let (found, is_checked) = match KNOWN.get() {
            // Without a stamp, look again each time: the update that adds the stamp may leave the
            // other sequences untouched, and then no invalidation arrives.
            Some(known) if known.0.stamp.is_some() => known,
            _ => (look_up()?, false),
        };
        KNOWN.set(Some((found, is_checked)));
        // Taking a lock processes pending invalidations. So if `KNOWN` is still set afterwards, the
        // sequences still exist.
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
    // SAFETY: there is a transaction.
    unsafe { pg_sys::AcceptInvalidationMessages() };
    let (public, private) = (catalog::extension_schema()?, catalog::private_schema());
    let find = |schema, name: &CStr, shown| {
        catalog::sequence_in(schema, name).ok_or(HorizonError::NoSequence(shown))
    };
    Ok(Found {
        dumped: find(public, c"snowflake_horizon", DUMPED)?,
        private: find(private, c"horizon", PRIVATE)?,
        catch_up: find(private, c"catch_up", CATCH_UP)?,
        stamp: catalog::sequence_in(private, c"stamp"),
    })
}

/// Refuses a locked sequence that has been altered so that a bound may not fit in it, or may not
/// reach the WAL.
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
        false => Err(HorizonError::Altered(name_of(sequence).into()).into()),
    }
}

/// A sequence's name, for a message.
pub fn name_of(sequence: Oid) -> &'static str {
    match KNOWN.get() {
        Some((found, _)) if found.private == sequence => PRIVATE,
        Some((found, _)) if found.catch_up == sequence => CATCH_UP,
        Some((found, _)) if found.stamp == Some(sequence) => "snowid_internal.stamp",
        _ => DUMPED,
    }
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
