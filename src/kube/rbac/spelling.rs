//! Words in a rule that the API server accepts, but that no request ever has.

use super::Resource;

/// Verbs that the server checks, though no resource lists them.
const SPECIAL_VERBS: [&str; 9] = ["*", "use", "bind", "escalate", "impersonate", "approve", "sign", "attest", "proxy"];

/// One slip of the fingers apart, or two in a long word, whatever the case.
pub fn is_slip(written: &str, right: &str) -> bool {
    let allowed = if right.len() < 10 { 1 } else { 2 };
    written.len().abs_diff(right.len()) <= allowed && strsim::osa_distance(&written.to_lowercase(), right) <= allowed
}

/// The verb that was meant, if this one is a mistake. Programs may check verbs of their own, so most are not.
pub fn intended_verb(verb: &str) -> Option<&'static str> {
    let standard = Resource::find("", "pods").into_iter().flat_map(Resource::verbs);
    let mut known = standard.chain(SPECIAL_VERBS);
    match verb {
        _ if known.clone().any(|right| right == verb) => None,
        "post" => Some("create"),
        "put" | "edit" | "replace" => Some("update"),
        "read" | "describe" => Some("get"),
        "all" => Some("*"),
        _ => known.find(|right| *right != "*" && is_slip(verb, right)),
    }
}

/// The built-in group that was meant, if no API can have this one.
pub fn intended_group(group: &str) -> Option<&'static str> {
    if Resource::is_built_in_group(group) || matches!(group, "*" | "extensions") {
        return None;
    }
    let stem = group.split('/').next().unwrap_or(group);
    if matches!(stem, "core" | "v1" | "core.k8s.io") {
        return Some("");
    }
    let is_meant = |right: &&str| {
        let first_label = right.split('.').next().unwrap_or(right);
        let is_cut_short = stem.strip_suffix(".k8s.io").unwrap_or(stem) == first_label;
        // Sibling projects have groups such as `networking.x-k8s.io` and `networking.gke.io`.
        let may_be_slip = !stem.contains('.') || (stem.ends_with(".k8s.io") && first_label.len() > 5);
        stem == *right || (is_cut_short && first_label != "autoscaling") || (may_be_slip && is_slip(stem, right))
    };
    Resource::all().iter().map(|known| known.group).filter(|right| !right.is_empty()).find(is_meant)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_mistakes_from_the_words_of_other_apis() {
        let verbs = ["wacth", "GET", "post", "use", "deletecollection", "backup"].map(intended_verb);
        assert_eq!(verbs, [Some("watch"), Some("get"), Some("create"), None, None, None]);
        let mistakes = ["core", "apps/v1", "app", "rbac", "cordination.k8s.io", "batch.k8s.io"].map(intended_group);
        assert_eq!(
            mistakes,
            ["", "apps", "apps", "rbac.authorization.k8s.io", "coordination.k8s.io", "batch"].map(Some)
        );
        for group in ["", "metrics.k8s.io", "autoscaling.k8s.io", "networking.x-k8s.io", "apps.openshift.io"] {
            assert_eq!(intended_group(group), None, "{group}");
        }
    }
}
