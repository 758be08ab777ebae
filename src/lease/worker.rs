//! The background worker, which acquires, renews and releases this server's lease.
//!
//! Uniqueness does not depend on it running: backends check the lease that it leaves in the ledger.

use snowid_core::lease::{
    Cause, Claim, Lease, LeaseNodes, LeaseRequest, MAX_LEAD, Pace, Problem, Release,
};
use snowid_core::{Layout, SECOND, Steady, UnixMicros};
use snowid_registry::Link;

use super::client::Client;
use super::holding::{self, Holding};
use super::last_start::LastStart;
use super::log::Log;
use super::{process, unsent};
use crate::pg::clock;
use crate::pg::error::OrRaise;
use crate::{copies, issue, settings, shmem};

/// How long a stopping worker waits for the registry to take its release.
const FAREWELL: i64 = 2 * SECOND;
/// A request that takes this long has got past every usual timeout.
const STUCK: i64 = 10 * SECOND;
/// How long the worker of a primary with no registry sleeps. A reload wakes it.
const IDLE: i64 = 60 * SECOND;
/// How often a standby looks whether it has been promoted. A call for an ID wakes it sooner.
const PROMOTION_POLL: i64 = SECOND / 4;

/// Holds a lease until the worker is told to stop.
pub fn run() {
    let (mut worker, mut client) = (Worker::new(), None);
    while !process::is_stopping() {
        if process::reload() {
            // Ask the registry at once, since its answer shows whether the new settings work.
            (worker.ask_now, worker.retry_at) = (true, now());
        }
        // Look at the clock on every turn. Small steps that no process sees would add up, and could
        // be mistaken for one leap.
        (shmem::attach().or_raise())
            .with_clock(|ledger, reading, limits, events| ledger.now(reading, limits, events));
        process::rest(worker.turn(&mut client));
    }
    if let Some(client) = &mut client {
        worker.take_leave(client);
    }
    worker.unsent.iter().for_each(unsent::keep);
}

struct Worker {
    started: Steady,
    holding: Holding,
    last_start: LastStart,
    /// A release that the registry has not yet taken. It is tried before each request for a lease,
    /// since it may free the number that is wanted.
    unsent: Option<Release>,
    /// The earliest time of the next request. Backends that wait keep waking the worker, and
    /// without this each of them would cause a request to the registry.
    retry_at: Steady,
    /// When a standby with no lease next tries its settings.
    rehearse_at: Steady,
    /// Whether to ask the registry now, even if no request is due.
    ask_now: bool,
    log: Log,
}

impl Worker {
    fn new() -> Self {
        Self {
            started: now(),
            holding: Holding::new(),
            last_start: LastStart::read(),
            unsent: unsent::take(),
            retry_at: now(),
            rehearse_at: now(),
            ask_now: true,
            log: Log::default(),
        }
    }

    /// Does what is due, and says for how many microseconds nothing will be.
    fn turn(&mut self, client: &mut Option<Client>) -> i64 {
        if now() < self.retry_at {
            return self.retry_at.0 - now().0;
        }
        let outcome = self.follow_settings(client);
        self.ask_now = outcome.is_err();
        // Drop a lease that has ended. The error may be a refusal of that lease's own floor, and
        // would then recur on every turn.
        if matches!(&outcome, Err(problem) if problem.cause == Cause::Configuration)
            && self.has_lapsed()
        {
            self.holding.hold(None, 0);
        }
        if process::is_stopping() {
            return 0;
        }
        let (client, problem) = (client.as_ref(), outcome.as_ref().err());
        let obstacle = client.and_then(|client| client.obstacle.as_ref());
        shmem::attach()
            .or_raise()
            .set_lease_problem(problem.or(obstacle));
        self.log.obstacle(obstacle);
        self.log
            .outcome(problem, self.holding.lease().as_ref(), now());
        outcome.unwrap_or_else(|_| {
            let pause = client.map_or(SECOND, |client| self.pace(client).retry());
            self.retry_at = Steady(now().0 + pause);
            pause
        })
    }

    fn has_lapsed(&self) -> bool {
        (self.holding.lease()).is_none_or(|lease| lease.left(now()) <= 0)
    }

    /// Says when to stop waiting for a request, and tells of one that is stuck.
    fn patience(&mut self) -> impl FnMut() -> bool {
        let started = now();
        move || {
            if now().0 - started.0 > STUCK {
                let detail = "A request is stuck: on a name lookup, a password file or a connection with no timeout.";
                let problem = Some(&Problem::new(Cause::NoAnswerYet, detail));
                shmem::attach().or_raise().set_lease_problem(problem);
                self.log
                    .outcome(problem, self.holding.lease().as_ref(), now());
                // New settings may be the cure, but a reload must not run beside the request.
                if process::is_told_to_reload() && self.has_lapsed() {
                    process::exit();
                }
            }
            process::is_stopping()
        }
    }

    /// Holds, renews or gives up the lease, as the settings say. The lease is kept when the address
    /// changes: it is often the same registry, and another registry will say that it does not know
    /// the token. With settings that cannot be used, the lease is left to run out.
    fn follow_settings(&mut self, client: &mut Option<Client>) -> Result<i64, Problem> {
        let Some(registry) = settings::registry()? else {
            self.give_up();
            if let Some(mut client) = client.take() {
                self.send_release(&mut client)?;
            }
            return Ok(watch_fixed_number());
        };
        client.take_if(|client| client.registry != registry);
        let client = client.get_or_insert_with(|| Client::new(registry));
        self.holding.resume(client.fingerprint(), claim)?;
        if process::is_in_recovery() && !settings::lease_on_standby() {
            self.stand_by(client)
        } else {
            self.keep_lease(client)
        }
    }

    fn keep_lease(&mut self, client: &mut Client) -> Result<i64, Problem> {
        let (layout, id_time) = issue::id_time()?;
        let claim = claim(layout)?;
        if self.holding.tenure().is_some_and(|it| !it.serves(&claim)) {
            self.give_up();
        }
        let wait = match self.holding.tenure().map(|tenure| tenure.lease) {
            None => self.last_start.not_before.0 - now().0,
            Some(Some(lease)) if !self.ask_now => lease.due_in(now(), id_time),
            Some(_) => 0,
        };
        if wait > 0 {
            return Ok(wait);
        }
        let refusal = match self.send_release(client) {
            Err(problem) if problem.cause == Cause::Unreachable => return Err(problem),
            outcome => outcome.err(),
        };
        let lease = self.ask(client, claim, id_time)?;
        if let Some(Problem { cause, detail }) = refusal {
            pgrx::warning!(
                "snowid: could not release a lease, which is left to expire: {cause}. {detail}"
            );
            self.unsent = None;
        }
        Ok(lease.due_in(now(), id_time))
    }

    /// Asks for a lease, or for more of the present one, and acts on the answer.
    fn ask(
        &mut self,
        client: &mut Client,
        mut claim: Claim,
        id_time: UnixMicros,
    ) -> Result<Lease, Problem> {
        let link = client.connect(self.patience())?;
        if self.holding.tenure().is_none() {
            self.last_start.note_token();
            self.holding.begin(&claim, self.started);
        }
        // A server whose IDs are days ahead of the clock passes that lead on to the next holder of
        // each number that it takes. So it asks only for the number that it last had.
        if id_time.since(clock::read().wall) > MAX_LEAD
            && let Some(node) = self
                .last_start
                .node
                .filter(|node| claim.numbers.contains(node))
        {
            claim.numbers = node..=node;
        }
        let request = self.request(client, claim, id_time);
        let answer = client.request(link, move |link| link.lease(&request), self.patience());
        match &answer {
            Ok(lease) => {
                self.holding.hold(Some(*lease), client.fingerprint());
                self.last_start.note_node(lease.node.get());
            }
            Err(problem) if problem.cause == Cause::Lost => self.holding.hold(None, 0),
            Err(problem) if problem.cause == Cause::NumberTaken => self.last_start.node = None,
            Err(_) => {}
        }
        answer
    }

    /// Holds no lease, and tries now and then whether the settings would get one.
    fn stand_by(&mut self, client: &mut Client) -> Result<i64, Problem> {
        if now() < self.rehearse_at && !self.ask_now {
            return Ok(PROMOTION_POLL);
        }
        // `id_time` is not called, because it would fix the layout, which a standby may still
        // change by a reload.
        let Claim {
            namespace, layout, ..
        } = claim(shmem::layout()?)?;
        // Try for any number. A claimed number may well be the primary's, and each refusal would be
        // a line in the registry's log.
        let claim = Claim::new(namespace, layout, None, LeaseNodes::All)?;
        let mut link = client.connect(self.patience())?;
        // The old lease is given up only now that the registry has answered. If recovery ends while
        // the registry is down, the server can still use the lease that it had before.
        self.give_up();
        let (release, request) = (
            self.unsent.take(),
            self.request(client, claim, clock::read().wall),
        );
        let rehearsal = move || {
            let released = release.map_or(Ok(()), |release| link.release(&release));
            link.rehearse(&request).and(released)
        };
        process::call(rehearsal, self.patience())?;
        self.rehearse_at = Steady(now().0 + self.pace(client).period);
        Ok(PROMOTION_POLL)
    }

    fn request(&self, client: &Client, claim: Claim, id_time: UnixMicros) -> LeaseRequest {
        let tenure = self.holding.tenure();
        LeaseRequest {
            claim,
            token: tenure.map_or_else(process::new_token, |tenure| tenure.token.clone()),
            holder: process::server_name(),
            holder_time: id_time,
            // ID time is earlier than the wall clock while it does not follow a leap.
            clock: clock::read().wall.min(id_time),
            pace: self.pace(client),
            asked: now(),
            held: self.holding.lease(),
        }
    }

    fn pace(&self, client: &Client) -> Pace {
        let since = self.holding.tenure().map_or(self.started, |it| it.since);
        let uptime = now().0 - since.0;
        let pace = Pace::new(
            uptime,
            settings::lease_ttl(),
            client.registry.longest_period(),
        );
        // Short first leases guard against a crash loop that loses a token each time. A token that
        // has survived a restart needs no such guard.
        match since == self.started {
            true => pace.at_most(self.last_start.first_term.max(uptime)),
            false => pace,
        }
    }

    fn give_up(&mut self) {
        if let Some(release) = self.holding.retire() {
            self.unsent = Some(release);
            self.last_start.note_retirement();
        }
    }

    fn send_release(&mut self, client: &mut Client) -> Result<(), Problem> {
        if let Some(release) = self.unsent.clone() {
            let link = client.connect(self.patience())?;
            client.request(link, move |link| link.release(&release), self.patience())?;
            self.unsent = None;
        }
        Ok(())
    }

    /// Releases the lease when the worker stops. If the registry has certainly not received the
    /// release, the lease is kept for the next start instead.
    fn take_leave(&mut self, client: &mut Client) {
        let Some(tenure) = self.holding.tenure().cloned() else {
            return;
        };
        let deadline = Steady(now().0 + FAREWELL);
        let is_late = || now() >= deadline;
        let link = client.connect(is_late);
        // If the registry is this very server, the lease is not worth keeping. That registry is up
        // whenever the next start needs it, and the file of an unsent release outlasts a reboot.
        let is_of_use = !self.has_lapsed() && !client.leads_here();
        // If only the reserve connection gets through, the next start will be unable to connect,
        // and so needs this lease.
        let obstacle = link.as_ref().err().or(client.obstacle.as_ref());
        if let Some(problem) = obstacle.filter(|_| is_of_use) {
            return log_lease_is_retained(problem);
        }
        self.give_up();
        let release = self.unsent.clone().expect("the token was just retired");
        let send = |mut link: Link| process::call(move || link.release(&release), is_late);
        match link.and_then(send) {
            Ok(()) => self.unsent = None,
            Err(problem) if is_of_use && problem.cause.left_no_trace() => {
                self.unsent = None;
                holding::reinstate(&tenure);
                log_lease_is_retained(&problem);
            }
            Err(problem) => pgrx::log!(
                "snowid: could not release the lease, and will when the worker next starts: {}",
                problem.detail
            ),
        }
    }
}

/// With no registry, the worker binds the server's number as soon as the server is a primary.
fn watch_fixed_number() -> i64 {
    if process::is_in_recovery() {
        return PROMOTION_POLL;
    }
    let node = shmem::layout().and_then(|layout| settings::node_number(&layout));
    let shared = shmem::attach().or_raise();
    // The first ID meets any error again, and has a caller to report it to.
    _ = process::in_transaction(|| copies::watch_over_start(shared, node.ok().flatten()));
    IDLE
}

fn log_lease_is_retained(problem: &Problem) {
    pgrx::log!(
        "snowid: could not release the lease, and keeps it for the next start: {}",
        problem.detail
    );
}

/// What the settings ask for.
fn claim(layout: Layout) -> snowid_core::Result<Claim> {
    let node = settings::node_number(&layout)?;
    Claim::new(
        settings::namespace()?,
        layout,
        node,
        settings::lease_nodes()?,
    )
}

fn now() -> Steady {
    clock::read().steady
}
