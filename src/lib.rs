//! chartgate stops a broken Helm chart before it ships.
//!
//! The product is the command line; this library exposes only its entry point.

mod ask;
mod change;
mod container;
mod contract;
mod error;
mod manifest;
mod model;
mod process;
mod rbac;
mod release;
mod report;
mod rules;
mod secrets;
mod snapshot;
mod source;
mod upgrade;
mod yaml;

/// Runs the command line of this process.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
