//! The `snowid` command.

fn main() {}
