//! What a rule saw in one case, before it has a template line and is merged with the other cases.

use std::sync::Arc;

use crate::base::value::{FieldPath, Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::render::{Case, MADE_UP, Override};
use crate::rules::Severity;

#[derive(Debug, Clone)]
pub enum Site {
    /// A field of a rendered object.
    Field {
        object: String,
        kind: String,
        template: String,
        document: Arc<str>,
        path: FieldPath,
    },
    /// A place in the chart, named as helm names templates: `chart/templates/x.yaml`, `chart/values.yaml`.
    Source {
        template: String,
        line: Option<usize>,
    },
    /// The output of a template that does not parse.
    InvalidYaml {
        template: String,
    },
    /// A place outside the chart, with its path as reports show it.
    #[expect(dead_code)]
    File {
        file: String,
        line: Option<usize>,
        excerpt: Option<String>,
    },
    Chart,
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub severity: Severity,
    pub site: Site,
    /// Tells this fault from the rule's others in the same template: a variable, a key, a verb.
    /// Equal causes are one finding, so it holds nothing that changes with the release, namespace or name overrides.
    pub cause: String,
    pub message: String,
    pub consequence: String,
    pub fix: String,
    /// The rule set from which the rule reports this as an error, if that is later than its own.
    pub since: u32,
    /// Further places to show, each with its label.
    pub related: Vec<(String, Site)>,
    /// The keys and scalars that are wrong, if they may have come from the values.
    pub made_of: Vec<Value>,
    /// Scalars that are right only together with some other value, so that whoever sets one has to set both.
    pub chosen: Vec<Value>,
}

/// `part` is `value`, or a key or value somewhere inside it.
pub fn holds(value: &Value, part: &Value) -> bool {
    value == part
        || part.is_number() && value.as_f64().or_else(|| value.text().parse().ok()) == part.as_f64()
        || value.items().iter().any(|item| holds(item, part))
        || value.entries().any(|(key, child)| part == key || holds(child, part))
}

impl Site {
    /// Each is empty where there is none.
    pub fn template_and_kind(&self) -> (&str, &str) {
        match self {
            Self::Field { template, kind, .. } => (template, kind),
            Self::Source { template, .. } | Self::InvalidYaml { template } => (template, ""),
            Self::File { .. } | Self::Chart => ("", ""),
        }
    }

    /// It is in a template's output, so it takes origins to find its line.
    pub fn is_printed(&self) -> bool {
        matches!(self, Self::Field { .. } | Self::InvalidYaml { .. })
    }

    /// `Kind/name`.
    pub fn object(&self) -> Option<&str> {
        if let Self::Field { object, .. } = self { Some(object) } else { None }
    }

    /// `field` is a reference into `object.body`; a field that is absent stands for the whole object.
    pub fn field(object: &Manifest, field: &Value) -> Self {
        Self::path(object, object.path_of(field).unwrap_or_else(|| object.root.clone()))
    }

    /// `path` starts at the document, as `Manifest::path_of` gives it.
    pub fn path(object: &Manifest, path: FieldPath) -> Self {
        let (kind, template) = (object.kind.clone(), object.template.clone());
        Self::Field { object: object.id(), kind, template, document: object.document.clone(), path }
    }
}

impl Fault {
    pub fn new(severity: Severity, site: Site, cause: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            severity,
            site,
            cause: cause.into(),
            message: message.into(),
            consequence: String::new(),
            fix: String::new(),
            since: 0,
            related: Vec::new(),
            made_of: Vec::new(),
            chosen: Vec::new(),
        }
    }

    pub fn consequence(self, consequence: impl Into<String>) -> Self {
        Self { consequence: consequence.into(), ..self }
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    pub fn related(mut self, label: impl Into<String>, site: Site) -> Self {
        self.related.push((label.into(), site));
        self
    }

    pub fn made_of(mut self, part: impl Into<Value>) -> Self {
        self.made_of.push(part.into());
        self
    }

    pub fn chosen(mut self, part: &Value) -> Self {
        self.chosen.push(part.clone());
        self
    }

    /// What is wrong is a value that exploration chose, not what the chart did with it.
    pub fn is_explorations_own(&self, case: &Case) -> bool {
        let is_set = |part: &Value| {
            case.overrides.iter().any(|setting| match setting {
                Override::Value(_, value) => holds(value, part),
                Override::Integer(_, number) => part == number,
                _ => false,
            })
        };
        // Flipping a switch or raising a number is fair, whatever comes of it.
        let is_made_up = |part: &Value| {
            part.text().to_lowercase().contains(MADE_UP) || !(part.is_boolean() || part.is_number()) && is_set(part)
        };
        let (_, kind) = self.site.template_and_kind();
        let is_whole_object = |setting: &Override| {
            let Override::Value(_, value) = setting else { return false };
            let text = value.to_string();
            !kind.is_empty() && text.contains("apiVersion") && text.contains("metadata") && text.contains(kind)
        };
        case.is_derived()
            && (self.made_of.iter().any(is_made_up)
                || self.chosen.iter().any(is_set)
                || case.overrides.iter().any(is_whole_object))
    }
}
