//! A release that could not be sent at shutdown, kept for the next start.
//!
//! A registry on this same server refuses connections during shutdown, and another registry may
//! receive the release and not answer. Without this file, the server would come back to find its
//! own number taken. The token in the file is retired and can only be released, so it does no harm
//! in a copy of the data directory. If the file is lost, the lease simply expires.

use std::fs;

use snowid_core::lease::Release;

/// In the data directory, which is every server process's working directory.
const FILE: &str = "snowid.release";

/// Keeps `release` for [`take`].
pub fn keep(release: &Release) {
    if let Err(error) = fs::write(FILE, release.to_string()) {
        pgrx::log!("snowid: could not write file \"{FILE}\": {error}");
    }
}

/// The release that was kept, if any.
pub fn take() -> Option<Release> {
    let text = fs::read_to_string(FILE).ok()?;
    // If the file stays, the release is sent once more, to no effect.
    let _ = fs::remove_file(FILE);
    Release::parse(&text)
}
