//! This primary's list of node numbers, which is read, judged and stored under one lock.

use snowid_core::Result;
use snowid_core::copies::{Numbers, Stamp};
use snowid_core::error::Birth;

use super::{birth, files};
use crate::horizon::Lock;
use crate::pg::clock;
use crate::shmem;

/// The numbers, which no other process can change while this lives.
pub struct Directory {
    pub numbers: Numbers,
    /// What the file holds, if this directory wrote it.
    stored: Option<Numbers>,
    _lock: Lock,
}

impl Directory {
    /// Reads the numbers, and takes in `stamp`. A directory that finds another's file gets a new name.
    pub fn open(stamp: Option<Stamp>) -> Result<Self> {
        let lock = loop {
            match Lock::on_numbers() {
                Some(lock) => break lock,
                None => clock::nap(1000),
            }
        };
        let (found, timeline) = (files::read_numbers()?, birth::timeline());
        let stored = match &found {
            Some(it) if it.timeline == timeline && files::is_marked_for(it)? => found.clone(),
            _ => None,
        };
        let mut numbers = stored.clone().unwrap_or_else(|| {
            let birth = birth::of_directory(found.as_ref().map(|it| it.timeline));
            Numbers::new(found.as_ref(), birth, timeline, shmem::random())
        });
        stamp.into_iter().for_each(|stamp| numbers.note(stamp));
        Ok(Self {
            numbers,
            stored,
            _lock: lock,
        })
    }

    /// Stores the numbers if they have changed.
    pub fn store(&mut self) -> Result<()> {
        if self.stored.as_ref() != Some(&self.numbers) {
            files::write(&self.numbers)?;
            self.stored = Some(self.numbers.clone());
        }
        Ok(())
    }

    /// Stores the finding that this directory is a copy or was promoted, since a restart would lose
    /// some of the evidence. An error is ignored: the next check judges the directory again, from
    /// whatever evidence is left.
    pub fn store_evidence(&mut self) {
        if self.numbers.birth != Birth::Original {
            _ = self.store();
        }
    }
}
