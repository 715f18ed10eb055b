//! The list of rules, and the explanation of one. docs/rules.md is the list in Markdown.

use itertools::Itertools;
use serde_json::{Value, json};

use super::json;
use super::markdown::{authored, fenced};
use super::text::{BOLD, paint, severity_style};
use crate::base::error::{Error, Result};
use crate::base::printable::one_line;
use crate::report::REPORT_VERSION;
use crate::rules::{self, Rule};

const TEXT_WIDTH: usize = 96;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum CatalogFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

pub fn list_rules(format: CatalogFormat) -> Result<String> {
    let rules = rules::all().sorted_by_key(|rule| rule.id).collect_vec();
    match format {
        CatalogFormat::Text => Ok(text_table(&rules)),
        CatalogFormat::Json => {
            json::pretty(&json!({"version": REPORT_VERSION, "rules": rules.into_iter().map(data).collect_vec()}))
        }
        CatalogFormat::Markdown => Ok(markdown_page(&rules)),
    }
}

pub fn explain_rule(id: &str, format: CatalogFormat) -> Result<String> {
    let rule = rules::by_id(id).ok_or_else(|| unknown_rule(id))?;
    match format {
        CatalogFormat::Text => Ok(text_section(rule)),
        CatalogFormat::Json => json::pretty(&data(rule)),
        CatalogFormat::Markdown => Ok(markdown_section(rule)),
    }
}

fn unknown_rule(id: &str) -> Error {
    let near =
        rules::all().map(|rule| rule.id).filter(|known| known.contains(id) || strsim::levenshtein(known, id) < 4);
    let hint = match near.sorted().take(5).join("`, `") {
        none if none.is_empty() => "`chartgate rules` lists them".to_owned(),
        near => format!("did you mean `{near}`?"),
    };
    Error::new(format!("there is no rule `{}`; {hint}", one_line(id)))
}

fn data(rule: &Rule) -> Value {
    let Rule { id, severity, since, summary, breaks, example, fix, .. } = rule;
    json!({
        "id": id, "severity": severity, "since": since, "summary": summary,
        "breaks": breaks, "example": example, "fix": fix,
    })
}

fn text_table(rules: &[&Rule]) -> String {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    let rows = rules.iter().map(|rule| {
        let severity = paint(severity_style(rule.severity), format!("{:7}", rule.severity.name()));
        format!("{}  {severity}  {}\n", paint(BOLD, format!("{:width$}", rule.id)), rule.summary)
    });
    rows.collect::<String>() + "\n`chartgate rules ID` says what breaks and how to fix it.\n"
}

fn text_section(rule: &Rule) -> String {
    let kind = paint(severity_style(rule.severity), format!("{}[{}]", rule.severity.name(), rule.id));
    let mut text = format!("{kind}: {}\n", paint(BOLD, rule.summary));
    let parts = [("What breaks", wrapped(rule.breaks)), ("Example", rule.example.into()), ("Fix", wrapped(rule.fix))];
    for (heading, body) in parts.iter().filter(|(_, body)| !body.is_empty()) {
        let body = body.trim_matches('\n').lines().map(|line| format!("  {line}\n")).collect::<String>();
        text += &format!("\n{}\n{body}", paint(BOLD, heading));
    }
    text
}

fn wrapped(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < TEXT_WIDTH => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}

fn markdown_page(rules: &[&Rule]) -> String {
    let mut page = String::from(
        "# Rules\n\n\
         <!-- Generated from src/rules. Refresh with: cargo run -q -- rules --format markdown > docs/rules.md -->\n\n\
         `chartgate rules ID` prints one of these sections. The severity is the worst that the rule reports:\n\
         an `error` will break in a cluster or is an unaccepted change, and a `warning` probably will break.\n\n\
         | Rule | Severity | Finds |\n|---|---|---|\n",
    );
    for Rule { id, severity, summary, .. } in rules {
        page += &format!("| [{id}](#{id}) | {} | {} |\n", severity.name(), authored(summary).replace('|', "\\|"));
    }
    rules.iter().fold(page, |page, rule| page + "\n" + &markdown_section(rule))
}

fn markdown_section(rule: &Rule) -> String {
    let summary = authored(rule.summary.trim_end_matches('.'));
    let facts = format!("{}, since rule set {}", rule.severity.name(), rule.since);
    format!("## {}\n\n{summary} ({facts}).\n\n{}", rule.id, markdown_body(rule))
}

pub(super) fn markdown_body(rule: &Rule) -> String {
    let example = if rule.example.is_empty() { String::new() } else { fenced("yaml", rule.example) + "\n\n" };
    format!("{}\n\n{example}**Fix:** {}\n", authored(rule.breaks), authored(rule.fix))
}
