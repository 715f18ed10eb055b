//! These need curl and jq.

mod action;
mod gitops;
mod install;
mod server;
mod with_helm;

use crate::sandbox::Sandbox;

fn with_curl() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_tool("curl");
    sandbox
}
