//! IDs that fall on the same shard as their row.

use crate::error::{Result, RouteError};
use crate::layout::Layout;

/// The demand that `id % shards` equal a shard key's remainder.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    shards: i64,
    shard_key: i64,
}

impl Route {
    /// Checks that every unused slot of `layout` holds an ID for each shard.
    pub fn new(shard_key: i64, shards: i64, layout: &Layout) -> Result<Self> {
        let most = 1 << layout.sequence_bits();
        if !(1..=most).contains(&shards) {
            return Err(RouteError::Shards { shards, most }.into());
        }
        if shard_key < 0 {
            return Err(RouteError::NegativeKey(shard_key).into());
        }
        if layout.sequence_shift() != 0 {
            return Err(RouteError::SequenceNotLowest(layout.name()).into());
        }
        Ok(Self { shards, shard_key })
    }

    /// How many IDs to skip from `id` to reach one that falls on the wanted shard.
    #[inline]
    pub fn skip_from(self, id: i64) -> u64 {
        skip(id, self.shard_key, self.shards) as u64
    }

    /// The most IDs that one call uses up.
    pub(crate) fn stride(self) -> u64 {
        self.shards as u64
    }
}

/// As [`Route::skip_from`], for a key and a count that [`Route::new`] would take.
#[inline]
pub fn skip(id: i64, shard_key: i64, shards: i64) -> i64 {
    (shard_key - id).rem_euclid(shards)
}
