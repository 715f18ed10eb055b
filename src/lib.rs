//! chartgate stops a broken Helm chart before it ships.
//!
//! The product is the command line; this library exposes only its entry point.

mod analysis;
mod ask;
mod cache;
mod change;
mod chart;
mod cli;
#[cfg(all(test, feature = "cluster-tests"))]
mod cluster_tests;
mod config;
mod container;
mod contract;
mod error;
#[cfg(test)]
mod fuzz;
mod helm;
mod locate;
mod log;
mod manifest;
mod matrix;
mod model;
mod paths;
mod policy;
mod process;
mod rbac;
mod release;
mod report;
mod rules;
mod run;
mod secrets;
mod snapshot;
mod source;
mod template;
mod upgrade;
mod version;
mod yaml;

/// Runs the command line of this process.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
