//! The images that containers run.

use super::{Impact, Observation};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::schema::BuiltInKind;
use crate::rules::{Check, Rule, Severity};

pub static IMAGE_CHANGED: Rule = Rule {
    id: "image-changed",
    severity: Severity::Warning,
    since: 1,
    summary: "A container runs another image",
    breaks: "Behind a mirror or an allow-list, an image from another repository cannot be pulled. \
        A new tag alone is a safe change, not a finding.",
    example: "image: registry.example/app:1.2   # was docker.io/example/app:1.2",
    fix: "Name the new repository in the release notes.",
    check: Check::Raised,
};

fn images(object: &Manifest) -> Vec<(&str, &Value)> {
    let workloads = object.workloads();
    let mut images: Vec<_> =
        workloads.iter().flat_map(|workload| workload.containers()).map(|c| (c.name(), &c.body["image"])).collect();
    // An operator starts the containers of a custom resource, whose spec or its parts name their images.
    if !BuiltInKind::owns_group(object.group()) {
        let spec = &object.body["spec"];
        let parts = [("spec", spec)].into_iter().chain(spec.entries().map(|(key, part)| (key.as_str(), part)));
        let named = parts.filter_map(|(name, part)| Some((name, part.get("image").or(part.get("imageName"))?)));
        images.extend(named.filter(|(_, image)| image.is_string()));
    }
    images
}

/// The numbers that a tag starts with.
fn numbers(image: &str) -> Vec<u64> {
    let tag = split(image).1.trim_start_matches('v');
    let start = tag.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or("");
    let is_commit = tag[start.len()..].starts_with(|c: char| c.is_ascii_hexdigit());
    start.split('.').map_while(|number| number.parse().ok()).filter(|_| !is_commit).collect()
}

/// A year or a build number is no major version.
pub fn major_step(old: &str, new: &str) -> Option<(u64, u64)> {
    Some((*numbers(old).first()?, *numbers(new).first()?)).filter(|(old, new)| old != new && *old < 1000)
}

/// The repository, and the tag or digest.
fn split(image: &str) -> (&str, &str) {
    let name_start = image.rfind('/').map_or(0, |slash| slash + 1);
    image[name_start..]
        .find([':', '@'])
        .map_or((image, ""), |at| (&image[..name_start + at], &image[name_start + at + 1..]))
}

/// Docker Hub's names, written in full or not, are the same repository.
fn canonical(repository: &str) -> &str {
    let short = repository.strip_prefix("docker.io/").unwrap_or(repository);
    short.strip_prefix("library/").unwrap_or(short)
}

/// The containers that run another image now.
pub fn changed<'a>(old: &'a Manifest, new: &'a Manifest) -> Vec<(&'a str, &'a str, &'a Value)> {
    let before = images(old);
    let change = |(container, field): (&'a str, &'a Value)| {
        let was = before.iter().find(|(name, _)| *name == container)?.1.text();
        (was != field.text()).then_some((container, was, field))
    };
    images(new).into_iter().filter_map(change).collect()
}

pub fn compare(old: &Manifest, new: &Manifest, found: &mut Vec<Observation>) {
    for (container, was, field) in changed(old, new) {
        let ((old_repository, old_tag), (new_repository, new_tag)) = (split(was), split(field.text()));
        let message = if old_repository == new_repository && !old_tag.is_empty() && !new_tag.is_empty() {
            format!("container \"{container}\" runs {new_repository} {new_tag} instead of {old_tag}")
        } else {
            format!("container \"{container}\" runs {} instead of {was}", field.text())
        };
        let (before, now) = (numbers(was), numbers(field.text()));
        let is_downgrade =
            old_repository == new_repository && !now.is_empty() && before.len() == now.len() && now < before;
        found.push(if is_downgrade {
            Observation::at(
                &IMAGE_CHANGED,
                Impact::Risky,
                new,
                field,
                container,
                format!("{message}, which is a downgrade"),
            )
        } else if canonical(old_repository) == canonical(new_repository) {
            // A container may be named after its release, so a safe change goes by the image.
            Observation::at(&IMAGE_CHANGED, Impact::Safe, new, field, new_repository, message)
        } else {
            Observation::at(&IMAGE_CHANGED, Impact::Risky, new, field, container, message)
                .because("Mirrors, pull secrets and allow-lists have to know the new repository.")
        });
    }
}
