//! Tests that need private parts of several folders.

#[cfg(feature = "cluster-tests")]
mod cluster;
mod fuzz;
