//! The command line of a plain `helm template`. The same one is run and printed.

use std::ffi::OsString;

use crate::base::secrets::{REDACTED, Redactor};
use crate::base::shell::{as_path, chart_argument, quote};
use crate::base::value::{Step, Value, ValueExt, field_path_text, merge_into, scalar_text, values_path_text};
use crate::render::{Case, Override, ValuesSource};

/// Each flag with its value. No value is an argument of its own in the command that we run.
pub(super) fn flags(case: &Case) -> Vec<(&'static str, String)> {
    let mut flags = vec![
        ("--namespace", case.placement.namespace.clone()),
        ("--kube-version", case.effective_kube_version().to_owned()),
    ];
    flags.extend(case.effective_api_versions().map(|version| ("--api-versions", version.clone())));
    let (mut from_files, mut wanted) = (serde_json::json!({}), serde_json::json!({}));
    let has_inline = case.values.iter().any(|source| matches!(source, ValuesSource::Inline(_)));
    for source in case.values.iter() {
        match source {
            ValuesSource::File { path, parsed } => {
                let path = as_path(&crate::base::paths::shown(path));
                // Helm reads the argument as a line of CSV.
                flags.push((
                    "--values",
                    if path.contains([',', '"']) { format!("\"{}\"", path.replace('"', "\"\"")) } else { path },
                ));
                if has_inline {
                    merge_into(&mut from_files, parsed);
                    merge_into(&mut wanted, parsed);
                }
            }
            ValuesSource::Inline(values) => merge_into(&mut wanted, values),
            _ => {}
        }
    }
    inline(Some(&from_files), &wanted, &mut Vec::new(), &mut flags);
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

/// The flags that turn what the files give into `wanted`, leaf by leaf. Flags win over files, whatever their order.
fn inline<'a>(
    given: Option<&Value>,
    wanted: &'a Value,
    path: &mut Vec<&'a str>,
    flags: &mut Vec<(&'static str, String)>,
) {
    if given == Some(wanted) {
        return;
    }
    let Value::Object(entries) = wanted else {
        return flags.push(("--set-json", format!("{}={wanted}", values_path_text(path))));
    };
    // Helm cannot set a key below a null or a scalar, so a map takes its place first.
    let fits = |given: &&Value| given.as_object().is_some_and(|map| map.keys().all(|key| entries.contains_key(key)));
    let kept = given.filter(fits);
    if kept.is_none() && (given.is_some() || entries.is_empty()) {
        flags.push(("--set-json", format!("{}={{}}", values_path_text(path))));
    }
    for (key, child) in entries {
        path.push(key);
        inline(kept.and_then(|kept| kept.get(key)), child, path, flags);
        path.pop();
    }
}

pub(super) fn template(case: &Case, chart: &std::path::Path) -> Vec<OsString> {
    let flags = flags(case).into_iter().map(|(flag, value)| format!("{flag}={value}"));
    let words = ["template".to_owned()].into_iter().chain(flags);
    words.chain(["--".to_owned(), case.placement.release.clone()]).map(OsString::from).chain([chart.into()]).collect()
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
