//! The only module that reads a clock, or sleeps.

use std::time::Duration;

use pgrx::pg_sys;
use snowid_core::timeline::{JITTER, Reading};
use snowid_core::{SECOND, Steady, UnixMicros};

/// 2000-01-01, from which Postgres counts.
const POSTGRES_EPOCH: i64 = 946_684_800 * SECOND;

/// The steady clock. It also counts the time that a machine is suspended, so that waking up does
/// not look like a leap of the wall clock.
#[cfg(target_os = "linux")]
const STEADY: libc::clockid_t = libc::CLOCK_BOOTTIME;
#[cfg(not(target_os = "linux"))]
const STEADY: libc::clockid_t = libc::CLOCK_MONOTONIC;

#[inline]
fn micros(clock: libc::clockid_t) -> i64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is a valid place to write. Both clocks exist, so the call cannot fail.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec * SECOND + time.tv_nsec / 1000
}

/// Both clocks. If the process is preempted between the two, the wall clock seems to have stepped.
#[inline]
pub fn read() -> Reading {
    Reading {
        steady: Steady(micros(STEADY)),
        wall: UnixMicros(micros(libc::CLOCK_REALTIME)),
    }
}

/// Both clocks, read close enough together to measure a step by.
pub fn read_exactly() -> Reading {
    let mut best = (i64::MAX, read());
    for _ in 0..100 {
        let reading = read();
        let took = micros(STEADY) - reading.steady.0;
        if took < best.0 {
            best = (took, reading);
        }
        if took < JITTER / 2 {
            break;
        }
    }
    best.1
}

/// The reading from which a node starts to watch the wall clock.
///
/// A library that is loaded late has not seen what the clock did before. Steps forward can make the
/// server seem to have run for longer than the machine, but each pause of a virtual machine is such
/// a step too. So the present reading is trusted, unless the difference is more than pauses can
/// explain. Then the time of the server's start is the better guess.
pub fn first_reading(max_leap: i64) -> Reading {
    const PAUSES: i64 = 365 * 86_400 * SECOND;
    let reading = read_exactly();
    // SAFETY: a plain value, which is 0 until the postmaster has started.
    let started = unsafe { pg_sys::PgStartTime };
    let wall = from_timestamptz(started);
    match started != 0 && reading.wall.since(wall) - reading.steady.0 > max_leap.max(PAUSES) {
        true => Reading { wall, ..reading },
        false => reading,
    }
}

/// Sleeps for `micros`, or 10 ms if that is less, and then takes any cancel request.
pub fn nap(micros: i64) {
    if micros > 0 {
        waiting(|| std::thread::sleep(Duration::from_micros(micros.min(10_000) as u64)));
    }
    pg_sys::check_for_interrupts!();
}

/// Runs `wait`, which raises no error, while `pg_stat_activity` shows the wait event `Extension`.
pub fn waiting<T>(wait: impl FnOnce() -> T) -> T {
    // SAFETY: the pointer is always to this process's own word, as in `pgstat_report_wait_start`.
    let show = |event: u32| unsafe { pg_sys::my_wait_event_info.write_volatile(event) };
    show(pg_sys::PG_WAIT_EXTENSION);
    let result = wait();
    show(0);
    result
}

/// `time` as the bits of a `timestamptz`. Saturates.
#[inline]
pub fn to_timestamptz(time: UnixMicros) -> i64 {
    time.0.saturating_sub(POSTGRES_EPOCH)
}

/// The instant that the bits of a `timestamptz` stand for. Saturates.
#[inline]
pub fn from_timestamptz(bits: i64) -> UnixMicros {
    UnixMicros(bits.saturating_add(POSTGRES_EPOCH))
}
