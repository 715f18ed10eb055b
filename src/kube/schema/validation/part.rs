//! The vocabulary in which the server's checks are written.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::schema::formats::Format;
use crate::kube::schema::{Breach, KubeMinor, Minors, Node, Violation};

pub const PORTS: RangeInclusive<i64> = 1..=65535;
pub const COUNTS: RangeInclusive<i64> = 0..=i64::MAX;
pub const POSITIVE: RangeInclusive<i64> = 1..=i64::MAX;

/// A part of an object, to be checked. A check passes over a value of the wrong type, which has its own finding.
#[derive(Clone, Copy)]
pub struct Part<'p> {
    pub object: &'p Manifest,
    pub node: Node<'p>,
    minors: Minors,
    breach: Breach,
    other: Option<&'p Node<'p>>,
    found: &'p RefCell<Vec<Violation>>,
}

impl<'p> Part<'p> {
    pub fn new(object: &'p Manifest, node: &Node<'p>, found: &'p RefCell<Vec<Violation>>) -> Self {
        Self { object, node: *node, minors: Minors::ALL, breach: Breach::Refused, other: None, found }
    }

    pub fn value(&self) -> &'p Value {
        self.node.value
    }

    pub fn text(&self) -> &'p str {
        self.value().text()
    }

    /// Go cannot tell an empty string or list from one that is absent.
    pub fn is_set(&self) -> bool {
        self.value().is_truthy() || !matches!(self.value(), Value::Null | Value::String(_) | Value::Array(_))
    }

    pub fn at(&'p self, key: &'p str) -> Self {
        Self { node: self.node.field(key), ..*self }
    }

    pub fn items(&'p self) -> impl Iterator<Item = Self> {
        self.node.items().map(move |node| Self { node, ..*self })
    }

    pub fn entries(&'p self) -> impl Iterator<Item = Self> {
        self.node.fields().map(move |node| Self { node, ..*self })
    }

    pub fn since(self, minor: u32) -> Self {
        Self { minors: Minors(KubeMinor(minor), self.minors.1), ..self }
    }

    pub fn until(self, minor: u32) -> Self {
        Self { minors: Minors(self.minors.0, KubeMinor(minor)), ..self }
    }

    pub fn as_breach(self, breach: Breach) -> Self {
        Self { breach, ..self }
    }

    /// It is wrong only together with `other`.
    pub fn against(self, other: &'p Part<'p>) -> Self {
        Self { other: Some(&other.node), ..self }
    }

    pub fn refuse(&self, problem: impl Display, fix: impl Into<String>) {
        let (breach, minors, other) = (self.breach, self.minors, self.other.map(Node::path));
        self.found.borrow_mut().push(Violation { breach, minors, other, ..Violation::new(&self.node, problem, fix) });
    }

    pub fn require(&self) -> &Self {
        self.require_for("")
    }

    /// `reason` follows "is required".
    pub fn require_for(&self, reason: &str) -> &Self {
        let (key, is_printed) =
            (self.node.key, self.node.parent.is_some_and(|map| map.value.get(self.node.key).is_some()));
        let required = ["is required", reason].iter().filter(|words| !words.is_empty()).join(" ");
        match self.is_set() {
            true => {}
            false if is_printed => self
                .as_breach(Breach::Empty)
                .refuse(format!("is empty, but {required}"), "give the value a default, or ask for it with `required`"),
            false => self.refuse(format!("is absent, but {required}"), format!("add {key}, or check the indent")),
        }
        self
    }

    /// For a list that the schema requires, but does not keep from being `[]`.
    pub fn not_empty(&self) -> &Self {
        if self.value().as_array().is_some_and(Vec::is_empty) { self.require() } else { self }
    }

    /// `reason` follows "is not allowed".
    pub fn forbid(&self, reason: &str) {
        if self.is_set() {
            self.refuse(format!("is not allowed {reason}"), format!("leave {} out there", self.node.key));
        }
    }

    pub fn range(&self, range: RangeInclusive<i64>) -> &Self {
        if let Some(number) = self.value().as_i64().filter(|number| !range.contains(number)) {
            let bounds = match range.into_inner() {
                (least, i64::MAX) => format!("at least {least}"),
                (least, most) if least == most => least.to_string(),
                (least, most) => format!("from {least} to {most}"),
            };
            self.refuse(format!("is {number}, but has to be {bounds}"), "use a number in that range");
        }
        self
    }

    /// For a field in which 0 asks for the default.
    pub fn range_or_zero(&self, range: RangeInclusive<i64>) -> &Self {
        if *self.value() == 0 { self } else { self.range(range) }
    }

    /// Each item of a list, in which null is an empty string, or else the value unless it is empty.
    fn each_text(&self, check: impl Fn(&Part, &str)) -> &Self {
        for item in self.items().filter(|item| item.value().is_string() || item.value().is_null()) {
            check(&item, item.text());
        }
        if !self.text().is_empty() {
            check(self, self.text());
        }
        self
    }

    pub fn format(&self, format: Format) -> &Self {
        self.each_text(|part, text| {
            if let Some(problem) = format(text) {
                part.refuse(format!("is \"{text}\", which {problem}"), "write it in the form that Kubernetes wants");
            }
        })
    }

    pub fn words(&self, words: &[&str]) -> &Self {
        self.each_text(|part, text| {
            if !words.contains(&text) {
                part.refuse(format!("cannot be \"{text}\""), format!("use one of {}", words.join(", ")));
            }
        })
    }

    /// For a field whose default applies only when it is absent or null.
    pub fn not_blank(&self) -> &Self {
        if *self.value() == "" {
            self.refuse("is \"\", which does not stand for its default", "leave it out when it has no value");
        }
        self
    }

    pub fn no_repeats(&self) {
        for item in self.items().duplicates_by(|item| item.value()) {
            item.refuse("is in the list twice", "remove one of the two");
        }
    }

    pub fn at_most_one(&self, keys: &[&str]) {
        let set = keys.iter().map(|key| self.at(key)).filter(Part::is_set).collect_vec();
        if let [first, second, ..] = &set[..] {
            second.against(first).refuse(format!("is not allowed beside {}", first.node.key), "keep one of them");
        }
    }

    pub fn exactly_one(&self, keys: &[&str]) {
        self.at_most_one(keys);
        if !keys.iter().any(|key| self.at(key).is_set()) {
            self.refuse(format!("needs one of {}", keys.join(", ")), "add one, or check the indent");
        }
    }

    /// A number, or a string such as `25%`.
    pub fn count_or_percent(&self, most_percent: u64) {
        self.range(COUNTS);
        let Some(text) = self.value().as_str() else { return };
        match text.strip_suffix('%').and_then(|digits| digits.parse::<u64>().ok()) {
            Some(percent) if percent <= most_percent => {}
            Some(_) => self.refuse(format!("is {text}, but has to be at most {most_percent}%"), "use a lower share"),
            None => self.refuse(
                format!("is \"{text}\", but a string has to be a percentage"),
                "write a number without quotes, or a share such as 25%",
            ),
        }
    }
}
