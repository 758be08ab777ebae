//! The name of the memory that outlives a restart, and the removal of what deleted clusters left.
//!
//! A name has the data directory's device and inode, which tell the directory from a copy. The
//! system can reuse both, so the name also has a checksum of the cluster's identifier, the
//! directory's birth time and the boot. The memory ends with the directory's path, by which other
//! servers can see that the directory is gone.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};

use snowid_core::lease::fingerprint;

/// Where Linux keeps POSIX shared-memory objects.
const FOLDER: &str = "/dev/shm";
const PREFIX: &str = "snowid.2.";

/// All of a name that others can work out from the directory.
fn stem(directory: &Metadata) -> String {
    let born = fingerprint(format!("{:?}", directory.created().ok()));
    format!("{PREFIX}{}.{}.{born:x}.", directory.dev(), directory.ino())
}

/// The name for the cluster `system` in `directory`, during this boot.
pub fn of(directory: &Metadata, system: u64) -> String {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    let life = fingerprint(format!("{system} {boot}"));
    format!("{}{life:x}", stem(directory))
}

/// Writes the data directory's path at `offset` of its memory.
pub fn sign(memory: &File, offset: u64) -> io::Result<()> {
    let path = std::env::current_dir()?;
    let path = path.as_os_str().as_bytes();
    memory.write_all_at(path, offset)?;
    memory.set_len(offset + path.len() as u64)
}

/// Removes this user's memory of directories that are gone, and all of `directory`'s but `own`.
/// To remove one by mistake costs its server no more than a reboot would.
pub fn sweep(directory: &Metadata, own: &str, offset: u64) {
    let of_0_2_0 = format!("snowid.1.{}.{}", directory.dev(), directory.ino());
    for entry in fs::read_dir(FOLDER).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_ours = |it: Metadata| it.is_file() && it.uid() == directory.uid();
        let is_left_over = || {
            let mut path = Vec::new();
            let mut memory = File::open(entry.path()).ok()?;
            memory.seek(SeekFrom::Start(offset)).ok()?;
            // An empty object is still being made by its server.
            memory
                .read_to_end(&mut path)
                .ok()
                .filter(|&length| length > 0)?;
            Some(match fs::metadata(OsStr::from_bytes(&path)) {
                Ok(found) => !name.starts_with(&stem(&found)) || name.starts_with(&stem(directory)),
                Err(cause) => cause.kind() == io::ErrorKind::NotFound,
            })
        };
        let is_another_s =
            name.starts_with(PREFIX) && name != own && entry.metadata().is_ok_and(is_ours);
        if name == of_0_2_0 || is_another_s && is_left_over() == Some(true) {
            _ = fs::remove_file(entry.path());
        }
    }
}
