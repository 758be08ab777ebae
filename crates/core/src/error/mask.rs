//! Errors of public IDs. Arguments get mixed up, so these quote no text that could be a secret.

use std::ops::RangeInclusive;

use crate::layout::LayoutError;
use crate::report::Report;

/// The lengths that a secret may have.
pub const SECRET_BYTES: RangeInclusive<usize> = 16..=1024;
/// The longest prefix. It is shorter than any secret, so a secret that is passed as the prefix by
/// mistake is refused.
pub const MAX_PREFIX_BYTES: usize = 15;

/// What is wrong with a secret, a prefix or a public ID.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MaskError {
    /// The secret has this many bytes.
    SecretLength(usize),
    /// The argument is no prefix.
    Prefix,
    /// The public ID does not have this prefix, which may be empty.
    OtherPrefix(String),
    /// What follows the prefix is not 13 digits.
    Digits(LayoutError),
    /// The digits spell a number of 65 bits.
    FirstDigit,
}

impl MaskError {
    pub(super) fn report(&self) -> Report {
        let invalid = |detail: String| {
            let hint =
                "After its prefix a public ID has 13 digits from 0 to 9 and A to Z, without U.";
            Report::new("22P02", "invalid public ID", detail, hint)
        };
        match self {
            Self::SecretLength(bytes) => {
                let (least, most) = SECRET_BYTES.into_inner();
                let fault = if *bytes < least { "short" } else { "long" };
                Report::new(
                    "22023",
                    format!("secret is too {fault}"),
                    format!("It has {bytes} bytes, and needs {least} to {most}."),
                    "The secret is the second argument. Make a random one, such as a UUID.",
                )
            }
            Self::Prefix => Report::new(
                "22023",
                "invalid prefix for a public ID",
                format!(
                    "A prefix is up to {MAX_PREFIX_BYTES} characters long. It consists of ASCII letters and digits, which single underscores may separate."
                ),
                "The prefix is the third argument. Give one such as \"ord\".",
            ),
            Self::OtherPrefix(prefix) => Report::new(
                "22P02",
                "public ID has the wrong prefix",
                match prefix.as_str() {
                    "" => "It has a prefix, and the call names none.".to_owned(),
                    _ => format!("Its prefix must be \"{prefix}_\"."),
                },
                "It may be the ID of another kind of row. Give the prefix that snowflake_mask was given.",
            ),
            Self::Digits(error) => invalid(error.report().detail),
            Self::FirstDigit => invalid("The first digit is above F.".to_owned()),
        }
    }
}
