//! A reply, for a terminal.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::{Answer, Cause, Reply};
use crate::base::printable::printable;

const BOLD: Style = Style::new().bold();

impl Reply {
    pub fn text(&self) -> String {
        let mut sections = self.answers.iter().map(Answer::text).collect_vec();
        if let Some(documents) = &self.least_rbac {
            sections
                .push(format!("{BOLD}The least RBAC that allows it:{BOLD:#}\n\n{}", printable(documents.trim_end())));
        }
        let rendered = self.answers.iter().map(|answer| ("rendered as", &answer.reproduce)).unique();
        let closing = self.notes.iter().map(|note| ("note", note)).chain(rendered);
        sections.push(closing.map(|(label, text)| format!("{BOLD}{label}{BOLD:#}: {}", printable(text))).join("\n"));
        sections.join("\n\n")
    }
}

impl Answer {
    fn text(&self) -> String {
        let (verdict, colour, modal) = match (self.cause, self.count) {
            (Cause::None, None) => ("yes", AnsiColor::Green, "may"),
            (Cause::None, Some(_)) => ("allowed by the chart", AnsiColor::Green, "may"),
            (Cause::Unknown, _) => ("unknown", AnsiColor::Yellow, "may or may not"),
            (_, None) => ("no", AnsiColor::BrightRed, "cannot"),
            (_, Some(_)) => ("forbidden", AnsiColor::BrightRed, "cannot"),
        };
        let (who, times) = match self.count {
            None => (self.workloads.join(", "), String::new()),
            Some(1) => (self.account.clone(), String::new()),
            Some(count) => (self.account.clone(), format!(" ({count} times)")),
        };
        let style = colour.on_default().bold();
        let headline = printable(&format!("{who} {modal} {}{times}", self.request));
        let details = self.details().into_iter().filter(|(_, text)| !text.is_empty());
        let details = details.map(|(label, text)| format!("{BOLD}{label:>11}{BOLD:#}: {}", printable(&text)));
        format!("{style}{verdict}{style:#}: {headline}\n{}", details.format("\n"))
    }

    fn details(&self) -> [(&'static str, String); 6] {
        let other_party = match self.count {
            None => ("account", self.account.clone()),
            Some(_) => ("runs", self.workloads.join(", ")),
        };
        let because = match self.cause {
            Cause::None | Cause::Unknown => "",
            Cause::Account => "the account is wrong: ",
            Cause::Namespace => "the account's namespace is wrong: ",
            Cause::Binding => "the binding is wrong or missing: ",
            Cause::Scope => "the scope is wrong: ",
            Cause::Rule => "the rule is wrong or missing: ",
        };
        [
            other_party,
            ("because", format!("{because}{}", self.message)),
            ("rule", self.grant.as_ref().map(|grant| grant.rule.to_string()).unwrap_or_default()),
            ("at", self.file.iter().cloned().chain(self.line.map(|line| line.to_string())).join(":")),
            ("line", self.excerpt.as_deref().unwrap_or("").trim().to_owned()),
            ("fix", self.fix.clone()),
        ]
    }
}
