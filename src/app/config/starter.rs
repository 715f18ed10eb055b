//! The files that `init` writes: a short config, and the JSON Schema that it names.

use itertools::Itertools;
use schemars::generate::SchemaSettings;

use super::settings::{CONFIG_FILE, CONFIG_VERSION, Settings};
use crate::base::value::Value;

pub const SCHEMA_FILE: &str = "chartgate.schema.json";

const HINTS: &str = "
# The defaults and each ci/*-values.yaml are cases already. To add more:
# cases:
#   ha:
#     values: {replicaCount: 3}
";

/// Draft 7 is the newest that every YAML editor reads.
pub fn schema() -> String {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Settings>();
    schema.insert("title".to_owned(), CONFIG_FILE.into());
    format!("{:#}\n", schema.as_value())
}

/// Without quotes where every YAML version reads the same text.
fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=".contains(c))
        && crate::base::yaml::parse_first(text).is_ok_and(|document| document.value == text);
    if is_word { text.to_owned() } else { Value::from(text).to_string() }
}

/// Has the settings that `init` can be given.
pub fn starter(settings: &Settings) -> String {
    let mut text = format!("# yaml-language-server: $schema={SCHEMA_FILE}\nversion: {CONFIG_VERSION}\n");
    if let Some(rule_set) = settings.rule_set {
        text += &format!(
            "# Rules and derived cases of a later chartgate only warn until you raise this.\nruleSet: {rule_set}\n"
        );
    }
    let lists = [
        ("paths", &settings.paths),
        ("namespaces", &settings.namespaces),
        ("releases", &settings.releases),
        ("apiVersions", &settings.api_versions),
        ("valuesFiles", &settings.values_files),
        ("set", &settings.set),
        ("postRenderer", &settings.post_renderer),
    ];
    for (key, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        text += &format!("{key}: [{}]\n", items.iter().map(|item| scalar(item)).join(", "));
    }
    let singles = [
        ("kubeVersion", settings.kube_version.as_deref().map(scalar)),
        ("explore", settings.explore.filter(|explore| !explore).map(|explore| explore.to_string())),
        ("budget", settings.budget.map(|budget| budget.to_string())),
    ];
    text.extend(singles.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}\n", value?))));
    text + HINTS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_texts_read_back_as_they_were() {
        let texts =
            ["no", "y", "1.30", "a: b", "a #b", "x={1,2}", "null", "it's \"so\"", "*", "charts/a"].map(String::from);
        let settings = Settings { set: texts.to_vec(), kube_version: Some("1.30".to_owned()), ..Settings::default() };
        let text = starter(&settings);
        let read: Settings = crate::base::yaml::from_str(&text).unwrap();
        assert_eq!((read.set, read.kube_version), (settings.set, settings.kube_version));
    }
}
