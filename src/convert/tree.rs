//! Walks the trees that PostgreSQL stores or parses, with its own reader and walkers.

use std::ffi::c_void;
use std::iter;

use pgrx::pg_sys::{self, CoercionForm, Node, NodeTag};
use pgrx::{PgList, pg_guard};

use crate::pg::text;

/// A node of a whole tree in the current memory context, which outlives it. It is never null.
#[derive(Clone, Copy, PartialEq)]
pub struct Tree(*mut Node);

impl Tree {
    /// The nodes at the top of a `pg_node_tree`. The text must come from a catalog.
    pub fn stored(text: &str) -> Vec<Self> {
        // SAFETY: PostgreSQL wrote the text, and reads it back into a whole tree or null.
        unsafe { Self::all(pg_sys::stringToNode(text::encode(text).as_ptr())) }
    }

    /// A node, the members of a list and of the lists in it, or nothing for null.
    ///
    /// # Safety
    /// `pointer` is null, or a whole tree.
    pub unsafe fn all<T>(pointer: *mut T) -> Vec<Self> {
        let node = pointer.cast::<Node>();
        // SAFETY: the tag says whether it is a list, whose members are then trees.
        unsafe {
            match node.as_ref().map(|node| node.type_) {
                None => Vec::new(),
                Some(NodeTag::T_List) => (PgList::<Node>::from_pg(node.cast()).iter_ptr())
                    .flat_map(|member| Self::all(member))
                    .collect(),
                Some(_) => vec![Self(node)],
            }
        }
    }

    pub fn tag(self) -> NodeTag {
        // SAFETY: every node starts with its tag.
        unsafe { (*self.0).type_ }
    }

    /// The node, as the struct that its tag names.
    pub fn pointer<T>(self) -> *mut T {
        self.0.cast()
    }

    /// The type of an expression. Any other node raises an error.
    pub fn type_id(self) -> u32 {
        // SAFETY: the tree is whole.
        unsafe { pg_sys::exprType(self.0) }.to_u32()
    }

    /// The nodes directly below. Raises an error if the stack is nearly used up.
    pub fn children(self) -> Vec<Self> {
        #[pg_guard]
        unsafe extern "C-unwind" fn collect(node: *mut Node, children: *mut c_void) -> bool {
            // SAFETY: a walker passes a part of the tree, and the vector that it was given.
            unsafe { (*children.cast::<Vec<Tree>>()).extend(Tree::all(node)) };
            false
        }
        let mut children: Vec<Self> = Vec::new();
        let context = (&raw mut children).cast();
        // SAFETY: the tag chooses the walker, and `context` is what `collect` takes.
        unsafe {
            match self.tag() {
                NodeTag::T_Query => {
                    pg_sys::query_tree_walker(self.pointer(), Some(collect), context, 0)
                }
                _ => pg_sys::expression_tree_walker(self.0, Some(collect), context),
            }
        };
        children
    }

    /// This node and all below it, each with its parent.
    pub fn descendants(self) -> impl Iterator<Item = (Self, Option<Self>)> {
        let mut waiting = vec![(self, None)];
        iter::from_fn(move || {
            let (node, parent) = waiting.pop()?;
            waiting.extend(node.children().into_iter().map(|child| (child, Some(node))));
            Some((node, parent))
        })
    }

    fn form(self) -> CoercionForm::Type {
        // SAFETY: each arm reads the struct that the tag names.
        unsafe {
            match self.tag() {
                NodeTag::T_FuncExpr => (*self.pointer::<pg_sys::FuncExpr>()).funcformat,
                NodeTag::T_RelabelType => (*self.pointer::<pg_sys::RelabelType>()).relabelformat,
                NodeTag::T_CoerceViaIO => (*self.pointer::<pg_sys::CoerceViaIO>()).coerceformat,
                NodeTag::T_ArrayCoerceExpr => {
                    (*self.pointer::<pg_sys::ArrayCoerceExpr>()).coerceformat
                }
                NodeTag::T_CoerceToDomain => {
                    (*self.pointer::<pg_sys::CoerceToDomain>()).coercionformat
                }
                _ => CoercionForm::COERCE_EXPLICIT_CALL,
            }
        }
    }

    pub fn is_cast(self) -> bool {
        self.is_implicit_cast() || self.form() == CoercionForm::COERCE_EXPLICIT_CAST
    }

    pub fn is_implicit_cast(self) -> bool {
        self.form() == CoercionForm::COERCE_IMPLICIT_CAST
    }

    /// What a cast applies to, as it was written.
    pub fn operand(self) -> Self {
        self.children()[0].as_written()
    }

    /// The expression without the casts that the parser put around it.
    pub fn as_written(self) -> Self {
        match self.is_implicit_cast() {
            true => self.operand(),
            false => self,
        }
    }

    /// Whether it is a query whose grouped expressions are names, as they are from PostgreSQL 18.
    pub fn names_its_groups(self) -> bool {
        #[cfg(feature = "pg18")]
        if self.tag() == NodeTag::T_Query {
            // SAFETY: the tag names the struct.
            return unsafe { (*self.pointer::<pg_sys::Query>()).hasGroupRTE };
        }
        false
    }
}
