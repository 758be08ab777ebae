//! The horizon file. A server's processes run in the data directory, so paths are relative.
//!
//! PostgreSQL's own functions for files are not used, because a failed sync in them stops the
//! server. After a failed sync here, the next write replaces the whole file, so nothing depends on
//! the write that failed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::FileExt;

use snowid_core::error::{FILE_NAME, HorizonError};
use snowid_core::record::{FILE_BYTES, Record};
use snowid_core::{Error, Result};

/// The record, or `None` if this data directory has never issued.
pub fn read() -> Result<Option<Record>> {
    let (mut bytes, longest) = (Vec::new(), 2 * FILE_BYTES as u64);
    match File::open(FILE_NAME).and_then(|file| file.take(longest).read_to_end(&mut bytes)) {
        Ok(_) => Record::from_bytes(&bytes).map(Some),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(error("read", &cause)),
    }
}

/// Makes `record` durable: with one sync, if the file `is_sound` and has the present format.
pub fn write(record: &Record, is_sound: bool) -> io::Result<()> {
    if !is_sound || !fs::metadata(FILE_NAME).is_ok_and(|it| it.len() == FILE_BYTES as u64) {
        return replace(FILE_NAME, &record.to_block().repeat(2));
    }
    let file = File::options().write(true).open(FILE_NAME)?;
    file.write_all_at(&record.to_block(), record.offset())?;
    file.sync_data()
}

/// Replaces a file of the data directory whole, so that neither a crash nor a base backup sees it torn.
pub fn replace(name: &str, bytes: &[u8]) -> io::Result<()> {
    // Base backups and `pg_rewind` skip names with this prefix.
    let draft_name = format!("pgsql_tmp.{name}");
    let mut draft = File::create(&draft_name)?;
    draft.write_all(bytes)?;
    draft.sync_data()?;
    drop(draft);
    fs::rename(draft_name, name)?;
    sync_directory(".")
}

/// Makes the names in a directory durable.
pub fn sync_directory(path: &str) -> io::Result<()> {
    match File::open(path)?.sync_all() {
        // Some file systems cannot sync a directory. PostgreSQL lets the same two errors pass.
        Err(cause) if matches!(cause.raw_os_error(), Some(libc::EINVAL | libc::EBADF)) => Ok(()),
        synced => synced,
    }
}

/// The error for a failure to `verb` the file.
pub fn error(verb: &'static str, cause: &io::Error) -> Error {
    let (kind, cause) = (cause.kind(), cause.to_string());
    HorizonError::Io { verb, kind, cause }.into()
}
