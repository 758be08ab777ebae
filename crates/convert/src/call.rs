//! What the caller asked for.

use crate::edition::{Edition, Generator};
use crate::error::Result;
use crate::server::{CATALOG_SETTINGS, Server};
use crate::survey::Place;

/// The keys that a call names.
#[derive(Clone)]
pub enum Targets {
    /// Each as its table and its column's name.
    Columns(Vec<(u32, String)>),
    /// The keys of these tables.
    Tables(Vec<u32>),
    /// Every primary key that still takes a sequence.
    All,
}

/// Which function was called, or what the command does in its place.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// `snowflake_convert`, which waits for its locks.
    One,
    /// `snowflake_convert_all`, which gives its locks back and tries again, up to `attempts` times.
    Many { attempts: i32 },
    /// `snowflake_online_plan`.
    Online,
    /// `snowflake_keys`.
    Audit,
}

#[derive(Clone)]
pub struct Call {
    pub purpose: Purpose,
    pub targets: Targets,
    pub dry_run: bool,
    pub widen_only: bool,
    /// `None` leaves the choice to the conversion.
    pub generator: Option<Generator>,
    /// The findings that the caller accepts, as typed.
    pub accept: Vec<String>,
    /// The findings whose columns the caller wants widened, as typed.
    pub widen: Vec<String>,
    /// The columns that the report took `widen` to mean. They are widened as keys are, with all that
    /// refers to them, and keep their defaults.
    pub also_widen: Vec<Place>,
    /// For whatever can run a user's function.
    pub search_path: String,
    pub edition: Option<Edition>,
}

impl Call {
    /// A call with no option set. Only an audit is a dry run.
    pub fn new(server: &dyn Server, purpose: Purpose, targets: Targets) -> Result<Self> {
        Ok(Self {
            purpose,
            targets,
            dry_run: purpose == Purpose::Audit,
            widen_only: false,
            generator: None,
            accept: Vec::new(),
            widen: Vec::new(),
            also_widen: Vec::new(),
            search_path: search_path(server)?,
            edition: server.with_settings(CATALOG_SETTINGS, || Edition::find(server))?,
        })
    }

    /// The OID of the schema that has snowid's functions, or 0, as queries take it.
    pub fn home(&self) -> String {
        self.edition
            .as_ref()
            .map_or(0, |edition| edition.namespace)
            .to_string()
    }
}

/// The caller's path, which their functions and event triggers may rely on. Definitions name the
/// built-in objects with no schema, so nothing may come before those.
fn search_path(server: &dyn Server) -> Result<String> {
    let own: String = server.value("SHOW search_path", &[])?;
    // A path that does not name pg_catalog starts with it, and keeps its current_schema.
    let names_catalog = own.to_lowercase().contains("pg_catalog");
    let first = if names_catalog { "pg_catalog" } else { "" };
    let mut parts = vec![first, own.trim(), "pg_temp"];
    parts.retain(|part| !part.is_empty());
    Ok(parts.join(", "))
}
