//! Reads one function's body, statement by statement.

use super::links::Links;
use super::parser;
use super::plpgsql::{self, Destination, Piece, Sql};
use super::reader::{Notes, Reader, Stack, in_routine};
use super::routine::{Routine, Trigger};
use super::schema::Schema;
use super::types::{self, BOOLEAN, INTEGER, RECORD, TEXT};
use super::value::{Place, Source, Value};
use crate::convert::tree::Tree;
use crate::convert::{sandbox, server};
use crate::pg::text;
use snowid_convert::Call;
use snowid_convert::tokens;

const TEXT_VARIABLES: &str =
    "sqlerrm sqlstate tg_level tg_name tg_op tg_relname tg_table_name tg_table_schema tg_when";

/// What reading a body found, apart from its links.
#[derive(Default)]
pub struct Reading {
    pub notes: Notes,
    /// The parts that could not be parsed, such as SQL that is put together when it runs.
    pub unread: Vec<String>,
    pub has_narrow_variable: bool,
    /// Whether PL/pgSQL keeps the types of a table's columns with the compiled function.
    pub keeps_types: bool,
}

struct Body<'a> {
    routine: &'a Routine,
    role: u32,
    schema: &'a mut Schema,
    links: &'a mut Links,
    reading: &'a mut Reading,
    variables: Vec<Value>,
    /// The output arguments.
    outputs: Vec<Value>,
    transitions: Vec<(String, u32)>,
}

/// A trigger function is read for each of its tables.
pub fn read(call: &Call, routine: &Routine, schema: &mut Schema, links: &mut Links) -> Reading {
    let mut reading = Reading::default();
    let signature = routine.arguments.iter().map(|argument| argument.type_id);
    reading.has_narrow_variable = signature.chain([routine.result]).any(types::is_narrow);
    let is_known = ["sql", "plpgsql"].contains(&routine.language.as_str());
    let Some(role) = routine.role.filter(|_| is_known) else {
        reading.unread.push(routine.body.clone());
        reading.keeps_types = true;
        return reading;
    };
    let path = match routine.search_path.as_str() {
        "" => format!("{}, {}", call.search_path, routine.schema),
        own => own.into(),
    };
    let mut triggers: Vec<_> = routine.triggers.iter().map(Some).collect();
    if triggers.is_empty() {
        triggers.push(None);
    }
    let settings = [
        (c"search_path", &*text::encode(&path)),
        (c"client_min_messages", c"error"),
    ];
    server::with_settings(&settings, || {
        for trigger in triggers {
            let mut body = Body {
                routine,
                role,
                schema,
                links,
                reading: &mut reading,
                variables: Vec::new(),
                outputs: Vec::new(),
                transitions: Vec::new(),
            };
            body.read(trigger);
        }
    });
    reading
}

impl Body<'_> {
    fn read(&mut self, trigger: Option<&Trigger>) {
        let routine = self.routine;
        self.declare_arguments();
        if routine.language == "sql" {
            let columns = match routine.tree.as_str() {
                "" => self.read_sql_statements(),
                tree => self.analyze(&routine.body, false, |_| Tree::stored(tree)),
            };
            return self.give_back(&columns.unwrap_or_default(), false);
        }
        self.declare_built_ins(trigger);
        for piece in plpgsql::split(&routine.body) {
            match piece {
                Piece::Declare {
                    name,
                    like,
                    is_alias,
                } => self.declare(&name, &like, is_alias),
                Piece::Run(sql, destination) => self.run(&sql, &destination),
            }
        }
        let is_row = |it: &Value| it.before == RECORD || types::relation(it.before).is_some();
        self.reading.keeps_types |=
            self.variables.iter().any(is_row) || routine.words.contains("type");
    }

    /// One by one, since a later statement may need what an earlier one would create.
    fn read_sql_statements(&mut self) -> Option<Vec<Value>> {
        let (body, mut columns) = (&self.routine.body, None);
        for statement in tokens::split(body).split(|token| token.is(";")) {
            if let (Some(first), Some(last)) = (statement.first(), statement.last()) {
                columns = self.query(&body[first.start..last.start + last.text.len()]);
            }
        }
        columns
    }

    fn declare_arguments(&mut self) {
        let (routine, mut inputs) = (self.routine, 0);
        for argument in &routine.arguments {
            let at = |place| in_routine(routine.id, place, argument.type_id).named(&argument.name);
            let output = argument
                .is_output
                .then(|| at(Place::Output(self.outputs.len() + 1)));
            inputs += usize::from(argument.is_input);
            let input = argument.is_input.then(|| at(Place::Input(inputs)));
            if let (Some(input), Some(output)) = (&input, &output) {
                self.links.meet(input, output);
            }
            self.outputs.extend(output.clone());
            self.variables
                .extend(input.or(output.filter(|_| routine.language != "sql")));
        }
    }

    fn declare_built_ins(&mut self, trigger: Option<&Trigger>) {
        let texts = TEXT_VARIABLES.split(' ').map(|name| (name, TEXT));
        let mut all: Vec<_> = texts.collect();
        all.extend([
            ("found", BOOLEAN),
            ("tg_nargs", INTEGER),
            ("tg_argv", types::array_of(TEXT)),
        ]);
        all.push(("tg_relid", pgrx::pg_sys::OIDOID.to_u32()));
        if let Some(trigger) = trigger {
            all.extend([("old", trigger.row_type), ("new", trigger.row_type)]);
            let names = trigger.transitions.iter();
            self.transitions = names.map(|name| (name.clone(), trigger.relation)).collect();
        }
        let variables = all
            .into_iter()
            .map(|(name, id)| Value::plain(id).named(name));
        self.variables.extend(variables);
    }

    fn declare(&mut self, name: &str, like: &str, is_alias: bool) {
        let Some(mut variable) = self.query(like).and_then(|mut columns| columns.pop()) else {
            return;
        };
        // One of a column's %TYPE follows that column.
        let follows = variable.key.is_some() || matches!(variable.source, Some(Source::Column(..)));
        if !is_alias && !follows {
            variable = in_routine(
                self.routine.id,
                Place::Variable(name.into()),
                variable.before,
            );
            self.reading.has_narrow_variable |= variable.source.is_some();
        }
        self.variables.push(variable.named(name));
    }

    fn run(&mut self, sql: &Sql, destination: &Destination) {
        let columns = match sql {
            Sql::Static(sql) => self.query(sql),
            Sql::Dynamic {
                command,
                expression,
                using,
            } => {
                let values = self.query(using).unwrap_or_default();
                let Some(command) = command else {
                    self.query(expression);
                    return self.reading.unread.push(self.routine.body.clone());
                };
                let values = values.into_iter().map(|value| value.named("")).collect();
                let variables = std::mem::replace(&mut self.variables, values);
                let columns = self.query(command);
                self.variables = variables;
                columns
            }
        };
        let Some(columns) = columns else { return };
        match destination {
            Destination::Nowhere => {}
            Destination::Into(targets) => self.assign(targets, columns),
            Destination::Variable(target) => {
                let unnamed = columns.into_iter().map(|value| value.named(""));
                self.assign(std::slice::from_ref(target), unnamed.collect());
            }
            Destination::Return => self.give_back(&columns, false),
            Destination::ReturnQuery => self.give_back(&columns, true),
        }
    }

    fn assign(&mut self, targets: &[String], columns: Vec<Value>) {
        let sql = format!("SELECT {}", targets.join(", "));
        let Some(targets) = self.query(&sql) else {
            return;
        };
        if let [record] = &targets[..]
            && record.before == RECORD
        {
            return self.fill_record(&record.name, columns);
        }
        let [targets, columns] = [targets, columns].map(|values| self.spread(values));
        for (target, value) in targets.iter().zip(&columns) {
            self.links.assign(&self.routine.description, target, value);
            // A wide variable passes a key on.
            let variable = self.variables.iter_mut().rfind(|it| it.name == target.name);
            if let Some(variable) = variable.filter(|it| it.before == types::BIGINT) {
                variable.key = variable.key.or(value.key);
            }
        }
    }

    /// Each field becomes a variable, as the parser cannot know a record's.
    fn fill_record(&mut self, name: &str, columns: Vec<Value>) {
        let record = match &columns[..] {
            [row] if types::relation(row.before).is_some() && row.name.is_empty() => row.clone(),
            _ => Value {
                fields: columns,
                ..Value::plain(RECORD)
            },
        };
        for field in &record.fields {
            self.variables
                .push(field.clone().named(&format!("{name}.{}", field.name)));
        }
        self.variables.push(record.named(name));
    }

    /// PL/pgSQL casts a single value to the declared type, but wants rows to have just those types.
    fn give_back(&mut self, columns: &[Value], is_query: bool) {
        let declared = match self.outputs.as_slice() {
            [] => vec![in_routine(
                self.routine.id,
                Place::Output(1),
                self.routine.result,
            )],
            outputs => outputs.to_vec(),
        };
        let [declared, columns] = [declared, columns.to_vec()].map(|values| self.spread(values));
        let is_strict = self.routine.language == "plpgsql" && (is_query || declared.len() > 1);
        if declared.len() != columns.len() {
            return;
        }
        for (number, (target, value)) in (1..).zip(declared.iter().zip(&columns)) {
            self.links.assign(&self.routine.description, target, value);
            if is_strict && target.before == value.before && target.after != value.after {
                let (given, wanted) = (types::name(value.after), types::name(target.after));
                let complaint =
                    format!("column {number} of its result is {wanted}, and it returns {given}");
                self.reader(true).fail(complaint);
            }
        }
    }

    /// The fields of a single row, or else the values themselves.
    fn spread(&mut self, values: Vec<Value>) -> Vec<Value> {
        let [row] = &values[..] else { return values };
        let fields = sandbox::attempt(|| self.reader(true).fields(row)).unwrap_or_default();
        if fields.is_empty() { values } else { fields }
    }

    fn query(&mut self, sql: &str) -> Option<Vec<Value>> {
        self.analyze(sql, true, |body| {
            parser::parse(sql, &body.variables, &body.transitions)
        })
    }

    /// The columns of the last of some queries. If they cannot be read, `text` is kept for a guess.
    fn analyze(
        &mut self,
        text: &str,
        is_source: bool,
        queries: impl FnOnce(&Self) -> Vec<Tree>,
    ) -> Option<Vec<Value>> {
        let columns = sandbox::attempt_as(self.role, || {
            let queries = queries(self);
            let mut reader = self.reader(is_source);
            queries
                .into_iter()
                .fold(Vec::new(), |_, query| reader.read(query))
        });
        columns
            .inspect_err(|_| self.reading.unread.push(text.into()))
            .ok()
    }

    fn reader(&mut self, is_source: bool) -> Reader<'_> {
        Reader {
            schema: self.schema,
            links: self.links,
            notes: &mut self.reading.notes,
            object: &self.routine.description,
            parameters: &self.variables,
            is_source,
            stack: Stack::default(),
        }
    }
}
