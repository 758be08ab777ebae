//! The test's end of `disk.c`, which stands between a server and its syncs of the horizon, or libpq.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::output;

/// The disk of a server that was built with `watched_disk`.
pub struct Disk(pub(crate) PathBuf);

impl Disk {
    fn set(&self, name: &str, number: i32) {
        fs::write(self.0.join(name), number.to_string()).unwrap();
        output(Command::new("chmod").arg("644").arg(self.0.join(name)));
    }

    /// Makes each sync of a file fail with `errno`, or with 0, work again.
    pub fn fail(&self, errno: i32) {
        self.set("fail", errno);
    }

    /// The same for syncs of a directory.
    pub fn fail_directory(&self, errno: i32) {
        self.set("fail-directory", errno);
    }

    /// Holds every sync up, or lets them go on.
    pub fn hang(&self, hangs: bool) {
        self.set("hang", hangs.into());
    }

    /// Has snowid find no libpq, or find it again.
    pub fn hide_libpq(&self, hides: bool) {
        self.set("hide-libpq", hides.into());
    }

    /// How many syncs have begun.
    pub fn syncs(&self) -> usize {
        fs::read(self.0.join("syncs")).map_or(0, |marks| marks.len())
    }

    /// The horizon file as it was at its last sync.
    pub(crate) fn synced(&self) -> Vec<u8> {
        fs::read(self.0.join("synced")).unwrap_or_default()
    }
}
