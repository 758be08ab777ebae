//! Reads the stored definitions: views, rules, policies, checks, indexes and defaults.

use super::links::Links;
use super::reader::{Notes, Reader, Stack};
use super::schema::Schema;
use crate::convert::sandbox;
use crate::convert::tree::Tree;
use snowid_convert::survey::{Definition, Place};
use std::collections::HashMap;

/// Finds the definitions that could not be created again over `bigint`.
pub fn check_definitions(
    holders: &HashMap<Place, usize>,
    definitions: &[Definition],
) -> Vec<(String, String)> {
    let (mut schema, mut links, mut found) =
        (Schema::new(holders.clone()), Links::default(), Vec::new());
    for definition in definitions {
        for complaint in read(definition, &mut schema, &mut links).breaks {
            found.push((definition.object.clone(), complaint));
        }
    }
    found
}

/// No code of a user's runs here. A lookup that fails only ends the reading.
pub fn read(definition: &Definition, schema: &mut Schema, links: &mut Links) -> Notes {
    let mut notes = Notes::default();
    let mut reader = Reader {
        schema,
        links,
        notes: &mut notes,
        object: &definition.object,
        parameters: &[],
        is_source: false,
        stack: Stack::over(definition.relation),
    };
    let _ = sandbox::attempt(|| {
        for tree in Tree::stored(&definition.tree) {
            let values = reader.read(tree);
            if let Some(number) = definition.default_of {
                let column = reader.relation_column(definition.relation, number);
                reader.links.meet(&column, &values[0]);
            } else if definition.is_view {
                reader.schema.views.insert(definition.relation, values);
            }
        }
    });
    notes
}
