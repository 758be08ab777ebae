//! A timer on the processor's counter, which is several times cheaper than the clocks.
//!
//! It never tells the time. It only says that a reading of the clocks is still fresh, and errs
//! toward "no": it takes the counter to run slower than it does. This file uses nothing of the
//! server, so that a test can compile it alone.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The timer.
pub struct Freshness {
    // One thread uses these. They are atomics so that they can be static.
    since: AtomicU64,
    cycles: AtomicU64,
}

/// A value of the processor's counter.
#[derive(Clone, Copy)]
pub struct Cycles(u64);

impl Freshness {
    /// A clock step or a lost lease is noticed within this many microseconds.
    pub const LONGEST: i64 = 100;

    /// A timer that has run out.
    pub const fn new() -> Self {
        Self {
            since: AtomicU64::new(0),
            cycles: AtomicU64::new(0),
        }
    }

    /// Stays fresh for less than `micros` from `since`, which was taken before the clocks were read.
    #[inline]
    pub fn start(&self, since: Cycles, micros: i64) {
        static PER_MICRO: LazyLock<u64> = LazyLock::new(counter::least_per_micro);
        // The clocks are cut to whole microseconds, so up to one of `micros` has gone already.
        let micros = (micros - 1).clamp(0, Self::LONGEST) as u64;
        self.since.store(since.0, Relaxed);
        self.cycles.store(micros * *PER_MICRO, Relaxed);
    }

    /// A counter that has gone back wraps round, and so is not fresh.
    #[inline]
    pub fn is_fresh(&self) -> bool {
        counter::read().wrapping_sub(self.since.load(Relaxed)) < self.cycles.load(Relaxed)
    }
}

/// The counter's present value.
#[inline]
pub fn cycles() -> Cycles {
    Cycles(counter::read())
}

#[cfg(target_arch = "x86_64")]
mod counter {
    use std::arch::x86_64::{__cpuid, _rdtsc};

    #[inline]
    pub fn read() -> u64 {
        // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
        unsafe { _rdtsc() }
    }

    /// A counter that keeps its speed in every power state runs at well over 500 MHz.
    pub fn least_per_micro() -> u64 {
        const POWER_MANAGEMENT: u32 = 0x8000_0007;
        let is_invariant = __cpuid(0x8000_0000).eax >= POWER_MANAGEMENT
            && __cpuid(POWER_MANAGEMENT).edx & 1 << 8 != 0;
        if is_invariant { 500 } else { 0 }
    }
}

#[cfg(target_arch = "aarch64")]
mod counter {
    use std::arch::asm;

    #[inline]
    pub fn read() -> u64 {
        let count;
        // SAFETY: the system lets programs read this register, since its own clock functions do.
        unsafe { asm!("mrs {}, cntvct_el0", out(reg) count, options(nostack, preserves_flags)) };
        count
    }

    /// The counter has a fixed speed, which the processor reports. It is anything from 24 MHz to 1 GHz.
    pub fn least_per_micro() -> u64 {
        let hertz: u64;
        // SAFETY: a program that may read the counter may read this register too.
        unsafe { asm!("mrs {}, cntfrq_el0", out(reg) hertz, options(nostack, preserves_flags)) };
        hertz / 2_000_000
    }
}

/// Elsewhere the timer is never fresh, so each call reads the clocks.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod counter {
    pub fn read() -> u64 {
        0
    }

    pub fn least_per_micro() -> u64 {
        0
    }
}
