//! This server's token and lease: in force in the ledger, and kept for its next start.
//!
//! They are kept in memory that outlives the postmaster and is in no backup. So a server that
//! restarts is the same holder, and a clone or a standby is a new one. A token is taken out of that
//! memory before its release is sent or written to a file: no start may find a released lease.

use std::sync::atomic::Ordering::SeqCst;

use snowid_core::lease::{Claim, Lease, Release, Tenure, fingerprint};
use snowid_core::{Layout, Result, Steady, UnixMicros};

use super::process;
use crate::pg::error::OrRaise;
use crate::{issue, shmem};

/// What the worker holds. Only one worker runs at a time.
pub struct Holding {
    tenure: Option<Tenure>,
    /// A time above all IDs that were issued under the token before this worker started. The ledger
    /// may not know of those IDs.
    used_before: UnixMicros,
}

impl Holding {
    /// Starts with no lease, and clears the ledger's. A worker that died may have left a lease
    /// there, for settings that have changed since.
    pub fn new() -> Self {
        put_in_force(None);
        Self {
            tenure: None,
            used_before: UnixMicros::default(),
        }
    }

    /// Takes up what an earlier worker kept, if anything. The lease counts at once only if it serves
    /// `claim` and the same `registry` granted it; otherwise the token has to ask again.
    pub fn resume(
        &mut self,
        registry: u32,
        claim: impl FnOnce(Layout) -> Result<Claim>,
    ) -> Result<()> {
        if self.tenure.is_some() || read().is_none() {
            return Ok(());
        }
        // Asking for ID time takes it above all earlier IDs. If their exact bound is lost, it wipes
        // the kept lease instead, so that is read again below.
        let (layout, id_time) = issue::id_time()?;
        let claim = claim(layout)?;
        // In another layout, ID time says nothing of the token's IDs. Its lease is left to expire.
        let Some(mut tenure) = read().filter(|earlier| earlier.layout == fingerprint(layout))
        else {
            write(None);
            return Ok(());
        };
        if tenure.registry != registry {
            tenure.lease = None;
        }
        put_in_force(tenure.lease.filter(|_| tenure.serves(&claim)));
        (self.tenure, self.used_before) = (Some(tenure), id_time);
        Ok(())
    }

    /// The token, and its lease if it has one.
    pub fn tenure(&self) -> Option<&Tenure> {
        self.tenure.as_ref()
    }

    /// The lease, which may have ended.
    pub fn lease(&self) -> Option<Lease> {
        self.tenure.as_ref()?.lease
    }

    /// Makes a token for `claim`.
    pub fn begin(&mut self, claim: &Claim, since: Steady) {
        self.used_before = UnixMicros::default();
        self.tenure = Some(Tenure {
            token: process::new_token(),
            namespace: claim.namespace.clone(),
            layout: fingerprint(claim.layout),
            registry: 0,
            since,
            lease: None,
        });
        write(self.tenure());
    }

    /// Puts the token's lease from `registry` in force. Every permit under an earlier one is void.
    pub fn hold(&mut self, lease: Option<Lease>, registry: u32) {
        if let Some(tenure) = &mut self.tenure {
            (tenure.lease, tenure.registry) = (lease, registry);
            write(Some(tenure));
            put_in_force(lease);
        }
    }

    /// Ends the use of the token for good. It stops the backends from issuing, and only then reads
    /// how far they got, so that the release covers every ID.
    pub fn retire(&mut self) -> Option<Release> {
        let Tenure {
            token, namespace, ..
        } = self.tenure.take()?;
        write(None);
        put_in_force(None);
        let horizon = shmem::attach().or_raise().ledger(|ledger| ledger.horizon());
        Some(Release {
            token,
            used_until: horizon.max(self.used_before),
            namespace,
        })
    }
}

/// Keeps a retired token for the next worker after all, since the registry did not take its release.
pub fn reinstate(tenure: &Tenure) {
    write(Some(tenure));
}

fn put_in_force(lease: Option<Lease>) {
    let shared = shmem::attach().or_raise();
    shared.ledger(|ledger| ledger.set_lease(lease));
}

fn read() -> Option<Tenure> {
    let words = shmem::restart_memory().lease.iter();
    let bytes = Vec::from_iter(words.flat_map(|word| word.load(SeqCst).to_le_bytes()));
    Tenure::from_line(&String::from_utf8_lossy(&bytes))
}

/// A crash in the middle leaves a line with a wrong checksum, and so no token.
fn write(tenure: Option<&Tenure>) {
    let words = &shmem::restart_memory().lease;
    let mut bytes = tenure.map(Tenure::to_line).unwrap_or_default().into_bytes();
    bytes.resize(size_of_val(words), 0);
    for (word, bytes) in words.iter().zip(bytes.as_chunks().0) {
        word.store(u64::from_le_bytes(*bytes), SeqCst);
    }
}
