//! Runs the user's post-renderer. We start it ourselves, since Helm 4 takes only a plugin.

use std::sync::Arc;

use itertools::Itertools;

use super::documents::{self, Documents};
use super::failure::aborted;
use crate::base::error::{Error, Result};
use crate::kube::manifest::{Manifest, Objects, split_documents};
use crate::render::{Failure, Helm};

/// Rewrites a stream of YAML documents.
pub type Rewrite = Arc<dyn Fn(&str) -> Result<String> + Send + Sync>;

#[derive(Clone)]
pub struct PostRender {
    pub rewrite: Rewrite,
    /// Otherwise the files of `crds/` pass by.
    pub takes_crds: bool,
    pub takes_hooks: bool,
}

/// As `helm --post-renderer` runs it: `crds/` passes by, and in Helm 3 so do hooks. None for an empty command.
pub fn post_render_program(command: Vec<String>, helm: &Helm) -> Option<PostRender> {
    let (program, timeout) = (command.first()?.clone(), helm.timeout);
    let rewrite: Rewrite = Arc::new(move |input| {
        let failed = |cause: &dyn std::fmt::Display| Error::new(format!("{program}: {cause}"));
        let output = crate::base::process::run(duct::cmd(&program, &command[1..]).stdin_bytes(input), timeout)
            .map_err(|cause| failed(&cause))?;
        if !output.status.success() {
            return Err(failed(&format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr))));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    });
    Some(PostRender { rewrite, takes_crds: false, takes_hooks: helm.major >= 4 })
}

pub fn apply(post_render: Option<&PostRender>, objects: Objects, documents: &Documents) -> Result<Objects, Failure> {
    let Some(PostRender { rewrite, takes_crds, takes_hooks }) = post_render else { return Ok(objects) };
    let failed = |cause: &dyn std::fmt::Display| aborted(format!("the post-renderer {cause}"));
    let (mut result, given): (Objects, Objects) = objects
        .into_iter()
        .partition(|object| (object.hook.is_some() && !takes_hooks) || (object.is_in_crds_folder() && !takes_crds));
    let texts = given.iter().unique_by(|object| Arc::as_ptr(&object.document));
    let input: String =
        texts.map(|object| format!("---\n# Source: {}\n{}\n", object.template, object.document)).collect();
    let output = rewrite(&input).map_err(|cause| failed(&cause))?;
    let failed = |cause: &dyn std::fmt::Display| failed(&format!("printed no valid objects: {cause}"));
    for text in split_documents(&output) {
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
