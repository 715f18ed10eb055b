use super::matching::{for_each_started, severity_for};
use super::site_of;
use crate::rules::objects::near_name;
use crate::rules::{Check, Fault, Rule, Severity, Shown, Site, WholeChart};

pub const RULE: Rule = Rule {
    id: "undefined-flag",
    severity: Severity::Error,
    since: 2,
    summary: "The chart passes a flag that its program does not define",
    breaks: "The program exits at start. The flags come from the Go source in the chart's repository or at `--program` \
             (flag, pflag, cobra and kingpin), or from a help text that the config names. Where some flags cannot be \
             read, only a near miss of a known one is reported. It is a warning unless the image is built from this source.",
    example: "args: [--enable-leader-election]  # main.go has flag.BoolVar(&elect, \"leader-elect\", …)",
    fix: "Use the flag's present name, or drop it.",
    check: Check::Chart(check),
};

fn check(chart: &WholeChart, shown: &mut Vec<Shown>) {
    let mut seen = rustc_hash::FxHashSet::default();
    for_each_started(chart, |started| {
        let (interface, case) = (started.interface, &started.render.case);
        // What follows `--`, or stands in a script, may be for another program.
        for flag in started.line.flags.iter().filter(|flag| !flag.in_script && flag.name().len() > 1) {
            let name = flag.name();
            let is_ours = case.invented_values().any(|value| value.to_string().contains(name));
            if interface.has_flag(name)
                || interface.words.contains(name)
                || is_ours
                || !seen.insert((started.object.template.clone(), name.to_owned()))
            {
                continue;
            }
            let near = near_name(name, interface.flags.iter().map(|(own, _)| own.as_str()));
            let is_typo = near.is_some_and(|near| strsim::osa_distance(near, name) <= 2);
            if !interface.has_all_flags && !is_typo {
                continue;
            }
            let severity = severity_for(&started.container.body["image"], started.program);
            let severity = if interface.has_all_flags { severity } else { Severity::Warning };
            let message = format!(
                "container \"{}\" gets {}, which its program does not define",
                started.container.name(),
                flag.spelling
            );
            let fault = Fault::new(severity, Site::field(started.object, flag.field), name, message);
            let nearest = interface.flags.iter().min_by_key(|(own, _)| strsim::levenshtein(own, near.unwrap_or(name)));
            let fault = nearest.into_iter().fold(fault, |fault, (own, place)| {
                fault.related(format!("the program defines --{own} here"), site_of(place))
            });
            let fix = near
                .map_or("drop it, or use the flag that has replaced it".to_owned(), |near| format!("write --{near}"));
            shown.push((
                fault.consequence("the program exits at start with \"unknown flag\"").fix(fix),
                Some(started.render.clone()),
            ));
        }
    });
}
