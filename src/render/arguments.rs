//! The command line of a plain `helm template`. The same one is run and printed.

use std::ffi::OsString;

use crate::base::secrets::{REDACTED, Redactor};
use crate::base::value::{Step, Value, ValueExt, field_path_text, scalar_text, values_path_text};
use crate::render::{Case, Override, ValuesSource};

/// Keeps helm from taking a path for an option, a URL or a chart in a repository.
pub fn as_path(shown: &str) -> String {
    if std::path::Path::new(shown).is_absolute() || shown.starts_with('.') {
        shown.to_owned()
    } else {
        format!("./{shown}")
    }
}

/// Each flag with its value. No value is an argument of its own in the command that we run.
pub(super) fn flags(case: &Case) -> Vec<(&'static str, String)> {
    let mut flags = vec![
        ("--namespace", case.placement.namespace.clone()),
        ("--kube-version", case.effective_kube_version().to_owned()),
    ];
    flags.extend(case.effective_api_versions().map(|version| ("--api-versions", version.clone())));
    for (position, source) in case.values.iter().enumerate() {
        match source {
            ValuesSource::File { path, .. } => {
                let path = as_path(&crate::base::paths::shown(path));
                // Helm reads the argument as a line of CSV.
                flags.push((
                    "--values",
                    if path.contains([',', '"']) { format!("\"{}\"", path.replace('"', "\"\"")) } else { path },
                ));
            }
            ValuesSource::Inline(values) => {
                inline(values, &mut Vec::new(), (&case.values[..position], &case.values[position + 1..]), &mut flags)
            }
            _ => {}
        }
    }
    flags.extend(case.values.iter().filter_map(|source| match source {
        ValuesSource::SetJson(text) => Some(("--set-json", text.clone())),
        ValuesSource::Set(text) => Some(("--set", text.clone())),
        ValuesSource::SetString(text) => Some(("--set-string", text.clone())),
        _ => None,
    }));
    flags.extend(case.overrides.iter().filter_map(|setting| match setting {
        Override::Value(path, Value::Bool(on)) => Some(("--set", format!("{}={on}", values_path_text(path)))),
        Override::Value(path, Value::String(word))
            if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c)) =>
        {
            Some(("--set-string", format!("{}={word}", values_path_text(path))))
        }
        Override::Value(path, value) => Some(("--set-json", format!("{}={value}", values_path_text(path)))),
        Override::Integer(path, number) => Some(("--set", format!("{}={number}", values_path_text(path)))),
        Override::Upgrade => Some(("--is-upgrade", "true".to_owned())),
        Override::ApiVersion(_) | Override::KubeVersion(_) => None,
    }));
    flags
}

/// Passes inline values leaf by leaf. Flags win over files, so the leaves that a later file sets are left out.
fn inline<'a>(
    value: &'a Value,
    path: &mut Vec<&'a str>,
    (earlier, later): (&[ValuesSource], &[ValuesSource]),
    flags: &mut Vec<(&'static str, String)>,
) {
    let set_by = |sources: &[ValuesSource], test: fn(&Value) -> bool| {
        sources.iter().any(|source| match source {
            ValuesSource::File { parsed, .. } => parsed.at(path).is_some_and(test),
            ValuesSource::Inline(values) => values.at(path).is_some_and(test),
            _ => false,
        })
    };
    let is_empty_map = value.as_object().is_some_and(|map| map.is_empty());
    if set_by(later, |later| !later.is_object())
        || (is_empty_map && (path.is_empty() || set_by(earlier, Value::is_object)))
    {
        return;
    }
    if (is_empty_map || !value.is_object()) && !set_by(later, |_| true) {
        flags.push(("--set-json", format!("{}={value}", values_path_text(path))));
    }
    for (key, child) in value.entries() {
        path.push(key);
        inline(child, path, (earlier, later), flags);
        path.pop();
    }
}

pub(super) fn template(case: &Case, chart: &std::path::Path, debug: bool) -> Vec<OsString> {
    let flags = flags(case).into_iter().map(|(flag, value)| format!("{flag}={value}"));
    let words = ["template".to_owned()].into_iter().chain(flags).chain(debug.then(|| "--debug".to_owned()));
    words.chain(["--".to_owned(), case.placement.release.clone()]).map(OsString::from).chain([chart.into()]).collect()
}

pub fn quote(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

pub fn chart_argument(chart: &str) -> String {
    if chart.starts_with(['-', '~']) || chart.contains(':') { quote(&as_path(chart)) } else { quote(chart) }
}

/// A command that is safe to paste into a POSIX shell, and that holds no credential.
pub fn reproduce(case: &Case, chart: &str, redactor: &Redactor) -> String {
    let mut words = vec!["helm template".to_owned(), quote(&case.placement.release), chart_argument(chart)];
    for (flag, value) in flags(case) {
        match flag {
            "--is-upgrade" => words.push(flag.to_owned()),
            "--namespace" => words.extend(["-n".to_owned(), quote(&value)]),
            "--values" => words.extend(["-f".to_owned(), quote(&value)]),
            _ => words.extend([flag.to_owned(), quote(&redactor.redact(&hide_credentials(flag, value, redactor)))]),
        }
    }
    words.join(" ")
}

/// A short credential is only known by its key.
fn hide_credentials(flag: &str, text: String, redactor: &Redactor) -> String {
    let source =
        if flag == "--set-json" { ValuesSource::SetJson(String::new()) } else { ValuesSource::Set(String::new()) };
    let assignments = super::supplied::assignments(&text, &source).unwrap_or_default();
    assignments.into_iter().fold(text, |text, (path, value)| {
        let keys: Vec<&str> =
            path.iter().filter_map(|step| if let Step::Key(key) = step { Some(&**key) } else { None }).collect();
        let mut is_credential = false;
        value.for_each_scalar(&mut |below, scalar| {
            is_credential |= redactor.hides_at(&[&keys, below].concat(), &scalar_text(scalar));
        });
        let key = field_path_text(&path);
        if is_credential && !value.is_object() {
            let hidden =
                if flag == "--set-json" { format!("{key}=\"{REDACTED}\"") } else { format!("{key}={REDACTED}") };
            let written = if value.is_array() { value.to_string() } else { scalar_text(&value) };
            text.replace(&format!("{key}={value}"), &hidden).replace(&format!("{key}={written}"), &hidden)
        } else {
            text
        }
    })
}

/// For the log, where we cannot yet know which values end up in a Secret.
pub(super) fn without_values(arguments: &[OsString]) -> String {
    let shown = arguments.iter().map(|argument| {
        let argument = argument.to_string_lossy();
        match argument.splitn(3, '=').collect::<Vec<_>>()[..] {
            [flag, key, value]
                if flag.starts_with("--set") && !key.starts_with('{') && !matches!(value, "true" | "false") =>
            {
                format!("{flag}={key}=...")
            }
            [flag, json, ..] if flag.starts_with("--set") && json.starts_with('{') => format!("{flag}=..."),
            _ => argument.into_owned(),
        }
    });
    shown.map(|word| quote(&word)).collect::<Vec<_>>().join(" ")
}
