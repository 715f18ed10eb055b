//! Plumbing that knows neither Kubernetes nor Helm.

pub mod cache;
pub mod error;
pub mod log;
pub mod memo;
pub mod paths;
pub mod pattern;
pub mod printable;
pub mod process;
pub mod secrets;
pub mod shell;
pub mod value;
pub mod version;
pub mod yaml;
