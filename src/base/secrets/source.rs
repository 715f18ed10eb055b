//! Secrets in the text of a template or values file, which has to be judged even if it does not render.

use std::sync::LazyLock;

use regex::Regex;

use super::{REDACTED, is_credential_name, may_be_secret, pattern, shown_value};

/// Each line, and whether it is below the `data` or `stringData` of a Secret.
fn lines(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let (mut is_secret, mut is_data) = (false, false);
    text.lines().map(move |line| {
        if line.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-') {
            let (key, value) = line.split_once(':').unwrap_or((line, ""));
            if key == "kind" {
                is_secret = value.trim_matches([' ', '"', '\'']) == "Secret";
            }
            is_data = matches!(key, "data" | "stringData");
        }
        (line, is_secret && is_data)
    })
}

/// The names of the fields that the template prints into a Secret, such as `b` for `{{ .Values.a.b | b64enc }}`.
pub fn fields_in_secrets(template: &str) -> impl Iterator<Item = &str> {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.([0-9A-Za-z_]+)[ |)}]"));
    let printing = lines(template).filter(|(line, is_data)| *is_data && !line.contains(" if "));
    printing.flat_map(|(line, _)| FIELD.captures_iter(line)).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// `number` counts from 1.
pub fn shown_line(text: &str, number: usize) -> Option<String> {
    let (line, is_data) = lines(text).nth(number.checked_sub(1)?)?;
    Some(shown(line, is_data, number.checked_sub(2).and_then(|index| text.lines().nth(index)).unwrap_or("")))
}

/// The lines of the text, without a credential that is written out in them.
pub fn shown_lines(text: &str) -> impl Iterator<Item = String> {
    lines(text).zip([""].into_iter().chain(text.lines())).map(|((line, is_data), above)| shown(line, is_data, above))
}

fn shown(line: &str, is_data: bool, above: &str) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"name"?: *["']?([0-9A-Za-z_.-]+)"#));
    let hides = |&(colon, _): &(usize, &str)| {
        let key = line[..colon].rsplit([' ', '{', ',']).next().unwrap_or("").trim_matches(['"', '\'']);
        let name = || NAME.captures_iter(&line[..colon]).last().or_else(|| NAME.captures(above));
        let names_credential = key == "value" && name().is_some_and(|name| is_credential_name(&name[1]));
        is_data || names_credential || is_credential_name(key)
    };
    match line.match_indices(": ").find(hides).map(|(colon, _)| line.split_at(colon)) {
        Some((key, value)) if may_be_secret(value.trim_matches([':', '"', ' '])) && !value.contains("{{") => {
            format!("{key}: {REDACTED}")
        }
        _ => shown_value("", line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_judged_by_the_lines_above_it() {
        let text = "kind: Secret\ndata:\n  a: x\n  b: {{ .Values.db.word }}\n---\nkind: Pod\ndata:\n  a: 1\n\
                    - name: PASSWORD\n  value: x\n- name: USER\n  value: me\n- {name: TOKEN, value: x\ntoken: x";
        let shown: Vec<String> = shown_lines(text).collect();
        assert_eq!(shown.join("\n"), text.replace(": x", ": <redacted>"));
        assert_eq!(fields_in_secrets(text).collect::<Vec<_>>(), ["word"]);
    }
}
