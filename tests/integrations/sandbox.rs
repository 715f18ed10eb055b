//! A copy of the project's scripts, with a home and a PATH of its own.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use assert_cmd::Command;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const CHARTGATE: &str = env!("CARGO_BIN_EXE_chartgate");
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// No helm, curl, micromamba or cargo: a test adds what it wants the scripts to find.
const BASIC_TOOLS: &str = "bash cat cp dirname env git grep gzip head mkdir mktemp mv printf rm sed sh tar uname xargs";

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::Builder::new().prefix("with space").tempdir().unwrap());
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        let parts = ["scripts", "Cargo.toml", "plugin.yaml", "action.yml"];
        for entry in parts.into_iter().flat_map(|part| WalkDir::new(project.join(part))).map(Result::unwrap) {
            if entry.path().is_file() {
                let copy = sandbox.path("project").join(entry.path().strip_prefix(project).unwrap());
                fs::create_dir_all(copy.parent().unwrap()).unwrap();
                fs::copy(entry.path(), copy).unwrap();
            }
        }
        fs::create_dir(sandbox.path("tools")).unwrap();
        BASIC_TOOLS.split(' ').for_each(|tool| sandbox.add_tool(tool));
        sandbox.add_tool(if on_path("sha256sum").is_some() { "sha256sum" } else { "shasum" });
        sandbox
    }

    pub fn add_tool(&self, name: &str) {
        let tool = on_path(name).unwrap_or_else(|| panic!("this test needs {name} on PATH"));
        symlink(tool, self.path("tools").join(name)).unwrap();
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    /// A chart in `my chart/` whose container's args refer to `$(reference)`; its env defines `LOG_LEVEL`.
    pub fn write_chart(&self, reference: &str) {
        self.write("my chart/Chart.yaml", "apiVersion: v2\nname: widget\nversion: 1.0.0\n");
        self.write("my chart/templates/pod.yaml", &include_str!("pod.yaml").replace("REFERENCE", reference));
    }

    pub fn command(&self, tool: &str) -> Command {
        let mut command = Command::new(self.path("tools").join(tool));
        command.env_clear().env("PATH", self.path("tools")).env("HOME", self.path("home")).current_dir(self.0.path());
        command
    }

    pub fn script(&self, name: &str) -> Command {
        let mut command = self.command("sh");
        command.arg(self.path("project/scripts").join(name));
        command
    }
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|file| file.is_file())
}

/// Checks the exit code, and gives standard output and standard error.
#[track_caller]
pub fn run(command: &mut Command, exit_code: i32) -> (String, String) {
    let output = command.assert().code(exit_code).get_output().clone();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}
