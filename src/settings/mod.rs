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
#[allow(unsafe_code)]
mod store;

pub use define::{check_all, version};
pub use ids::{
    LAYOUT_NAME, NODE_NAME, ON_COPY_NAME, layout, limits, node, node_scope, on_copy, on_stored_node,
};
pub use lease::{has_registry, lease_nodes, lease_on_standby, lease_ttl, namespace, registry};
pub use node::{node_number, resolve};
pub use store::{Change, Replace, reload};

/// Defines every setting.
pub fn define() {
    ids::define();
    lease::define();
    define::finish();
}
