//! Rules about what an API server takes, by its version and by the definitions of custom resources.

mod invalid_custom_resource;
mod refused_object;
pub mod unserved_api;

use super::{Claim, Fault, Lack, Rule, Severity, Site, Weight};
use crate::base::value::Step;
use crate::kube::manifest::Manifest;
use crate::kube::schema::{Breach, Violation};
use crate::render::origin::value_at;

pub const RULES: &[&Rule] =
    &[&refused_object::RULE, &unserved_api::RULE, &unserved_api::DEPRECATED, &invalid_custom_resource::RULE];

fn fault_of(object: &Manifest, violation: &Violation) -> Fault {
    let site = |path: &[_]| Site::path(object, [&object.root, path].concat());
    let (severity, consequence) = match violation.breach {
        Breach::RefusedByApply => (
            Severity::Error,
            "Helm 4 and every other server-side apply refuse the object; Helm 3 installs it without that part",
        ),
        Breach::Empty => (Severity::Warning, super::objects::REFUSED),
        _ => (Severity::Error, super::objects::REFUSED),
    };
    let fault = Fault::new(severity, site(&violation.path), &violation.keys, &violation.message);
    let counterparts = violation.other.iter().map(|path| site(path)).collect();
    let claim = if [", but has to be a ", ", but has to be an "].iter().any(|words| violation.message.contains(words)) {
        Claim::Type
    } else {
        Claim::Form
    };
    let lack = first_absent_key(object, &violation.path).map(|key| Lack::of_name(&format!("{key}:"), Weight::Required));
    Fault { counterparts, lack, ..fault.consequence(consequence).fix(&violation.fix).claim(claim) }
}

fn first_absent_key<'p>(object: &Manifest, path: &'p [Step]) -> Option<&'p str> {
    path.iter().enumerate().find_map(|(depth, step)| match step {
        Step::Key(key) if value_at(&object.body, &path[..depth]).get(key).is_none() => Some(key.as_str()),
        _ => None,
    })
}
