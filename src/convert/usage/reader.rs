//! Works out each expression's value in one tree, and what in it will take no `bigint`.
//!
//! A node that it does not know keeps its type, and may give any value that is below it.

use std::collections::{HashMap, HashSet};

use snowid_convert::report::Reading;

use super::flows::Room;
use super::node::{self, Kind, Range};
use super::schema::Schema;
use super::types::{self, ANY_LENGTH};
use super::value::{Share, Spot, Trace, Value, Variable};
use crate::convert::server;
use crate::convert::tree::{self, Tree};

pub struct Reader<'a, 's> {
    pub schema: &'a mut Schema<'s>,
    pub reading: &'a mut Reading,
    pub object: &'a str,
    pub variables: &'a [Variable],
    /// In source text, a literal with no cast takes whatever type is needed. In stored trees it has one.
    pub is_source: bool,
    pub stack: Stack,
}

/// The queries around the node that is being read.
#[derive(Default)]
pub struct Stack {
    levels: Vec<Level>,
    /// The columns of the subquery whose test is being read.
    tested: Vec<Value>,
    /// The queries that have been read, by address.
    done: HashMap<*mut (), Vec<Value>>,
}

#[derive(Default)]
struct Level {
    ranges: Vec<Rows>,
    with: HashMap<String, Vec<Value>>,
}

enum Rows {
    Relation(u32),
    Columns(Vec<Value>),
    Calls(Vec<(Value, i16)>),
    /// Any column may be any part of this.
    Unknown(Trace),
}

impl Stack {
    /// For an expression on a table's columns, which a rule or a trigger has as `OLD` and `NEW`.
    fn over(relation: u32) -> Self {
        let ranges = vec![Rows::Relation(relation), Rows::Relation(relation)];
        let with = HashMap::new();
        Self {
            levels: vec![Level { ranges, with }],
            ..Self::default()
        }
    }

    fn level(&self, up: usize) -> Option<&Level> {
        self.levels.iter().rev().nth(up)
    }

    fn innermost(&mut self) -> &mut Level {
        self.levels.last_mut().expect("a query is being read")
    }
}

impl<'a, 's> Reader<'a, 's> {
    /// For a stored tree that belongs to `relation`.
    pub fn of_stored(
        schema: &'a mut Schema<'s>,
        reading: &'a mut Reading,
        object: &'a str,
        relation: u32,
    ) -> Self {
        Self {
            schema,
            reading,
            object,
            variables: &[],
            is_source: false,
            stack: Stack::over(relation),
        }
    }

    /// Reads queries or expressions, and gives the columns or the value of the last.
    pub fn read(&mut self, nodes: &[Tree]) -> Vec<Value> {
        (nodes.iter()).fold(Vec::new(), |_, node| match node::kind(*node) {
            Kind::Query => self.query(*node, None),
            _ => vec![self.value(*node)],
        })
    }

    /// Reads a node that need not be an expression, and gives what the values in it come from.
    fn visit(&mut self, node: Tree) -> Trace {
        types::check_depth();
        if matches!(node::kind(node), Kind::Other) {
            return self.visit_children(node, &[]);
        }
        let values = self.read(&[node]);
        values.iter().map(|value| self.contents(value)).collect()
    }

    fn visit_children(&mut self, node: Tree, except: &[Tree]) -> Trace {
        let except: HashSet<&Tree> = except.iter().collect();
        let others = node.children().into_iter();
        let others = others.filter(|child| !except.contains(child));
        others.map(|child| self.visit(child)).collect()
    }

    /// `recursive` is the name by which it refers to itself.
    fn query(&mut self, node: Tree, recursive: Option<&str>) -> Vec<Value> {
        if let Some(columns) = self.stack.done.get(&node.pointer()) {
            return columns.clone();
        }
        types::check_depth();
        let query = node::query(node);
        self.stack.levels.push(Level::default());
        for (name, with, is_recursive) in &query.with {
            let columns = self.query(*with, is_recursive.then_some(name));
            self.stack.innermost().with.insert(name.clone(), columns);
        }
        for range in query.ranges {
            let rows = self.range(range);
            if let (Some(name), Rows::Columns(first), [.., outer, _]) =
                (recursive, &rows, &mut self.stack.levels[..])
            {
                outer.with.entry(name.into()).or_insert(first.clone());
            }
            self.stack.innermost().ranges.push(rows);
        }
        let mut columns = Vec::new();
        for (number, (name, column)) in (1..).zip(&query.columns) {
            let value = match query.branches.as_slice() {
                [] => self.value(*column),
                branches => self.combine(branches, number, column.type_id(), recursive),
            };
            columns.push(Value {
                name: name.clone(),
                modifier: column.type_modifier(),
                ..value
            });
        }
        for (number, value) in query.assignments {
            let target = self.column(0, query.target, number, value.type_id());
            let value = self.value(value.as_written());
            self.assign(&target, &value);
        }
        if let Some((call, procedure, outputs)) = query.call {
            self.visit(call);
            for (number, output) in (1..).zip(outputs) {
                let target = self.value(output.as_written());
                self.assign(
                    &target,
                    &Value::at(Spot::Output(procedure, number), output.type_id()),
                );
            }
        }
        self.visit_children(node, &query.lists);
        self.stack.levels.pop();
        self.stack.done.insert(node.pointer(), columns.clone());
        columns
    }

    /// One column of a `UNION` or the like.
    fn combine(
        &mut self,
        branches: &[usize],
        number: i16,
        type_id: u32,
        recursive: Option<&str>,
    ) -> Value {
        let values: Vec<Value> = branches
            .iter()
            .map(|range| self.column(0, *range, number, 0))
            .collect();
        let all = self.merge(type_id, &values);
        if let (Some(name), [first, _]) = (recursive, &values[..])
            && all.changes()
            && first.after != all.after
        {
            let (first, all) = (types::name(first.after), types::name(all.after));
            self.fail(format!(
                "column {number} of recursive query {name} starts as {first} and goes on as {all}"
            ));
        }
        all
    }

    fn range(&mut self, range: Range) -> Rows {
        Rows::Columns(match range {
            Range::Relation(relation) => return Rows::Relation(relation),
            Range::Calls(calls) => {
                let values = calls
                    .iter()
                    .map(|(call, width)| (self.value(*call), *width));
                return Rows::Calls(values.collect());
            }
            Range::Subquery(query) => self.query(query, None),
            Range::Rows(rows) => {
                let column = |place: usize| {
                    let values = rows.iter().filter_map(|row| row[place]);
                    let values: Vec<Value> = values.map(|value| self.value(value)).collect();
                    values
                        .first()
                        .map_or_else(Value::default, |first| self.merge(first.before, &values))
                };
                (0..rows[0].len()).map(column).collect()
            }
            Range::With { name, up } => {
                let columns = self.stack.level(up).and_then(|level| level.with.get(&name));
                columns.cloned().unwrap_or_default()
            }
            Range::Other(source) => {
                return Rows::Unknown(source.into_iter().map(|it| self.visit(it)).collect());
            }
        })
    }

    /// A column of a range, whose type is `type_id` unless the range knows better.
    fn column(&mut self, up: usize, range: usize, number: i16, type_id: u32) -> Value {
        let plain = Value::plain(type_id);
        match self
            .stack
            .level(up)
            .and_then(|level| level.ranges.get(range))
        {
            Some(Rows::Columns(columns)) if number == 0 => Value::record(type_id, columns.clone()),
            Some(Rows::Columns(columns)) => known(columns, number).unwrap_or(plain),
            Some(Rows::Relation(relation)) if number > 0 => self.relation_column(*relation, number),
            Some(Rows::Unknown(trace)) => {
                self.unknown(trace.clone(), type_id, "a column of a document")
            }
            Some(Rows::Calls(calls)) if number == 0 => calls[0].0.clone(),
            Some(Rows::Calls(calls)) if number > 0 => {
                let mut number = number;
                for (call, width) in calls.clone() {
                    match number <= width {
                        true if call.is_row() => return self.field(&call, number, type_id),
                        true => return call,
                        false => number -= width,
                    }
                }
                plain
            }
            _ => plain,
        }
    }

    pub fn relation_column(&mut self, relation: u32, number: i16) -> Value {
        if !types::is_view(relation) {
            return self.schema.column(self.object, relation, number);
        }
        if !self.schema.views.contains_key(&relation) {
            // Views can form a circle.
            self.schema.views.insert(relation, Vec::new());
            let sql = "SELECT pg_catalog.pg_describe_object(1259, ev_class, 0), ev_action \
                       FROM pg_catalog.pg_rewrite WHERE ev_class = $1::oid AND rulename = '_RETURN'";
            let rows = server::query(sql, &[&relation.to_string()]);
            for [object, stored] in rows {
                let mut reading = Reading::default();
                let mut inner = Reader::of_stored(self.schema, &mut reading, &object, relation);
                let columns = tree::with_stored(&stored, |trees| inner.read(trees));
                self.schema.views.insert(relation, columns);
            }
        }
        known(&self.schema.views[&relation], number)
            .unwrap_or_else(|| Value::plain(types::of_column(relation, number).0))
    }

    fn field(&mut self, row: &Value, number: i16, type_id: u32) -> Value {
        if let Some(relation) = types::relation(row.before) {
            return self.relation_column(relation, number);
        }
        known(&row.fields, number).unwrap_or_else(|| {
            let mut field = self.unknown(row.trace.clone(), type_id, "a field of a record");
            for spot in row.trace.wholes() {
                if let Spot::Output(function, 0) = spot {
                    let output = Spot::Output(function, number as usize);
                    field.trace.add(output, Share::Whole);
                }
            }
            field
        })
    }

    /// The fields of a row, and none for any other value.
    pub fn fields(&mut self, row: &Value) -> Vec<Value> {
        let Some(relation) = types::relation(row.before) else {
            return row.fields.clone();
        };
        let numbers = types::column_numbers(relation).into_iter();
        numbers
            .map(|number| self.relation_column(relation, number))
            .collect()
    }

    /// What a value comes from, with the fields of a row or of an array's rows.
    pub fn contents(&mut self, value: &Value) -> Trace {
        let fields = match types::is_array(value.before) {
            true => self.fields(&Value::plain(types::element(value.before))),
            false => self.fields(value),
        };
        let parts = fields.into_iter().map(|it| it.trace.at_most(Share::Part));
        parts.chain([value.trace.clone()]).collect()
    }

    /// Notes that `target` is given `value`. A row that stays one is followed by its columns.
    pub fn assign(&mut self, target: &Value, value: &Value) {
        if types::relation(types::element(target.before)).is_none() {
            let value = Value::new(value.before, value.after, self.contents(value));
            self.schema.flows.assign(self.object, target, &value);
        }
    }

    /// A new spot, which gets `trace` and is called `place` in a finding.
    pub fn limit(&mut self, trace: &Trace, place: String, room: Room) -> Spot {
        let flows = &mut self.schema.flows;
        let spot = flows.local();
        flows.limit(spot, self.object, place, room);
        flows.send(trace, spot);
        spot
    }

    /// A value of `type_id` that may be anything in `trace`.
    fn unknown(&mut self, trace: Trace, type_id: u32, place: &str) -> Value {
        let (trace, room) = (trace.at_most(Share::Maybe), types::room(type_id, -1));
        if room != ANY_LENGTH {
            self.limit(&trace, place.into(), Room::For(room));
        }
        match room == ANY_LENGTH && types::can_carry_keys(type_id) {
            true => Value::new(type_id, type_id, trace),
            false => Value::plain(type_id),
        }
    }

    pub(super) fn value(&mut self, node: Tree) -> Value {
        types::check_depth();
        let type_id = node.type_id();
        let plain = Value::plain(type_id);
        match node::kind(node) {
            Kind::Constant(relation) => {
                self.reading.relations.extend(relation);
                plain
            }
            Kind::Column { up, range, number } => {
                let column = self.column(up, range, number, type_id);
                // A branch of a UNION has a type of its own.
                match column.before == type_id {
                    true => column,
                    false => Value::new(type_id, type_id, column.trace),
                }
            }
            Kind::Variable { place, field } => {
                let variable = self.variables.get(place).map(|it| &it.value);
                match (variable, field) {
                    (Some(record), 1..) => known(&record.fields, field),
                    _ => variable.cloned(),
                }
                .unwrap_or(plain)
            }
            Kind::Tested(place) => self.stack.tested.get(place).cloned().unwrap_or(plain),
            Kind::Cast => self.cast(node),
            Kind::Call {
                function,
                arguments,
                is_variadic,
                filter,
            } => {
                if let Some(filter) = filter {
                    self.visit(filter);
                }
                self.call(function, &arguments, is_variadic, type_id)
            }
            Kind::Operation {
                operator,
                operands,
                over_array,
            } => self.operation(operator, operands, over_array, type_id),
            Kind::Comparisons(pairs) => {
                for (left, right) in pairs {
                    let (left, right) = (self.value(left), self.value(right));
                    self.schema.flows.meet(&left, &right);
                }
                plain
            }
            Kind::Choice(choices) => {
                self.visit_children(node, &choices);
                let values = self.values(&choices);
                self.merge(type_id, &values)
            }
            Kind::Subscript { container, indexes } => {
                for index in self.values(&indexes) {
                    if types::is_integer(index.before) {
                        self.limit(&index.trace, "a subscript".into(), Room::For(9));
                    }
                }
                let container = self.values(&container);
                let value = self.merge(type_id, &container);
                match types::is_array(container[0].before) {
                    true => value,
                    false => self.unknown(value.trace, type_id, "a subscript"),
                }
            }
            Kind::Field(row, number) => {
                let row = self.value(row);
                self.field(&row, number, type_id)
            }
            Kind::Row { fields, base } => self.row(type_id, &fields, base),
            Kind::Subquery {
                query,
                test,
                gives_values,
            } => {
                let columns = self.query(query, None);
                let outer = std::mem::replace(&mut self.stack.tested, columns);
                if let Some(test) = test {
                    self.visit(test);
                }
                let columns = std::mem::replace(&mut self.stack.tested, outer);
                if gives_values {
                    self.merge(type_id, &columns[..1])
                } else {
                    plain
                }
            }
            Kind::Query | Kind::Other => {
                let below = self.visit_children(node, &[]);
                self.unknown(below, type_id, "an expression")
            }
        }
    }

    fn values(&mut self, nodes: &[Tree]) -> Vec<Value> {
        nodes.iter().map(|node| self.value(*node)).collect()
    }

    /// A value of `type_id` that is one of `values`, an array of them, or an element of one.
    pub(super) fn merge(&mut self, type_id: u32, values: &[Value]) -> Value {
        if let [only] = values
            && only.before == type_id
        {
            return only.clone();
        }
        if types::is_integer(type_id) {
            for pair in values.windows(2) {
                self.schema.flows.meet(&pair[0], &pair[1]);
            }
        }
        let changed = values
            .iter()
            .find(|value| value.changes() && types::is_integer(type_id));
        let after = changed.map_or(type_id, |value| match types::is_array(type_id) {
            true => types::array_of(value.after),
            false => types::element(value.after),
        });
        let traces = values.iter().map(|value| self.contents(value));
        Value::new(type_id, after, traces.collect())
    }

    /// A row that is made of `fields`, or the row `base` with those fields changed.
    fn row(&mut self, type_id: u32, fields: &[(i16, Tree)], base: Option<Tree>) -> Value {
        if let Some(base) = base {
            self.visit(base);
        }
        let mut values = Vec::new();
        for (number, field) in fields {
            let value = self.value(field.as_written());
            if let Some(relation) = types::relation(type_id) {
                let column = self.relation_column(relation, *number);
                self.assign(&column, &value);
            }
            values.push(value);
        }
        Value::record(type_id, values)
    }

    pub fn fail(&mut self, complaint: String) {
        if !self.reading.breaks.contains(&complaint) {
            self.reading.breaks.push(complaint);
        }
    }
}

fn known(columns: &[Value], number: i16) -> Option<Value> {
    let column = columns.get((number as usize).wrapping_sub(1));
    column.filter(|column| column.before != 0).cloned()
}
