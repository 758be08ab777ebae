//! The ledger and the generator under arbitrary clocks, interleavings and crashes.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use snowid_core::bounds::{FAR_STEP, Remembered, STEP, Stored};
use snowid_core::generator::{Generator, Outcome};
use snowid_core::ledger::{Ledger, Limits, Number, PermitRequest, Plan};
use snowid_core::permit::Permit;
use snowid_core::record::Record;
use snowid_core::route::Route;
use snowid_core::slot::{Slot, slot_count};
use snowid_core::timeline::{JITTER, Reading};
use snowid_core::{Layout, SECOND, Steady, UnixMicros};

const DAY: i64 = 86_400 * SECOND;
const START: i64 = 1_800_000_000 * SECOND;
const BACKENDS: usize = 4;
const LIMITS: Limits = Limits {
    rollback: i64::MAX,
    leap: DAY,
    server_leap: Some(DAY),
};
const UNSET: Stored = Stored {
    dumped: 0,
    private: 0,
    catch_up: UnixMicros(0),
};
const NOTHING: Remembered = Remembered {
    issued: 0,
    last_written: 0,
    recorded: 0,
};

#[derive(Clone, Debug)]
enum Step {
    Elapse(i64),
    MoveClock(i64),
    /// The backend reads the clock if it has not, and otherwise claims, however long ago that was.
    Run(usize, Option<i64>),
    /// Whether the exact bound survives it.
    Crash(bool),
}

struct Backend {
    generator: Generator,
    permit: Option<Permit>,
    /// ID time and steady time at a reading that has not been used yet.
    reading: Option<(UnixMicros, i64)>,
    last: i64,
}

struct World {
    layout: Layout,
    now: Reading,
    file: Option<Record>,
    /// Even backends are in one database, odd ones in the other.
    sequences: [Stored; 2],
    memory: Remembered,
    limits: Limits,
    ledger: Ledger,
    slots: Vec<Slot>,
    backends: Vec<Backend>,
    seen: HashSet<i64>,
    /// The greatest ID of each run, and when it was returned.
    returned: Vec<(i64, i64)>,
}

impl World {
    fn new(layout: Layout) -> Self {
        let now = Reading {
            wall: UnixMicros(START),
            steady: Steady(0),
        };
        let mut world = Self {
            layout,
            now,
            file: None,
            sequences: [UNSET; 2],
            memory: NOTHING,
            limits: LIMITS,
            ledger: Ledger::new(now, LIMITS, 0),
            slots: Vec::new(),
            backends: Vec::new(),
            seen: HashSet::new(),
            returned: Vec::new(),
        };
        world.crash(false);
        world
    }

    /// Only the file is sure to survive.
    fn crash(&mut self, keeps_memory: bool) {
        let seed = fastrand::Rng::with_seed(self.now.steady.0 as u64).u64(..1 << 62);
        if !keeps_memory {
            (self.sequences, self.memory) = ([UNSET; 2], NOTHING);
        }
        self.ledger = Ledger::new(self.now, LIMITS, seed);
        self.ledger
            .inherit(self.file, keeps_memory.then_some(self.memory), self.now);
        self.slots = (0..slot_count(&self.layout))
            .map(|_| Slot::default())
            .collect();
        let backend = |n: usize| Backend {
            generator: Generator::new(n * 3 % self.slots.len(), seed + n as u64),
            permit: None,
            reading: None,
            last: -1,
        };
        self.backends = (0..BACKENDS).map(backend).collect();
    }

    fn elapse(&mut self, micros: i64) {
        self.now.wall.0 += micros;
        self.now.steady.0 += micros;
    }

    fn request(&self, database: usize) -> PermitRequest {
        PermitRequest {
            layout: self.layout,
            number: Number::Fixed(self.layout.node(1).unwrap()),
            stored: self.sequences[database],
            above: None,
            limits: self.limits,
        }
    }

    fn negotiate(&mut self, database: usize) -> Permit {
        // The floor of a lost history moves on at half speed, so each wait for it halves the gap.
        let halvings = if self.sequences[database].catch_up.0 == 0 {
            0
        } else {
            STEP.ilog2()
        };
        for _ in 0..5 + halvings {
            let request = self.request(database);
            match self
                .ledger
                .plan(&request, self.now, &mut Vec::new())
                .unwrap()
            {
                Plan::Ready(permit) => return permit,
                Plan::Wait(micros) => {
                    assert!(micros <= STEP + 3000 * self.layout.tick_ms());
                    self.elapse(micros);
                }
                Plan::Extend(_) => {
                    let time = self.ledger.now(self.now, request.limits, &mut Vec::new());
                    if let Some(record) = self.ledger.next_record(time, self.now) {
                        assert!(self.seen.iter().all(|&id| id < record.bound));
                        self.note_issued(
                            (self.layout.tick_at(time).0 << self.layout.time_shift()) - 1,
                        );
                        (self.file, self.memory.recorded) = (Some(record), record.bound);
                        self.ledger.begin_record(&record);
                        self.ledger.end_record(record, time, 0);
                    }
                    if let Some(next) = self.ledger.next_stored(&request, time, self.now) {
                        (self.sequences[database], self.memory.last_written) = (next, next.dumped);
                    }
                }
                Plan::NoLease => unreachable!(),
            }
        }
        panic!("Available: no permit");
    }

    fn note_issued(&mut self, id: i64) {
        self.memory.issued = self.memory.issued.max(id);
    }

    /// Keeps both databases busy for `micros`. Returns the last ID time.
    fn keep_busy(&mut self, micros: i64) -> UnixMicros {
        for _ in 0..micros / 100_000 {
            self.elapse(100_000);
            self.read_clock(1);
            self.read_clock(0);
        }
        self.read_clock(0)
    }

    fn read_clock(&mut self, n: usize) -> UnixMicros {
        let time = |world: &Self| {
            world.backends[n]
                .permit?
                .time_at(world.now, world.ledger.generation())
        };
        if time(self).is_none() {
            self.backends[n].permit = Some(self.negotiate(n % 2));
        }
        time(self).expect("a new permit covers the present")
    }

    fn run(&mut self, n: usize, shards: Option<i64>) {
        let Some((time, asked)) = self.backends[n].reading.take() else {
            self.backends[n].reading = Some((self.read_clock(n), self.now.steady.0));
            return;
        };
        let (layout, backend) = (self.layout, &mut self.backends[n]);
        let route = shards.and_then(|shards| Route::new(7, shards, &layout).ok());
        let (node, tick) = (backend.permit.unwrap().node, layout.tick_at(time));
        let Outcome::Run(run) = backend
            .generator
            .reserve(&layout, node, time, &self.slots, route)
        else {
            return;
        };
        assert!(run.start > backend.last, "Ordered: a connection's IDs fell");
        backend.last = run.end - 1;
        assert!(route.is_none() || run.start % shards.unwrap() == 7 % shards.unwrap());
        self.note_issued(run.end - 1);
        for id in run.clone() {
            assert!(self.seen.insert(id), "Unique: {id} again");
            assert_eq!(layout.decode(id).unwrap().node, 1);
            assert_eq!(layout.decode(id).unwrap().created_at, layout.start_of(tick));
            assert!(id < self.file.unwrap().bound && id < self.sequences[n % 2].dumped);
        }
        let slack = 2000 * layout.tick_ms();
        let mut earlier = self.returned.iter().filter(|(_, at)| at + slack < asked);
        assert!(
            earlier.all(|&(id, _)| id < run.start),
            "Ordered: a later ID is lower"
        );
        self.returned.push((run.end - 1, self.now.steady.0));
    }

    fn take(&mut self, step: &Step) {
        match *step {
            Step::Elapse(micros) => self.elapse(micros),
            Step::MoveClock(micros) => self.now.wall.0 += micros,
            Step::Run(n, shards) => self.run(n, shards),
            Step::Crash(keeps_memory) => self.crash(keeps_memory),
        }
    }
}

fn layouts() -> impl Strategy<Value = Layout> {
    let texts = vec![
        "default",
        "sonyflake",
        "epoch=0 node=1 worker=2 sequence=2",
        "epoch=0 node=1 worker=0 sequence=2",
        "epoch=0 node=1 worker=1 sequence=3 order=sequence,worker,node",
        "epoch=0 tick=1s node=1 worker=2 sequence=2 order=worker,sequence,node",
    ];
    select(texts).prop_map(|text| text.parse().unwrap())
}

fn steps(with_faults: bool) -> impl Strategy<Value = Vec<Step>> {
    let spans =
        || prop_oneof![6 => 0..600_i64, 4 => 0..5000_i64, 2 => 0..2 * SECOND, 1 => 0..3 * DAY];
    let shards = prop::option::weighted(0.2, select(vec![2, 3, 16, 1000]));
    let faults = u32::from(with_faults);
    let step = prop_oneof![
        40 => (0..BACKENDS, shards).prop_map(|(n, shards)| Step::Run(n, shards)),
        8 => spans().prop_map(Step::Elapse),
        3 * faults => spans().prop_map(|span| Step::MoveClock(-span)),
        2 * faults => spans().prop_map(Step::MoveClock),
        faults => any::<bool>().prop_map(Step::Crash),
    ];
    prop::collection::vec(step, 1..400)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ids_are_unique_ordered_and_below_the_horizon_whatever_the_clock_does(layout in layouts(), steps in steps(true)) {
        let mut world = World::new(layout);
        steps.iter().for_each(|step| world.take(step));
    }

    #[test]
    fn id_time_is_the_clock_s_while_no_one_steps_it(layout in layouts(), steps in steps(false)) {
        let mut world = World::new(layout);
        for step in &steps {
            world.take(step);
            prop_assert_eq!(world.read_clock(0), world.now.wall);
        }
    }

    #[test]
    fn a_recovery_to_a_point_goes_on_above_the_history_that_it_lost(
        back in prop_oneof![0..3 * SECOND, 0..3600 * SECOND], before in 0..3 * SECOND, lost in 0..20 * SECOND, outage in 0..5 * SECOND,
    ) {
        let mut world = World::new(Layout::DEFAULT);
        world.read_clock(0);
        world.take(&Step::MoveClock(-back));
        world.keep_busy(before);
        let at_the_point = world.sequences;
        let reached = world.keep_busy(lost);
        world.elapse(outage + 1000);
        world.file = None;
        world.crash(false);
        world.sequences = at_the_point;
        let now = world.read_clock(0);
        prop_assert!(world.layout.tick_at(now) > world.layout.tick_at(reached));
    }

    #[test]
    fn id_time_meets_the_clock_again_in_twice_the_step(back in 1000..3600 * SECOND, busy: bool) {
        let mut world = World::new(Layout::DEFAULT);
        let before = world.read_clock(0);
        world.take(&Step::MoveClock(-back));
        prop_assert!(world.read_clock(0) >= before);
        let end = 2 * (back + JITTER);
        while world.now.steady.0 < end {
            world.elapse(if busy { (end / 50).min(end - world.now.steady.0) } else { end });
            world.read_clock(0);
        }
        prop_assert_eq!(world.read_clock(0), world.now.wall);
    }
}

#[test]
fn a_step_back_that_stays_ahead_of_every_id_is_followed() {
    let mut world = World::new(Layout::DEFAULT);
    world.read_clock(0);
    world.elapse(3600 * SECOND);
    world.take(&Step::MoveClock(-3000 * SECOND));
    assert_eq!(world.read_clock(0), world.now.wall);
}

#[test]
fn a_leap_is_followed_once_it_has_lasted_ten_minutes() {
    let mut world = World::new(Layout::DEFAULT);
    world.take(&Step::MoveClock(3650 * DAY));
    world.read_clock(0);
    world.elapse(599 * SECOND);
    assert_eq!(world.read_clock(0), UnixMicros(START + 599 * SECOND));
    world.elapse(SECOND);
    assert_eq!(world.read_clock(0), world.now.wall);
}

#[test]
fn a_disk_that_takes_longer_than_a_step_gets_a_longer_step() {
    let mut world = World::new(Layout::DEFAULT);
    world.limits.rollback = 0;
    let now = world.read_clock(0);
    world
        .ledger
        .end_record(world.file.unwrap(), now, 2 * SECOND);
    world.elapse(2 * SECOND);
    world.read_clock(0);
    assert!(
        world
            .ledger
            .recorded_horizon(&world.layout)
            .unwrap()
            .since(world.now.wall)
            > 2 * SECOND
    );
    assert!(world.ledger.horizon().since(world.now.wall) <= STEP + 1000);
}

#[test]
fn after_power_cuts_ids_lead_by_no_more_than_is_allowed() {
    for rollback in [0, 5 * SECOND, i64::MAX] {
        let mut world = World::new(Layout::DEFAULT);
        // The file has been written for a caller with no limit.
        world.read_clock(0);
        world.limits.rollback = rollback;
        for _ in 0..5 {
            world.keep_busy(2 * SECOND);
            world.crash(false);
            world.elapse(2 * SECOND);
            let lead = world.read_clock(0).since(world.now.wall);
            assert!(lead <= rollback.min(FAR_STEP), "{lead}");
        }
    }
}

#[test]
fn a_busy_server_syncs_twice_or_thrice_a_minute_even_if_its_clock_jitters() {
    let mut world = World::new(Layout::DEFAULT);
    for turn in 0..600 {
        world.take(&Step::MoveClock(if turn % 2 == 0 { -5000 } else { 5000 }));
        world.read_clock(0);
        world.keep_busy(100_000);
    }
    assert_eq!(world.file.unwrap().serial, 2);
}

#[test]
fn a_restart_that_keeps_its_memory_neither_waits_nor_leads() {
    let mut world = World::new(Layout::DEFAULT);
    for _ in 0..5 {
        (0..2).for_each(|_| world.run(0, None));
        world.crash(true);
        world.elapse(2000);
        let asked = world.now.wall;
        assert_eq!(world.read_clock(0), asked);
    }
}

#[test]
fn floors_that_a_role_can_set_never_add_up_to_more_than_a_leap() {
    for step in [SECOND / 2, 600 * SECOND] {
        let mut world = World::new(Layout::DEFAULT);
        world.limits.leap = 1000 * SECOND;
        let mut refused = 0;
        for _ in 0..2100 {
            let now = world.read_clock(0);
            let above = Some(
                world
                    .layout
                    .min_id(now.plus(step).max(world.now.wall.plus(2 * SECOND))),
            );
            let request = PermitRequest {
                above,
                ..world.request(0)
            };
            refused += i32::from(world.ledger.plan(&request, world.now, &mut vec![]).is_err());
        }
        assert!(refused > 0);
        assert!(world.read_clock(0).since(world.now.wall) <= 1000 * SECOND);
    }
}

#[test]
fn accepting_the_clock_allows_a_floor_that_was_just_refused_but_not_an_old_one() {
    for (delay, is_allowed) in [(599 * SECOND, true), (600 * SECOND, false)] {
        let mut world = World::new(Layout::DEFAULT);
        let plain = world.request(0);
        let far = PermitRequest {
            above: Some(i64::MAX / 2),
            ..plain
        };
        assert!(world.ledger.plan(&far, world.now, &mut vec![]).is_err());
        world.elapse(delay);
        world.ledger.accept(&plain, world.now, &mut vec![]).unwrap();
        let plan = world.ledger.plan(&far, world.now, &mut vec![]);
        assert_eq!(plan.is_ok(), is_allowed);
    }
}
