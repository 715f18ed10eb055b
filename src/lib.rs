//! chartgate stops a broken Helm chart before it ships.
//!
//! The product is the command line; this library exposes only its entry point.

mod app;
mod base;
mod chart;
mod cli;
mod contract;
mod explore;
mod gitops;
mod kube;
mod program;
mod render;
mod report;
mod rules;
#[cfg(test)]
mod tests;

/// Runs the command line of this process.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
