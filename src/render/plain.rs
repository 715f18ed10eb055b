//! One `helm template` process for one case.

use std::path::{Path, PathBuf};

use super::documents::{self, Documents};
use super::{Helm, arguments, failure};
use crate::base::memo::Memo;
use crate::kube::manifest::{self, Objects};
use crate::render::{Case, Failure};

pub type Rendered = Result<Objects, Failure>;

/// Renders each case of each copy of a chart once, whichever thread asks first.
pub struct PlainRenders {
    helm: Helm,
    pub documents: Documents,
    known: Memo<(PathBuf, Case), Rendered>,
}

impl PlainRenders {
    pub fn new(helm: &Helm) -> Self {
        Self { helm: helm.clone(), documents: Documents::default(), known: Memo::default() }
    }

    pub fn of(&self, chart: &Path, case: &Case) -> Rendered {
        self.or_else(chart, case, || self.again(chart, case))
    }

    /// For a case that needs a copy of its own, which `render` makes.
    pub fn or_else(&self, chart: &Path, case: &Case, render: impl FnOnce() -> Rendered) -> Rendered {
        Rendered::clone(&self.known.get((chart.to_owned(), case.clone()), render))
    }

    pub fn again(&self, chart: &Path, case: &Case) -> Rendered {
        render(&self.helm, chart, case, &self.documents)
    }
}

/// Without the objects of `crds/`, which no case changes.
fn render(helm: &Helm, chart: &Path, case: &Case, documents: &Documents) -> Rendered {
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
