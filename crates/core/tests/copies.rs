//! The list of a data directory's node numbers.

use snowid_core::copies::{Numbers, OnCopy, Scope, Stamp, Verdict};
use snowid_core::error::Birth;

fn source() -> Numbers {
    let mut numbers = Numbers::new(None, Birth::Original, 1, 7);
    numbers.bind(9, Scope::Server);
    numbers.bind(1, Scope::Server);
    numbers.bind(3, Scope::Narrower);
    numbers
}

#[test]
fn a_copy_may_not_use_the_numbers_that_its_source_has_now() {
    let copy = Numbers::new(Some(&source()), Birth::Files, 1, 8);
    let verdicts = [1, 3, 9].map(|node| copy.verdict(node));
    assert_eq!(verdicts, [Verdict::Copied, Verdict::Copied, Verdict::Free]);
}

#[test]
fn an_old_stamp_does_not_take_away_a_number_that_the_copy_has_bound() {
    let mut copy = Numbers::new(Some(&source()), Birth::Files, 1, 8);
    copy.bind(9, Scope::Server);
    let directory = source().directory;
    [9, 5]
        .into_iter()
        .for_each(|node| copy.note(Stamp { directory, node }));
    assert_eq!(
        [9, 5].map(|node| copy.verdict(node)),
        [Verdict::Free, Verdict::Copied]
    );
}

#[test]
fn the_file_gives_back_what_was_written_and_no_part_of_it_passes_for_the_whole() {
    let copy = Numbers::new(Some(&source()), Birth::Archive, 2, u64::MAX);
    for numbers in [
        source(),
        Numbers::new(Some(&copy), Birth::Promotion, 3, 0),
        copy,
    ] {
        let bytes = numbers.to_bytes();
        assert_eq!(Numbers::from_bytes(&bytes), Some(numbers));
        let text = bytes.iter().position(|&byte| byte == 0).unwrap();
        assert!((0..text).all(|length| Numbers::from_bytes(&bytes[..length]).is_none()));
    }
}

#[test]
fn a_stamp_uses_under_a_hundredth_of_its_sequence() {
    for random in (0..64).map(|bits| u64::MAX >> bits) {
        let directory = Numbers::new(None, Birth::Original, 1, random).directory;
        let stamp = Stamp {
            directory,
            node: 31,
        };
        assert!(stamp.value() < i64::MAX / 100);
        assert_eq!(Stamp::from_value(stamp.value()), Some(stamp));
    }
}

#[test]
fn on_copy_is_read_as_people_type_it() {
    for text in ["take_over", "Take Over", " TAKE-OVER\r\n", "takeover"] {
        assert_eq!(text.parse(), Ok(OnCopy::TakeOver));
    }
    assert!("take".parse::<OnCopy>().is_err());
}
