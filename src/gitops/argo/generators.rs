//! The Applications that an ApplicationSet generates.

use globset::{GlobBuilder, GlobMatcher};
use itertools::Itertools;
use serde_json::json;

use super::template::Templates;
use crate::base::error::{Error, InFile, Result};
use crate::base::value::{Value, ValueExt, merge_into, scalar_text};
use crate::base::yaml;
use crate::gitops::Resolver;
use crate::gitops::tree::{file_name, parent};

const MAX_APPLICATIONS: usize = 10_000;

/// The parameters of one Application, and the files that they were read from.
#[derive(Clone)]
struct Parameters {
    values: Value,
    files: Vec<String>,
}

struct Generators<'a> {
    resolver: &'a Resolver,
    templates: Templates<'a>,
}

/// Each Application, with the files that gave its parameters.
pub fn applications(resolver: &Resolver, spec: &Value) -> Result<Vec<(Value, Vec<String>)>> {
    let generators = Generators { resolver, templates: Templates { resolver, is_go: spec["goTemplate"] == true } };
    let mut applications = Vec::new();
    for generator in spec["generators"].items() {
        let mut template = spec["template"].clone();
        let own = generator.entries().find_map(|(_, settings)| settings.get("template"));
        own.inspect(|own| merge_into(&mut template, own));
        let all = generators.generate(generator)?;
        let both = json!([template, spec["templatePatch"].text()]);
        for (rendered, parameters) in generators.fill_in(&both, &all)?.into_iter().zip(all) {
            let mut body = rendered[0].clone();
            let patch = yaml::parse_first(rendered[1].text()).in_file("templatePatch")?.value;
            patch.is_object().then(|| merge_into(&mut body, &patch));
            applications.push((body, parameters.files));
        }
    }
    Ok(applications)
}

impl Generators<'_> {
    fn fill_in(&self, template: &Value, all: &[Parameters]) -> Result<Vec<Value>> {
        self.templates.fill_in(template, &all.iter().map(|parameters| &parameters.values).collect_vec())
    }

    fn generate(&self, generator: &Value) -> Result<Vec<Parameters>> {
        let (kind, settings) = (generator.entries().find(|(kind, _)| *kind != "selector"))
            .ok_or_else(|| Error::new("one of its generators is empty"))?;
        let mut all = match kind.as_str() {
            "list" => {
                let more = yaml::parse_first(settings["elementsYaml"].text()).in_file("elementsYaml")?.value;
                let elements = settings["elements"].items().iter().chain(more.items());
                elements.map(|element| Parameters { values: element.clone(), files: Vec::new() }).collect()
            }
            "git" => self.git(settings)?,
            "matrix" => self.matrix(settings["generators"].items())?,
            "merge" => self.merge(settings)?,
            _ => return Err(Error::new(format!("only Argo CD can run its `{kind}` generator"))),
        };
        all.retain(|parameters| is_selected(&generator["selector"], &parameters.values));
        Ok(all)
    }

    fn git(&self, settings: &Value) -> Result<Vec<Parameters>> {
        let (tree, is_files) = (&self.resolver.tree, settings["files"].is_truthy());
        let entries = settings[if is_files { "files" } else { "directories" }].items();
        let matchers = |is_excluding: bool| -> Result<Vec<GlobMatcher>> {
            let paths = entries.iter().filter(|it| (it["exclude"] == true) == is_excluding).map(|it| it["path"].text());
            // Argo CD finds files with `git ls-files`, where `*` matches a `/` too.
            let glob = |path| GlobBuilder::new(path).literal_separator(!is_files).build().in_file(path);
            paths.map(|path| Ok(glob(path)?.compile_matcher())).collect()
        };
        let (included, excluded) = (matchers(false)?, matchers(true)?);
        let folders_of =
            |file| std::iter::successors(Some(parent(file)), |it| Some(parent(it))).take_while(|it| !it.is_empty());
        let paths = match is_files {
            true => tree.files_below("").collect_vec(),
            false => tree
                .files_below("")
                .flat_map(folders_of)
                .filter(|it| !it.split('/').any(|it| it.starts_with('.')))
                .collect(),
        };
        let matches = |matchers: &[GlobMatcher], path: &str| matchers.iter().any(|matcher| matcher.is_match(path));
        let paths = paths.into_iter().sorted().dedup().filter(|it| matches(&included, it) && !matches(&excluded, it));
        let paths = paths.collect_vec();
        let (url, revision) = (settings["repoURL"].text(), scalar_text(&settings["revision"]));
        let fixed_part =
            |entry: &Value| parent(entry["path"].text().split(['*', '?', '[']).next().unwrap_or("")).to_owned();
        let mut signs = paths.iter().map(|path| (*path).to_owned()).take(1).chain(entries.iter().map(fixed_part));
        if !signs.any(|path| self.resolver.is_own(url, &revision, &path)) {
            return Err(Error::new(format!("not downloaded, and may hold releases: the files of {url}")));
        }
        let mut all = Vec::new();
        for path in paths {
            let content = if is_files { tree.document(path)? } else { Value::Null };
            for element in content.as_array().map_or(std::slice::from_ref(&content), Vec::as_slice) {
                let mut values = if element.is_object() { element.clone() } else { json!({}) };
                let own = self.path_parameters(path, is_files);
                let prefix = settings["pathParamPrefix"].as_str().filter(|prefix| !prefix.is_empty());
                merge_into(&mut values, &prefix.map_or(own.clone(), |prefix| json!({prefix: own})));
                all.push(Parameters { values, files: Vec::from_iter(is_files.then(|| path.to_owned())) });
            }
        }
        if settings["values"].is_truthy() {
            for (values, parameters) in self.fill_in(&settings["values"], &all)?.into_iter().zip(&mut all) {
                merge_into(&mut parameters.values, &json!({"values": values}));
            }
        }
        Ok(all)
    }

    fn path_parameters(&self, path: &str, is_file: bool) -> Value {
        let folder = if is_file { parent(path) } else { path };
        let mut parts = json!({"basename": file_name(folder), "basenameNormalized": normalized(file_name(folder))});
        if is_file {
            merge_into(
                &mut parts,
                &json!({"filename": file_name(path), "filenameNormalized": normalized(file_name(path))}),
            );
        }
        if self.templates.is_go {
            merge_into(&mut parts, &json!({"path": folder, "segments": folder.split('/').collect_vec()}));
            return json!({"path": parts});
        }
        let named = parts.entries().map(|(key, value)| (format!("path.{key}"), value.clone()));
        let segments = folder.split('/').enumerate().map(|(index, name)| (format!("path[{index}]"), name.into()));
        named.chain(segments).chain([("path".to_owned(), folder.into())]).collect()
    }

    /// The second generator may use the parameters of the first.
    fn matrix(&self, generators: &[Value]) -> Result<Vec<Parameters>> {
        let [first, second] = generators else { return Err(Error::new("a matrix needs exactly two generators")) };
        let (firsts, mut all) = (self.generate(first)?, Vec::new());
        let mut second = second.clone();
        // Its own `values` need its own parameters, which are not known yet.
        let own_values = second.pointer_mut("/git/values").map(Value::take);
        for (mut second, first) in self.fill_in(&second, &firsts)?.into_iter().zip(&firsts) {
            second.pointer_mut("/git/values").zip(own_values.clone()).into_iter().for_each(|(at, values)| *at = values);
            for mut parameters in self.generate(&second)? {
                merge_into(&mut parameters.values, &first.values);
                parameters.files.extend(first.files.iter().cloned());
                all.push(parameters);
            }
            if all.len() > MAX_APPLICATIONS {
                return Err(Error::new(format!("it generates more than the limit of {MAX_APPLICATIONS} Applications")));
            }
        }
        Ok(all)
    }

    fn merge(&self, settings: &Value) -> Result<Vec<Parameters>> {
        let key = |parameters: &Parameters| {
            settings["mergeKeys"].items().iter().map(|key| lookup(&parameters.values, key.text())).collect_vec()
        };
        let mut generated = settings["generators"].items().iter().map(|generator| self.generate(generator));
        let mut all = generated.next().transpose()?.unwrap_or_default();
        for other in generated.flatten_ok().collect::<Result<Vec<_>>>()? {
            for parameters in all.iter_mut().filter(|parameters| key(parameters) == key(&other)) {
                merge_into(&mut parameters.values, &other.values);
                parameters.files.extend(other.files.iter().cloned());
            }
        }
        Ok(all)
    }
}

/// A parameter by its flat name, such as `cluster.name` or `hosts.0`.
pub fn lookup(parameters: &Value, name: &str) -> Option<String> {
    let value = parameters.get(name).or_else(|| parameters.get(name.parse::<usize>().ok()?));
    let nested = || {
        name.match_indices('.').find_map(|(dot, _)| {
            let inner = parameters.get(&name[..dot]).or_else(|| parameters.get(name[..dot].parse::<usize>().ok()?))?;
            lookup(inner, &name[dot + 1..])
        })
    };
    value.filter(|value| !value.is_object() && !value.is_array()).map(scalar_text).or_else(nested)
}

fn is_selected(selector: &Value, parameters: &Value) -> bool {
    let holds = |expression: &Value| {
        let value = lookup(parameters, expression["key"].text());
        let is_listed = expression["values"].items().iter().any(|listed| value == Some(scalar_text(listed)));
        match expression["operator"].text() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => value.is_some(),
            _ => value.is_none(),
        }
    };
    selector["matchLabels"].entries().all(|(key, value)| lookup(parameters, key) == Some(scalar_text(value)))
        && selector["matchExpressions"].items().iter().all(holds)
}

fn normalized(name: &str) -> String {
    let name = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    name.trim_matches(['-', '.']).to_owned()
}
