//! The plain edition, `sql/snowid-plain.sql`.

mod copies;
mod floors;
mod generated;
mod guest;
mod issuing;
mod manual;
mod moves;
mod reading;
mod rights;
mod shop;
mod upgrades;
