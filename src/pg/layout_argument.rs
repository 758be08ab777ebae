//! A layout that is given as an argument. Those that were parsed last are cached, so that no row parses one.

use std::cell::RefCell;

use snowid_core::Layout;

use super::error::OrRaise;

/// Room for every preset and more, for a query whose layout varies by row.
const CAPACITY: usize = 32;

thread_local! {
    /// Newest first. The key is the text itself: an address may hold other text by the next row.
    static PARSED: RefCell<Vec<(Box<[u8]>, Layout)>> = const { RefCell::new(Vec::new()) };
}

/// The layout that `text` stands for. Raises an error if there is none.
#[inline]
pub fn named_layout(text: &[u8]) -> Layout {
    PARSED
        .with_borrow(|parsed| {
            let entry = parsed.iter().find(|(known, _)| **known == *text);
            entry.map(|&(_, layout)| layout)
        })
        .unwrap_or_else(|| parse(text))
}

#[cold]
fn parse(text: &[u8]) -> Layout {
    let layout = Layout::from_bytes(text).or_raise();
    PARSED.with_borrow_mut(|parsed| {
        parsed.truncate(CAPACITY - 1);
        parsed.insert(0, (text.into(), layout));
    });
    layout
}
