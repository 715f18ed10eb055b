//! Learns a chart's secrets from its values and renders, so that no output holds them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use crate::base::secrets::Redactor;
use crate::base::value::Value;
use crate::chart::Chart;
use crate::chart::analysis::Sources;
use crate::kube::manifest::Manifest;
use crate::render::Render;

pub struct Secrets {
    redactor: Mutex<Arc<Redactor>>,
    /// The values of the cases that failed. Each costs a search of every template.
    unrendered: Mutex<FxHashSet<Value>>,
}

impl Secrets {
    pub fn of(chart: &Chart) -> Self {
        let mut redactor = Redactor::default();
        redactor.learn_values(&chart.defaults);
        Self { redactor: Mutex::new(Arc::new(redactor)), unrendered: Mutex::default() }
    }

    /// What is known so far. It holds no lock, so its holder may render and redact.
    pub fn redactor(&self) -> Arc<Redactor> {
        self.known().clone()
    }

    fn known(&self) -> MutexGuard<'_, Arc<Redactor>> {
        self.redactor.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Removes the Secret data and credentials of every render so far.
    pub fn redact(&self, text: &str) -> String {
        self.redactor().redact(text)
    }

    pub fn learn_values(&self, render: &Render, sources: &Sources) {
        let mut known = self.known();
        let redactor = Arc::make_mut(&mut known);
        if render.case.is_derived() {
            return render.case.invented_values().for_each(|value| redactor.learn_invented(value));
        }
        redactor.learn_values(&render.supplied);
        let is_new_failure = render.result.is_err()
            && self.unrendered.lock().unwrap_or_else(PoisonError::into_inner).insert(Value::clone(&render.supplied));
        for file in sources.library.files.iter().filter(|_| is_new_failure) {
            redactor.learn_unrendered(&sources.chart.defaults, &render.supplied, &file.text);
        }
    }

    pub fn learn_object(&self, object: &Manifest) {
        Arc::make_mut(&mut self.known()).learn_object(object);
    }
}
