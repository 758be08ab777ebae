//! The worker's requests to one registry, each made on a thread.

use snowid_core::UnixMicros;
use snowid_core::lease::{Cause, Problem, fingerprint};
use snowid_registry::{Link, Registry};

use super::process;

/// A registry, and the state of the connection to it.
pub struct Client {
    pub registry: Registry,
    /// The connection of the last request, which serves if the next can open none.
    link: Option<Link>,
    /// Why the last request could open none.
    pub obstacle: Option<Problem>,
    /// When the postmaster of the registry that last answered had started.
    postmaster_start: Option<UnixMicros>,
}

impl Client {
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            link: None,
            obstacle: None,
            postmaster_start: None,
        }
    }

    /// A checksum of the registry's address, by which a change of address is noticed.
    pub fn fingerprint(&self) -> u32 {
        fingerprint(format!("{:?}", self.registry.address))
    }

    /// Whether the registry is this very server.
    pub fn leads_here(&self) -> bool {
        self.postmaster_start == Some(process::postmaster_start())
    }

    /// A connection on which the registry has just answered. Nothing has been asked of it yet.
    pub fn connect(&mut self, give_up: impl FnMut() -> bool) -> Result<Link, Problem> {
        let (registry, reserve) = (self.registry.clone(), self.link.take());
        self.obstacle = None;
        let link = process::call(move || registry.connect(reserve), give_up)?;
        (self.obstacle, self.postmaster_start) = (link.obstacle.clone(), link.postmaster_start());
        Ok(link)
    }

    /// Makes a request on a connection, and keeps that in reserve if it is sound.
    pub fn request<T: Send + 'static>(
        &mut self,
        mut link: Link,
        request: impl FnOnce(&mut Link) -> Result<T, Problem> + Send + 'static,
        give_up: impl FnMut() -> bool,
    ) -> Result<T, Problem> {
        let job = move || {
            let answer = request(&mut link);
            let is_sound = !matches!(&answer, Err(problem) if problem.cause == Cause::Unreachable);
            Ok((answer, is_sound.then(|| link.into_reserve()).flatten()))
        };
        let answer;
        (answer, self.link) = process::call(job, give_up)?;
        answer
    }
}
