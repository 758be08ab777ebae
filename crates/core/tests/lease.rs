//! The rules of leases.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use snowid_core::lease::*;
use snowid_core::{Layout, SECOND, Steady, UnixMicros};

const NOW: UnixMicros = UnixMicros(1_800_000_000 * SECOND);

fn claim(node: Option<i64>) -> Claim {
    let layout: Layout = "default".parse().unwrap();
    let node = node.map(|node| layout.node(node).unwrap());
    Claim::new("default".parse().unwrap(), layout, node, LeaseNodes::All).unwrap()
}

fn request(claim: Claim, pace: Pace, asked: Steady) -> LeaseRequest {
    LeaseRequest {
        claim,
        token: String::new(),
        holder: String::new(),
        holder_time: NOW,
        clock: NOW,
        pace,
        asked,
        held: None,
    }
}

fn lease(pace: Pace, asked: Steady) -> Lease {
    request(claim(None), pace, asked)
        .accept(
            RegistryKind::Postgres,
            3,
            UnixMicros(0),
            NOW.plus(pace.term),
        )
        .unwrap()
}

fn pace() -> impl Strategy<Value = Pace> {
    let ttl = prop_oneof![SHORTEST_TERM..60 * SECOND, SHORTEST_TERM..=LONGEST_TERM];
    (0..2 * LONGEST_TERM, ttl, SECOND..=20 * SECOND)
        .prop_map(|(uptime, ttl, period)| Pace::new(uptime, ttl, period))
}

fn redis(uri: &str) -> Result<RedisAddress, BadAddress> {
    let (scheme, rest) = uri.split_once("://").unwrap();
    RedisAddress::parse(scheme, rest).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_holder_gets_a_whole_term_wherever_its_clock_is(
        floor in -MAX_LEAD..=MAX_LEAD, clock in -9 * MAX_LEAD..=MAX_LEAD, term in SHORTEST_TERM..=LONGEST_TERM,
    ) {
        let ceiling = ceiling(NOW.plus(floor), NOW.plus(clock), MAX_LEAD, term, NOW).unwrap();
        prop_assert_eq!(ceiling.since(NOW.plus(floor)).min(ceiling.since(NOW.plus(clock))), term);
    }

    #[test]
    fn no_chain_of_holders_carries_a_number_past_a_day_and_a_term(
        clocks in prop::collection::vec(prop_oneof![any::<i64>(), 0..2 * MAX_LEAD], 1..50), term in SHORTEST_TERM..=LONGEST_TERM,
    ) {
        let mut floor = UnixMicros(0);
        for clock in clocks {
            floor = ceiling(floor, NOW.plus(clock), MAX_LEAD, term, NOW).unwrap_or(floor);
            prop_assert!(floor.since(NOW) <= MAX_LEAD + term);
        }
    }

    #[test]
    fn a_lease_is_renewed_with_two_thirds_left_and_ends_a_term_after_it_was_asked_for(pace in pace(), asked in 0..1_i64 << 50) {
        let lease = lease(pace, Steady(asked));
        let due = Steady(asked + lease.due_in(Steady(asked), NOW));
        prop_assert!(due.0 > asked && due.0 - asked <= 20 * SECOND);
        prop_assert!(lease.left(due) >= pace.term * 2 / 3);
        prop_assert_eq!(lease.left(Steady(asked + pace.term)), 0);
    }

    #[test]
    fn a_clock_that_jumps_to_the_ceiling_makes_the_renewal_due(pace in pace()) {
        let lease = lease(pace, Steady(0));
        prop_assert_eq!(lease.due_in(Steady(1), lease.ceiling), 0);
    }

    #[test]
    fn after_a_loss_live_holders_come_first_then_lapsed_ones_then_newcomers(pace in pace()) {
        let lease = lease(pace, Steady(0));
        let live = pace.settling(Some(&lease), Steady(pace.term - 1));
        let lapsed = pace.settling(Some(&lease), Steady(pace.term));
        let newcomer = pace.settling(None, Steady(0));
        prop_assert_eq!(live, 0);
        prop_assert!(newcomer > lapsed + pace.retry());
    }

    #[test]
    fn no_lease_that_can_be_forgotten_outlasts_the_wait_of_another_server(
        ttl in prop_oneof![SHORTEST_TERM..60 * SECOND, SHORTEST_TERM..=LONGEST_TERM], uptimes in [0..LONGEST_TERM, 0..LONGEST_TERM],
    ) {
        let [holder, other] = uptimes.map(|uptime| Pace::new(uptime, ttl, 5 * SECOND));
        let asked = request(claim(None), holder, Steady(0));
        let lost = asked.accept(RegistryKind::ForgetfulRedis, 3, NOW, NOW.plus(ttl)).unwrap();
        let lapsed = other.settling(Some(&lease(other, Steady(0))), Steady(other.term));
        prop_assert!(lost.left(Steady(lapsed)) <= 0);
        prop_assert!(lost.due_in(Steady(0), NOW) <= lost.left(Steady(0)) / 3);
    }

    #[test]
    fn an_offer_of_a_number_that_was_not_asked_for_is_refused(node in -2..40_i64, wanted in prop::option::of(0..32_i64)) {
        let request = request(claim(wanted), Pace::new(0, SECOND, SECOND), Steady(0));
        let answer = request.accept(RegistryKind::Postgres, node, NOW, NOW.plus(SECOND));
        let fits = wanted.map_or((0..32).contains(&node), |wanted| wanted == node);
        prop_assert_eq!(answer.err().map(|problem| problem.cause), (!fits).then_some(Cause::Refused));
    }

    #[test]
    fn a_kept_release_is_read_whole_or_not_at_all(token in "[0-9a-f]{32}", time: i64, name in "[a-z0-9._-]{1,63}") {
        let release = Release { token, used_until: UnixMicros(time), namespace: name.parse().unwrap() };
        let text = release.to_string();
        prop_assert_eq!(Release::parse(&text), Some(release));
        prop_assert!((0..text.len()).all(|end| Release::parse(&text[..end]).is_none()));
    }

    #[test]
    fn a_lease_starts_no_further_ahead_than_the_registry_allows(lead in 0..9 * MAX_LEAD, limit in 0..9 * MAX_LEAD) {
        let granted = |floor, time| ceiling(floor, time, limit, SECOND, NOW).ok();
        let expected = (lead <= limit).then_some(NOW.plus(lead + SECOND));
        prop_assert_eq!(granted(NOW.plus(lead), NOW), expected);
        prop_assert_eq!(granted(NOW, NOW.plus(lead)), expected);
        prop_assert_eq!(granted(NOW, UnixMicros(i64::MAX)), None);
    }

    #[test]
    fn a_shortened_lease_is_renewed_in_time_and_waits_as_long_for_other_holders(pace in pace(), term in SECOND..FIRST_TERM) {
        let short = pace.at_most(term);
        prop_assert!(lease(short, Steady(0)).due_in(Steady(0), NOW) <= term / 3);
        prop_assert_eq!(short.settling(None, Steady(0)), pace.settling(None, Steady(0)));
    }

    #[test]
    fn a_kept_tenure_is_read_whole_or_not_at_all(
        token in "[0-9a-f]{32}", name in "[a-z0-9._-]{1,63}", layout: u32, since: i64, pace in pace(),
    ) {
        let namespace = name.parse().unwrap();
        let old = Tenure { token, namespace, layout, registry: !layout, since: Steady(since), lease: None };
        let mut kept = lease(pace, Steady(since / 2));
        kept.granted_by = None;
        let new = Tenure { lease: Some(kept), ..old.clone() };
        let [before, after] = [&old, &new].map(|tenure| format!("{:400}", tenure.to_line()));
        prop_assert_eq!(after.len(), 400);
        prop_assert_eq!(Tenure::from_line(&before), Some(old.clone()));
        prop_assert_eq!(Tenure::from_line(&after), Some(new.clone()));
        for cut in 0..400 {
            let torn = Tenure::from_line(&format!("{}{}", &after[..cut], &before[cut..]));
            prop_assert!(torn.is_none_or(|torn| torn == old || torn == new));
        }
    }

    #[test]
    fn no_password_gets_through_a_redis_uri(user in "[a-z]{0,5}", password in "[ -~]{1,12}") {
        let rest = format!("{user}:{password}@host:6379/0");
        let uri = format!("redis://{rest}");
        prop_assert!(has_password(&uri) || RedisAddress::parse("redis", &rest).unwrap().is_err());
    }
}

#[test]
fn a_lease_starts_at_30_s_and_grows_with_uptime_to_the_ttl() {
    let term = |uptime, ttl| Pace::new(uptime * SECOND, ttl * SECOND, 20 * SECOND).term / SECOND;
    assert_eq!(
        [term(0, 600), term(100, 600), term(9000, 600), term(0, 5)],
        [30, 100, 600, 5]
    );
}

#[test]
fn a_term_outside_the_limits_is_refused() {
    for term in [i64::MIN, 0, SHORTEST_TERM - 1, LONGEST_TERM + 1, i64::MAX] {
        assert_eq!(
            ceiling(NOW, NOW, MAX_LEAD, term, NOW)
                .unwrap_err()
                .report()
                .sqlstate,
            "22023"
        );
    }
}

#[test]
fn a_namespace_has_one_spelling() {
    assert_eq!(
        " Orders.EU-1 ".parse::<Namespace>().unwrap().to_string(),
        "orders.eu-1"
    );
    for name in ["", " ", "a b", "a{b}", "é", &"x".repeat(64)] {
        assert!(name.parse::<Namespace>().is_err(), "{name}");
    }
}

#[test]
fn lease_nodes_are_one_range_which_a_claimed_number_need_not_be_in() {
    let Claim {
        namespace, layout, ..
    } = claim(None);
    let numbers = |text: &str, node| {
        let claim = text
            .parse()
            .and_then(|nodes| Claim::new(namespace.clone(), layout, node, nodes));
        claim
            .map(|claim| claim.numbers)
            .map_err(|error| error.report().sqlstate)
    };
    for (text, range) in [
        (" ALL ", 0..=31),
        ("0-27", 0..=27),
        (" 4 – 31", 4..=31),
        ("7", 7..=7),
    ] {
        assert_eq!(numbers(text, None), Ok(range));
    }
    for text in ["-1", "5-4", "1,2", "1-2-3", "0-", "none", "99999999999"] {
        assert_eq!(numbers(text, None), Err("22023"), "{text}");
    }
    assert_eq!(numbers("0-32", None), Err("22003"));
    assert_eq!(numbers("0-27", layout.node(30).ok()), Ok(30..=30));
}

#[test]
fn a_range_must_fit_the_layout() {
    let layout = claim(None).layout;
    assert_eq!(
        (last_node(&layout, 0, None), last_node(&layout, 7, Some(7))),
        (Ok(31), Ok(7))
    );
    for (first, last) in [
        (0, Some(32)),
        (-1, None),
        (32, None),
        (5, Some(4)),
        (0, Some(-1)),
    ] {
        assert!(
            last_node(&layout, first, last).is_err(),
            "{first} to {last:?}"
        );
    }
}

#[test]
fn a_redis_uri_gives_hosts_user_database_and_files() {
    let endpoint = |host: &str, port| Endpoint {
        host: host.into(),
        port,
    };
    assert_eq!(
        redis("valkey://cache/").unwrap().endpoints,
        [endpoint("cache", 6379)]
    );
    assert_eq!(
        redis(
            "rediss+sentinel://a%40b@one, [::1]:7/ids/2?cacert=/ca%201.pem&sentinel_password_file=pw"
        ),
        Ok(RedisAddress {
            endpoints: vec![endpoint("one", 26379), endpoint("::1", 7)],
            sentinels: Some(Sentinels {
                service: "ids".into(),
                user: None,
                password_file: Some("pw".into())
            }),
            user: Some("a@b".into()),
            database: 2,
            tls: true,
            cacert: Some("/ca 1.pem".into()),
            cert: None,
            key: None,
        })
    );
}

#[test]
fn a_percent_sign_that_starts_no_escape_stays() {
    let user = redis("redis://%c3%A9%+1%zz%@cache").unwrap().user;
    assert_eq!(user.unwrap(), "é%+1%zz%");
}

#[test]
fn a_redis_uri_that_could_mean_something_else_is_refused() {
    for uri in [
        "redis://",
        "redis://a,b",
        "redis://a:70000",
        "redis://[::1",
        "redis://::1",
        "redis://a/x",
        "redis://a?cacert=f",
        "rediss://a?cert=f",
        "rediss://a?insecure",
        "redis+sentinel://a",
    ] {
        assert!(matches!(redis(uri), Err(BadAddress::Malformed(_))), "{uri}");
    }
    assert_eq!(redis("redis://a?Password=x"), Err(BadAddress::Password));
}
