//! The registries' own operations, called as an application would call them.

use std::sync::Mutex;
use std::thread;
use std::time::UNIX_EPOCH;

use harness::Server;
use harness::redis::Redis;

use super::client::Client;

const TOKEN: &str = "0123456789abcdef";
const ALL: [i32; 2] = [0, 31];

fn acquire(token: &str, more: &str) -> String {
    format!(
        "SELECT node FROM snowflake_lease_acquire('app', '{TOKEN}{token}', 'default', now(){more})"
    )
}

/// Eight clients, whose clocks differ by minutes, take up to five numbers at a time.
fn check_1000_leases<C: Client>(connect: impl Fn() -> C) {
    // For each number: whether it is held, and the time up to which it has been used.
    let numbers = Mutex::new([(false, 0); 32]);
    let now = UNIX_EPOCH.elapsed().unwrap().as_micros() as i64;
    let run = |seed: u64, mut client: C| {
        let (mut random, mut held) = (fastrand::Rng::with_seed(seed), Vec::new());
        let mut left = 125;
        while left > 0 || !held.is_empty() {
            let (token, time) = (
                format!("{TOKEN}-{seed}-{left}"),
                now + random.i64(-600_000_000..600_000_000),
            );
            if left > 0
                && held.len() < 5
                && let Some((node, floor, ceiling)) = client.acquire(&token, time, ALL)
            {
                assert_eq!(ceiling, floor.max(time) + 600_000_000);
                let used_until = random.i64(floor.max(time)..=ceiling - 590_000_000);
                let before =
                    std::mem::replace(&mut numbers.lock().unwrap()[node], (true, used_until));
                assert_eq!(before, (false, floor), "number {node}");
                held.push((token, node, used_until));
                left -= 1;
            } else if !held.is_empty() {
                let (token, node, used_until) = held.swap_remove(random.usize(..held.len()));
                numbers.lock().unwrap()[node].0 = false;
                assert!(client.release(&token, used_until));
            }
        }
    };
    thread::scope(|scope| {
        for seed in 0..8 {
            let client = connect();
            scope.spawn(move || run(seed, client));
        }
    });
    assert!(
        numbers
            .into_inner()
            .unwrap()
            .iter()
            .all(|&(held, used)| !held && used > 0)
    );
}

#[test]
fn postgres_never_gives_one_number_to_two_holders_in_1000_leases() {
    let server = Server::builder().no_node().start();
    check_1000_leases(|| server.connect());
    assert_eq!(
        server
            .connect()
            .text("SELECT count(*) FROM snowflake_lease_t"),
        "1000"
    );
}

#[test]
fn redis_never_gives_one_number_to_two_holders_in_1000_leases() {
    let redis = Redis::new("");
    check_1000_leases(|| redis.connect());
}

/// Only the holder ends a lease, and the lowest ceiling goes first.
fn check_choice(mut client: impl Client) {
    let now = UNIX_EPOCH.elapsed().unwrap().as_micros() as i64;
    let token = |n: usize| format!("{TOKEN}{n}");
    for n in 0..32 {
        assert_eq!(
            client.acquire(&token(n), now, ALL),
            Some((n, 0, now + 600_000_000))
        );
    }
    // Asking again gives the same lease, and does not lower it.
    assert_eq!(
        client.acquire(&token(4), now - 1, ALL),
        Some((4, 0, now + 600_000_000))
    );
    assert_eq!(client.acquire(&token(32), now, ALL), None);

    assert!(client.release(&token(3), now + 700_000_000));
    assert!(client.release(&token(9), now + 1));
    let floors = [32, 33].map(|n| {
        client
            .acquire(&token(n), now, ALL)
            .map(|(node, floor, _)| (node, floor - now))
    });
    assert_eq!(floors, [Some((9, 1)), Some((3, 600_000_000))]);

    // A release never takes a ceiling below its floor.
    assert!(client.release(&token(33), 0));
    assert_eq!(
        client.acquire(&token(34), 0, ALL),
        Some((3, now + 600_000_000, now + 1_200_000_000))
    );
}

#[test]
fn both_registries_grant_the_free_number_with_the_lowest_ceiling() {
    check_choice(Server::builder().no_node().start().connect());
    check_choice(Redis::new("").connect());
}

/// What a seeded series of operations gets from a registry, one line each.
///
/// Holders' clocks come from a few values, so that ceilings are often equal.
fn play(mut client: impl Client, now: i64, seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut holders = [(0, None); 8];
    let step = |step: usize| {
        let index = random.usize(..holders.len());
        let (life, lease) = &mut holders[index];
        let token = format!("{TOKEN}-{index}-{life}");
        let time = now + (step as i64 / 20 + random.i64(-1..=1)) * 70_000_000;
        match (random.u32(..8), *lease) {
            (0, _) => {
                client.expire(20 + index % 5);
                format!("expired {}", 20 + index % 5)
            }
            (1 | 2, _) => {
                (*life, *lease) = (*life + 1, None);
                format!("released {token}: {}", client.release(&token, time))
            }
            (3..=6, Some(held)) => {
                *lease = client.renew(&token, time, held);
                format!("renewed {lease:?} for {token}")
            }
            _ => {
                let range = if index == 0 { [22, 22] } else { [20, 24] };
                let granted = client.acquire(&token, time, range);
                *lease = granted.or(*lease);
                format!("acquired {granted:?} for {token}")
            }
        }
    };
    (0..1500).map(step).collect()
}

#[test]
fn both_registries_answer_one_series_of_operations_alike() {
    let (postgres, redis) = (Server::builder().no_node().start(), Redis::new(""));
    let now = UNIX_EPOCH.elapsed().unwrap().as_micros() as i64;
    let answers = play(postgres.connect(), now, 1);
    for (step, pair) in answers
        .iter()
        .zip(play(redis.connect(), now, 1))
        .enumerate()
    {
        assert_eq!(*pair.0, pair.1, "step {step}, PostgreSQL and Redis");
    }
    for outcome in [
        "acquired Some",
        "acquired None",
        "renewed Some",
        "renewed None",
        ": true",
        ": false",
    ] {
        assert!(
            answers.iter().any(|line| line.contains(outcome)),
            "{outcome}"
        );
    }
}

#[test]
fn bad_calls_are_refused_and_change_nothing() {
    let server = Server::builder().no_node().start();
    let mut db = server.connect();
    assert_eq!(db.text(&acquire("a", ", holder => 'one'")), "0");
    let leases = db.text("SELECT l FROM snowflake_lease_t l");
    let call = |function: &str, arguments: &str| {
        format!(
            "SELECT snowflake_lease_{function}({})",
            arguments.replace('T', &format!("'{TOKEN}b'"))
        )
    };
    for (sql, sqlstate, cause) in [
        (
            acquire("b", ", max_node => 0"),
            "55006",
            "leased to \"one\"",
        ),
        (acquire("b", ", max_node => 1023"), "22023", "0 to 31"),
        (acquire("b", ", min_node => -1"), "22023", "from -1 to 31"),
        (acquire("b", ", '0 s'"), "22023", "one second to one day"),
        (
            acquire("b", ", '1 month'"),
            "22023",
            "one second to one day",
        ),
        (acquire("b", ", NULL"), "22004", "null"),
        (acquire("b", " + '25 h'"), "22008", "so far ahead"),
        (
            call("acquire", "'app', T, 'default', 'infinity'"),
            "22008",
            "so far ahead",
        ),
        (
            call("acquire", "' App', T, 'twitter', now()"),
            "42P17",
            "another layout",
        ),
        (
            call("acquire", "'a b', T, 'default', now()"),
            "22023",
            "invalid lease namespace",
        ),
        (
            call("acquire", "'app', 'short', 'default', now()"),
            "22023",
            "16 to 256",
        ),
        (call("acquire", "'app', T, NULL, now()"), "22004", "null"),
        (
            call("renew", "'app', T, 0, now()"),
            "42704",
            "holds no lease on number 0",
        ),
        (call("release", "'app', T, NULL"), "22004", "null"),
    ] {
        db.refuses(&sql, sqlstate, cause);
    }
    assert_eq!(db.text(&call("release", "'app', T, now()")), "f");
    assert_eq!(db.text("SELECT l FROM snowflake_lease_t l"), leases);
    assert!(
        !db.text("SELECT encode(token_hash, 'escape') FROM snowflake_lease_t")
            .contains(TOKEN)
    );

    db.run("CREATE ROLE app; SET ROLE app");
    for sql in [
        &acquire("b", ""),
        &call("renew", "'app', T, 0, now()"),
        &call("release", "'app', T, now()"),
        "DELETE FROM snowflake_lease_t",
    ] {
        assert_eq!(db.error(sql).code().code(), "42501");
    }
}

#[test]
fn a_grant_commits_durably_and_transactions_cannot_share_a_number() {
    let server = Server::builder()
        .no_node()
        .set("synchronous_commit", "off")
        .start();
    let (mut one, mut other) = (server.connect(), server.connect());
    one.run(&acquire("a", ", '1 s'"));
    assert_eq!(one.text("SHOW synchronous_commit"), "off");
    one.wait_until("SELECT state = 'expired' FROM snowflake_leases");

    // An open renewal keeps the number, and an older snapshot cannot take it afterwards.
    other.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    one.run(&format!(
        "BEGIN; SELECT snowflake_lease_renew('app', '{TOKEN}a', 0, now())"
    ));
    assert_eq!(one.text("SHOW synchronous_commit"), "on");
    server
        .connect()
        .refuses(&acquire("b", ", max_node => 0"), "55006", "is taken");
    one.run("COMMIT");
    assert_eq!(
        other.error(&acquire("b", ", max_node => 0")).code().code(),
        "40001"
    );
    other.run("ROLLBACK");

    // An open acquisition holds up no renewal, and the next one gets another number.
    other.run(&format!("BEGIN; {}", acquire("b", "")));
    one.run(&format!(
        "SELECT snowflake_lease_renew('app', '{TOKEN}a', 0, now())"
    ));
    assert_eq!(one.error(&acquire("c", "")).code().code(), "55P03");
    other.run("COMMIT");
    assert_eq!(one.text(&acquire("c", "")), "2");
}
