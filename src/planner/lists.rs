//! The planner's lists of nodes.

use pgrx::PgList;
use pgrx::pg_sys::{self, Node};

/// `nodes` as a list of Postgres's.
pub fn of(nodes: &[*mut Node]) -> *mut pg_sys::List {
    let mut list = PgList::new();
    nodes.iter().for_each(|&node| list.push(node));
    list.into_pg()
}

/// The item at `index` of a list. It is read in place: `PgList` sets up an error guard for each
/// access, and every query that is planned would pay for that.
///
/// # Safety
/// `list` is null, or a list of nodes.
pub unsafe fn item(list: *mut pg_sys::List, index: usize) -> Option<*mut Node> {
    // SAFETY: by the contract above, and the index is checked.
    unsafe {
        let list = list.as_ref()?;
        (index < list.length as usize).then(|| (*list.elements.add(index)).ptr_value.cast())
    }
}

/// Each [`item`] that the list has now, with its index. The list may grow meanwhile.
///
/// # Safety
/// `list` is null, or a list of nodes that outlives the iterator.
pub unsafe fn items(list: *mut pg_sys::List) -> impl Iterator<Item = (usize, *mut Node)> {
    // SAFETY: by the contract above.
    unsafe {
        let length = list.as_ref().map_or(0, |list| list.length as usize);
        (0..length).map_while(move |index| Some((index, item(list, index)?)))
    }
}
