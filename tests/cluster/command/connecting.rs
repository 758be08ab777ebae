//! It connects as `psql` does, and shows no password.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use harness::{Port, Server, as_server_user, output, tool};

use super::{DONE, Database, FAILED, Printed, SHOP, USAGE, server};

/// A server that lets `owner` in only over TLS, and with the password `hunter2/@%`.
fn guarded_server() -> Server {
    let mut server = server();
    Database::bare(&server, "shop", SHOP)
        .db
        .run("ALTER ROLE owner PASSWORD 'hunter2/@%'");
    let mut openssl = as_server_user("openssl");
    openssl.current_dir(server.data_dir()).args([
        "req",
        "-x509",
        "-nodes",
        "-subj",
        "/CN=127.0.0.1",
    ]);
    output(openssl.args(["-out", "server.crt", "-keyout", "server.key"]));
    server.write_setting("ssl", "on");
    let rules =
        "hostssl all owner 127.0.0.1/32 scram-sha-256\nhost all postgres 127.0.0.1/32 trust\n";
    fs::write(server.data_dir().join("pg_hba.conf"), rules).unwrap();
    server.restart();
    server
}

#[test]
fn it_takes_variables_options_uris_and_files_over_tls_and_shows_no_password() {
    let server = guarded_server();
    let (port, dir) = (server.port(), server.dir());
    // Where a line says nothing, it leads to a port on which nothing listens.
    let nowhere = Port::claim();
    let run = |status, variables: &str, arguments: &str| {
        let mut command = tool("snowid");
        command.current_dir(dir).env("HOME", dir);
        command.envs([
            ("PGHOST", "127.0.0.1"),
            ("PGPORT", &nowhere.number.to_string()),
        ]);
        command.envs(
            variables
                .split_whitespace()
                .map(|it| it.split_once('=').unwrap()),
        );
        command
            .args(["keys", "-w"])
            .args(arguments.split_terminator('|'));
        let printed = Printed::of(status, &mut command);
        assert!(
            !format!("{}{}", printed.out, printed.err).contains("hunter2"),
            "{}",
            printed.err
        );
        printed
    };
    let connects = |variables: &str, arguments: &str| {
        run(DONE, variables, arguments).shows(&["public.customers.id"])
    };

    let root = server.data_dir().join("server.crt").display().to_string();
    let uri = format!("postgresql://owner:hunter2%2F%40%25@127.0.0.1:{port}/shop");
    let options = format!("-h|127.0.0.1|-p|{port}|-U|owner|-d|shop");
    connects(
        &format!("PGPORT={port} PGUSER=owner PGDATABASE=shop PGPASSWORD=hunter2/@%"),
        "",
    );
    connects("PGPASSWORD=hunter2/@%", &options);
    connects("", &format!("{uri}?sslmode=verify-full&sslrootcert={root}"));
    connects("", &format!("--dbname= {uri}\r"));
    connects(&format!("PGDATABASE={uri}"), "");
    connects(
        "",
        &format!("port={port} user=owner dbname=shop password=hunter2/@%"),
    );

    run(FAILED, "", &options).tells(&["no password supplied", ".pgpass"]);
    run(FAILED, "PGPASSWORD=hunter22", &options).tells(&["password authentication failed"]);
    run(FAILED, "PGSSLMODE=disable", &uri).tells(&["no encryption"]);
    run(FAILED, "PGSSLMODE=verify-full", &uri).tells(&["root certificate"]);
    run(FAILED, "", "password=hunter2").tells(&["refused"]);
    for mistake in [
        "postgresql://owner:hunter2%@127.0.0.1/shop",
        "postgresql://owner:hunter2/x@127.0.0.1/shop",
        "postgresql://owner:x@hunter2@127.0.0.1/shop",
        "postgresql://owner:hunter2@[::1/shop",
        "postgresql+psycopg://owner:hunter2@127.0.0.1/shop",
        "password=x hunter2",
        "--password=hunter2",
        "-W|hunter2",
        "-h|postgresql://owner:hunter2@127.0.0.1/shop",
    ] {
        run(USAGE, "", mistake);
    }

    let passwords = dir.join(".pgpass");
    output(as_server_user("touch").arg(&passwords));
    fs::set_permissions(&passwords, fs::Permissions::from_mode(0o600)).unwrap();
    fs::write(
        passwords,
        format!("127.0.0.1:{port}:shop:owner:hunter2/@%\n"),
    )
    .unwrap();
    let service = format!("[shop]\nhost=127.0.0.1\nport={port}\nuser=owner\ndbname=shop\n");
    fs::write(dir.join(".pg_service.conf"), service).unwrap();
    connects("", &options);
    connects("", "service=shop");
}

#[test]
fn names_and_comments_survive_in_any_encoding() {
    let server = server();
    server.connect().run("CREATE ROLE owner LOGIN");
    for name in ["latin1", "sql_ascii"] {
        let create =
            format!("CREATE DATABASE {name} OWNER owner ENCODING {name} TEMPLATE template0");
        server.connect().run(&create);
        let db = server.connect_with(&format!("dbname={name} user=owner"));
        let mut shop = Database {
            server: &server,
            name,
            db,
        };
        shop.db.run(&format!(
            "{SHOP}; CREATE TABLE bücher (id serial PRIMARY KEY)"
        ));
        shop.run(DONE, &["install", "--node=3"]);
        let mut convert = shop.command(&["convert", "--accept=*", "customers", "BÜCHER"]);
        Printed::of(DONE, convert.env("PGCLIENTENCODING", "WIN1251")).shows(&["bücher"]);
        assert_eq!(
            shop.wide_columns(),
            "bücher.id customers.id invoices.customer_id"
        );
        assert_eq!(
            shop.db.text("SELECT obj_description('revenue'::regclass)"),
            "Umsätze"
        );
    }
}
