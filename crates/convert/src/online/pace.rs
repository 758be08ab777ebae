//! How much a conversion may get in the application's way.

use std::time::Duration;

use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Pace {
    /// The longest that one try waits for its locks.
    pub lock_wait: Duration,
    /// What one batch of the copy, or the last replay, should take.
    pub batch_time: Duration,
    /// The bytes of WAL that a standby may be behind, if there is a limit.
    pub max_lag: Option<i64>,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            lock_wait: Duration::from_millis(50),
            batch_time: Duration::from_millis(20),
            max_lag: Some(64 << 20),
        }
    }
}

impl Pace {
    pub(super) fn check(&self) -> Result<()> {
        let allowed = Duration::from_millis(1)..=Duration::from_secs(60);
        let times = [
            ("lock_wait", self.lock_wait),
            ("batch_time", self.batch_time),
        ];
        match (
            times.iter().find(|(_, time)| !allowed.contains(time)),
            self.max_lag,
        ) {
            (Some((name, _)), _) => Err(Error::BadTime {
                name: (*name).into(),
            }),
            (None, Some(..0)) => Err(Error::BadLag {}),
            (None, _) => Ok(()),
        }
    }
}
