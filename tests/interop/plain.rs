//! The plain edition, sent through migration tools.
