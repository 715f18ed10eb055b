use crate::render::{Failure, FailureKind};
use crate::rules::{Check, Fault, Remedy, Rule, Severity, Site};

pub static RULE: Rule = Rule {
    id: "render-failure",
    severity: Severity::Error,
    since: 1,
    summary: "Helm cannot render a case",
    breaks: "`helm install` and `helm upgrade` stop before they change anything. In a derived case only a crash or invalid \
             YAML counts, and only from values whose shape the chart or Kubernetes documents: a `fail`, `required` or \
             schema refusal there is the chart's own answer.",
    example: "volumes:\n{{- if .Values.secretName -}}\n- name: credentials  # joins the line above\n{{- end }}",
    fix: "Run the `reproduce` command with `--debug` to see what the template prints.",
    check: Check::Raised,
};

pub fn fault(failure: &Failure, chart: &str) -> Fault {
    let message = &failure.message;
    let (cause, message, fix) = match failure.kind {
        FailureKind::InvalidYaml => {
            // Helm's line counts within the rendered document, and would be taken for the template's.
            let problem = message
                .strip_prefix("line ")
                .and_then(|rest| rest.split_once(": "))
                .map_or(message.as_str(), |parts| parts.1);
            let fix = "check the indentation and the `{{-` and `-}}` at or above this line; `--debug` shows the text";
            ("yaml".to_owned(), format!("the template prints invalid YAML: {problem}"), fix)
        }
        FailureKind::Crash => {
            let expression = message.split_once(">: ").map_or("", |parts| parts.0);
            (
                expression.to_owned(),
                format!("the template stops: {message}"),
                "guard or convert the value before it is used",
            )
        }
        _ => (
            "refused".to_owned(),
            format!("the chart refuses these values: {message}"),
            "fix the values, or give the case a `mustFail`",
        ),
    };
    let fallback = if failure.kind == FailureKind::Schema { "values.schema.json" } else { "Chart.yaml" };
    let template = failure.template.clone().unwrap_or_else(|| format!("{chart}/{fallback}"));
    let cause = if failure.is_charts_answer() { format!("{cause} {}", failure.message) } else { cause };
    let site = match failure.kind {
        FailureKind::InvalidYaml => Site::InvalidYaml { template },
        _ => Site::Source { template, line: failure.line },
    };
    Fault::new(RULE.severity, site, cause, message)
        .consequence("the release cannot be installed or upgraded with these values")
        .fix(fix)
        .remedy(failure.message.contains("incompatible types for comparison").then_some(Remedy::ConvertNumber))
}
