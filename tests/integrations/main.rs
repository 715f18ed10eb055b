//! The scripts that install chartgate and fit it into Helm and CI, run as their hosts run them.
#![cfg(unix)]

mod action;
mod plugin;
mod sandbox;
#[cfg(feature = "cluster-tests")]
mod with_cluster_tools;
