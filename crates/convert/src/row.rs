//! A query's rows, from the text that the server sends to Rust's types.

/// The values of one row as text, with `None` for null.
pub type Row = Vec<Option<String>>;

/// A type that one value can be read as. The queries are ours, so a value of another type is a bug.
pub trait FromValue {
    fn from_value(value: Option<String>) -> Self;
}

/// A type that a row can be read as.
pub trait FromRow {
    fn from_row(row: Row) -> Self;
}

/// Declares a struct whose fields are a query's columns, in their order. The fields after `..` are no
/// columns, and start with their defaults.
macro_rules! row {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        $(.. $($(#[$other_meta:meta])* $other_visibility:vis $other:ident: $other_type:ty,)*)?
    }) => {
        $(#[$meta])*
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $type,)*
            $($($(#[$other_meta])* $other_visibility $other: $other_type,)*)?
        }

        impl $crate::FromRow for $name {
            fn from_row(row: $crate::Row) -> Self {
                let mut values = row.into_iter();
                Self {
                    $($field: $crate::row::next(&mut values),)*
                    $($($other: Default::default(),)*)?
                }
            }
        }
    };
}

pub fn next<T: FromValue>(values: &mut impl Iterator<Item = Option<String>>) -> T {
    T::from_value(
        values
            .next()
            .expect("the query has a column for each field"),
    )
}

macro_rules! parsed {
    ($($type:ty),*) => {$(
        impl FromValue for $type {
            fn from_value(value: Option<String>) -> Self {
                let parsed = value.and_then(|text| text.parse().ok());
                parsed.expect(concat!("the query returns a ", stringify!($type)))
            }
        }
    )*};
}
parsed!(String, i16, i32, i64, u32, u64, usize, f64);

/// Null is false, as in a `WHERE` clause.
impl FromValue for bool {
    fn from_value(value: Option<String>) -> Self {
        value.as_deref() == Some("t")
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Option<String>) -> Self {
        value.map(|text| T::from_value(Some(text)))
    }
}

/// Numbers with spaces between them. Null is none.
impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Option<String>) -> Self {
        let words = value.iter().flat_map(|text| text.split_whitespace());
        words.map(|word| T::from_value(Some(word.into()))).collect()
    }
}

macro_rules! tuples {
    ($(($($type:ident),*))*) => {$(
        impl<$($type: FromValue),*> FromRow for ($($type,)*) {
            fn from_row(row: Row) -> Self {
                let mut values = row.into_iter();
                ($(next::<$type>(&mut values),)*)
            }
        }
    )*};
}
tuples!((A)(A, B)(A, B, C)(A, B, C, D));
