//! One `helm template` process for one case.

use std::path::Path;

use super::documents::{self, Documents};
use super::{Helm, arguments, failure};
use crate::kube::manifest::{self, Objects};
use crate::render::{Case, Failure};

/// Without the objects of `crds/`, which no case changes.
pub fn render(helm: &Helm, chart: &Path, case: &Case, documents: &Documents) -> Result<Objects, Failure> {
    let output = helm.run(arguments::template(case, chart)).map_err(|cause| failure::aborted(cause.to_string()))?;
    if output.status.code().is_none() {
        return Err(failure::aborted(format!("helm was killed ({})", output.status)));
    }
    if !output.status.success() {
        return Err(failure::parse(&String::from_utf8_lossy(&output.stderr)));
    }
    // Even for a chart without templates, helm prints a newline.
    if output.stdout.is_empty() {
        return Err(failure::aborted("helm printed nothing"));
    }
    let text = String::from_utf8_lossy(&output.stdout);
    let mut objects = Vec::new();
    for (template, document) in manifest::split_stream(&text) {
        let parsed = documents.parse(template, document);
        if template.is_empty() {
            return Err(failure::aborted("helm printed something other than manifests"));
        }
        objects.extend(
            parsed.map_err(|cause| failure::aborted(format!("the output of {template} cannot be read: {cause}")))?,
        );
    }
    documents::sort(&mut objects);
    Ok(objects)
}
