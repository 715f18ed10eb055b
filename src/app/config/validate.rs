//! What the types of the config cannot say.

use std::collections::BTreeMap;

use super::files::{Folder, read_text};
use super::settings::{CaseSettings, ProgramSetting, Settings};
use crate::base::value::{FieldPath, Step, Value};
use crate::kube::admission::{self, Policy};
use crate::kube::manifest::parse_file;
use crate::kube::rbac::{PolicyRule, Query};
use crate::render::DEFAULT_CASE;
use crate::rules::{self, Need};

/// The key at fault, and why.
type Checked = Result<(), (FieldPath, String)>;

fn check_name(name: &str, what: &str, longest: usize, also: &str) -> Result<String, String> {
    let is_inner = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_valid = name.len() <= longest && name.starts_with(is_inner) && name.ends_with(is_inner);
    if is_valid && name.chars().all(|c| is_inner(c) || also.contains(c)) {
        return Ok(name.to_owned());
    }
    Err(format!("{name:?} is not a {what}: use up to {longest} lower-case letters, digits and inner dashes"))
}

pub fn check_namespace(name: &str) -> Result<String, String> {
    check_name(name, "namespace", 63, "-")
}

pub fn check_release(name: &str) -> Result<String, String> {
    check_name(name, "release name", 53, "-.")
}

pub fn check_kube_version(version: &str) -> Result<String, String> {
    let is_version = version.contains('.') && crate::base::version::satisfies(version, ">=0.0.0-0").is_some();
    if is_version { Ok(version.to_owned()) } else { Err(format!("{version:?} is not a version such as 1.34.0")) }
}

fn check_rule(id: &str) -> Result<(), String> {
    if rules::by_id(id).is_some() {
        return Ok(());
    }
    let nearest = rules::all().min_by_key(|rule| strsim::levenshtein(rule.id, id)).map_or("", |rule| rule.id);
    Err(format!("unknown rule `{id}`; did you mean `{nearest}`? `chartgate rules` lists them"))
}

fn below(path: &[Step], keys: &[&str]) -> FieldPath {
    path.iter().cloned().chain(keys.iter().map(|key| Step::Key((*key).to_owned()))).collect()
}

fn each<T, U>(
    path: &[Step],
    key: &str,
    items: impl IntoIterator<Item = T>,
    mut check: impl FnMut(T) -> Result<U, String>,
) -> Checked {
    let at = |index: usize| [below(path, &[key]), vec![Step::Index(index)]].concat();
    items
        .into_iter()
        .enumerate()
        .try_for_each(|(index, item)| check(item).map(drop).map_err(|cause| (at(index), cause)))
}

/// Checks the settings, reads their role files and notes the lines of their suppressions.
pub fn complete(settings: &mut Settings, config: &Folder, line: &dyn Fn(&[Step]) -> Option<usize>) -> Checked {
    each(&[], "paths", &settings.paths, |path| config.resolve(path).map_err(|cause| cause.to_string()))?;
    complete_section(settings, &[], config, line)?;
    for (name, chart) in &mut settings.charts {
        let path = below(&[], &["charts", name]);
        chart.line = line(&path);
        let top_level = [
            ("version", chart.version.is_some()),
            ("ruleSet", chart.rule_set.is_some()),
            ("paths", !chart.paths.is_empty()),
            ("exclude", !chart.exclude.is_empty()),
            ("snapshots", chart.snapshots.is_some()),
            ("charts", !chart.charts.is_empty()),
            ("plan", chart.plan != Default::default()),
        ];
        if let Some((key, _)) = top_level.into_iter().find(|(_, is_set)| *is_set) {
            return Err((below(&path, &[key]), format!("`{key}` belongs at the top level")));
        }
        complete_section(chart, &path, config, line)?;
    }
    Ok(())
}

fn complete_section(
    settings: &mut Settings,
    path: &[Step],
    config: &Folder,
    line: &dyn Fn(&[Step]) -> Option<usize>,
) -> Checked {
    let shared = CaseSettings {
        values_files: settings.values_files.clone(),
        set: settings.set.clone(),
        namespaces: settings.namespaces.clone(),
        kube_version: settings.kube_version.clone(),
        ..CaseSettings::default()
    };
    check_case(&shared, path, config)?;
    each(path, "kubeVersions", &settings.kube_versions, |version| check_kube_version(version))?;
    let resolve = |name: &String| config.resolve(name).map_err(|cause| cause.to_string());
    each(path, "crds", &settings.crds, resolve)?;
    each(path, "help", settings.help.values(), resolve)?;
    if let Some(ProgramSetting::Folder(folder)) = &settings.program {
        each(path, "program", [folder], resolve)?;
    }
    each(path, "releases", &settings.releases, |name| check_release(name))?;
    if settings.cases.contains_key(DEFAULT_CASE) {
        return Err((
            below(path, &["cases", DEFAULT_CASE]),
            "`default` is the name of the chart's own values; choose another".to_owned(),
        ));
    }
    check_cases(&settings.cases, &below(path, &["cases"]), config)?;
    if let Some(matrix) = &settings.matrix {
        for (axis, variants) in &matrix.axes {
            let path = below(path, &["matrix", "axes", axis]);
            if variants.is_empty() {
                return Err((path, format!("the axis `{axis}` has no variants")));
            }
            check_cases(variants, &path, config)?;
        }
        each(&below(path, &["matrix"]), "exclude", &matrix.exclude, |entry| {
            let is_unknown = |(axis, variant): &(&String, &String)| {
                !matrix.axes.get(*axis).is_some_and(|known| known.contains_key(*variant))
            };
            match entry.iter().find(is_unknown) {
                Some((axis, variant)) => Err(format!("there is no axis `{axis}` with a variant `{variant}`")),
                None if entry.is_empty() => Err("an empty entry would exclude everything".to_owned()),
                None => Ok(()),
            }
        })?;
    }
    for id in settings.severity.keys() {
        check_rule(id).map_err(|cause| (below(path, &["severity", id]), cause))?;
    }
    each(path, "external", &settings.external, |name| {
        name.find('/').ok_or(format!("expected Kind/name, found {name:?}"))
    })?;
    each(path, "suppress", settings.suppress.iter_mut().enumerate(), |(index, suppression)| {
        suppression.line = line(&[below(path, &["suppress"]), vec![Step::Index(index)]].concat());
        check_rule(&suppression.rule)?;
        if suppression.reason.trim().is_empty() { Err("a suppression needs a reason".to_owned()) } else { Ok(()) }
    })?;
    for (index, assertion) in settings.assert.iter_mut().enumerate() {
        let path = [below(path, &["assert"]), vec![Step::Index(index)]].concat();
        assertion.line = line(&path);
        assertion.compile().map_err(|(key, cause)| (below(&path, &[key]), cause))?;
    }
    settings.admission =
        policies_in(&settings.policies, config).map_err(|cause| (below(path, &["policies"]), cause))?;
    settings.needs.iter_mut().enumerate().try_for_each(|(index, need)| {
        let path = [below(path, &["needs"]), vec![Step::Index(index)]].concat();
        need.line = line(&path);
        complete_need(need, &path, config)
    })
}

fn complete_need(need: &mut Need, path: &[Step], config: &Folder) -> Checked {
    if !need.workload.contains(['/', '*']) {
        let cause = format!("expected Kind/name, such as Deployment/*-controller, found {:?}", need.workload);
        return Err((below(path, &["workload"]), cause));
    }
    each(path, "can", &need.can, |text| Query::parse(text))?;
    each(path, "cannot", &need.cannot, |text| Query::parse(text))?;
    let check_setting = |text: &String, is_flag: bool, form: &str| {
        let name = text.split('=').next().unwrap_or("");
        let is_word = !name.trim_start_matches('-').is_empty() && !name.contains(char::is_whitespace);
        let is_valid = is_word && name.starts_with('-') == is_flag;
        is_valid.then_some(()).ok_or_else(|| format!("expected {form} or {form}=value, found {name:?}"))
    };
    each(path, "env", &need.env, |text| check_setting(text, false, "NAME"))?;
    each(path, "flags", &need.flags, |text| check_setting(text, true, "--name"))?;
    match &need.role_file {
        Some(file) => need.roles = roles_in(file, config).map_err(|cause| (below(path, &["roleFile"]), cause))?,
        None if [&need.can, &need.cannot, &need.env, &need.flags].iter().all(|list| list.is_empty()) => {
            return Err((path.to_vec(), "a need has to have `can`, `cannot`, `env`, `flags` or `roleFile`".to_owned()));
        }
        None => {}
    }
    Ok(())
}

fn roles_in(file: &str, config: &Folder) -> Result<Vec<Value>, String> {
    let text = config.resolve(file).and_then(|path| read_text(&path)).map_err(|cause| cause.to_string())?;
    let documents = crate::base::yaml::parse_all(&text).map_err(|error| error.in_file(file).to_string())?;
    let has_rules = |object: &Value| PolicyRule::all_in(object).any(|rule| rule.targets().next().is_some());
    let roles: Vec<Value> = documents.into_iter().map(|document| document.value).filter(has_rules).collect();
    if roles.is_empty() { Err(format!("{file} has no Role or ClusterRole with rules")) } else { Ok(roles) }
}

fn policies_in(places: &[String], config: &Folder) -> Result<Vec<Policy>, String> {
    let mut objects = Vec::new();
    for place in places {
        let root = config.resolve(place).map_err(|cause| cause.to_string())?;
        let is_manifest = |file: &std::path::Path| {
            file.is_file()
                && (file == root
                    || file.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|own| end == *own)))
        };
        for file in
            walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten().filter(|own| is_manifest(own.path()))
        {
            let read = config.resolve(&file.path().to_string_lossy()).and_then(|file| read_text(&file));
            let (shown, text) = (crate::base::paths::shown(file.path()), read.map_err(|cause| cause.to_string())?);
            let found = parse_file(&shown, &text).map_err(|error| error.in_file(&shown).to_string())?;
            objects.extend(found.iter().map(|object| (shown.clone(), object.body.clone())));
        }
    }
    let policies = admission::policies(&objects)?;
    if policies.is_empty() && !places.is_empty() {
        return Err(format!("there is no ValidatingAdmissionPolicy in {}", places.join(", ")));
    }
    Ok(policies)
}

fn check_cases(cases: &BTreeMap<String, CaseSettings>, path: &[Step], config: &Folder) -> Checked {
    cases.iter().try_for_each(|(name, case)| check_case(case, &below(path, &[name]), config))
}

fn check_case(case: &CaseSettings, path: &[Step], config: &Folder) -> Checked {
    each(path, "valuesFiles", &case.values_files, |file| config.resolve(file).map_err(|cause| cause.to_string()))?;
    each(path, "set", &case.set, |text| crate::render::check_flag(&crate::render::ValuesSource::Set(text.clone())))?;
    each(path, "lookup", &case.lookup, |object| {
        let has = |key: &str| object.get(key).is_some_and(Value::is_string);
        let is_named = object.get("metadata").is_some_and(|metadata| metadata["name"].is_string());
        (has("apiVersion") && has("kind") && is_named)
            .then_some(())
            .ok_or("an object needs apiVersion, kind and metadata.name".to_owned())
    })?;
    each(path, "namespaces", &case.namespaces, |name| check_namespace(name))?;
    each(path, "kubeVersion", &case.kube_version, |version| check_kube_version(version))
}
