//! Keeps the recipes of the manual true to what is run.

use std::fs;

use harness::source_root;

use crate::programs;

/// The code blocks of a page, of which there must be `N`.
#[track_caller]
pub fn page<const N: usize>(page: &str) -> [String; N] {
    let text = fs::read_to_string(source_root().join(page)).unwrap();
    let parts: Vec<&str> = text.split("\n```").collect();
    let code = |pair: &[&str]| format!("{}\n", pair[1].split_once('\n').unwrap().1);
    let blocks: Vec<String> = parts.chunks_exact(2).map(code).collect();
    blocks.try_into().expect("another count of blocks")
}

/// Checks that a page has `N` blocks, and that `file` has each of them.
#[track_caller]
pub fn assert_page_quotes<const N: usize>(name: &str, file: &str) {
    for block in page::<N>(name) {
        assert_quotes(&block, file);
    }
}

/// Checks that `file` has each paragraph of `block`, however that is indented or wrapped.
#[track_caller]
pub fn assert_quotes(block: &str, file: &str) {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let program = squeeze(&fs::read_to_string(programs::source(file)).unwrap());
    for paragraph in block.split("\n\n") {
        let found = program.contains(&squeeze(paragraph));
        assert!(
            found,
            "the manual has this, and {file} does not:\n{paragraph}"
        );
    }
}
