//! Where each piece of a render came from: its template span, its includes, and the values that flowed into it.
//!
//! Helm runs a copy of the chart that logs each template that it enters, each branch that it takes and each text that it
//! prints. A replay of the templates along that log then follows the values. It renders nothing itself.

mod document;
mod functions;
pub(super) mod instrument;
mod layer;
mod replay;
mod text;
mod traced;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::base::value::{Step, Value};
use crate::chart::analysis::{Position, Sources};
use crate::kube::manifest::Manifest;
use document::Printed;
pub use document::{Document, Field};
pub use layer::Layer;
pub use text::Text;

/// From the root of the values, through lists too.
pub type ValuePath = Arc<[Step]>;

/// What a piece of text was made from.
#[derive(Debug, Clone, Default)]
pub struct Flow {
    /// Each stands for all that is below it. A value that is not set is here too, and printed nothing.
    pub values: BTreeSet<ValuePath>,
    /// The values that only decided what is printed, such as the empty one that `default` passes over.
    pub consulted: BTreeSet<ValuePath>,
    /// The values that a block tested which would have printed here, and did not run.
    pub skipped: BTreeSet<ValuePath>,
    /// Such as `Release.Namespace` and `Chart.Version`.
    pub built_ins: BTreeSet<Arc<str>>,
    /// `toYaml` or `toJson` wrote it, so its type and quoting are those of the value.
    pub is_serialised: bool,
}

impl Flow {
    pub fn absorb(&mut self, other: &Self) {
        self.values.extend(other.values.iter().cloned());
        self.consulted.extend(other.consulted.iter().cloned());
        self.skipped.extend(other.skipped.iter().cloned());
        self.built_ins.extend(other.built_ins.iter().cloned());
        self.is_serialised |= other.is_serialised;
    }

    /// Every value that had a say.
    pub fn inputs(&self) -> impl Iterator<Item = &ValuePath> {
        self.values.iter().chain(&self.consulted)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Origin {
    /// An index into the library's files.
    pub file: usize,
    /// The literal text, or the action that printed it.
    pub span: Range<usize>,
    pub is_literal: bool,
    /// The actions that included its template, outermost first.
    pub includes: Arc<[Position]>,
    /// The values that the enclosing `if`, `with` and `range` blocks test, in every template on the way.
    pub guards: Arc<[ValuePath]>,
    pub flow: Flow,
}

/// One run of one template. Cases that give the template the same input share it.
#[derive(Debug)]
pub struct Trace {
    file: usize,
    events: Vec<instrument::Event>,
    printed: OnceLock<Printed>,
}

impl Trace {
    pub(super) fn new(file: usize, events: Vec<instrument::Event>) -> Self {
        Self { file, events, printed: OnceLock::new() }
    }
}

/// The origins of one case.
pub struct Origins {
    sources: Sources,
    /// As helm merged them.
    pub values: Value,
    traces: Vec<Arc<Trace>>,
    naming: OnceLock<Flow>,
}

impl Origins {
    pub(super) fn new(sources: &Sources, values: Value, traces: Vec<Arc<Trace>>) -> Self {
        Self { sources: sources.clone(), values, traces, naming: OnceLock::new() }
    }

    /// All that a template printed. `template` is its name in helm's output.
    pub fn text(&self, template: &str) -> Option<&Text> {
        Some(&self.printed(template)?.text)
    }

    fn printed(&self, template: &str) -> Option<&Printed> {
        Some(self.replayed(self.traces.iter().find(|trace| self.sources.library.files[trace.file].name == template)?))
    }

    fn replayed<'t>(&self, trace: &'t Trace) -> &'t Printed {
        trace.printed.get_or_init(|| Printed::new(replay::run(&self.sources, &self.values, trace.file, &trace.events)))
    }

    /// Does now what later questions would each do a part of.
    pub fn replay_all(&self) {
        self.traces.iter().for_each(|trace| _ = self.replayed(trace));
    }

    /// None for an object that no template printed, such as one of `crds/`.
    pub fn of(&self, object: &Manifest) -> Option<Document<'_>> {
        self.document(&object.template, &object.document)
    }

    /// What flows into the names and namespaces of `objects`, which are those of the case.
    pub fn naming(&self, objects: &[Arc<Manifest>]) -> &Flow {
        self.naming.get_or_init(|| {
            let mut flow = Flow::default();
            for object in objects.iter().filter(|object| object.kind != "CustomResourceDefinition") {
                let Some(document) = self.of(object) else { continue };
                for key in ["name", "namespace"] {
                    let field = ["metadata", key].map(|key| Step::Key(key.to_owned()));
                    flow.absorb(&document.flow_below(&[&object.root[..], &field].concat()));
                }
            }
            flow
        })
    }

    pub fn document(&self, template: &str, text: &str) -> Option<Document<'_>> {
        self.printed(template)?.find(text)
    }
}

/// Null if there is none.
pub fn value_at<'v>(values: &'v Value, path: &[Step]) -> &'v Value {
    path.iter().fold(values, |value, step| match step {
        Step::Key(key) => &value[key],
        Step::Index(index) => &value[index],
    })
}

/// One is the other, or a part of it.
pub fn overlap(one: &[Step], other: &[Step]) -> bool {
    one.iter().zip(other).all(|(one, other)| one == other)
}
