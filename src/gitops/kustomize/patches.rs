//! Patches over a chart's output, as Flux's `postRenderers` and helmfile's patches apply them.

use std::sync::Arc;

use serde_json::json;

use crate::base::error::InFile;
use crate::base::process;
use crate::base::value::{Value, digest};
use crate::gitops::programs::Program;
use crate::gitops::{Patches, Resolver};

/// Each step has the fields of a kustomization, with its patches inline. None if there are no steps.
pub fn patches(resolver: &Resolver, steps: Vec<Value>) -> Option<Patches> {
    let (programs, digest) = (resolver.programs.clone(), digest(steps.iter().map(Value::to_string)));
    let has_steps = !steps.is_empty();
    let apply = move |manifests: &str| {
        let folder = process::temp_dir()?;
        steps.iter().try_fold(manifests.to_owned(), |manifests, step| {
            let mut kustomization = step.clone();
            kustomization["resources"] = json!(["manifests.yaml"]);
            for (name, content) in [("manifests.yaml", manifests), ("kustomization.yaml", kustomization.to_string())] {
                std::fs::write(folder.path().join(name), content).in_file(name)?;
            }
            programs.run(Program::Kustomize, &["build".as_ref(), folder.path().as_os_str()], |command| command)
        })
    };
    has_steps.then(|| Patches { digest, apply: Arc::new(apply), takes_crds: false, takes_hooks: true })
}
