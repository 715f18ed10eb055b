//! Which of a release's objects exist while one of its hooks runs.

use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;

/// Why an object is not there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    NotYetInstalled,
    AlreadyUninstalled,
    LaterHook,
    OtherEvent,
    DeletedHook,
}

impl Absence {
    pub fn text(self) -> &'static str {
        match self {
            Self::NotYetInstalled => "which is no hook, so helm creates it only afterwards",
            Self::AlreadyUninstalled => "which is no hook, so helm has deleted it by then",
            Self::LaterHook => "a hook that helm creates only afterwards, going by weight and then by name",
            Self::OtherEvent => "a hook of other events, which helm has not created by then",
            Self::DeletedHook => "a hook that helm has deleted by then, as `hook-succeeded` asks",
        }
    }
}

fn annotation<'a>(object: &'a Manifest, name: &str) -> &'a str {
    object.body["metadata"]["annotations"][name].text()
}

pub fn is_deleted_on_success(object: &Manifest) -> bool {
    object.hook.is_some() && annotation(object, "helm.sh/hook-delete-policy").contains("hook-succeeded")
}

/// `earlier` is over whenever `event` comes.
fn precedes(earlier: &str, event: &str) -> bool {
    match earlier {
        "pre-install" => event != earlier,
        "post-install" => !event.ends_with("-install"),
        _ => earlier.strip_prefix("pre-").is_some_and(|action| event.strip_prefix("post-") == Some(action)),
    }
}

/// None if `needed` exists while `hook`, a Job or Pod, runs for the event.
pub fn absence(needed: &Manifest, hook: &Manifest, event: &str) -> Option<Absence> {
    let Some(own) = &needed.hook else {
        return match event {
            "pre-install" if !needed.is_in_crds_folder() => Some(Absence::NotYetInstalled),
            "post-delete" if annotation(needed, "helm.sh/resource-policy") != "keep" => {
                Some(Absence::AlreadyUninstalled)
            }
            _ => None,
        };
    };
    let is_same_event = |other: &String| other == event || (other.starts_with("test") && event.starts_with("test"));
    let is_in_event = own.events.iter().any(is_same_event);
    let is_from_before = own.events.iter().any(|earlier| precedes(earlier, event));
    // At equal weight and name, every kind that a pod can need comes before the pod's.
    let comes_first = hook.hook.as_ref().is_some_and(|other| (own.weight, &needed.name) <= (other.weight, &hook.name));
    match (is_in_event, is_from_before) {
        (true, _) if comes_first => None,
        (_, true) if !is_deleted_on_success(needed) => None,
        (true, _) => Some(Absence::LaterHook),
        (false, true) => Some(Absence::DeletedHook),
        (false, false) => Some(Absence::OtherEvent),
    }
}
