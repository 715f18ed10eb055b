use itertools::Itertools;

use super::matching::severity_for;
use super::site_of;
use crate::base::value::ValueExt;
use crate::kube::schema::{Definition, DefinitionSource, narrowings};
use crate::rules::objects::listed;
use crate::rules::{Check, Fault, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "program-crd",
    severity: Severity::Error,
    since: 2,
    summary: "The chart's copy of a CRD refuses or drops what the program's generated one takes",
    breaks: "The API server silently drops a field that the program reads, or refuses a resource that its documentation \
             shows. The CRDs in `config/crd/bases` are compared by meaning, so descriptions, order and labels do not \
             count. It is a warning unless the image is built from this source.",
    example: "# config/crd/bases has spec.maxSkew, and crds/ has not",
    fix: "Copy the generated CRD into the chart again.",
    check: Check::Chart(check),
};

/// A message names so many fields.
const MOST_NAMED: usize = 12;

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let renders = chart.sound_renders();
    let objects = renders.iter().flat_map(|render| render.objects().iter().map(move |object| (object, *render)));
    let copies = objects
        .clone()
        .filter(|(object, _)| object.kind == "CustomResourceDefinition")
        .unique_by(|(own, _)| &own.name)
        .collect_vec();
    let image =
        objects.flat_map(|(object, _)| object.workloads()).next().map(|own| &own.spec()["containers"][0]["image"]);
    for program in chart.source.iter().flat_map(|source| &source.programs).filter(|_| !copies.is_empty()) {
        for generated in program.crds() {
            let Some((copy, render)) = copies.iter().find(|(own, _)| own.name == generated.object.name) else {
                continue;
            };
            let definitions = [&generated.object, copy].map(|crd| Definition::of_crd(crd, DefinitionSource::Chart));
            let [Some(wanted), Some(present)] = definitions else { continue };
            let mut losses = Vec::new();
            for version in wanted.served_versions() {
                match wanted.schema(version).zip(present.schema(version)) {
                    Some((wanted, own)) => losses.extend(
                        narrowings(wanted, own, present.prunes()).into_iter().filter(|loss| loss.is_certain).map(
                            |loss| {
                                let problem = if loss.keyword == "removed" {
                                    loss.field
                                } else {
                                    format!("{} ({} differs)", loss.field, loss.keyword)
                                };
                                (problem, loss.shown_by)
                            },
                        ),
                    ),
                    None if !present.served_versions().contains(&version) => {
                        losses.push((format!("version {version}"), &copy.body["spec"]["versions"]))
                    }
                    None => {}
                }
            }
            let Some((_, first)) = losses.first() else { continue };
            // The same field stands below many paths, so its own name says most.
            let names = losses
                .iter()
                .map(|(path, _)| path)
                .sorted_by_key(|path| path.len())
                .unique_by(|path| path.rsplit('.').next())
                .collect_vec();
            let more = if names.len() > MOST_NAMED {
                format!(" and {} more", names.len() - MOST_NAMED)
            } else {
                String::new()
            };
            let message = format!(
                "the chart's {} lacks what the generated one has: {}{more}",
                copy.name,
                names.iter().take(MOST_NAMED).join(", ")
            );
            let severity = image.map_or(Severity::Warning, |image| severity_for(image, Some(program)));
            let fault = Fault::new(severity, Site::field(copy, first), &copy.name, message);
            let fault = fault.related("the generated CRD", site_of(&generated.place_of(&[])));
            let fault = fault
                .consequence("the API server drops or refuses those fields")
                .fix("copy the generated CRD into the chart again");
            shown.push((fault, Some((*render).clone())));
        }
        let has_group = |group: &str| copies.iter().any(|(own, _)| own.body["spec"]["group"] == group);
        let absent = program.crds().iter().filter(|own| has_group(own.object.body["spec"]["group"].text()));
        let absent = absent
            .filter(|own| {
                copies.iter().all(|(copy, _)| copy.name != own.object.name)
                    && !is_in_other_chart(chart, &own.object.name)
            })
            .collect_vec();
        if let (Some(first), Some((copy, render))) = (absent.first(), copies.first()) {
            let message = format!(
                "the chart has the program's other CRDs, but not {}",
                listed(absent.iter().map(|own| &own.object.name))
            );
            let fault =
                Fault::new(Severity::Warning, Site::field(copy, &copy.body["metadata"]["name"]), "absent", message);
            let fault = fault.related("the generated CRD", site_of(&first.place_of(&[]))).fix("copy it into the chart");
            shown.push((
                fault.consequence("a controller that watches the kind does not start"),
                Some((*render).clone()),
            ));
        }
    }
}

fn is_in_other_chart(chart: &WholeChart, name: &str) -> bool {
    let files = chart.source.iter().flat_map(|source| &source.chart_crds);
    files.into_iter().any(|file| std::fs::read_to_string(file).is_ok_and(|text| text.contains(name)))
}
