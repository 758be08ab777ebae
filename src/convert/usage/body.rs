//! Reads one function's body, statement by statement.

use std::collections::HashSet;
use std::mem;

use snowid_convert::report::{Reading, Routine, Trigger};
use snowid_convert::tokens;

use super::flows::Room;
use super::parser;
use super::plpgsql::{self, Destination, Piece, Sql};
use super::reader::{Reader, Stack};
use super::schema::Schema;
use super::types::{self, BOOLEAN, INTEGER, RECORD, TEXT};
use super::value::{Share, Spot, Trace, Value, Variable};
use crate::convert::{sandbox, server, tree};
use crate::pg::text;

const TEXT_VARIABLES: &str = "sqlerrm sqlstate tg_event tg_level tg_name tg_op tg_relname \
                              tg_table_name tg_table_schema tg_tag tg_when";

struct Body<'a, 's> {
    routine: &'a Routine,
    role: u32,
    schema: &'a mut Schema<'s>,
    reading: &'a mut Reading,
    variables: Vec<Variable>,
    /// The open blocks, each with its label and the number of variables outside it.
    blocks: Vec<(String, usize)>,
    /// The output arguments, or else the result.
    outputs: Vec<Value>,
    transitions: Vec<(String, u32)>,
}

/// A trigger function is read for each of its tables. `search_path` is the caller's.
pub fn read(routine: &Routine, search_path: &str, schema: &mut Schema) -> Reading {
    let mut reading = Reading::default();
    let path = match &routine.search_path {
        Some(own) => own.clone(),
        None => format!("{search_path}, {}", routine.schema),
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
                role: routine.role.unwrap_or_default(),
                schema,
                reading: &mut reading,
                variables: Vec::new(),
                blocks: vec![(routine.name.clone(), 0)],
                outputs: Vec::new(),
                transitions: Vec::new(),
            };
            if sandbox::attempt(|| body.read(trigger)).is_err() {
                reading.unread.insert(routine.body.clone());
            }
        }
    });
    reading
}

impl<'s> Body<'_, 's> {
    fn read(&mut self, trigger: Option<&Trigger>) {
        let routine = self.routine;
        self.declare_arguments();
        match (
            routine.role.map(|_| routine.language.as_str()),
            &routine.tree,
        ) {
            (Some("sql"), Some(stored)) => {
                let read = || tree::with_stored(stored, |trees| self.reader(false).read(trees));
                let columns = sandbox::attempt(read).ok();
                self.finish(&routine.body, columns, &Destination::Return);
            }
            (Some("sql"), None) => self.read_sql(),
            (Some("plpgsql"), _) => self.read_plpgsql(trigger),
            _ => {
                self.reading.keeps_types = true;
                self.reading.unread.insert(routine.body.clone());
                let inputs = self.variables.clone().into_iter().map(|it| it.value);
                self.lose(&Vec::from_iter(inputs), "code that cannot be read");
            }
        }
    }

    /// One by one, since a later statement may need what an earlier one would create.
    fn read_sql(&mut self) {
        let (body, mut columns) = (&self.routine.body, None);
        for statement in tokens::split(body).split(|token| token.is(";")) {
            if let (Some(first), Some(last)) = (statement.first(), statement.last()) {
                columns = self.query(&body[first.start..last.start + last.text.len()]);
            }
        }
        self.give_back(&columns.unwrap_or_default(), false);
    }

    fn read_plpgsql(&mut self, trigger: Option<&Trigger>) {
        self.declare_built_ins(trigger);
        self.reading.keeps_types |= trigger.is_some() || self.routine.words.contains("type");
        for piece in plpgsql::split(&self.routine.body) {
            match piece {
                Piece::Begin(label) => self.blocks.push((label, self.variables.len())),
                Piece::End => {
                    if let Some((_, outside)) = self.blocks.pop_if(|(_, outside)| *outside > 0) {
                        self.variables.truncate(outside);
                    }
                }
                Piece::Declare {
                    name,
                    like,
                    is_alias,
                } => self.declare(&name, &like, is_alias),
                Piece::Run(sql, destination) => self.run(&sql, &destination),
            }
        }
    }

    fn add_variable(&mut self, name: &str, value: Value) {
        let (label, _) = self.blocks.last().cloned().unwrap_or_default();
        self.reading.keeps_types |= value.is_row();
        let (name, is_record) = (name.into(), value.before == RECORD);
        self.variables.push(Variable {
            label,
            name,
            is_record,
            value,
        });
    }

    /// The value of an argument, a result or a variable, which a finding calls `place`.
    fn hold(&mut self, spot: Spot, place: String, type_id: u32, modifier: i32) -> Value {
        let room = Room::For(types::room(type_id, modifier));
        (self.schema.flows).limit(spot, &self.routine.description, place, room);
        match types::can_carry_keys(type_id) {
            true => Value::at(spot, type_id),
            false => Value::plain(type_id),
        }
    }

    fn declare_arguments(&mut self) {
        let (routine, mut inputs) = (self.routine, 0);
        for (number, argument) in (1..).zip(&routine.arguments) {
            inputs += usize::from(argument.is_input);
            let place = match argument.name.as_str() {
                "" => format!("argument ${number}"),
                name => format!("argument {name}"),
            };
            let output = Spot::Output(routine.id, self.outputs.len() + 1);
            let mut hold = |spot| self.hold(spot, place.clone(), argument.type_id, -1);
            let output = argument.is_output.then(|| hold(output));
            let input = (argument.is_input).then(|| hold(Spot::Input(routine.id, inputs)));
            if let (Some(input), Some(output)) = (&input, &output) {
                self.schema.flows.meet(input, output);
            }
            self.outputs.extend(output.clone());
            if let Some(value) = input.or(output.filter(|_| routine.language != "sql")) {
                self.add_variable(&argument.name, value);
            }
        }
        if self.outputs.is_empty() {
            let spot = Spot::Output(routine.id, usize::from(routine.result != RECORD));
            let result = self.hold(spot, "its result".into(), routine.result, -1);
            self.outputs.push(result);
        }
    }

    fn declare_built_ins(&mut self, trigger: Option<&Trigger>) {
        let texts = TEXT_VARIABLES.split_whitespace().map(|name| (name, TEXT));
        let mut all: Vec<_> = texts.collect();
        all.extend([
            ("found", BOOLEAN),
            ("tg_nargs", INTEGER),
            ("tg_argv", types::array_of(TEXT)),
            ("tg_relid", pgrx::pg_sys::OIDOID.to_u32()),
        ]);
        if let Some(trigger) = trigger {
            all.extend([("old", trigger.row_type), ("new", trigger.row_type)]);
            let names = trigger.old_rows.iter().chain(&trigger.new_rows);
            self.transitions = names.map(|name| (name.clone(), trigger.relation)).collect();
        }
        for (name, type_id) in all {
            self.add_variable(name, Value::plain(type_id));
        }
    }

    fn declare(&mut self, name: &str, like: &str, is_alias: bool) {
        let Some(mut value) = self.query(like).and_then(|mut columns| columns.pop()) else {
            return;
        };
        // One of a column's %TYPE is widened with that column.
        let is_column = |spot| matches!(spot, Spot::Key(_) | Spot::NarrowColumn(..));
        if !is_alias && !value.trace.wholes().any(is_column) {
            let (spot, place) = (self.schema.flows.local(), format!("variable {name}"));
            value = self.hold(spot, place, value.before, value.modifier);
        }
        self.add_variable(name, value);
    }

    fn run(&mut self, sql: &Sql, destination: &Destination) {
        match sql {
            Sql::Static(sql) => {
                let columns = self.parse(sql);
                self.finish(sql, columns, destination);
            }
            Sql::Dynamic {
                command,
                expression,
                using,
            } => {
                let mut values = self.query(using).unwrap_or_default();
                let unnamed = values.iter().cloned().map(|value| Variable {
                    value,
                    ..Variable::default()
                });
                let variables = mem::replace(&mut self.variables, unnamed.collect());
                let columns = command.as_ref().and_then(|command| self.parse(command));
                self.variables = variables;
                if columns.is_none() {
                    values.extend(self.query(expression).unwrap_or_default());
                    self.lose(&values, "a statement that it builds as text");
                    let text = command.as_ref().unwrap_or(&self.routine.body);
                    self.reading.unread.insert(text.clone());
                } else {
                    self.finish(expression, columns, destination);
                }
            }
        }
    }

    /// Gives the columns of `sql` to their destination, or notes that it could not be read.
    fn finish(&mut self, sql: &str, columns: Option<Vec<Value>>, destination: &Destination) {
        match (columns, destination) {
            (None, _) => self.give_up(sql),
            (_, Destination::Nowhere) => {}
            (Some(columns), Destination::Into(targets)) => self.assign(targets, columns, false),
            (Some(columns), Destination::Variable(target)) => {
                self.assign(std::slice::from_ref(target), columns, true)
            }
            (Some(columns), Destination::Return) => self.give_back(&columns, false),
            (Some(columns), Destination::ReturnQuery) => self.give_back(&columns, true),
        }
    }

    /// With `is_whole`, a single column that is a row goes to a record as that row.
    fn assign(&mut self, names: &[String], mut columns: Vec<Value>, is_whole: bool) {
        if let [name] = names
            && let [token] = &tokens::split(name)[..]
            && let Some(record) = (self.variables.iter_mut()).rfind(|it| it.name == token.name())
            && record.is_record
        {
            let is_row = is_whole && columns.len() == 1 && columns[0].is_row();
            record.value = match is_row {
                true => columns.remove(0),
                false => Value::record(RECORD, columns),
            };
            return;
        }
        let Some(targets) = self.query(&format!("SELECT {}", names.join(", "))) else {
            return self.lose(&columns, "an assignment that cannot be read");
        };
        let mut reader = self.reader(true);
        let (targets, columns) = match &targets[..] {
            [row] if row.is_row() => (reader.fields(row), spread(&mut reader, columns)),
            _ => (targets, columns),
        };
        for (target, value) in targets.iter().zip(&columns) {
            reader.assign(target, value);
            let is_own = |spot| matches!(spot, Spot::Local(_)) && value.trace.0.contains_key(&spot);
            if value.is_offset && target.trace.wholes().any(is_own) {
                let place = format!("a count from one key to another in {}", names.join(", "));
                reader.limit(&target.trace, place, Room::Unknown);
            }
        }
    }

    /// PL/pgSQL casts a single value to the declared type, but wants rows to have just those types.
    fn give_back(&mut self, columns: &[Value], is_query: bool) {
        let (outputs, routine) = (self.outputs.clone(), self.routine);
        let mut reader = self.reader(true);
        let declared = spread(&mut reader, outputs);
        let columns = match &declared[..] {
            [only] if !only.is_row() && columns.len() == 1 && routine.result == only.before => {
                columns.to_vec()
            }
            [only] if only.before == RECORD => {
                let row = Value::record(RECORD, columns.to_vec());
                return reader.assign(only, &row);
            }
            _ => spread(&mut reader, columns.to_vec()),
        };
        let is_strict = routine.language == "plpgsql" && (is_query || declared.len() > 1);
        if declared.len() != columns.len() {
            return;
        }
        for (number, (target, value)) in (1..).zip(declared.iter().zip(&columns)) {
            reader.assign(target, value);
            if is_strict && target.before == value.before && target.after != value.after {
                let (given, wanted) = (types::name(value.after), types::name(target.after));
                reader.fail(format!(
                    "column {number} of its result is {wanted}, and it returns {given}"
                ));
            }
        }
    }

    /// The columns of a query, or None if it cannot be read, which is then noted.
    fn query(&mut self, sql: &str) -> Option<Vec<Value>> {
        let columns = self.parse(sql);
        if columns.is_none() {
            self.give_up(sql);
        }
        columns
    }

    fn parse(&mut self, sql: &str) -> Option<Vec<Value>> {
        let transitions = mem::take(&mut self.transitions);
        let columns = sandbox::attempt_as(self.role, || {
            let mut reader = self.reader(true);
            parser::with_parsed(sql, reader.variables, &transitions, |it| reader.read(it))
        });
        self.transitions = transitions;
        columns.ok()
    }

    /// Keeps `sql` for a guess by its words, and loses the variables that it names.
    fn give_up(&mut self, sql: &str) {
        self.reading.unread.insert(sql.into());
        let words: HashSet<String> = tokens::split(sql).iter().map(|it| it.name()).collect();
        let named = (1..).zip(&self.variables).filter(|(number, variable)| {
            words.contains(&variable.name) || words.contains(&format!("${number}"))
        });
        let values: Vec<Value> = named.map(|(_, it)| it.value.clone()).collect();
        self.lose(&values, "a statement that cannot be read");
    }

    fn lose(&mut self, values: &[Value], place: &str) {
        let mut reader = self.reader(true);
        let trace: Trace = values.iter().map(|it| reader.contents(it)).collect();
        reader.limit(&trace.at_most(Share::Part), place.into(), Room::Unknown);
    }

    fn reader(&mut self, is_source: bool) -> Reader<'_, 's> {
        Reader {
            schema: self.schema,
            reading: self.reading,
            object: &self.routine.description,
            variables: &self.variables,
            is_source,
            stack: Stack::default(),
        }
    }
}

/// The fields of a single row, or else the values themselves.
fn spread(reader: &mut Reader, values: Vec<Value>) -> Vec<Value> {
    let [row] = &values[..] else { return values };
    let fields = reader.fields(row);
    if fields.is_empty() { values } else { fields }
}
