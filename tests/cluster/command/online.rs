//! `snowid convert --online`.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use harness::signal;

use super::interrupts::IS_GONE;
use super::{DONE, Database, INTERRUPTED, Printed, REFUSED, SHOP, server};

const ONLINE: [&str; 3] = ["convert", "--online", "--accept=*"];

#[test]
fn it_gives_the_blocking_result_under_a_writer_for_the_owner_or_a_member() {
    let server = server();
    let blocking = Database::plain(&server, "blocking", SHOP);
    blocking.run(DONE, &["convert", "--accept=*"]);
    server
        .connect()
        .run("CREATE ROLE member LOGIN IN ROLE owner");
    for user in ["owner", "member"] {
        let mut shop = Database::plain(&server, user, SHOP);
        let (mut writer, is_done) = (shop.superuser(), AtomicBool::new(false));
        let (result, written) = thread::scope(|scope| {
            let writing = scope.spawn(|| {
                let mut count = 0;
                while !is_done.load(SeqCst) {
                    writer.run("INSERT INTO invoices (customer_id, total) VALUES (1, -1)");
                    count += 1;
                    thread::sleep(Duration::from_millis(10));
                }
                count
            });
            let pace = [
                "--lock-wait=100 ms",
                "--batch-time=0.1s",
                "--max-lag=1 GB",
                "--role=owner",
                "-U",
                user,
            ];
            let result = shop.command(&ONLINE).args(pace).output();
            is_done.store(true, SeqCst);
            (result.unwrap(), writing.join().unwrap())
        });
        Printed::after(DONE, result)
            .tells(&["to go"])
            .shows(&["converted"]);
        let counts = "SELECT count(*) FILTER (WHERE total > 0), count(*) FILTER (WHERE total < 0) FROM invoices";
        assert_eq!(shop.db.text(counts), format!("1000|{written}"));
        assert_eq!(shop.dump(), blocking.dump());
        shop.assert_sells_as(3);
    }
}

#[test]
fn after_ctrl_c_it_can_be_undone_or_go_on() {
    let server = server();
    let mut shop = Database::plain(&server, "shop", SHOP);
    let before = shop.dump();
    shop.run(REFUSED, &["convert", "--online"])
        .tells(&["--accept 'clients'"]);
    shop.run(REFUSED, &["convert", "--online", "--max-lag=lots"])
        .tells(&["lots"]);
    shop.run(DONE, &["convert", "--online", "--dry-run"])
        .shows(&["of disk", "clients"]);
    assert_eq!(shop.dump(), before);

    // An older snapshot keeps it from swapping.
    let interrupt = |shop: &mut Database| {
        shop.db.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT");
        let (command, mut admin) = (shop.spawn(&ONLINE), shop.superuser());
        admin.wait_until(
            "SELECT count(DISTINCT tgrelid) >= 2 FROM pg_trigger WHERE NOT tgisinternal",
        );
        signal(command.id() as i32, "SIGINT");
        admin.wait_until(IS_GONE);
        Printed::after(INTERRUPTED, command.wait_with_output().unwrap())
            .tells(&["same command", "--undo"]);
        shop.db
            .run("COMMIT; UPDATE invoices SET total = total + 1 WHERE id = 1");
    };
    interrupt(&mut shop);
    assert_ne!(shop.dump(), before);
    shop.run(DONE, &["convert", "--online", "--undo"]);
    assert_eq!(shop.dump(), before);

    interrupt(&mut shop);
    shop.run(DONE, &ONLINE);
    assert_eq!(
        shop.db.text("SELECT count(*), sum(total) FROM invoices"),
        "1000|500502"
    );
    shop.assert_sells_as(3);
}
