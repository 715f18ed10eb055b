//! The scripts that install chartgate and fit it into Helm and CI, run as their hosts run them.
#![cfg(unix)]

mod action;
mod install;
mod plugin;
mod sandbox;
mod server;
mod with_helm;
