//! The steps that take the keys off their sequences. Each has a note with the way back.

use std::collections::{BTreeMap, HashMap};

use super::step::Step;
use crate::error::Result;
use crate::server::Server;
use crate::survey::{Key, Scope, Sequence};
use crate::text::array;

/// A step so large that `nextval` overflows. Unlike `setval`, it keeps the position and rolls back.
const STOP: &str = "INCREMENT BY 9223372036854775807 NO CYCLE";

/// An identity column can have no default, and its sequence cannot outlive it.
pub fn drop_identities(server: &dyn Server, scope: &Scope) -> Result<Vec<Step>> {
    let identities = || scope.sequences.retiring().filter(|it| it.is_identity());
    // Reading the position locks the sequence, which a survey must not.
    let sql = "SELECT seqrelid, coalesce(pg_sequence_last_value(seqrelid)::numeric + seqincrement, seqstart) \
               FROM unnest($1::oid[]) AS id JOIN pg_sequence ON seqrelid = id";
    let rows = server.rows(sql, &[&array(identities().map(|it| it.id))])?;
    let next: HashMap<u32, String> = rows.into_iter().collect();
    let step = |it: &Sequence| {
        let back = format!("{}{}", it.add_identity.as_ref()?, next.get(&it.id)?);
        let why = "The sequence goes with the identity, and the column accepts explicit values. ";
        Some(undoable(
            &it.description(),
            it.drop_identity.as_ref()?,
            why,
            &back,
        ))
    };
    Ok(identities().filter_map(step).collect())
}

/// Gives the new default to the keys, and to the views and rules that drew from their sequences. Then
/// come the sequences, once nothing else refers to them by name.
pub fn defaults_and_sequences(scope: &Scope) -> Vec<Step> {
    let mut steps: Vec<Step> = scope
        .switching()
        .map(|key| set_default(key, &scope.default))
        .collect();
    let mut objects = BTreeMap::new();
    for user in &scope.sequences.redirected {
        let old = user.statement.as_deref().unwrap_or_default();
        let (.., new) = objects
            .entry(user.address)
            .or_insert((user, old, old.to_owned()));
        *new = user.switch(new, &scope.default);
    }
    for (user, old, new) in objects.into_values() {
        let [old, new] = [old, &new].map(|sql| scope.dependents.uncast(user.address, sql));
        steps.push(undoable(&user.description, &new, "", &old));
    }
    for sequence in scope.sequences.all.iter().filter(|it| !it.is_identity()) {
        if !scope.sequences.widen_only {
            steps.extend(retire(sequence));
        } else if sequence.needs_widening() {
            steps.push(Step::alter(
                &sequence.description(),
                alter(sequence, "AS bigint"),
            ));
        }
    }
    steps
}

fn set_default(key: &Key, default: &str) -> Step {
    let (why, back) = match &key.default {
        Some(old) => ("", format!("SET DEFAULT {old}")),
        None if key.is_identity => ("", "DROP DEFAULT".into()),
        None => (
            "It had no default: whatever supplies its values has to stop. ",
            "DROP DEFAULT".into(),
        ),
    };
    undoable(
        &key.description,
        &key.alter(&format!("SET DEFAULT {default}")),
        why,
        &key.alter(&back),
    )
}

/// Closes each way to the sequence: through the column, by OID, and by name.
fn retire(sequence: &Sequence) -> Vec<Step> {
    let Sequence {
        schema,
        name,
        retired_name,
        ..
    } = sequence;
    let (object, mut steps) = (sequence.description(), Vec::new());
    let mut change = |action: &str, why: &str, back: String| {
        steps.push(undoable(&object, &alter(sequence, action), why, &back));
    };
    if let Some(owner) = &sequence.owner {
        let back = alter(sequence, &format!("OWNED BY {owner}"));
        change(
            "OWNED BY NONE",
            "pg_get_serial_sequence no longer finds it. ",
            back,
        );
    }
    if let Some(sharers) = &sequence.sharers {
        let note = format!(
            "Left working, because it also serves {sharers}. A client that calls it for this key \
             still gets small values."
        );
        steps.push(Step::note(&object, note));
        return steps;
    }
    if let Some(stretch) = &sequence.stretch {
        change(
            stretch,
            "Monitors no longer see it as running out. ",
            alter(sequence, &sequence.range),
        );
    }
    if !sequence.holders.is_empty() {
        let why = format!("Makes nextval fail in {}. ", sequence.holders.join(", "));
        // A sequence's first value takes no step, so it has to be used up.
        let stop = format!(
            "{STOP}; SELECT pg_catalog.setval(tableoid, last_value) FROM {schema}.{name} WHERE NOT is_called"
        );
        change(&stop, &why, alter(sequence, &sequence.pace));
    }
    change(
        &format!("RENAME TO {retired_name}"),
        "nextval, currval and setval fail on the old name. ",
        format!("ALTER SEQUENCE {schema}.{retired_name} RENAME TO {name}"),
    );
    steps
}

fn alter(sequence: &Sequence, action: &str) -> String {
    format!(
        "ALTER SEQUENCE {}.{} {action}",
        sequence.schema, sequence.name
    )
}

fn undoable(object: &str, statement: &str, why: &str, back: &str) -> Step {
    Step::alter(object, statement).with_note(format!("{why}To undo: {back}"))
}

/// Says where the new IDs begin, if any key switches.
pub fn first_id(scope: &Scope) -> Option<Step> {
    let note = format!(
        "The first new ID is at least {}. Smaller keys are old ones, which hold no time: a retention \
         rule cannot go by the key for those rows.",
        scope.first_id?
    );
    let object = match scope.switching().collect::<Vec<_>>()[..] {
        [key] => &key.description,
        _ => "all keys",
    };
    Some(Step::warning(object, note))
}
