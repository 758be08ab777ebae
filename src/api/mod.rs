//! The SQL exports. `fn f` is the symbol `f_wrapper`, which the install script names.

mod configure;
mod convert;
mod decode;
#[allow(unsafe_code)]
mod decode_direct;
mod during;
#[allow(unsafe_code)]
mod issue;
mod lease;
mod mask;
#[allow(unsafe_code)]
mod online;
mod outbox;
#[allow(unsafe_code)]
mod planner;
#[allow(unsafe_code)]
mod retired;
mod views;
