//! The errors of issuing and reading IDs, and the SQLSTATE, message, detail and hint of each.

mod citus;
mod clock;
mod copy;
mod horizon;
mod lease;
mod mask;
mod node;
mod outbox;
mod problem;
mod route;
mod server;

pub use crate::layout::LayoutError;
pub use crate::report::Report;
pub use citus::CitusError;
pub use clock::{ClockError, Origin};
pub use copy::{Birth, CopyError, NUMBERS_FILE, Rival};
pub use horizon::{FILE_NAME, HorizonError};
pub use lease::{BadAddress, LeaseError};
pub use mask::{MAX_PREFIX_BYTES, MaskError, SECRET_BYTES};
pub use node::NodeError;
pub use outbox::OutboxError;
pub use problem::{Cause, Problem};
pub use route::RouteError;
pub use server::ServerError;

macro_rules! errors {
    ($($area:ident($error:ty)),* $(,)?) => {
        /// Something that the extension refuses, or could not do, by area.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum Error {
            $($area($error)),*
        }

        impl Error {
            /// The words for this error.
            pub fn report(&self) -> Report {
                match self {
                    $(Self::$area(error) => error.report()),*
                }
            }
        }

        $(impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::$area(error)
            }
        }

        impl From<$error> for Report {
            fn from(error: $error) -> Self {
                error.report()
            }
        })*
    };
}

errors! {
    Citus(CitusError),
    Clock(ClockError),
    Copy(CopyError),
    Horizon(HorizonError),
    Layout(LayoutError),
    Lease(LeaseError),
    Mask(MaskError),
    Node(NodeError),
    Outbox(OutboxError),
    Route(RouteError),
    Server(ServerError),
}

/// The result of anything that can fail with an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        error.report()
    }
}
