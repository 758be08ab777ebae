//! The manual's runbooks, each under writes.
