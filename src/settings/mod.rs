//! The `snowid.*` settings.
//!
//! A bad value in a file or on the command line is kept, and fails when it is used. Were it
//! refused, Postgres would put the default in its place, and IDs of the wrong kind would go out.

#[allow(unsafe_code)]
mod define;
#[allow(unsafe_code)]
mod ids;
mod late_load;
#[allow(unsafe_code)]
mod lease;
mod node;
#[allow(unsafe_code)]
mod record;

pub use define::{check_all, version};
pub use ids::{layout, limits, node};
pub use lease::{has_registry, lease_nodes, lease_on_standby, lease_ttl, namespace, registry};
pub use node::node_number;

/// Defines every setting.
pub fn define() {
    ids::define();
    lease::define();
    define::finish();
}
