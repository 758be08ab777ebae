//! The interleavings of the real code of slots, cells, the fence and the history. Run with `make test-loom`.
#![cfg(loom)]

use loom::sync::Arc;
use loom::thread;
use snowid_core::settled::{Cell, Fence, History, Holder, Pair, Snapshot, oldest};
use snowid_core::slot::{Found, Owner, Reservation, Slot, take_slot};
use snowid_core::{Tick, UnixMicros};

const BITS: u32 = 2;

/// Reserves two numbers in each tick, and returns the positions that it got.
fn reserve(slot: &Slot, ticks: &[i64]) -> Vec<i64> {
    let want = |found| match found {
        Found::From(next) => u64::from(next)..u64::from(next) + 2,
        _ => 1..3,
    };
    let got = |tick| match slot.reserve(Tick(tick), BITS, want) {
        Reservation::Got(run) => run
            .map(|sequence| tick << BITS | i64::from(sequence))
            .collect(),
        _ => Vec::new(),
    };
    ticks.iter().copied().flat_map(got).collect()
}

/// One thread reserves in the ticks `mine`, and another for each of `others`.
fn race(mine: &'static [i64], others: &'static [&'static [i64]]) {
    loom::model(move || {
        let slot = Arc::new(Slot::default());
        let spawn = |ticks: &'static &[i64]| {
            let slot = slot.clone();
            thread::spawn(move || reserve(&slot, ticks))
        };
        let threads: Vec<_> = others.iter().map(spawn).collect();
        let mut all = reserve(&slot, mine);
        for thread in threads {
            all.extend(thread.join().unwrap());
        }
        all.sort();
        assert!(all.len() >= 3, "tick 6 was left partly unused: {all:?}");
        assert!(all.is_sorted_by(|a, b| a < b), "{all:?}");
    });
}

#[test]
fn no_position_is_reserved_twice() {
    race(&[6, 5], &[&[5, 6]]);
    race(&[5, 6], &[&[5, 6]]);
    race(&[6], &[&[5], &[6]]);
}

#[test]
fn no_slot_has_two_owners() {
    loom::model(|| {
        let slots = Arc::new([Slot::default(), Slot::default()]);
        let owner = |pid| Owner {
            pid,
            ticket: 2,
            since: UnixMicros(0),
        };
        let theirs = slots.clone();
        let other = thread::spawn(move || take_slot(&theirs[..], owner(1)));
        let mine = take_slot(&slots[..], owner(2));
        assert_ne!(mine, other.join().unwrap());

        slots[mine].release(1);
        assert_eq!(slots[mine].owner().map(|it| it.pid), Some(2));
    });
}

const HOLDER: Holder = Holder {
    bound: 5,
    database: 1,
    pid: 1,
};

/// What a reader that raises the fence to 10 would answer.
fn settled(cells: &[Cell], fence: &Fence) -> i64 {
    fence.raise(10);
    oldest(cells, 1).map_or(10, |holder| holder.bound.min(10))
}

#[test]
fn a_writer_below_the_fence_is_seen_or_is_turned_back() {
    loom::model(|| {
        let shared = Arc::new(([Cell::default()], Fence::default()));
        let theirs = shared.clone();
        let writer = thread::spawn(move || theirs.0[0].open(HOLDER, &theirs.1));
        let answer = settled(&shared.0, &shared.1);
        let may_issue = writer.join().unwrap();
        assert!(!may_issue || answer <= HOLDER.bound);
    });
}

/// A history of one entry, so that every writer meets every other.
fn history() -> History<1> {
    let history = History::default();
    history.begin(|| 1);
    history
}

/// The pair of the transaction 10, which readers miss.
const MISSED: Pair = Pair {
    xid: 10,
    bound: HOLDER.bound,
    database: 1,
};

/// The pair of a transaction that readers see. Any of its fields would spoil `MISSED`.
fn seen(xid: u64) -> Pair {
    Pair {
        xid,
        bound: 20,
        database: 2,
    }
}

fn least_missed(history: &History<1>) -> Option<i64> {
    let snapshot = Snapshot {
        first_unseen: MISSED.xid,
        running: Vec::new(),
    };
    history.least_missed(&snapshot, 1, |_| true)
}

#[track_caller]
fn assert_holds_back(answer: Option<i64>) {
    assert!(
        answer == Some(0) || answer == Some(MISSED.bound),
        "{answer:?}"
    );
}

#[test]
fn a_reader_that_finds_a_cell_closed_finds_its_transaction_in_the_history() {
    loom::model(|| {
        let shared = Arc::new(([Cell::default()], Fence::default(), history()));
        assert!(shared.0[0].open(HOLDER, &shared.1));
        let theirs = shared.clone();
        let writer = thread::spawn(move || {
            let ([cell], fence, history) = &*theirs;
            history.push(MISSED);
            cell.close();
            let bound = 20;
            cell.open(Holder { bound, ..HOLDER }, fence);
        });
        let open = settled(&shared.0, &shared.1);
        assert!(open == HOLDER.bound || least_missed(&shared.2) == Some(HOLDER.bound));
        writer.join().unwrap();
    });
}

/// Has a thread of its own push each of `pairs`.
fn push_beside(history: &Arc<History<1>>, pairs: &[Pair]) -> Vec<thread::JoinHandle<()>> {
    let spawn = |&pair: &Pair| {
        let history = history.clone();
        thread::spawn(move || history.push(pair))
    };
    pairs.iter().map(spawn).collect()
}

/// Checks every interleaving with one more writer. With two there are too many, so it checks those
/// in which threads are preempted at most twice.
fn with_one_writer_and_two(model: fn(&[Pair])) {
    loom::model(move || model(&[seen(7)]));
    let mut bounded = loom::model::Builder::new();
    bounded.preemption_bound = Some(2);
    bounded.check(move || model(&[seen(7), seen(8)]));
}

#[test]
fn a_pair_that_is_replaced_under_a_reader_is_read_whole_or_known_to_be_forgotten() {
    with_one_writer_and_two(|others| {
        let history = Arc::new(history());
        history.push(MISSED);
        let writers = push_beside(&history, others);
        // The reader has a thread too, so that loom puts it between any two steps of the writers.
        let reader = thread::spawn(move || assert_holds_back(least_missed(&history)));
        for thread in writers.into_iter().chain([reader]) {
            thread.join().unwrap();
        }
    });
}

#[test]
fn writers_that_meet_at_one_entry_neither_mix_their_pairs_nor_lose_one_unnoticed() {
    with_one_writer_and_two(|others| {
        let history = Arc::new(history());
        let writers = push_beside(&history, others);
        history.push(MISSED);
        assert_holds_back(least_missed(&history));
        writers.into_iter().for_each(|it| it.join().unwrap());
        assert_holds_back(least_missed(&history));
    });
}
