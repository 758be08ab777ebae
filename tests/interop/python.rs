//! Django, SQLAlchemy and Alembic. Each creates the table from its own model.

use std::fs;
use std::process::Command;

use harness::{Server, output};
use tempfile::TempDir;

use crate::programs::{copy_of, installed, owner};
use crate::{orders, recipe};

fn python(server: &Server, project: &TempDir, arguments: &str) -> Command {
    let mut command = owner(installed("clients/bin/python"), server);
    command.env("DJANGO_SETTINGS_MODULE", "shop.settings");
    command.current_dir(project).args(arguments.split(' '));
    command
}

#[test]
fn django_goes_through_its_whole_cycle_with_no_superuser() {
    let files = [
        "migrations/0001_initial",
        "fields",
        "apps",
        "settings",
        "serializers",
    ];
    for (block, file) in recipe::page::<5>("docs/django.md").iter().zip(files) {
        recipe::assert_quotes(block, &format!("python/shop/{file}.py"));
    }
    let (server, project) = (orders::server_with_shop(), copy_of("python"));
    let django = |arguments: &str| python(&server, &project, &format!("-m django {arguments}"));
    for step in ["makemigrations", "migrate", "makemigrations --check"] {
        output(&mut django(step));
    }
    let show = "--command=from shop import orders; orders.show()";
    let place = || output(django("shell --verbosity=0").arg(show));
    let first = place();
    for step in [
        "dumpdata --output=all.json",
        "flush --no-input",
        "loaddata all.json",
    ] {
        output(&mut django(step));
    }
    let second = place();
    orders::assert_rose(&first, &second);
    orders::assert_stored(&mut orders::shop(&server), orders::NODE, &(first + &second));

    let run = django("test --parallel=2").output().unwrap();
    let report = String::from_utf8_lossy(&run.stderr);
    assert!(run.status.success(), "{report}");
    assert!(report.contains("Ran 5 tests"), "{report}");
}

#[test]
fn alembic_migrates_sqlalchemys_model_and_then_finds_no_change() {
    let [model, create, filter] = recipe::page("docs/sqlalchemy.md");
    recipe::assert_quotes(&model, "python/sqlalchemy_orders.py");
    recipe::assert_quotes(&filter, "python/alembic_env.py");
    orders::fresh_and_updated(|server| {
        let project = copy_of("python");
        let run = |arguments: &str| output(&mut python(server, &project, arguments));
        let file = |name: &str| project.path().join(name);
        run("-m alembic init changes");
        fs::rename(file("alembic_env.py"), file("changes/env.py")).unwrap();

        run("-m alembic revision --autogenerate --rev-id=1 -m orders");
        let revision = file("changes/versions/1_orders.py");
        let written = fs::read_to_string(&revision).unwrap();
        assert!(!written.contains("lease_"), "{written}");
        let table = "op.create_table(";
        fs::write(
            revision,
            written.replace(table, &format!("{create}    {table}")),
        )
        .unwrap();
        for step in [
            "upgrade head",
            "downgrade base",
            "upgrade head",
            "check",
            "-x all=1 check",
        ] {
            run(&format!("-m alembic {step}"));
        }
        let first = orders::place(&mut orders::shop(server));
        let second = run("sqlalchemy_orders.py");
        orders::assert_rose(&first, &second);
        orders::assert_stored(&mut orders::shop(server), orders::NODE, &second);
    });
}
