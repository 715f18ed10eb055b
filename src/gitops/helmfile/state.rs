//! Runs `helmfile build`, which prints a state with its templates, bases and environment applied.

use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use crate::base::error::{Error, InFile, Result};
use crate::base::value::{Value, ValueExt};
use crate::base::{paths, process, yaml};
use crate::gitops::programs::Program;
use crate::gitops::{Resolver, stand_in, unknown};

pub struct State {
    pub file: String,
    pub environment: String,
    pub body: Value,
}

/// The state of the file, and of each that it includes.
pub fn evaluate(resolver: &Resolver, file: &str, environment: &str) -> Result<Vec<State>> {
    let output = build(resolver, &resolver.tree.real_path(file)?, environment, &[])?;
    let state = |text: &str| {
        let (source, body) = text.split_once('\n').unwrap_or((text, ""));
        let source = dunce::canonicalize(source.trim()).unwrap_or_default();
        let source = source.strip_prefix(&resolver.tree.root).map_err(|_| {
            Error::new("it includes a helmfile from outside the repository, whose files chartgate does not read")
        })?;
        let body = yaml::parse_first(body).in_file("the output of helmfile")?.value;
        Ok(State { file: paths::slashed(source), environment: environment.to_owned(), body })
    };
    format!("\n{output}").split("\n#  Source: ").skip(1).map(state).collect()
}

/// helmfile gets a stand-in for helm and for its secrets plugin, so it pulls no chart and decrypts nothing.
fn build(resolver: &Resolver, file: &Path, environment: &str, flags: &[&str]) -> Result<String> {
    let (scratch, helm) = (process::temp_dir()?, stand_in::program()?);
    let plugin = scratch.path().join("plugins/secrets");
    let manifest = json!({"name": "secrets", "version": "4.6.0", "platformCommand": [{"command": helm}]});
    std::fs::create_dir_all(&plugin)
        .and_then(|()| std::fs::write(plugin.join("plugin.yaml"), manifest.to_string()))
        .in_file(&plugin)?;
    let environment = format!("--environment={environment}");
    let mut arguments = vec!["--file".as_ref(), file.as_os_str(), "--helm-binary".as_ref(), helm.as_os_str()];
    arguments.extend(
        [&environment, "--no-color", "build"].into_iter().chain(flags.iter().copied()).map(std::ffi::OsStr::new),
    );
    let prepare = |command: duct::Expression| {
        stand_in::enable(command, &resolver.programs.helm.version)
            .dir(file.parent().unwrap_or(file))
            .env("HELM_PLUGINS", scratch.path().join("plugins"))
            .env("HELMFILE_CACHE_HOME", scratch.path().join("cache"))
            .env("HELMFILE_UPGRADE_NOTICE_DISABLED", "1")
            .env("KUBECONFIG", scratch.path().join("no-cluster"))
    };
    // A temporary path would make the same trouble look new in each revision.
    let in_users_terms = |error: Error| {
        let folders =
            [&resolver.tree.root, file.parent().unwrap_or(file)].map(|folder| format!("{}/", folder.display()));
        Error::new(folders.iter().fold(error.to_string(), |text, folder| text.replace(folder, "")))
    };
    resolver.programs.run(Program::Helmfile, &arguments, prepare).map_err(in_users_terms)
}

impl State {
    /// Renders the templated files of some releases: for each release, the files that it lists, in their order.
    /// The state itself will not do, since helmfile would stop at a secrets file that is kept elsewhere.
    pub fn render(&self, resolver: &Resolver, wanted: &[(&Value, Vec<String>)]) -> Result<Vec<Vec<Value>>> {
        let scratch = process::temp_dir()?;
        let mut copies = 0;
        let mut path_of = |file: &String| {
            let text = resolver.tree.text(file)?;
            let masked = unknown::without_references(&text);
            if masked == text {
                return resolver.tree.real_path(file);
            }
            copies += 1;
            let copy = scratch.path().join(format!("{copies}.yaml.gotmpl"));
            std::fs::write(&copy, &*masked).in_file(&copy).map(|()| copy)
        };
        let mut releases = Vec::new();
        for (release, files) in wanted {
            let mut copy = json!({"values": files.iter().map(&mut path_of).collect::<Result<Vec<_>>>()?});
            for field in ["name", "namespace", "chart", "version", "labels", "kubeContext"] {
                copy[field] = release[field].clone();
            }
            releases.push(copy);
        }
        let mut values = self.body.get("renderedvalues").cloned().unwrap_or(json!({}));
        unknown::mask(&mut values);
        let environments = json!({&self.environment: {"values": [values]}});
        let file = scratch.path().join("helmfile.yaml");
        // helmfile looks for its keys at the start of a line.
        std::fs::write(&file, format!("environments: {environments}\n---\nreleases: {}\n", json!(releases)))
            .in_file(&file)?;
        let output = build(resolver, &file, &self.environment, &["--embed-values"])?;
        let state = yaml::parse_first(&output).in_file("the output of helmfile")?.value;
        let rendered = |(release, _): &(&Value, _)| {
            let is_same = |it: &&Value| ["name", "namespace", "kubeContext"].iter().all(|key| it[key] == release[key]);
            state["releases"].items().iter().find(is_same).map(|it| it["values"].items().to_vec()).unwrap_or_default()
        };
        Ok(wanted.iter().map(rendered).collect_vec())
    }
}
