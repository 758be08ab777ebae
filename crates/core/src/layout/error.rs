//! Errors in a layout, and in the values that are read or written with one.

use crate::layout::{self, Field, Layout, PRESETS};
use crate::report::Report;
use crate::{Tick, UnixMicros};

const NUMERIC_VALUE_OUT_OF_RANGE: &str = "22003";
const DATETIME_FIELD_OVERFLOW: &str = "22008";
const INVALID_PARAMETER_VALUE: &str = "22023";
const INVALID_TEXT_REPRESENTATION: &str = "22P02";

const SYNTAX_HINT: &str = "Give a preset from snowflake_layouts, or keys and values such as \
    \"epoch=2024-01-01T00:00:00Z tick=1ms node=5 worker=5 sequence=12\".";
const EPOCH_HINT: &str = "Write the epoch as 2024-01-01T00:00:00Z, as 2024-01-01T08:00:00+08:00, \
    or in Unix milliseconds as 1704067200000.";
const WRONG_LAYOUT_HINT: &str = "Name the layout that the ID was made in.";

/// The longest base32 text that is read, with its hyphens and spaces.
pub const MAX_BASE32_BYTES: usize = 100;

/// The result of anything that can fail with a [`LayoutError`].
pub type Result<T> = std::result::Result<T, LayoutError>;

/// What is wrong with a layout, an ID, a field or a base32 text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayoutError {
    /// The layout's text has this many bytes, which is over the limit.
    TextTooLong(usize),
    /// The layout's text says nothing.
    Empty,
    /// The words before the first key name no preset.
    UnknownPreset(String),
    /// An `=` has no word before it.
    MissingKey,
    /// No such key.
    UnknownKey(String),
    /// A key comes twice.
    RepeatedKey(String),
    /// Some widths are given, but neither this one nor a preset to take it from.
    MissingWidth(Field),
    /// A width is not a number from 0 to `greatest`.
    Width {
        key: String,
        value: String,
        greatest: u32,
    },
    /// The other fields take all of the bits, or more.
    NoRoomForTime { taken: u32, bits: u32 },
    /// Not a tick.
    Tick(String),
    /// Not an epoch.
    Epoch(String),
    /// A bare number that is more likely seconds or a date than milliseconds.
    AmbiguousEpoch(String),
    /// A local time.
    EpochWithoutZone(String),
    /// A zone that is neither UTC nor an offset.
    EpochZone(String),
    /// Not an order of the fields.
    Order(String),
    /// The server cannot issue with so long a tick.
    TickTooLongToIssue(Layout),
    /// The server cannot issue without a sequence field.
    NoSequenceToIssue(Layout),
    /// A value does not fit its field.
    FieldOutOfRange {
        layout: Layout,
        field: Field,
        value: i64,
        greatest: i64,
    },
    /// A time is before the epoch or after the last tick.
    TimeOutOfRange(Layout, UnixMicros),
    /// No layout has a negative ID.
    NegativeId(i64),
    /// An ID has more bits than the layout.
    IdTooWide(Layout, i64),
    /// An ID's time is past what a timestamp holds.
    IdTooLate(Layout, i64),
    /// The base32 text has this many bytes, which is over the limit.
    Base32TooLong(usize),
    /// Not a base32 digit.
    Base32Digit(char),
    /// The base32 text has this many digits.
    Base32Length(usize),
    /// The base32 text spells a number of more than 63 bits.
    Base32TooGreat(String),
}

impl LayoutError {
    /// The words for this error.
    pub fn report(&self) -> Report {
        match self {
            Self::TextTooLong(bytes) => invalid(
                "layout is too long",
                too_long(*bytes, layout::MAX_TEXT_BYTES),
                SYNTAX_HINT,
            ),
            Self::Empty => invalid(
                "layout is empty",
                "It names no preset and no key.",
                SYNTAX_HINT,
            ),
            Self::UnknownPreset(name) => invalid(
                format!("unknown layout {}", quoted(name)),
                format!("The presets are {}.", preset_names()),
                SYNTAX_HINT,
            ),
            Self::MissingKey => invalid(
                "layout has a value with no key",
                "Each \"=\" must follow a key.",
                SYNTAX_HINT,
            ),
            Self::UnknownKey(key) => invalid(
                format!("unknown key {} in layout", quoted(key)),
                "The keys are epoch, tick, node, worker, sequence, bits and order.",
                "Time has no key: it takes the bits that the other fields leave.",
            ),
            Self::RepeatedKey(key) => invalid(
                format!("layout repeats the key {}", quoted(key)),
                "Each key may come once.",
                "Remove all but one.",
            ),
            Self::MissingWidth(field) => invalid(
                format!("layout does not give the width of {field}"),
                "Without a preset, a layout gives all of node, worker and sequence, or none.",
                format!(
                    "Add {field}=0 if there is no such field, or start with a preset to take the \
                     rest from, as in \"default node=8 worker=4\"."
                ),
            ),
            Self::Width {
                key,
                value,
                greatest,
            } => invalid(
                format!("invalid value {} for {key} in layout", quoted(value)),
                format!("It must be a number of bits, at most {greatest}."),
                "Give a width, not a count: 10 bits hold 1,024 values.",
            ),
            Self::NoRoomForTime { taken, bits } => invalid(
                "layout leaves no room for time",
                format!("Node, worker and sequence take {taken} bits, and an ID has {bits}."),
                "Narrow those fields. 69 years of milliseconds need 41 bits.",
            ),
            Self::Tick(value) => invalid(
                format!("invalid tick {} in layout", quoted(value)),
                "A tick is a whole number of ms, s, min, h or d, from 1 ms to 1 day.",
                "Write it as in tick=10ms.",
            ),
            Self::Epoch(value) => invalid(
                format!("invalid epoch {} in layout", quoted(value)),
                "An epoch is a whole millisecond in the years 1 to 9999.",
                EPOCH_HINT,
            ),
            Self::AmbiguousEpoch(value) => invalid(
                format!(
                    "epoch {} in layout looks like Unix seconds or a date",
                    quoted(value)
                ),
                "A bare number is Unix milliseconds, and this one would lie in 1970.",
                "Add the unit, s or ms, or write the date as in 2024-01-01T00:00:00Z.",
            ),
            Self::EpochWithoutZone(value) => invalid(
                format!("epoch {} in layout has no time zone", quoted(value)),
                "A layout must mean the same in every session, whatever its time zone.",
                format!("Add UTC or an offset such as +08:00, as in \"epoch={value} UTC\"."),
            ),
            Self::EpochZone(zone) => invalid(
                format!("cannot use time zone {} in a layout's epoch", quoted(zone)),
                "The zone must be Z, UTC or an offset such as +08:00. A zone's name is not accepted, because its rules can change.",
                EPOCH_HINT,
            ),
            Self::Order(value) => invalid(
                format!("invalid order {} in layout", quoted(value)),
                "An order lists node, worker and sequence once each, highest first. A field \
                 with no bits may be left out. Time is always above them.",
                "Write it as in order=sequence,node,worker.",
            ),
            Self::TickTooLongToIssue(layout) => invalid(
                format!("cannot issue IDs with a tick of {} ms", layout.tick_ms()),
                "When the IDs of a tick are used up, an insert waits for the next tick, so a long tick would stall inserts.",
                format!("Use a tick of at most {} ms.", layout::MAX_ISSUING_TICK_MS),
            ),
            Self::NoSequenceToIssue(layout) => invalid(
                "cannot issue IDs in a layout with no sequence field",
                format!(
                    "In layout \"{layout}\", each worker could issue only one ID in each tick."
                ),
                "Give sequence at least one bit.",
            ),
            Self::FieldOutOfRange {
                layout,
                field,
                value,
                greatest,
            } => Report::new(
                NUMERIC_VALUE_OUT_OF_RANGE,
                format!("{field} {value} does not fit the layout"),
                format!(
                    "In layout \"{}\", {field} is from 0 to {greatest}.",
                    layout.name()
                ),
                format!("Use a number in that range, or a layout with more bits for {field}."),
            ),
            Self::TimeOutOfRange(layout, time) => Report::new(
                DATETIME_FIELD_OVERFLOW,
                format!("time is {} of the layout", side_of(layout, *time)),
                format!(
                    "Layout \"{}\" holds times from {} until {}.",
                    layout.name(),
                    layout.start_of(Tick(0)),
                    layout.end(),
                ),
                "For a bound in a query use snowflake_min_id or snowflake_during, which take any time.",
            ),
            Self::NegativeId(id) => Report::new(
                NUMERIC_VALUE_OUT_OF_RANGE,
                format!("ID {id} is negative"),
                "A Snowflake ID is from 0 to 2^63 - 1.",
                "Leave out keys that are not Snowflake IDs, for instance with WHERE id >= 0.",
            ),
            Self::IdTooWide(layout, id) => Report::new(
                NUMERIC_VALUE_OUT_OF_RANGE,
                format!("ID {id} does not fit the layout"),
                format!("Layout \"{}\" has {} bits.", layout.name(), layout.bits()),
                WRONG_LAYOUT_HINT,
            ),
            Self::IdTooLate(layout, id) => Report::new(
                DATETIME_FIELD_OVERFLOW,
                format!("time of ID {id} is out of range for a timestamp"),
                format!(
                    "In layout \"{}\" it is past the year 294,000.",
                    layout.name()
                ),
                WRONG_LAYOUT_HINT,
            ),
            Self::Base32TooLong(bytes) => invalid_base32(too_long(*bytes, MAX_BASE32_BYTES)),
            Self::Base32Digit(c) => {
                invalid_base32(format!("{} is not a digit.", quoted(&c.to_string())))
            }
            Self::Base32Length(digits) => {
                invalid_base32(format!("The number of digits is {digits}."))
            }
            Self::Base32TooGreat(text) => Report::new(
                NUMERIC_VALUE_OUT_OF_RANGE,
                format!("base32 ID {} is out of range for type bigint", quoted(text)),
                "The greatest ID is 7ZZZZZZZZZZZZ.",
                "Check the first digit, which must be from 0 to 7.",
            ),
        }
    }
}

fn invalid(
    message: impl Into<String>,
    detail: impl Into<String>,
    hint: impl Into<String>,
) -> Report {
    Report::new(INVALID_PARAMETER_VALUE, message, detail, hint)
}

fn invalid_base32(detail: String) -> Report {
    Report::new(
        INVALID_TEXT_REPRESENTATION,
        "invalid base32 ID",
        detail,
        "An ID is 13 digits from 0 to 9 and A to Z, without U, such as 01226N0640J7K.",
    )
}

fn too_long(bytes: usize, limit: usize) -> String {
    format!("It has {bytes} bytes, and the limit is {limit}.")
}

/// Escapes all but printable ASCII, which shows invisible characters and is valid in any encoding.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.escape_default())
}

fn preset_names() -> String {
    let names: Vec<&str> = PRESETS.iter().map(|preset| preset.name).collect();
    names.join(", ")
}

fn side_of(layout: &Layout, time: UnixMicros) -> &'static str {
    if time < layout.start_of(Tick(0)) {
        "before the epoch"
    } else {
        "after the last tick"
    }
}
