//! The Postgres registry, from a node's side: calls of the `snowflake_lease_*` functions.

use snowid_core::UnixMicros;
use snowid_core::lease::{Cause, Lease, LeaseRequest, Problem, RegistryKind, Release};

use crate::libpq::{Connection, Failure};

/// A connection, and what the registry said of itself on it.
pub struct Session {
    connection: Connection,
    /// The extension's, quoted where it has to be.
    schema: String,
    /// When the registry's postmaster started.
    pub started: UnixMicros,
}

/// A name, a type and a value.
type Argument = (&'static str, &'static str, String);

impl Session {
    pub fn open(conninfo: &str, password: Option<&str>) -> Result<Self, Problem> {
        Self::greet(Connection::open(conninfo, password)?)
    }

    /// The session, if it still works and holds up no smart shutdown.
    pub fn revive(self) -> Option<Self> {
        let session = Self::greet(self.connection).ok()?;
        (!session.connection.is_server_closing()).then_some(session)
    }

    fn greet(mut connection: Connection) -> Result<Self, Problem> {
        let sql = format!(
            "SELECT extnamespace::pg_catalog.regnamespace, {} FROM pg_catalog.pg_extension \
             WHERE extname OPERATOR(pg_catalog.=) 'snowid'",
            micros("pg_catalog.pg_postmaster_start_time()"),
        );
        let row = connection.query(&sql, &[]).map_err(problem)?;
        let (schema, times) = row.split_first().ok_or_else(|| {
            Problem::new(
                Cause::Refused,
                "The registry's database needs CREATE EXTENSION snowid.",
            )
        })?;
        let [started] = numbers(times)?.map(UnixMicros);
        Ok(Self {
            connection,
            schema: schema.clone(),
            started,
        })
    }

    /// Whether servers take up no more than half of the connections that the registry allows.
    pub fn has_room(&mut self) -> bool {
        // This is the last statement of each connection in reserve.
        const SQL: &str = "SELECT (SELECT pg_catalog.count(*) FROM pg_catalog.pg_stat_activity \
                WHERE application_name OPERATOR(pg_catalog.=) 'snowid' \
                OR query OPERATOR(pg_catalog.=) pg_catalog.current_query()), \
            pg_catalog.current_setting('max_connections'), rolconnlimit, datconnlimit \
            FROM pg_catalog.pg_roles, pg_catalog.pg_database \
            WHERE rolname OPERATOR(pg_catalog.=) session_user \
            AND datname OPERATOR(pg_catalog.=) pg_catalog.current_database()";
        let row = self.query(SQL, &[]).and_then(|row| numbers::<4>(&row));
        row.is_ok_and(|[servers, limits @ ..]| {
            limits
                .iter()
                .all(|&limit| limit < 0 || 2 * servers <= limit)
        })
    }

    /// Acquires a lease, or renews the one that the request holds.
    pub fn lease(&mut self, request: &LeaseRequest) -> Result<Lease, Problem> {
        let LeaseRequest { claim, held, .. } = request;
        let mut arguments = vec![
            ("namespace", "text", claim.namespace.to_string()),
            ("token", "text", request.token.clone()),
            ("holder_time", "timestamptz", timestamp(request.holder_time)),
            (
                "ttl",
                "interval",
                format!("{} milliseconds", request.pace.term / 1000),
            ),
        ];
        let function = match held {
            Some(lease) => {
                arguments.push(("node", "int4", lease.node.get().to_string()));
                "snowflake_lease_renew"
            }
            None => {
                arguments.extend([
                    ("layout", "text", claim.layout.to_string()),
                    ("min_node", "int4", claim.numbers.start().to_string()),
                    ("max_node", "int4", claim.numbers.end().to_string()),
                    ("holder", "text", request.holder.clone()),
                ]);
                "snowflake_lease_acquire"
            }
        };
        let columns = format!("f.node, {}, {}", micros("f.floor"), micros("f.ceiling"));
        let row = self.call(&columns, function, arguments)?;
        if self.connection.take_unreplicated() {
            let detail =
                "The wait for the standby was cancelled, so a failover could lose the lease.";
            return Err(Problem::new(Cause::Unreplicated, detail));
        }
        let [node, floor, ceiling] = numbers(&row)?;
        request.accept(
            RegistryKind::Postgres,
            node,
            UnixMicros(floor),
            UnixMicros(ceiling),
        )
    }

    /// Acquires a lease in a transaction that rolls back.
    pub fn rehearse(&mut self, request: &LeaseRequest) -> Result<(), Problem> {
        self.query("BEGIN", &[])?;
        // Were this server to stall, other acquisitions would wait for it, and they give up after 2 s.
        self.query(
            "SET LOCAL idle_in_transaction_session_timeout = '1500ms'",
            &[],
        )?;
        self.lease(request)?;
        self.query("ROLLBACK", &[]).map(drop)
    }

    /// Ends the leases of a token.
    pub fn release(&mut self, release: &Release) -> Result<(), Problem> {
        let arguments = vec![
            ("namespace", "text", release.namespace.to_string()),
            ("token", "text", release.token.clone()),
            ("used_until", "timestamptz", timestamp(release.used_until)),
        ];
        self.call("f", "snowflake_lease_release", arguments)
            .map(drop)
    }

    /// Calls a function of the extension, in whatever schema the registry has it.
    ///
    /// The arguments come from a subquery, so that its setting is made before the call. That lets
    /// the warning of a cancelled commit through.
    fn call(
        &mut self,
        columns: &str,
        function: &str,
        arguments: Vec<Argument>,
    ) -> Result<Vec<String>, Problem> {
        let (mut given, mut passed, mut values) = (String::new(), Vec::new(), Vec::new());
        for (name, type_name, value) in arguments {
            values.push(value);
            // With exact types, no overload that someone has put in that schema is a better match.
            given += &format!(", ${}::pg_catalog.{type_name} AS {name}", values.len());
            passed.push(format!("{name} => a.{name}"));
        }
        let sql = format!(
            "SELECT {columns} FROM (SELECT pg_catalog.set_config('client_min_messages', 'warning', true){given}) a, \
             {}.{function}({}) f",
            self.schema,
            passed.join(", "),
        );
        self.connection.take_unreplicated();
        self.query(&sql, &values)
    }

    fn query(&mut self, sql: &str, values: &[String]) -> Result<Vec<String>, Problem> {
        self.connection.query(sql, values).map_err(problem)
    }
}

/// SQL for the Unix microseconds of a `timestamptz`.
fn micros(time: &str) -> String {
    format!("(extract(epoch FROM {time}) OPERATOR(pg_catalog.*) 1e6)::bigint")
}

fn numbers<const N: usize>(row: &[String]) -> Result<[i64; N], Problem> {
    let parsed: Option<Vec<i64>> = row.iter().map(|field| field.parse().ok()).collect();
    (parsed.and_then(|numbers| numbers.try_into().ok()))
        .ok_or_else(|| Problem::new(Cause::Refused, format!("The registry returned {row:?}.")))
}

/// Rounded up to the millisecond, which is all that the text holds.
fn timestamp(time: UnixMicros) -> String {
    time.plus(999).to_string()
}

fn problem(failure: Failure) -> Problem {
    let cause = match failure.sqlstate.as_str() {
        "" | "57P01" => Cause::Unreachable,
        "22008" => Cause::ClockAhead,
        "25006" => Cause::ReadOnly,
        "42501" => Cause::Denied,
        "42704" => Cause::Lost,
        "42P17" => Cause::OtherLayout,
        "53400" => Cause::NoFreeNumber,
        "55006" => Cause::NumberTaken,
        _ => Cause::Refused,
    };
    Problem::new(cause, failure.message)
}
