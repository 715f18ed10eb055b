//! What Kubernetes does with a set of objects.

pub mod admission;
pub mod cel;
pub mod container;
pub mod defaulting;
pub mod immutable;
pub mod manifest;
pub mod rbac;
pub mod references;
pub mod release;
pub mod schema;
mod secrets;
