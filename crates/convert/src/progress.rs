//! What a conversion tells its caller while it runs.

use std::fmt;
use std::time::Duration;

use crate::text::size;

/// Its `Display` is a line in the style of a server's notice.
#[derive(Clone, Debug)]
pub enum Progress {
    Notice(String),
    /// A note that a caller who discards the plan's rows must still see.
    Warning(String),
    /// Work whose time grows with the data is about to start, or goes on.
    Work {
        /// The step's number and the number of steps, where the work is one step of a plan.
        step: Option<(usize, usize)>,
        /// Such as "rewriting table public.orders".
        activity: String,
        /// Of all the tables that the conversion rewrites or copies.
        bytes_done: u64,
        bytes_left: u64,
        /// At the pace so far, once there is one.
        time_left: Option<Duration>,
    },
}

impl Progress {
    /// Work that has got through `bytes_done` in `elapsed`.
    pub(crate) fn work(
        step: Option<(usize, usize)>,
        activity: String,
        [bytes_done, bytes_left]: [u64; 2],
        elapsed: Duration,
    ) -> Self {
        let has_pace = bytes_done > 0 && bytes_left > 0 && elapsed >= Duration::from_secs(1);
        Self::Work {
            step,
            activity,
            bytes_done,
            bytes_left,
            time_left: has_pace.then(|| elapsed.mul_f64(bytes_left as f64 / bytes_done as f64)),
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Notice(words) | Self::Warning(words) => out.write_str(words),
            Self::Work {
                step,
                activity,
                bytes_left,
                time_left,
                ..
            } => {
                if let Some((number, total)) = step {
                    write!(out, "step {number} of {total}: ")?;
                }
                write!(out, "{activity}, {} to go", size(*bytes_left))?;
                match time_left.map(|time| time.as_secs() + 1) {
                    Some(seconds @ ..120) => write!(out, ", about {seconds} s left"),
                    Some(seconds) => write!(out, ", about {} min left", seconds / 60),
                    None => Ok(()),
                }
            }
        }
    }
}
