//! Runs the user's post-renderer. We start it ourselves, since Helm 4 takes only a plugin.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::documents::{self, Documents};
use super::failure::aborted;
use crate::kube::manifest::{Manifest, Objects, split_documents};
use crate::render::Failure;

/// Hooks and `crds/` pass by it, as in Helm 3.
pub fn apply(
    command: &[String],
    objects: Objects,
    documents: &Documents,
    timeout: Duration,
) -> Result<Objects, Failure> {
    let Some((program, arguments)) = command.split_first() else { return Ok(objects) };
    let failed = |cause: &dyn std::fmt::Display| aborted(format!("the post-renderer {program}: {cause}"));
    let (mut result, given): (Objects, Objects) =
        objects.into_iter().partition(|object| object.hook.is_some() || object.is_in_crds_folder());
    let texts = given.iter().unique_by(|object| Arc::as_ptr(&object.document));
    let input: String =
        texts.map(|object| format!("---\n# Source: {}\n{}\n", object.template, object.document)).collect();
    let output = crate::base::process::run(duct::cmd(program, arguments).stdin_bytes(input), timeout)
        .map_err(|cause| failed(&cause))?;
    if !output.status.success() {
        return Err(failed(&format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr))));
    }
    for text in split_documents(&String::from_utf8_lossy(&output.stdout)) {
        let text =
            text.strip_prefix("# Source: ").map_or(text, |rest| rest.split_once('\n').map_or("", |(_, rest)| rest));
        // Most post-renderers drop the comment that names the template.
        let unplaced = documents.parse("", text).map_err(|cause| failed(&cause))?;
        let is_same = |object: &&Arc<Manifest>| {
            unplaced.first().is_some_and(|new| (&new.kind, &new.name) == (&object.kind, &object.name))
        };
        let template = given.iter().find(is_same).map_or("", |object| &object.template);
        result.extend(documents.parse(template, text).map_err(|cause| failed(&cause))?);
    }
    documents::sort(&mut result);
    Ok(result)
}
