//! Linux.
//!
//! # Theory of operation
//!
//! A process inherits its parent's peak memory, and forking costs time in proportion to the
//! parent's size. So the harness never starts a program itself. Before it has threads or data it
//! forks a *nursery*, which forks small single-threaded *supervisors* on request. The harness sends
//! each one commands and open files over a socket.
//!
//! A supervisor starts the program with `vfork`, samples its process tree until it ends or passes
//! a limit, kills whatever is left, and replies with the outcome. It is a subreaper, so nothing
//! that the program starts can leave its tree, and the socket is its lifeline: when the harness
//! goes, however it goes, the supervisor kills its program and cleans up.

mod affinity;
pub mod ceilings;
mod channel;
mod child;
pub mod files;
mod footprint;
mod nursery;
pub mod pipes;
mod sandbox;
mod serve;
mod signals;
mod supervisor;
#[allow(unsafe_code)]
mod sys;
mod tree;

pub use self::affinity::Core;
pub use self::files::FileIdentity;
pub use self::nursery::Runtime;
pub use self::signals::{Alarm, interrupted, on_interrupt};
pub use self::supervisor::{Supervisor, inherited_path};
pub use self::tree::{Activity, memory_available};
