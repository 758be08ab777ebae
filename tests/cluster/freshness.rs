//! The timer that spares most calls the clocks. `make test-arm` compiles this file alone.

#[allow(unsafe_code)]
#[path = "../../src/pg/freshness.rs"]
mod timer;

use std::time::{Duration, Instant};

use timer::{Freshness, cycles};

/// Whether a timer of `micros` is ever fresh, in many tries, once `waited` microseconds have passed.
fn is_ever_fresh(micros: i64, waited: i64) -> bool {
    let timer = Freshness::new();
    (0..1000).any(|_| {
        let since = cycles();
        let began = Instant::now();
        timer.start(since, micros);
        while began.elapsed() < Duration::from_micros(waited as u64) {}
        timer.is_fresh()
    })
}

#[test]
fn the_timer_runs_out_before_the_tick_does() {
    assert!(!Freshness::new().is_fresh());
    for micros in [0, 1, 2, 3, 10, 50, Freshness::LONGEST] {
        assert!(!is_ever_fresh(micros, micros), "{micros}");
    }
    assert!(!is_ever_fresh(1_000_000, Freshness::LONGEST));
}

#[test]
fn the_timer_is_used_wherever_the_counter_keeps_its_speed() {
    let processor = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let is_steady = cfg!(target_arch = "aarch64") || processor.contains("nonstop_tsc");
    assert_eq!(is_ever_fresh(Freshness::LONGEST, 0), is_steady);
}
