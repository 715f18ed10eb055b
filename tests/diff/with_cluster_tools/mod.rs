//! These need chromium and docker-registry.

mod browser;
mod plan;
mod registry;
