//! The runbooks of the manual, each run block by block while an application writes.

mod blue_green;
mod merging;
mod runbook;
mod shop;
mod splitting;
mod writer;
