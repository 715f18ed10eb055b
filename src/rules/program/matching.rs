//! Which program a container runs, and whether its image is built from the source at hand.

use itertools::Itertools;

use crate::base::value::{Value, ValueExt};
use crate::base::version;
use crate::chart::source::git::Repository;
use crate::kube::container::{CommandLine, Environment};
use crate::kube::manifest::{Container, Manifest};
use crate::program::{Interface, Program};
use crate::render::Render;
use crate::rules::{Severity, WholeChart};

/// One container in one case, with the program that it runs.
pub struct Started<'a> {
    pub render: &'a Render,
    pub object: &'a Manifest,
    pub container: Container<'a>,
    pub line: &'a CommandLine<'a>,
    pub environment: &'a Environment<'a>,
    pub interface: &'a Interface,
    /// None for a saved help text.
    pub program: Option<&'a Program>,
}

/// The last part of the image's repository, and its tag.
pub fn name_and_tag(image: &Value) -> (&str, &str) {
    let last = image.text().split('@').next().and_then(|name| name.rsplit('/').next()).unwrap_or("");
    last.split_once(':').unwrap_or((last, ""))
}

/// An error only where the image is known to be built from this source: its tag floats, names this very commit, or is
/// above every release that git knows.
pub fn severity_for(image: &Value, program: Option<&Program>) -> Severity {
    let (Some(program), (_, tag)) = (program, name_and_tag(image)) else { return Severity::Error };
    let Ok(repository) = Repository::around(&program.root) else { return Severity::Warning };
    let is_at_head = |name: &str| repository.commit(name).is_ok_and(|commit| repository.commit("HEAD") == Ok(commit));
    let is_unreleased = || {
        let releases =
            repository.tags().into_iter().filter_map(|release| version::satisfies(tag, &format!(">{release}")));
        releases.dedup().collect_vec() == [true]
    };
    let is_current = matches!(tag, "main" | "master" | "nightly" | "edge")
        || is_at_head(tag)
        || is_at_head(&format!("v{tag}"))
        || is_unreleased();
    if is_current { Severity::Error } else { Severity::Warning }
}

fn runs(interface: &Interface, container: &Container, line: &CommandLine) -> bool {
    let (image, _) = name_and_tag(&container.body["image"]);
    let command = container.body["command"][0].text().rsplit('/').next().unwrap_or("");
    let own = line
        .flags
        .iter()
        .map(|flag| flag.name())
        .filter(|name| !interface.is_library_flag(name))
        .unique()
        .collect_vec();
    let shared = own.iter().filter(|name| interface.has_flag(name)).count();
    let is_named = interface.names.contains(image) || interface.names.contains(command) && shared > 0;
    // Many programs have the same few flags, so without a name it takes more of them.
    2 * shared >= own.len() && is_named || shared >= 4 && 4 * shared >= 3 * own.len()
}

/// Visits each distinct container whose program is known, the simplest case first.
pub fn for_each_started(chart: &WholeChart, mut visit: impl FnMut(&Started)) {
    let programs = chart.source.iter().flat_map(|source| &source.programs);
    if programs.clone().next().is_none() && chart.help.is_empty() {
        return;
    }
    let mut seen = rustc_hash::FxHashSet::default();
    for render in chart.sound_renders() {
        let Some(release) = chart.lab.release(render) else { continue };
        for workload in release.workloads.iter().filter(|own| seen.insert(std::ptr::from_ref(own.template))) {
            for container in workload.containers() {
                let line = CommandLine::of(&release, workload, &container);
                let is_for_image = |pattern: &String| {
                    crate::base::pattern::matcher([pattern]).is_match(container.body["image"].text())
                };
                let from_help =
                    chart.help.iter().find(|(pattern, _)| is_for_image(pattern)).map(|(_, own)| (own, None));
                let from_source = || {
                    programs
                        .clone()
                        .map(|own| (own.interface(), Some(own)))
                        .find(|(own, _)| runs(own, &container, &line))
                };
                if let Some((interface, program)) = from_help.or_else(from_source) {
                    let environment = Environment::of(&release, workload, &container);
                    visit(&Started {
                        render,
                        object: workload.object,
                        container,
                        line: &line,
                        environment: &environment,
                        interface,
                        program,
                    });
                }
            }
        }
    }
}
