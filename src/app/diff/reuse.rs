//! Whether `helm upgrade --reuse-values` works, which renders the new templates over the old defaults.

use itertools::Itertools;

use crate::app::Rendering;
use crate::base::error::Result;
use crate::base::value::{Value, ValueExt, values_path_text};
use crate::render::{CaseKind, FailureKind, Override, Render};
use crate::rules::Site;
use crate::rules::upgrade::rollout::UPGRADE_BLOCKED;
use crate::rules::upgrade::{Impact, Observation, values};

/// `base` is the new version's render of the user's values.
pub fn crash(old: &Rendering, new: &Rendering, base: &Render) -> Result<Option<Observation>> {
    let (before, chart) = (&old.loaded.chart.defaults, &new.loaded.chart);
    // Helm still gives a subchart its own defaults.
    let is_new_section = |(path, value): &(Vec<String>, &Value)| {
        let is_subchart = chart.dependencies.iter().any(|dependency| dependency.local_name() == path[0]);
        let has_parent = before.at(&path[..path.len() - 1]).is_some_and(Value::is_object);
        value.is_object() && has_parent && !is_subchart && before.at(path).is_none() && base.supplied.at(path).is_none()
    };
    let sections = values::keys(&chart.values).into_iter().filter(is_new_section).map(|(path, _)| path).collect_vec();
    if sections.is_empty() || base.result.is_err() {
        return Ok(None);
    }
    let absent = sections.iter().map(|path| Override::Value(path.clone(), Value::Null));
    let case = base.case.derive(base.case.overrides.iter().cloned().chain(absent).collect(), CaseKind::Derived);
    let failure = new.render(&[case])?.remove(0).result.err().filter(|failure| failure.kind == FailureKind::Crash);
    Ok(failure.map(|failure| {
        let named = sections.iter().map(|path| values_path_text(path)).find(|name| failure.message.contains(name));
        let what = named.map_or("a new section of values.yaml".to_owned(), |name| format!("the new section {name}"));
        let message = format!("`helm upgrade --reuse-values` fails, as a template reads below {what}");
        let site = failure.template.map_or(Site::Chart, |template| Site::Source { template, line: failure.line });
        Observation::new(&UPGRADE_BLOCKED, Impact::Risky, site, "reuse-values", message)
            .because("that flag keeps the old version's defaults, which lack it; a plain upgrade works")
            .mended_by("upgrade with --reset-then-reuse-values, or with your values file".to_owned())
    }))
}
