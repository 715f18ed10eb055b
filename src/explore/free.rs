//! The value that exploration gives a key whose value is free.

use super::samples::words;
use super::solver::Solver;
use crate::base::value::{Value, ValueExt};
use crate::chart::analysis::Sources;
use crate::render::Render;

pub struct FreeValues<'a>(Solver<'a>);

impl<'a> FreeValues<'a> {
    /// `start` is the case that the others are derived from.
    pub fn new(sources: &'a Sources, start: &'a Render) -> Self {
        Self(Solver::new(sources, &start.case, &start.supplied))
    }

    pub fn of(&self, path: &[String]) -> Value {
        let has_text = self.0.base.at(path).is_some_and(|value| !value.text().is_empty());
        if has_text { words::name(path).into() } else { self.0.samples.filled(path).value }
    }

    /// Those that the schema lists, or a template tests for.
    pub fn choices(&self, path: &[String]) -> Vec<Value> {
        self.0.samples.choices(path)
    }

    /// A switch, and a constant that a template tests for, are no free values.
    pub fn is_free(&self, path: &[String], value: &Value) -> bool {
        value.is_truthy() && !value.is_boolean() && self.of(path) == *value && !self.choices(path).contains(value)
    }
}
