//! Reads `[preset] [key=value]...`.
//!
//! Functions that take a layout are `IMMUTABLE`, so nothing here may depend on a session, a
//! locale or a time zone database.

use std::str::FromStr;

use super::error::{LayoutError, Result};
use super::spec::{Field, MAX_BITS, MAX_FIELD_BITS, Spec};
use super::{Layout, PRESETS, presets, value};

/// The longest text that is read as a layout.
pub const MAX_TEXT_BYTES: usize = 1000;

/// A key, and the words up to the next key.
struct Pair<'a> {
    key: &'a str,
    words: &'a [&'a str],
}

impl FromStr for Layout {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_bytes(text.as_bytes())
    }
}

impl Layout {
    /// Parses text in any encoding that extends ASCII.
    pub fn from_bytes(text: &[u8]) -> Result<Self> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(LayoutError::TextTooLong(text.len()));
        }
        let text = String::from_utf8_lossy(text).to_ascii_lowercase();
        let text = text.replace('=', " = ");
        let words: Vec<&str> = text
            .split(is_separator)
            .filter(|word| !word.is_empty())
            .collect();
        parse(&words)
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '\'' | '"' | '\u{feff}')
}

fn parse(words: &[&str]) -> Result<Layout> {
    if words.is_empty() {
        return Err(LayoutError::Empty);
    }
    let (name, pairs) = split_pairs(words)?;
    let mut spec = match name {
        [] => presets::DEFAULT,
        _ => find_preset(name)?,
    };
    for pair in &pairs {
        apply(&mut spec, pair)?;
    }
    if name.is_empty() {
        require_all_widths_or_none(&pairs)?;
    }
    // Which fields the order must name depends on the widths, so it comes last.
    if let Some(pair) = pairs.iter().find(|pair| pair.key == "order") {
        spec.order = value::order(pair.words, spec.widths)?;
    }
    if spec.bits_below_time() >= spec.bits {
        return Err(LayoutError::NoRoomForTime {
            taken: spec.bits_below_time(),
            bits: spec.bits,
        });
    }
    Ok(spec.layout())
}

/// Returns the words before the first key, and the pairs. A key is the word before an `=`.
fn split_pairs<'a>(mut words: &'a [&'a str]) -> Result<(&'a [&'a str], Vec<Pair<'a>>)> {
    let mut pairs: Vec<Pair<'a>> = Vec::new();
    while let Some(sign) = words.iter().rposition(|&word| word == "=") {
        let (&key, before) = words[..sign]
            .split_last()
            .filter(|(key, _)| **key != "=")
            .ok_or(LayoutError::MissingKey)?;
        if pairs.iter().any(|pair| pair.key == key) {
            return Err(LayoutError::RepeatedKey(key.to_owned()));
        }
        pairs.push(Pair {
            key,
            words: &words[sign + 1..],
        });
        words = before;
    }
    pairs.reverse();
    Ok((words, pairs))
}

/// `MyBatis Plus` and `mybatis_plus` both name `mybatis-plus`.
fn find_preset(words: &[&str]) -> Result<Spec> {
    let wanted = words.concat().replace(['-', '_'], "");
    PRESETS
        .iter()
        .find(|preset| preset.name.replace('-', "") == wanted)
        .map(|preset| preset.spec)
        .ok_or_else(|| LayoutError::UnknownPreset(words.join(" ")))
}

fn apply(spec: &mut Spec, &Pair { key, words }: &Pair<'_>) -> Result<()> {
    match key {
        "epoch" => spec.epoch_ms = value::epoch(words)?,
        "tick" => spec.tick_ms = value::tick(words)?,
        "bits" => spec.bits = value::width(key, words, MAX_BITS)?,
        "order" => {}
        _ => {
            let field = value::field(key).ok_or_else(|| LayoutError::UnknownKey(key.to_owned()))?;
            spec.widths[field as usize] = value::width(key, words, MAX_FIELD_BITS)?;
        }
    }
    Ok(())
}

/// Refuses a layout that gives only some of the widths. `node=10 sequence=12` could mean no worker
/// field or the default's, and a wrong guess would misread IDs.
fn require_all_widths_or_none(pairs: &[Pair<'_>]) -> Result<()> {
    let given = |field: &Field| pairs.iter().any(|pair| pair.key == field.name());
    match Field::ALL.into_iter().find(|field| !given(field)) {
        Some(missing) if Field::ALL.iter().any(given) => Err(LayoutError::MissingWidth(missing)),
        _ => Ok(()),
    }
}
