//! A scratch folder in which tests run the real binary with the real helm.

// Each test file uses a part of this.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub struct Project {
    folder: tempfile::TempDir,
    cache: tempfile::TempDir,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Project {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), cache: tempfile::tempdir().unwrap() }
    }

    /// A chart `app` in `chart/`, with one template.
    pub fn with_chart(values: &str, template: &str) -> Self {
        let project = Self::new();
        project.chart("chart", "app", values, template);
        project
    }

    pub fn chart(&self, folder: &str, name: &str, values: &str, template: &str) {
        self.write(&format!("{folder}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n"));
        self.write(&format!("{folder}/values.yaml"), values);
        self.write(&format!("{folder}/templates/main.yaml"), template);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn cache(&self) -> &Path {
        self.cache.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old:?}");
        self.write(name, text.replace(old, new));
    }

    /// Copies a folder of this repository.
    pub fn copy(&self, from: &str, to: &str) {
        let from = repository().join(from);
        for entry in walkdir::WalkDir::new(&from).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file())
        {
            let name = entry.path().strip_prefix(&from).unwrap().to_str().unwrap();
            self.write(&format!("{to}/{name}"), std::fs::read(entry.path()).unwrap());
        }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chartgate"));
        command.args(args).current_dir(self.folder.path()).env("XDG_CACHE_HOME", self.cache.path());
        command.env_remove("CLICOLOR_FORCE");
        command
    }

    /// The words of `args` are split as a shell splits them.
    pub fn run(&self, args: &str) -> Run {
        let words = shlex::split(args).unwrap();
        Run::of(&mut self.command(&words.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    pub fn json(&self, args: &str) -> Value {
        self.run(&format!("{args} --format json")).json()
    }

    /// Runs a shell command, which has to succeed, and gives its output.
    pub fn shell(&self, script: &str) -> String {
        let run = Run::of(Command::new("sh").args(["-ec", script]).current_dir(self.folder.path()));
        run.exits(0).stdout
    }

    pub fn commit(&self) {
        self.shell(
            "git init -q -b main; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm test",
        );
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let is_there = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(is_there, "no {text:?} in\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr))
    }
}

/// The rule of each finding in a JSON report.
pub fn rules(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}
