//! Runs a plan's steps.

use std::time::Instant;

use super::step::{Kind, Step};
use crate::call::Call;
use crate::error::Result;
use crate::progress::Progress;
use crate::server::{CATALOG_SETTINGS, Server};
use crate::text::array;

/// Statements are read as they were written, and an object with no tablespace gets none.
pub fn settings(call: &Call) -> [(&str, &str); 5] {
    [
        ("search_path", &call.search_path),
        ("standard_conforming_strings", "on"),
        ("array_nulls", "on"),
        ("default_tablespace", ""),
        ("check_function_bodies", "off"),
    ]
}

/// Runs the statements in order. It announces each slow one, and sends the others together.
pub fn run(server: &dyn Server, call: &Call, steps: &[Step]) -> Result<()> {
    let table = |step: &Step| match step.kind {
        Kind::Rewrite { table } => table,
        _ => 0,
    };
    let sizes = || {
        server.column(
            include_str!("bytes_to_go.sql"),
            &[&array(steps.iter().map(table))],
        )
    };
    let to_go: Vec<u64> = server.with_settings(CATALOG_SETTINGS, sizes)?;
    let (started, mut place) = (Instant::now(), 0);
    server.with_settings(&settings(call), || {
        for batch in steps.chunk_by(|_, next| next.activity().is_none()) {
            if let Some(activity) = batch[0].activity() {
                let (step, bytes) = (
                    (place + 1, steps.len()),
                    [to_go[0] - to_go[place], to_go[place]],
                );
                server.tell(Progress::work(
                    Some(step),
                    activity,
                    bytes,
                    started.elapsed(),
                ));
            }
            server.execute(batch)?;
            place += batch.len();
        }
        Ok(())
    })?;
    warn(server, steps);
    Ok(())
}

/// Sends the warnings among `steps`.
pub fn warn(server: &dyn Server, steps: &[Step]) {
    for step in steps.iter().filter(|step| step.kind == Kind::Warning) {
        let note = step.note.as_deref().unwrap_or_default();
        server.tell(Progress::Warning(format!("{}: {note}", step.object)));
    }
}
