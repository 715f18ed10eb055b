use itertools::Itertools;

use super::values::site_in_template;
use crate::base::value::{Value, ValueExt, values_path_text};
use crate::chart::analysis::{Condition, ITEM, Path, Position, Sources, Test, Use};
use crate::rules::{Check, Fault, Remedy, Rule, Severity};

pub static RULE: Rule = Rule {
    id: "misspelt-value",
    severity: Severity::Warning,
    since: 1,
    summary: "A template reads a path that looks like a slip for a real one",
    breaks: "A missing key renders as nothing, without an error. The flag or variable is empty, or the block is never \
             rendered, and the documented value does nothing. A key that only the templates mention is left alone \
             unless a documented key that nothing reads has nearly its name, or its name at another level.",
    example: "# values.yaml has server.maxRetries\nvalue: {{ .Values.maxRetries | quote }}\nnamespace: {{ .Release.NameSpace }}",
    fix: "Read the documented path, or add the key to values.yaml.",
    check: Check::Source(check),
};

const RELEASE_FIELDS: [&str; 6] = ["Name", "Namespace", "Service", "Revision", "IsInstall", "IsUpgrade"];

struct Slip<'a> {
    read: &'a Path,
    meant: Vec<String>,
    position: Position,
}

/// The documented paths that a template was meant to read.
pub fn meant_paths(sources: &Sources) -> Vec<Vec<String>> {
    slips(sources).into_iter().map(|slip| slip.meant).collect()
}

fn slips(sources: &Sources) -> Vec<Slip<'_>> {
    let analysis = sources.analysis();
    let mut unread = Vec::new();
    let mut open: Vec<(Vec<String>, &Value)> = vec![(Vec::new(), &sources.chart.defaults)];
    open.extend(sources.documented().examples.iter().map(|(path, (value, _))| (path.clone(), value)));
    while let Some((path, value)) = open.pop() {
        open.extend(value.entries().map(|(key, child)| ([&path[..], std::slice::from_ref(key)].concat(), child)));
        unread.extend((!path.is_empty() && !analysis.reads(&path)).then_some(path));
    }
    unread.sort();
    let is_odd = |path: &Path| !path.iter().any(|key| key == ITEM || key == "global") && !sources.documents(path);
    let odd = analysis
        .values
        .iter()
        .filter(|(path, usage)| is_odd(path) && !usage.uses.is_empty() && sources.is_own_file(usage.position.0));
    let slip = |(read, usage): (&Path, &crate::chart::analysis::Usage)| {
        let is_real = |meant: &Vec<String>| sources.chart.defaults.at(meant).is_some();
        let meant = unread
            .iter()
            .find(|meant| is_misspelling(read, meant))
            .or_else(|| unread.iter().find(|meant| is_real(meant) && is_misplacement(read, meant)))?;
        Some((meant.clone(), usage.position))
    };
    odd.filter_map(|entry| slip(entry).map(|(meant, position)| Slip { read: entry.0, meant, position })).collect()
}

fn is_misspelling(read: &[String], meant: &[String]) -> bool {
    let is_near = |a: &str, b: &str| {
        let (a, b) = (a.to_lowercase().replace(['_', '-'], ""), b.to_lowercase().replace(['_', '-'], ""));
        let differs_in_digits = a.trim_matches(char::is_numeric) == b.trim_matches(char::is_numeric);
        a == b || (a.len() >= 5 && !differs_in_digits && strsim::damerau_levenshtein(&a, &b) == 1)
    };
    read.len() == meant.len()
        && read.iter().zip(meant).filter(|(a, b)| a != b).exactly_one().is_ok_and(|(a, b)| is_near(a, b))
}

/// One of the two has one level more, and a key that says more than `enabled` or `name` would.
fn is_misplacement(read: &[String], meant: &[String]) -> bool {
    let (short, long) = if read.len() < meant.len() { (read, meant) } else { (meant, read) };
    // Helpers read the name overrides whether or not the chart documents them.
    let is_common = |key: &String| ["enabled", "name", "create"].contains(&key.as_str()) || key.ends_with("Override");
    let is_telling = short.len() > 1 || !short.last().is_some_and(is_common);
    let without = |level: usize| long[..level].iter().chain(&long[level + 1..]).eq(short);
    is_telling && long.len() == short.len() + 1 && (0..short.len()).any(without)
}

fn check(sources: &Sources, faults: &mut Vec<Fault>) {
    let analysis = sources.analysis();
    let mut report = |position: Position, cause: &str, message: String, consequence: &str, fix: String| {
        let fault = Fault::new(RULE.severity, site_in_template(sources, position), cause, message);
        let meant = fix.strip_prefix("read ").and_then(|meant| Some((meant, meant[1..].split_once('.')?.0)));
        let remedy = meant.map(|(meant, root)| Remedy::Respell(format!(".{root}.{cause}"), meant.to_owned()));
        faults.push(fault.consequence(consequence).remedy(remedy).fix(fix));
    };
    let slips = slips(sources);
    for Slip { read, meant, position } in &slips {
        let (read, meant) = (values_path_text(read), values_path_text(meant));
        let message =
            format!("the template reads .Values.{read}, but the chart documents {meant}, which nothing reads");
        report(*position, &read, message, "the documented value does nothing", format!("read .Values.{meant}"));
    }
    let mut of_rule_set_2 = Vec::new();
    for (read, meant, position) in
        other_cases(sources).filter(|(read, ..)| !slips.iter().any(|slip| slip.read.starts_with(read)))
    {
        let (read, meant) = (values_path_text(&read), values_path_text(&meant));
        let message = format!("the template reads .Values.{read}, which differs from {meant} only in case");
        let fault = Fault::new(RULE.severity, site_in_template(sources, position), &read, message);
        let fault = fault.respelt(&format!(".Values.{read}"), Some(&format!(".Values.{meant}")));
        of_rule_set_2
            .push(fault.consequence(format!("{meant} has no effect here")).fix(format!("read .Values.{meant}")));
    }
    for (path, usage) in analysis.values.iter().filter(|(_, usage)| sources.is_own_file(usage.position.0)) {
        let tests =
            |kinds: &[&str]| kinds.iter().any(|kind| usage.uses.contains(&Use::Tested(Test::Kind((*kind).to_owned()))));
        if tests(&["int", "int64"]) && !tests(&["float64"]) && sources.documents(path) {
            let key = values_path_text(path).replace(ITEM, "*");
            let message = format!(
                "the template asks whether {key} is an integer, but every number in a values file is a float64"
            );
            let fault = Fault::new(RULE.severity, site_in_template(sources, usage.position), &key, message);
            of_rule_set_2.push(
                fault.consequence("the value works with --set, and not from a file").fix("also test for float64"),
            );
        }
    }
    for (field, position) in analysis.release_fields.iter().filter(|(field, position)| {
        !RELEASE_FIELDS.contains(&field.as_str()) && *field != ITEM && sources.is_own_file(position.0)
    }) {
        let near = RELEASE_FIELDS
            .iter()
            .find(|known| strsim::damerau_levenshtein(&known.to_lowercase(), &field.to_lowercase()) <= 2);
        let fix = near.map_or_else(
            || format!("use one of {}", RELEASE_FIELDS.join(", ")),
            |near| format!("read .Release.{near}"),
        );
        report(*position, field, format!(".Release has no field {field}"), "it renders as nothing", fix);
    }
    for (position, (_, condition)) in analysis.decisions.iter().filter(|(position, _)| sources.is_own_file(position.0))
    {
        let Some((missing, switch)) =
            dead_switch(sources, condition).filter(|(missing, _)| !slips.iter().any(|slip| slip.read == *missing))
        else {
            continue;
        };
        let (missing, switch) = (values_path_text(missing), values_path_text(switch));
        let message = format!("{switch} only takes effect with {missing}, a key that the chart does not have");
        report(
            *position,
            &missing,
            message,
            "the documented switch does nothing here",
            format!("drop {missing} from the condition, or add it to values.yaml"),
        );
    }
    faults.extend(of_rule_set_2.into_iter().map(|fault| Fault { since: 2, ..fault }));
}

/// Each undocumented key that a template reads, with the documented one of the same letters.
fn other_cases(sources: &Sources) -> impl Iterator<Item = (Vec<String>, Vec<String>, Position)> {
    let read = sources.analysis().values.iter().filter(|(_, usage)| sources.is_own_file(usage.position.0));
    let twins = read.filter_map(|(path, usage)| {
        let length = (1..=path.len()).find(|length| !sources.documents(&path[..*length]))?;
        let (key, parent) = path[..length].split_last()?;
        let known = sources.chart.defaults.at(parent)?.entries().map(|(own, _)| own.as_str());
        let meant = known
            .chain(parent.is_empty().then_some("global"))
            .find(|own| own != key && own.eq_ignore_ascii_case(key))?;
        let meant = [parent, &[meant.to_owned()]].concat();
        // A line that reads both spellings takes either.
        let line = |(file, offset): Position| (file, sources.library.files[file].line_at(offset));
        let other = sources.analysis().values.get(&meant[..]);
        let takes_either = other.is_some_and(|other| line(other.position) == line(usage.position));
        (!takes_either).then(|| (path[..length].to_vec(), meant, usage.position))
    });
    twins.unique_by(|(read, ..)| read.clone())
}

/// An `enabled` that is missing from a section of values.yaml, and the documented switch that it blocks.
fn dead_switch<'c>(sources: &Sources, condition: &'c Condition) -> Option<(&'c Path, &'c Path)> {
    let Condition::All(parts, _) = condition else { return None };
    let switches = parts
        .iter()
        .filter_map(|part| if let Condition::Value(path, Test::Truthy) = part { Some(path) } else { None })
        .collect_vec();
    let defaults = &sources.chart.defaults;
    let is_missing = |path: &&&Path| {
        let (key, section) = path.split_last().map_or(("", &[][..]), |(key, section)| (key.as_str(), section));
        let is_only_tested = sources.analysis().uses(path) == [Use::Tested(Test::Truthy)];
        key == "enabled"
            && is_only_tested
            && !section.is_empty()
            && defaults.at(section).is_some_and(Value::is_truthy)
            && !sources.documents(path)
    };
    Some((
        switches.iter().find(is_missing)?,
        switches.iter().find(|path| defaults.at(path).is_some_and(Value::is_boolean))?,
    ))
}
