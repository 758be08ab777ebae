//! Casts to a type that cannot hold new IDs, in the definitions of dependents.
//!
//! Where a user wrote `id = 1` on a domain, the server's text has `(id)::integer = 1`, which would
//! narrow the widened column again. The text shows the user's own casts the same way. Only the
//! stored tree tells the two apart, and it has no positions, so they are matched by their operands'
//! shapes.

use std::collections::HashMap;

use super::columns::Columns;
use super::node_tree::{Node, NodeTree};
use crate::error::Result;
use crate::server::Server;
use crate::text::array;
use crate::tokens;

/// What an operand looks like, in a tree and in text alike.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Constant,
    Name,
    Expression,
}

impl Shape {
    fn of_node(node: Node) -> Self {
        match node.tag() {
            // The text never shows the placeholder for a CASE's or an array's value.
            "CONST" | "CASETESTEXPR" => Self::Constant,
            "VAR" | "PARAM" | "COERCETODOMAINVALUE" => Self::Name,
            _ => Self::Expression,
        }
    }

    /// The server puts parentheses around whatever else starts with a constant.
    fn of_text(text: &str) -> Self {
        let is_name_part = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c);
        let mut unquoted = text.split('"').step_by(2);
        if text.starts_with(|c: char| c.is_ascii_digit() || c == '\'')
            || text.starts_with("NULL::")
            || ["true", "false"].contains(&text)
        {
            Self::Constant
        } else if unquoted.all(|part| part.chars().all(is_name_part)) {
            Self::Name
        } else {
            Self::Expression
        }
    }
}

/// The shapes of what one object casts to a narrow type, apart from constants.
#[derive(Default)]
pub struct Casts {
    /// The parser's casts of a value that may be widened.
    hidden: Vec<Shape>,
    written: Vec<Shape>,
}

impl Casts {
    pub fn any_hidden(&self) -> bool {
        !self.hidden.is_empty()
    }

    /// Whether the text has a hidden cast that looks like a written one.
    pub fn are_ambiguous(&self) -> bool {
        self.hidden.iter().any(|shape| self.written.contains(shape))
    }
}

/// `smallint`, `integer`, the domains over them, and the arrays of all those.
pub struct NarrowTypes(HashMap<u32, NarrowType>);

struct NarrowType {
    name: String,
    /// Whether a value of it can come from a column to widen.
    is_widened: bool,
}

impl NarrowTypes {
    pub fn find(server: &dyn Server, columns: &Columns) -> Result<Self> {
        let widened = array(columns.narrow().map(|column| column.type_id));
        let rows = server.rows(include_str!("narrow_types.sql"), &[&widened])?;
        let known = |(id, name, is_widened)| (id, NarrowType { name, is_widened });
        Ok(Self(rows.into_iter().map(known).collect()))
    }

    fn of(&self, node: Node) -> Option<&NarrowType> {
        self.0.get(&node.type_id()?)
    }

    /// Adds the casts in a stored tree to `casts`.
    pub fn read(&self, stored: &str, casts: &mut Casts) {
        let tree = NodeTree::parse(stored);
        // The text spells out a grouped expression, even where the tree has a name for it.
        let is_grouped = tree
            .nodes()
            .any(|node| node.value("hasGroupRTE") == Some("true"));
        for cast in tree
            .nodes()
            .filter(|node| node.is_cast() && self.of(*node).is_some())
        {
            let Some(operand) = cast.operand() else {
                continue;
            };
            let shape = Shape::of_node(operand);
            if shape == Shape::Constant {
                continue;
            }
            if cast.is_implicit_cast() {
                // The text leaves out an implicit cast at the top, or directly under another cast.
                let is_shown = cast.parent().is_some_and(|parent| !parent.is_cast());
                // What the user has cast keeps its type.
                let is_widened = self.of(operand).is_some_and(|source| source.is_widened);
                if is_shown && !operand.is_cast() && is_widened {
                    casts.hidden.push(shape);
                }
            } else {
                casts.written.push(shape);
                casts
                    .written
                    .extend(is_grouped.then_some(Shape::Expression));
            }
        }
    }

    /// The definition without the casts that cannot be the user's. The parser puts back those that
    /// are still needed.
    pub fn remove_hidden(&self, definition: &str, casts: &Casts) -> String {
        let (mut text, mut kept, mut opened) = (String::new(), 0, Vec::new());
        for token in tokens::split(definition) {
            let at = token.start;
            if token.is("(") {
                opened.push(at + 1);
            } else if token.is(")") {
                let shape = Shape::of_text(&definition[opened.pop().unwrap_or(at)..at]);
                if shape != Shape::Constant
                    && !casts.written.contains(&shape)
                    && let Some(length) = self.leading_cast(&definition[at + 1..])
                {
                    text.push_str(&definition[kept..=at]);
                    kept = at + 1 + length;
                }
            }
        }
        text + &definition[kept..]
    }

    /// The length of the cast to a narrow type that `text` starts with.
    fn leading_cast(&self, text: &str) -> Option<usize> {
        let rest = text.strip_prefix("::")?;
        let goes_on = |c: char| c.is_ascii_alphanumeric() || "_.[\"".contains(c);
        let mut tails = self.0.values().filter_map(|t| rest.strip_prefix(&t.name));
        let tail = tails.find(|tail| !tail.starts_with(goes_on))?;
        Some(text.len() - tail.len())
    }
}
