//! What a saved manifest tells about the release that it is from.

use itertools::Itertools;

use crate::kube::manifest::{Manifest, Objects};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Installed {
    pub namespace: Option<String>,
    pub release: Option<String>,
    pub version: Option<String>,
    pub app_version: Option<String>,
}

fn label<'a>(object: &'a Manifest, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| object.body["metadata"]["labels"][key].as_str())
}

fn commonest<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    texts.counts().into_iter().max_by_key(|(text, count)| (*count, *text)).map(|(text, _)| text.to_owned())
}

impl Installed {
    /// Reads the labels that Helm recommends. Those of subcharts name other versions.
    pub fn of(objects: &Objects, chart: &str) -> Self {
        fn version<'a>(object: &'a Manifest, chart: &str) -> Option<&'a str> {
            let version = label(object, &["helm.sh/chart", "chart"])?.strip_prefix(chart)?.strip_prefix('-')?;
            version.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()).then_some(version)
        }
        let own = || objects.iter().filter(|object| !object.template.contains("/charts/"));
        // Roles and bindings are often put in kube-system or in watched namespaces.
        let at_home = objects.iter().filter(|object| !object.kind.starts_with("Role"));
        Self {
            namespace: commonest(at_home.filter_map(|object| object.namespace.as_deref())).or_else(|| {
                let subjects = objects.iter().filter_map(|object| object.body["subjects"].as_array()).flatten();
                commonest(subjects.filter_map(|subject| subject["namespace"].as_str()))
            }),
            release: commonest(own().filter_map(|object| label(object, &["app.kubernetes.io/instance", "release"]))),
            // A label cannot hold the `+` of build metadata.
            version: commonest(own().filter_map(|object| version(object, chart))).map(|text| text.replace('_', "+")),
            app_version: commonest(own().filter_map(|object| label(object, &["app.kubernetes.io/version"]))),
        }
    }
}
