//! `snowflake_online_plan`. Most tests hold its result to that of `snowflake_convert`.

mod kills;
mod locks;
mod positions;
mod random;
mod refusals;
mod replicas;
mod results;
mod schemas;
mod shop;
mod steps;
mod twins;
