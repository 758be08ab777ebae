//! Runs the blocks of a runbook as its page tells an operator to.

use std::process::{Output, Stdio};

use harness::{Server, output, wait_for};

use crate::docs;

/// The variables of a runbook, and the server that a block starts on.
pub struct Runbook<'a> {
    start: &'a Server,
    variables: Vec<(&'static str, String)>,
}

impl<'a> Runbook<'a> {
    pub fn on(start: &'a Server) -> Self {
        let variables = Vec::new();
        Self { start, variables }
    }

    /// The same with one more variable, which overrides an earlier one of that name.
    pub fn with(&self, name: &'static str, value: impl ToString) -> Self {
        let mut variables = self.variables.clone();
        variables.push((name, value.to_string()));
        let start = self.start;
        Self { start, variables }
    }

    /// The same with a variable that holds the superuser's connection string for `server`.
    pub fn with_server(&self, name: &'static str, server: &Server) -> Self {
        self.with(name, server.conninfo("postgres"))
    }

    /// A step that waits for ever fails the test, and ends when its servers do.
    fn psql(&self, block: &str) -> Output {
        let mut psql = self.start.psql(block);
        let set = |(name, value): &(&str, String)| format!("--set={name}={value}");
        psql.args(self.variables.iter().map(set));
        psql.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut step = psql.spawn().unwrap();
        wait_for(block, || step.try_wait().unwrap());
        step.wait_with_output().unwrap()
    }

    /// Runs an SQL block, which must succeed.
    #[track_caller]
    pub fn run(&self, block: &str) {
        let result = self.psql(block);
        let errors = String::from_utf8_lossy(&result.stderr);
        assert!(result.status.success(), "{block}\nfailed: {errors}");
    }

    /// Checks that an SQL block stops with `reason`.
    #[track_caller]
    pub fn refuses(&self, block: &str, reason: &str) {
        let result = self.psql(block);
        let errors = String::from_utf8_lossy(&result.stderr);
        assert!(!result.status.success(), "no refusal for {reason:?}");
        assert!(errors.contains(reason), "no {reason:?} in {errors}");
    }

    /// Runs a shell block, which has the variables in upper case.
    #[track_caller]
    pub fn run_shell(&self, block: &str) {
        let mut shell = harness::as_server_user("/bin/sh");
        shell.current_dir(self.start.dir()).args(["-c", block]);
        shell.env("PATH", std::env::var_os("SNOWID_BINDIR").unwrap());
        for (name, value) in &self.variables {
            shell.env(name.to_uppercase(), value);
        }
        output(&mut shell);
    }
}

/// The blocks of a page that have this fence, of which there must be `N`.
#[track_caller]
pub fn blocks<const N: usize>(page: &str, fence: &str) -> [String; N] {
    let blocks = docs::blocks(page, fence);
    blocks.try_into().expect("another count of blocks")
}

/// Creates the routines that the runbooks share.
pub fn create_tools(server: &Server) {
    let mut blocks = docs::blocks("docs/sharding.md", "sql").into_iter();
    let tools = blocks.find(|block| block.starts_with("CREATE SCHEMA cutover"));
    server.connect().run(&tools.unwrap());
}
