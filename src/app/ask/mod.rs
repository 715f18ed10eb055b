//! Answers to two questions about a render: who may do this, and why was that forbidden?

mod answer;
mod can_i;
mod least_rbac;
mod log;
mod reason;
mod reply;
mod text;
mod why;

pub use answer::{Question, can_i, why};
pub use can_i::{actors, qualified};
pub use least_rbac::least_rbac;
pub use log::{Denial, denials};
pub use reason::{Cause, Reason};
pub use reply::{Answer, Reply};
pub use why::{Fit, explain, fit, release_names};
