//! The two files by which a data directory tells whether it is a copy.
//!
//! `snowid_numbers` goes with every copy. The second file, the *mark*, does not: base backups and
//! `pg_rewind` leave out names that start with `pgsql_tmp`. The mark also records its own birth
//! time, so a mark that was copied as a file no longer matches what it records.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::time::{Duration, UNIX_EPOCH};

use snowid_core::copies::Numbers;
use snowid_core::error::{CopyError, NUMBERS_FILE};
use snowid_core::{Error, Result};

use crate::horizon::file::{replace, sync_directory};

/// The mark lies in `global`, because PostgreSQL does not clean up temporary files there.
const MARK: &str = "global/pgsql_tmp.snowid_mark";

/// The numbers in the file, whoever wrote it.
pub fn read_numbers() -> Result<Option<Numbers>> {
    let parse = |bytes: Vec<u8>| Numbers::from_bytes(&bytes).ok_or(CopyError::Damaged.into());
    read(NUMBERS_FILE)?.map(parse).transpose()
}

/// Whether it was this very data directory that wrote `numbers`.
pub fn is_marked_for(numbers: &Numbers) -> Result<bool> {
    let text = String::from_utf8_lossy(&read(MARK)?.unwrap_or_default()).into_owned();
    let Some((directory, recorded)) = text.trim_end().split_once(' ') else {
        return Ok(false);
    };
    // Some file systems record no birth time. A missing one is no evidence of a copy.
    let is_copied =
        (recorded.parse::<u128>().ok().zip(birth_time())).is_some_and(|(then, now)| then != now);
    Ok(directory.parse() == Ok(numbers.directory) && !is_copied)
}

/// Stores `numbers` durably, as this directory's.
pub fn write(numbers: &Numbers) -> Result<()> {
    // The mark is written first. After a crash between the two writes, the old file of numbers is
    // judged again.
    if !is_marked_for(numbers)? {
        write_mark(numbers.directory).map_err(error)?;
    }
    replace(NUMBERS_FILE, &numbers.to_bytes()).map_err(error)
}

fn write_mark(directory: u32) -> io::Result<()> {
    // A new file, since an old one may have been hard-linked by a copy.
    _ = fs::remove_file(MARK);
    let mut file = File::create_new(MARK)?;
    let born = birth_time();
    // Sleep for longer than a tick of the clock that stamps files, so that the write below gets a
    // later time than the creation.
    std::thread::sleep(Duration::from_millis(15));
    write!(file, "{directory} ")?;
    file.sync_all()?;
    // Some file systems report the time of the last change as the birth time. If the write has
    // changed it, it is of no use and is not recorded.
    match born.filter(|_| born == birth_time()) {
        Some(nanos) => writeln!(file, "{nanos}")?,
        None => writeln!(file, "-")?,
    }
    file.sync_all()?;
    sync_directory("global")
}

fn birth_time() -> Option<u128> {
    let created = fs::metadata(MARK).ok()?.created().ok()?;
    Some(created.duration_since(UNIX_EPOCH).ok()?.as_nanos())
}

fn read(path: &str) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some).map_err(error),
    }
}

fn error(cause: io::Error) -> Error {
    let (kind, cause) = (cause.kind(), cause.to_string());
    CopyError::Io { kind, cause }.into()
}
