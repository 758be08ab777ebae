//! Walks the trees that PostgreSQL stores or parses, with its own reader and walkers.
//!
//! A walker is only ever asked for one level, and Rust never calls its callback. A `#[pg_guard]`
//! function turns an error into a jump to the nearest C caller, which would pass over the sandbox.

use std::ffi::c_void;
use std::marker::PhantomData;

use pgrx::pg_sys::{self, CoercionForm, Node, NodeTag};
use pgrx::{PgList, pg_guard};

use crate::pg::text;

/// A node of a whole tree, in memory that lasts for `'m`. It is never null.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tree<'m>(*mut Node, PhantomData<&'m Node>);

/// Lends `read` the nodes at the top of a `pg_node_tree`, whose text must come from a catalog.
pub fn with_stored<T>(stored: &str, read: impl FnOnce(&[Tree]) -> T) -> T {
    // SAFETY: PostgreSQL wrote the text, and reads it back into a whole tree or null. That is in the
    // current memory context, which no subtransaction that `read` begins and ends can free.
    read(&unsafe { Tree::all(pg_sys::stringToNode(text::encode(stored).as_ptr())) })
}

impl<'m> Tree<'m> {
    /// A node, the members of a list and of the lists in it, or nothing for null.
    ///
    /// # Safety
    /// `pointer` is null, or a whole tree that lasts for `'m`.
    pub unsafe fn all<T>(pointer: *mut T) -> Vec<Self> {
        let node = pointer.cast::<Node>();
        // SAFETY: the tag says whether it is a list, whose members are then trees.
        unsafe {
            match node.as_ref().map(|node| node.type_) {
                None => Vec::new(),
                Some(NodeTag::T_List) => (PgList::<Node>::from_pg(node.cast()).iter_ptr())
                    .flat_map(|member| Self::all(member))
                    .collect(),
                Some(_) => vec![Self(node, PhantomData)],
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

    /// The modifier of an expression's type, such as the length of a `varchar`, or -1.
    pub fn type_modifier(self) -> i32 {
        // SAFETY: the tree is whole.
        unsafe { pg_sys::exprTypmod(self.0) }
    }

    /// The nodes directly below.
    pub fn children(self) -> Vec<Self> {
        // SAFETY: the tag chooses the walker.
        self.walk(|collect, context| unsafe {
            match self.tag() {
                NodeTag::T_Query => pg_sys::query_tree_walker(self.pointer(), collect, context, 0),
                _ => pg_sys::expression_tree_walker(self.0, collect, context),
            }
        })
    }

    /// The same in a statement that has been split into nodes, but not yet analyzed.
    pub fn raw_children(self) -> Vec<Self> {
        // SAFETY: the walker raises an error for a node that it does not know.
        self.walk(|collect, context| unsafe {
            pg_sys::raw_expression_tree_walker(self.0, collect, context)
        })
    }

    /// Gives `walker` a callback and its context, and returns the nodes that it called that with.
    fn walk(self, walker: impl FnOnce(Option<Callback>, *mut c_void) -> bool) -> Vec<Self> {
        #[pg_guard]
        unsafe extern "C-unwind" fn collect(node: *mut Node, children: *mut c_void) -> bool {
            // SAFETY: a walker passes a part of the tree, and the vector that it was given.
            unsafe { (*children.cast::<Vec<Tree>>()).extend(Tree::all(node)) };
            false
        }
        pgrx::check_for_interrupts!();
        let mut children: Vec<Self> = Vec::new();
        walker(Some(collect), (&raw mut children).cast());
        children
    }

    /// This node and all that `children` finds below it.
    pub fn descendants(self, children: fn(Self) -> Vec<Self>) -> Vec<Self> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(node) = all.get(next).copied() {
            all.extend(children(node));
            next += 1;
        }
        all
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
    pub fn as_written(mut self) -> Self {
        while self.is_implicit_cast() {
            self = self.children()[0];
        }
        self
    }
}

type Callback = unsafe extern "C-unwind" fn(*mut Node, *mut c_void) -> bool;
