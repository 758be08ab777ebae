//! The edition of snowid that a database has, and the function that a converted key takes its IDs from.

use snowid_core::{Layout, UnixMicros};

use crate::call::Call;
use crate::error::{Error, Result};
use crate::server::Server;

row! {
    #[derive(Clone)]
    pub struct Edition {
        /// The schema of its functions: the OID, and the name, quoted.
        pub namespace: u32,
        pub schema: String,
        pub is_extension: bool,
    }
}

impl Edition {
    pub(crate) fn find(server: &dyn Server) -> Result<Option<Self>> {
        Ok(server.rows(include_str!("edition.sql"), &[])?.pop())
    }
}

/// The two names of one function.
#[derive(Clone, Copy, PartialEq)]
pub enum Generator {
    Nextval,
    /// Rails takes any default with `nextval` in it for a sequence.
    Id,
}

impl Generator {
    pub fn name(self) -> &'static str {
        match self {
            Self::Nextval => "snowflake_nextval",
            Self::Id => "snowflake_id",
        }
    }

    pub fn parse(given: &str) -> Result<Self> {
        let name = given.trim().trim_end_matches("()").to_lowercase();
        let mut known = [Self::Nextval, Self::Id].into_iter();
        let found = known.find(|generator| generator.name() == name);
        found.ok_or_else(|| Error::UnknownGenerator { name: given.into() })
    }

    /// The default for new keys: the one that was asked for, or else the one that suits the database.
    pub(crate) fn choose(server: &dyn Server, call: &Call) -> Result<String> {
        let name = match call.generator {
            Some(generator) => generator.name(),
            None if is_rails(server)? => Self::Id.name(),
            None => Self::Nextval.name(),
        };
        Ok(match &call.edition {
            Some(edition) => format!("{}.{name}()", edition.schema),
            None => format!("{name}()"),
        })
    }
}

/// Other tools have a `schema_migrations` too, but with other columns.
pub(crate) fn is_rails(server: &dyn Server) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT FROM pg_class c WHERE relname = 'ar_internal_metadata' \
                 OR relname = 'schema_migrations' AND relnatts = 1 AND EXISTS ( \
                   SELECT FROM pg_attribute \
                   WHERE attrelid = c.oid AND attname = 'version' AND atttypid = 'varchar'::regtype))";
    server.value(sql, &[])
}

/// Issues one ID, which shows that the server can.
pub(crate) fn issue(server: &dyn Server, call: &Call) -> Result<i64> {
    let edition = call.edition.as_ref().ok_or(Error::NoEdition {})?;
    server.value(
        &format!("SELECT {}.snowflake_nextval()", edition.schema),
        &[],
    )
}

/// The least value of a new ID, on any connection. A dry run issues none, and with no edition it goes
/// by the default layout.
pub(crate) fn first_id(server: &dyn Server, call: &Call) -> Result<i64> {
    if let Some(id) = server.first_id()? {
        return Ok(id);
    }
    let schema = match &call.edition {
        Some(edition) => &edition.schema,
        None if call.dry_run => {
            let sql = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint";
            let (layout, now) = (Layout::DEFAULT, UnixMicros(server.value(sql, &[])?));
            return Ok(layout.min_id(layout.start_of(layout.tick_at(now))));
        }
        None => return Err(Error::NoEdition {}),
    };
    let time = match call.dry_run {
        true => "clock_timestamp()".into(),
        false => format!("{schema}.snowflake_timestamp({})", issue(server, call)?),
    };
    server.value(&format!("SELECT {schema}.snowflake_min_id({time})"), &[])
}
