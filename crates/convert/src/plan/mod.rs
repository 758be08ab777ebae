//! The blocking conversion: all in the caller's transaction, which keeps everyone else out.
//!
//! Once all is locked, the statements are written, and a real run executes exactly those.

pub(crate) mod locks;
pub(crate) mod rebuild;
pub(crate) mod run;
mod script;
mod step;
pub(crate) mod switch;
pub(crate) mod widen;

use std::collections::HashSet;
use std::time::Duration;

pub use script::script;
pub use step::{Kind, Step};

use self::locks::{Attempt, Timeouts};
use self::rebuild::Rebuild;
use crate::call::{Call, Purpose};
use crate::error::{Error, Result};
use crate::server::{CATALOG_SETTINGS, LockMode, Server};
use crate::survey::{self, Obstacles, Scope};
use crate::text::array;
use crate::{edition, report};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Plans the conversion, and unless it is a dry run, makes it. The caller commits.
pub fn convert(server: &dyn Server, call: &Call) -> Result<Vec<Step>> {
    let mut call = call.clone();
    let takes_locks = !call.dry_run;
    let prepared = server.with_settings(CATALOG_SETTINGS, || {
        if takes_locks {
            require_fit_transaction(server)?;
        }
        prepare(server, &mut call, takes_locks)
    })?;
    let Some((_, steps)) = prepared else {
        tell_nothing_to_do(server, &call);
        return Ok(Vec::new());
    };
    if !call.dry_run {
        run::run(server, &call, &steps)?;
    }
    Ok(steps)
}

pub(crate) fn tell_nothing_to_do(server: &dyn Server, call: &Call) {
    server.notice(match &call.targets {
        crate::Targets::Columns(keys) if keys.len() == 1 => {
            "nothing to do: the key is already converted"
        }
        _ => "nothing to do: no key is left to convert",
    });
}

pub(crate) fn require_fit_transaction(server: &dyn Server) -> Result<()> {
    let sql = "SELECT current_setting('transaction_read_only')::boolean, \
                      current_setting('transaction_isolation') IN ('repeatable read', 'serializable')";
    match server.rows(sql, &[])?[0] {
        (true, _) => Err(Error::ReadOnly {}),
        (_, true) => Err(Error::Isolation {}),
        (false, false) => Ok(()),
    }
}

/// The scope and all its steps, unless nothing is left to do.
fn prepare(
    server: &dyn Server,
    call: &mut Call,
    takes_locks: bool,
) -> Result<Option<(Scope, Vec<Step>)>> {
    let scope = Scope::survey(server, call)?;
    // What can fail or take time comes before anyone waits behind a lock.
    if takes_locks && scope.first_id.is_some() {
        edition::issue(server, call)?;
    }
    if scope.is_done() && call.widen.is_empty() {
        return Ok(None);
    }
    let (mut scope, mut report) = report::review(server, call, scope)?;
    let mut locked = Vec::new();
    while takes_locks && scope.relations() != locked {
        locked = scope.relations();
        scope = lock(server, call, &locked)?;
        if scope.relations() != locked && !scope.is_done() {
            locked = scope.relations();
            (scope, report) = report::review(server, call, scope)?;
        }
    }
    if scope.is_done() {
        return Ok(None);
    }
    let steps = [
        write(server, &scope)?,
        Vec::from_iter(switch::first_id(&scope)),
        report.steps,
    ]
    .concat();
    require_utf8(server, &steps)?;
    Ok(Some((scope, steps)))
}

/// Locks `relations`, and returns the scope as it then is. Others can change the schema until then, so
/// it is surveyed again, until a survey finds nothing that was not locked before it began.
fn lock(server: &dyn Server, call: &Call, relations: &[u32]) -> Result<Scope> {
    let settle = |lock: &mut dyn FnMut(&[u32]) -> Result<()>| {
        let mut locked: HashSet<u32> = relations.iter().copied().collect();
        let mut new = relations.to_vec();
        loop {
            lock(&new)?;
            let scope = Scope::survey(server, call)?;
            new = scope.relations();
            new.retain(|relation| locked.insert(*relation));
            if new.is_empty() {
                return Ok(scope);
            }
        }
    };
    let Purpose::Many { attempts } = call.purpose else {
        return settle(&mut |new| server.lock(new, LockMode::AccessExclusive, None, &mut 0));
    };
    // A deadlock ends the transaction that first looks for it, which each does after waiting for
    // `deadlock_timeout`. So all the waits that hold anyone up get half of that together.
    let timeouts = Timeouts::read(server)?;
    let wait = timeouts
        .lock
        .unwrap_or(Duration::MAX)
        .min(timeouts.deadlock / 2);
    let pause = |count: i32| LONGEST_PAUSE.min(FIRST_PAUSE * (1 << count.min(8)));
    locks::retry(
        server,
        (0..attempts).map(|count| Attempt {
            wait,
            pause: pause(count),
        }),
        |locker| {
            settle(&mut |new| {
                locker
                    .hold(new, &timeouts)
                    .and_then(|()| locker.seize(new, LockMode::AccessExclusive))
            })
        },
        |attempt, busy| {
            if attempt == attempts as usize {
                return Ok(());
            }
            let busy = survey::describe(server, &[busy])?.concat();
            server.notice(format!(
                "attempt {attempt} of {attempts}: {busy} is in use, so all locks are given back"
            ));
            Ok(())
        },
    )
}

/// Every step that changes something, after a note on the locks.
fn write(server: &dyn Server, scope: &Scope) -> Result<Vec<Step>> {
    let objects = rebuild::steps(server, &scope.dependents)?;
    let rebuild = Rebuild::sort(objects.into_iter().flat_map(|(_, steps)| steps));
    let (unforce, force) = widen::lift_row_security(server, scope)?;
    let (untie, tie) = widen::untie_not_nulls(server, scope)?;
    let (create_domains, check_domains) = widen::domains(scope);
    let sql = "SELECT string_agg(id::regclass::text, ', ') FROM unnest($1::oid[]) AS id";
    let names: String = server.value(sql, &[&array(scope.relations())])?;
    let locks = format!("Locks out all other use of {names} until the transaction ends.");
    let phases = [
        vec![Step::note("transaction", locks)],
        rebuild.before,
        switch::drop_identities(server, scope)?,
        unforce,
        create_domains,
        untie,
        widen::rewrites(scope),
        tie,
        check_domains,
        rebuild.after,
        force,
        widen::analyze(scope),
        rebuild.last,
        switch::defaults_and_sequences(scope),
    ];
    Ok(phases.into_iter().flatten().collect())
}

/// Only a database in `SQL_ASCII` can hold bytes that are not text. They are read as U+FFFD, which is
/// harmless until a statement would write that back.
pub(crate) fn require_utf8(server: &dyn Server, steps: &[Step]) -> Result<()> {
    let is_garbled =
        |step: &&Step| (step.statement.iter()).any(|sql| sql.contains(char::REPLACEMENT_CHARACTER));
    let mut obstacles = Obstacles::default();
    for step in steps.iter().filter(is_garbled) {
        obstacles.add(Error::NotUtf8 {
            object: step.object.clone(),
        });
    }
    match obstacles.lines().is_empty()
        || server.value::<String>("SHOW server_encoding", &[])? != "SQL_ASCII"
    {
        true => Ok(()),
        false => obstacles.refuse_all(),
    }
}
