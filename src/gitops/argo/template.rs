//! The templates that give Applications: those of an ApplicationSet, and those of a chart of Applications.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::json;

use super::generators::lookup;
use crate::base::error::{Error, InFile, Result};
use crate::base::process;
use crate::base::secrets::Redactor;
use crate::base::value::{Value, ValueExt};
use crate::chart::Dependency;
use crate::gitops::tree::join;
use crate::gitops::{ChartSource, Object, Release, Resolver};
use crate::kube::manifest::parse_stream;

pub struct Templates<'a> {
    pub resolver: &'a Resolver,
    /// `goTemplate: true`. Otherwise `{{name}}` is all that there is.
    pub is_go: bool,
}

/// Helm evaluates the Go templates: it has the same language and the same Sprig functions as Argo CD.
const DRIVER: &str = r#"{{- $all := list }}
{{- range $parameters := .Values.parameters }}
{{- $texts := list }}
{{- range $index := until (int $.Values.count) }}{{ $texts = append $texts (include (toString $index) $parameters) }}{{ end }}
{{- $all = append $all $texts }}
{{- end }}
{"kind": "Texts", "texts": {{ $all | toJson }}}
"#;

impl Templates<'_> {
    /// The template once for each set of parameters, with each of its strings and keys filled in.
    pub fn fill_in(&self, template: &Value, all: &[&Value]) -> Result<Vec<Value>> {
        static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{(.*?)\}\}").expect("a valid pattern"));
        if !self.is_go {
            let fill_in = |parameters: &&Value| {
                let value = |tag: &Captures| lookup(parameters, tag[1].trim()).unwrap_or_else(|| tag[0].to_owned());
                map_texts(template, &mut |text| TAG.replace_all(text, value).into_owned())
            };
            return Ok(all.iter().map(fill_in).collect());
        }
        let mut texts = Vec::new();
        map_texts(template, &mut |text| {
            texts.extend(text.contains("{{").then(|| text.to_owned()));
            String::new()
        });
        if texts.is_empty() || all.is_empty() {
            return Ok(vec![template.clone(); all.len()]);
        }
        let fill_in = |results: &Value| {
            let results: BTreeMap<&str, &Value> = texts.iter().map(String::as_str).zip(results.items()).collect();
            map_texts(template, &mut |text| results.get(text).map_or(text, |it| it.text()).replace("<no value>", ""))
        };
        Ok(self.evaluate(&texts, all)?.items().iter().map(fill_in).collect())
    }

    fn evaluate(&self, texts: &[String], all: &[&Value]) -> Result<Value> {
        let chart = process::temp_dir()?;
        let definitions =
            texts.iter().enumerate().map(|(index, text)| format!("{{{{ define \"{index}\" }}}}{text}{{{{ end }}}}"));
        std::fs::create_dir(chart.path().join("templates")).in_file(chart.path())?;
        for (name, content) in [
            ("Chart.yaml", "apiVersion: v2\nname: template\nversion: 0.0.0\n".to_owned()),
            ("values.yaml", format!("{}\n", json!({"count": texts.len(), "parameters": all}))),
            ("templates/_texts.tpl", definitions.collect()),
            ("templates/driver.yaml", DRIVER.to_owned()),
        ] {
            std::fs::write(chart.path().join(name), content).in_file(name)?;
        }
        let output = helm_template(self.resolver, "texts", chart.path(), &[])?;
        let objects = parse_stream(&output).in_file("its template")?;
        Ok(objects.first().map(|object| object.body["texts"].clone()).unwrap_or_default())
    }
}

fn map_texts(value: &Value, change: &mut dyn FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|item| map_texts(item, change)).collect(),
        Value::Object(map) => map.iter().map(|(key, value)| (change(key), map_texts(value, change))).collect(),
        other => other.clone(),
    }
}

fn helm_template(resolver: &Resolver, name: &str, chart: &Path, flags: &[OsString]) -> Result<String> {
    let output = resolver
        .programs
        .helm
        .run([&["template".into()], flags, &["--".into(), name.into(), chart.into()]].concat())?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let cause = stderr.split_once("Error: ").map_or(&*stderr, |(_, cause)| cause).split("\n\n").next().unwrap_or("");
    Err(Error::new(format!("helm: {}", Redactor::default().redact(&cause.split_whitespace().join(" ")))))
}

/// The Applications that a chart of this repository renders, if that takes no download.
pub fn applications_in_chart(resolver: &Resolver, release: &Release) -> Result<Vec<Object>> {
    let (tree, ChartSource::Local { folder, metadata, .. }) = (&resolver.tree, &release.chart) else {
        return Ok(Vec::new());
    };
    let has_applications =
        |file| tree.text(file).is_ok_and(|it| it.contains("argoproj.io/") && it.contains("kind: Application"));
    let templates = join(folder, "templates").unwrap_or_default();
    if !Dependency::list(metadata).is_empty() || !tree.files_below(&templates).any(has_applications) {
        return Ok(Vec::new());
    }
    // A copy, since helm would follow a symlink out of the repository and fetch what a schema refers to.
    let (chart, scratch) = (process::temp_dir()?, process::temp_dir()?);
    for file in tree.files_below(folder).filter(|file| !file.ends_with("values.schema.json")) {
        let copy = chart.path().join(file[folder.len()..].trim_start_matches('/'));
        std::fs::create_dir_all(copy.parent().unwrap_or(chart.path())).in_file(file)?;
        std::fs::write(&copy, tree.read(file)?).in_file(file)?;
    }
    let values = scratch.path().join("values.yaml");
    std::fs::write(&values, format!("{}\n", release.given_values())).in_file(&values)?;
    let flags = [format!("--namespace={}", release.namespace).into(), "--values".into(), values.into()];
    let objects = parse_stream(&helm_template(resolver, &release.name, chart.path(), &flags)?).in_file(folder)?;
    let own_values = join(folder, "values.yaml");
    let overlays: std::sync::Arc<[String]> =
        own_values.into_iter().chain(release.values.iter().map(|it| it.place.file.clone())).collect();
    let objects = objects.iter().map(|manifest| Object {
        body: manifest.body.clone().into(),
        file: manifest.template.split_once('/').and_then(|(_, file)| join(folder, file)).unwrap_or_default(),
        overlays: overlays.clone(),
    });
    Ok(objects.filter(super::is_application).collect())
}
