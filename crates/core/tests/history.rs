//! What the history says of the commits that a snapshot misses.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use snowid_core::settled::{History, Pair, Snapshot};

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    /// A transaction's bound is its number. Every third took no ID, and every fifth is in another database.
    #[test]
    fn the_answer_is_exact_until_a_missed_commit_is_forgotten_and_then_it_is_0(
        running in prop::collection::btree_set(10..3000_u64, 0..5), ended in 0..5_usize, later in 0..3000_u64,
    ) {
        let snapshot = Snapshot { first_unseen: 3000, running: running.iter().copied().collect() };
        let seen = (10..3000).filter(|xid| !running.contains(xid));
        let missed: Vec<u64> = running.iter().copied().take(ended).chain(3000..3000 + later).collect();
        let pair = |xid: u64| (!xid.is_multiple_of(3)).then(|| Pair { xid, bound: xid as i64, database: u32::from(xid.is_multiple_of(5)) });
        let history: History = History::default();
        history.begin(|| 10);
        seen.chain(missed.iter().copied()).filter_map(pair).for_each(|it| history.push(it));

        let answer = history.least_missed(&snapshot, 0, |xid| missed.contains(&xid));
        let exact = missed.iter().filter_map(|&xid| pair(xid)).filter(|it| it.database == 0).map(|it| it.bound).min();
        prop_assert!(answer == exact || answer == Some(0));
        if later < 1000 && running.iter().take(ended).all(|&xid| pair(xid).is_some()) {
            prop_assert_eq!(answer, exact);
        }
    }
}
