//! What a rule saw in one case, before it has a template line and is merged with the other cases.

use std::sync::Arc;

use crate::base::value::{FieldPath, Value};
use crate::kube::manifest::Manifest;
use crate::rules::{Claim, Lack, Remedy, Severity};

#[derive(Debug, Clone)]
pub enum Site {
    /// A field of a rendered object.
    Field {
        object: String,
        kind: String,
        template: String,
        document: Arc<str>,
        path: FieldPath,
        /// The text that is at fault, if that is less than the whole field.
        part: Option<String>,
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
    File {
        file: String,
        line: Option<usize>,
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
    pub claim: Claim,
    /// The other fields that make the fault, such as the name that a reference should have had.
    pub counterparts: Vec<Site>,
    pub lack: Option<Lack>,
    pub remedy: Option<Remedy>,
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

    /// A line of a file outside the chart. It shows no excerpt, as nothing has learnt that file's secrets.
    pub fn in_file(file: &std::path::Path, line: Option<usize>) -> Self {
        Self::File { file: crate::base::paths::shown(file), line }
    }

    /// Equal documents share one allocation, so this tells them apart cheaply.
    pub fn document_address(&self) -> Option<usize> {
        if let Self::Field { document, .. } = self { Some(document.as_ptr() as usize) } else { None }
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
        Self::Field { object: object.id(), kind, template, document: object.document.clone(), path, part: None }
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
            claim: Claim::default(),
            counterparts: Vec::new(),
            lack: None,
            remedy: None,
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

    pub fn claim(self, claim: Claim) -> Self {
        Self { claim, ..self }
    }

    /// `field` is a reference into `object.body`. One that is absent counts for nothing.
    pub fn against(mut self, object: &Manifest, field: &Value) -> Self {
        self.counterparts.extend(object.path_of(field).map(|path| Site::path(object, path)));
        self
    }

    pub fn against_name_of(self, object: &Manifest) -> Self {
        self.against(object, &object.body["metadata"]["name"]).against(object, &object.body["metadata"]["namespace"])
    }

    pub fn lacks(self, lack: Lack) -> Self {
        Self { lack: Some(lack), ..self }
    }

    pub fn remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    /// It is mended by writing the second text for the first.
    pub fn respelt(self, old: &str, new: Option<&str>) -> Self {
        self.remedy(new.map(|new| Remedy::Respell(old.to_owned(), new.to_owned())))
    }

    /// It is mended by printing `key` as the object prints its name.
    pub fn named_like(self, key: &str, meant: Option<&Manifest>) -> Self {
        let name = |object: &Manifest| Site::field(object, &object.body["metadata"]["name"]);
        self.remedy(meant.map(|object| Remedy::Follow(key.to_owned(), vec![name(object)])))
    }

    /// Narrows the site to this text in its field.
    pub fn at_text(mut self, text: impl Into<String>) -> Self {
        if let Site::Field { part, .. } = &mut self.site {
            *part = Some(text.into());
        }
        self
    }
}
