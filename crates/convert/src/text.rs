//! Values as SQL spells them.
//!
//! Parameters are text. A set of objects or columns goes in as arrays, so that a plan takes the same
//! number of queries however much it covers.

use std::fmt::Display;

/// The text of an array of numbers or booleans.
pub fn array(numbers: impl IntoIterator<Item = impl Display>) -> String {
    let numbers: Vec<String> = numbers.into_iter().map(|n| n.to_string()).collect();
    format!("{{{}}}", numbers.join(","))
}

/// The text of an array of strings.
pub fn texts(strings: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    array(strings.into_iter().map(|text| quote(text.as_ref())))
}

/// Two arrays: the first of each pair, and the second.
pub fn pairs<A: Display, B: Display>(pairs: impl IntoIterator<Item = (A, B)>) -> [String; 2] {
    let (first, second): (Vec<A>, Vec<B>) = pairs.into_iter().unzip();
    [array(first), array(second)]
}

/// A string constant, which reads the same whatever `standard_conforming_strings` is.
pub fn literal(text: &str) -> String {
    let quoted = text.replace('\'', "''");
    match quoted.contains('\\') {
        true => format!("E'{}'", quoted.replace('\\', "\\\\")),
        false => format!("'{quoted}'"),
    }
}

/// A size, in the units of `pg_size_pretty`.
pub fn size(bytes: u64) -> String {
    let mut number = bytes;
    for unit in ["bytes", "kB", "MB", "GB"] {
        if number < 10 * 1024 {
            return format!("{number} {unit}");
        }
        number = (number + 512) / 1024;
    }
    format!("{number} TB")
}
