//! What casts, functions and operators do with a key.

use snowid_convert::report::Routine;

use super::flows::Room;
use super::node::{self, Argument, Kind};
use super::reader::Reader;
use super::types::{self, ANY_LENGTH, BOOLEAN, NUMERIC, RECORD, UNKNOWN};
use super::value::{Share, Spot, Trace, Value};
use crate::convert::tree::Tree;

/// Objects with lower OIDs are built in.
const FIRST_OWN_OID: u32 = 16384;

// The built-in functions that are known to be safe with 19 digits. A star stands for any ending.
/// These give values of their arguments.
const PASSING: &str = "abs any_value array_agg array_append array_cat array_prepend array_remove \
                       array_replace ceil first_value floor lag last_value lead max min nth_value \
                       round trunc unnest";
/// These give something that has the whole argument in it.
const KEEPING: &str = "array_to_string avg btrim concat* div format initcap int8* lower ltrim \
                       num* quote_* repeat replace rtrim string_agg sum text to_hex translate upper";
/// These make documents and lists, or take them apart at separators.
const PACKING: &str = "array_* convert* decode encode json* regexp_* row_to_json setweight \
                       split_part string_to_* to_json* to_ts* xml* xpath";
/// The results of these say nothing of an argument's size.
const MEASURING: &str = "count hash* md5 mod pg_typeof sha* sign";
/// These cut their first argument to the width that their second gives.
const CUTTING: &str = "left lpad right rpad to_char";

fn is_among(name: &str, names: &str) -> bool {
    (names.split_whitespace()).any(|known| match known.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == known,
    })
}

impl Reader<'_, '_> {
    pub(super) fn cast(&mut self, node: Tree) -> Value {
        let (type_id, mut operand) = (node.type_id(), node.operand());
        let mut value = self.value(operand);
        if node.is_implicit_cast() && (types::is_integer(type_id) || value.before == type_id) {
            // The parser will choose anew.
            return self.merge(type_id, &[value]);
        }
        if value.changes() && !types::can_cast(value.after, type_id) {
            let (from, to) = (types::name(value.after), types::name(type_id));
            self.fail(format!("cannot cast type {from} to {to}"));
        }
        while operand.is_cast() {
            operand = operand.operand();
        }
        if matches!(node::kind(operand), Kind::Constant(_)) || !types::can_carry_keys(type_id) {
            return Value::plain(type_id);
        }
        let (trace, room) = (
            self.contents(&value),
            types::room(type_id, node.type_modifier()),
        );
        if room == ANY_LENGTH {
            return Value::new(type_id, type_id, trace);
        }
        // The cast is a spot, because its result may be compared with a key.
        let name = types::name_with(type_id, node.type_modifier());
        let spot = self.limit(&trace, format!("a cast to {name}"), Room::For(room));
        let cast = Value::at(spot, type_id);
        value.before = operand.type_id();
        self.assign(&cast, &value);
        cast
    }

    /// An argument or operand, and the type that the parser will look for a function with.
    fn argument(&mut self, node: Tree) -> (Value, u32) {
        let node = node.as_written();
        let value = self.value(node);
        let is_literal = self.is_source && matches!(node::kind(node), Kind::Constant(_));
        let adapts = is_literal && types::is_array(value.before);
        let type_id = if adapts { UNKNOWN } else { value.after };
        (value, type_id)
    }

    pub(super) fn call(
        &mut self,
        mut function: u32,
        arguments: &[Argument],
        is_variadic: bool,
        type_id: u32,
    ) -> Value {
        let (values, given): (Vec<Value>, Vec<u32>) =
            arguments.iter().map(|it| self.argument(it.value)).unzip();
        let (name, mut after) = (types::function_name(function), type_id);
        if values.iter().any(Value::changes) {
            let names: Vec<String> = arguments.iter().filter_map(|it| it.name.clone()).collect();
            match types::of_call(function, &given, &names, is_variadic) {
                Some(found) => (function, after) = found,
                None => {
                    let given: Vec<String> = given.into_iter().map(types::name).collect();
                    self.fail(format!("there is no function {name}({})", given.join(", ")));
                }
            }
        }
        let is_routine = Routine::place(self.schema.routines, function).is_some();
        let (declared, place) = (types::parameters(function), format!("a call of {name}()"));
        for (argument, value) in arguments.iter().zip(&values) {
            let Some(declared) = declared.get(argument.place).copied() else {
                continue;
            };
            let room = types::room(declared, -1);
            if is_routine {
                let input = Spot::Input(function, argument.place + 1);
                self.assign(&Value::at(input, declared), value);
            } else if room != ANY_LENGTH && !types::is_narrow(declared) {
                self.limit(&value.trace, place.clone(), Room::For(room));
            }
        }
        if is_routine {
            let output = Spot::Output(function, usize::from(type_id != RECORD));
            return Value::new(type_id, after, Trace::of(output));
        }

        let is_built_in = function < FIRST_OWN_OID;
        let is_one_of = |names| is_built_in && is_among(&name, names);
        let passes = is_one_of(PASSING);
        let share = |value: &Value| match types::element(value.before) == types::element(type_id) {
            true if passes => Share::Whole,
            _ => Share::Part,
        };
        let shares = values.iter().map(|it| self.contents(it).at_most(share(it)));
        let mut trace: Trace = shares.collect();
        if is_one_of("currval nextval") {
            let key = match node::kind(arguments[0].value) {
                Kind::Constant(Some(sequence)) => self.schema.sequences.get(&sequence),
                _ => None,
            };
            trace = key.map_or(Trace::default(), |key| Trace::of(Spot::Key(*key)));
        } else if is_one_of("int2 int4") {
            self.limit(&trace, place, Room::For(types::room(type_id, -1)));
        } else if !types::can_carry_keys(after)
            || types::is_narrow(after) && !passes
            || is_one_of(MEASURING)
        {
            trace = Trace::default();
        } else if is_one_of(CUTTING) {
            let room = node::width(arguments[1].value).map_or(Room::Unknown, Room::For);
            let spot = self.limit(&values[0].trace, place, room);
            trace = Trace::of(spot).at_most(Share::Part);
        } else if passes || is_one_of(KEEPING) {
        } else if self.is_row_without_key(type_id) {
            // As from jsonb_populate_record, which may put the key in any of its columns.
            self.limit(&trace, place, Room::Unknown);
        } else if is_one_of(PACKING) || !is_built_in {
            // An extension's function was declared to take the type.
            trace = trace.at_most(Share::Maybe);
        } else {
            self.limit(&std::mem::take(&mut trace), place, Room::Unknown);
        }
        Value::new(type_id, after, trace)
    }

    fn is_row_without_key(&mut self, type_id: u32) -> bool {
        let fields = self.fields(&Value::plain(type_id));
        let mut spots = fields.iter().flat_map(|field| field.trace.wholes());
        !fields.is_empty() && !spots.any(|spot| matches!(spot, Spot::Key(_)))
    }

    pub(super) fn operation(
        &mut self,
        operator: u32,
        operands: [Tree; 2],
        over_array: bool,
        type_id: u32,
    ) -> Value {
        let [(left, left_type), (right, mut right_type)] = operands.map(|it| self.argument(it));
        if over_array {
            right_type = types::element(right.after);
        }
        let (name, mut after) = (types::operator_name(operator), type_id);
        if left.changes() || right.changes() {
            match types::of_operation(operator, [left_type, right_type]) {
                Some(result) => after = result,
                None => {
                    let (left, right) = (types::name(left_type), types::name(right_type));
                    self.fail(format!("there is no operator {left} {name} {right}"));
                }
            }
        }
        let joins_keys = name == "||" && types::is_integer(type_id);
        if type_id == BOOLEAN || joins_keys {
            self.schema.flows.meet(&left, &right);
        }
        let both: Trace = [&left, &right]
            .map(|it| self.contents(it))
            .into_iter()
            .collect();
        let is_offset = ["+", "-"].contains(&name.as_str());
        let has_constant = left.trace.0.is_empty() || right.trace.0.is_empty();
        let (place, is_exact) = (format!("the operator {name}"), after == NUMERIC);
        let overflows = ["*", "<<", "^"].contains(&name.as_str()) && !is_exact;
        let trace = match name.as_str() {
            _ if overflows || types::is_float(after) => {
                // A product leaves no room for a factor of 19 digits.
                self.limit(&both, place, Room::For(0));
                Trace::default()
            }
            _ if !types::can_carry_keys(after) => Trace::default(),
            "%" | "&" if types::is_narrow(right.after) => Trace::default(),
            _ if joins_keys || is_offset && has_constant => both,
            "+" | "-" | "*" | "/" | "%" | "&" | "^" | ">>" | "|" | "#" | "||" => {
                both.at_most(Share::Part)
            }
            _ => both.at_most(Share::Maybe),
        };
        Value {
            is_offset,
            ..Value::new(type_id, after, trace)
        }
    }
}
