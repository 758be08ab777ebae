//! How a conversion gets its locks.
//!
//! Others can change the schema until then, so the scope is surveyed again, until a survey finds
//! nothing that was not locked before it began.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use pgrx::pg_sys;

use super::call::{Call, Purpose};
use super::catalog::value;
use super::error::{ConvertError, Result};
use super::scope::Scope;
use super::{sandbox, server};
use crate::pg::text;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Locks `relations`, and returns the scope as it then is.
pub fn take(call: &Call, relations: &[u32]) -> Result<Scope> {
    let Purpose::Many { attempts, .. } = call.purpose else {
        return settle(call, relations, |new| {
            (new.iter()).for_each(|relation| server::lock(*relation, pg_sys::AccessExclusiveLock));
        });
    };
    let (mut pause, mut busy) = (FIRST_PAUSE, 0);
    for attempt in 1..=attempts {
        let take_all = || settle(call, relations, |new| lock_briskly(new, &mut busy));
        if let Ok(scope) = sandbox::lock_or_yield(take_all) {
            return scope;
        }
        if attempt < attempts {
            let busy = describe(busy);
            server::notice(format!(
                "attempt {attempt} of {attempts}: {busy} is in use, so all locks are given back"
            ));
            value(&format!("SELECT pg_sleep({})", pause.as_secs_f64()));
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
    let relation = describe(busy);
    Err(ConvertError::Busy { relation, attempts }.into())
}

fn settle(call: &Call, relations: &[u32], mut lock: impl FnMut(&[u32])) -> Result<Scope> {
    let mut locked: HashSet<u32> = relations.iter().copied().collect();
    let mut new = relations.to_vec();
    loop {
        lock(&new);
        let scope = Scope::survey(call)?;
        new = scope.relations();
        new.retain(|relation| locked.insert(*relation));
        if new.is_empty() {
            return Ok(scope);
        }
    }
}

/// A deadlock ends the transaction that first looks for it, which each does after waiting for
/// `deadlock_timeout`. So all the waits that hold anyone up get half of that together.
///
/// Autovacuum gives way only to a longer wait, so a lock that blocks no reads or writes comes first.
fn lock_briskly(relations: &[u32], busy: &mut u32) {
    let (lock_timeout, deadlock_timeout) = server::lock_timeouts();
    let mut lock = |relation: u32, mode, timeout: Duration| {
        *busy = relation;
        let timeout = text::encode(&timeout.as_millis().min(i32::MAX as u128).to_string());
        server::with_settings(&[(c"lock_timeout", &timeout)], || {
            server::lock(relation, mode)
        });
    };
    let patience = lock_timeout.unwrap_or_default().max(deadlock_timeout * 2);
    for relation in relations {
        lock(*relation, pg_sys::ShareUpdateExclusiveLock, patience);
    }
    let end = Instant::now()
        + lock_timeout
            .unwrap_or(Duration::MAX)
            .min(deadlock_timeout / 2);
    for relation in relations {
        // No timeout at all is what 0 would mean.
        let left = (end.saturating_duration_since(Instant::now())).max(Duration::from_millis(1));
        lock(*relation, pg_sys::AccessExclusiveLock, left);
    }
}

fn describe(relation: u32) -> String {
    value(&format!(
        "SELECT pg_describe_object('pg_class'::regclass, {relation}::oid, 0)"
    ))
}
