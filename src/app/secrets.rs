//! Learns a chart's secrets from its values and renders, so that no output holds them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::secrets::Redactor;
use crate::chart::Chart;
use crate::chart::analysis::Sources;
use crate::kube::manifest::Manifest;
use crate::render::Render;

pub struct Secrets(Mutex<Arc<Redactor>>);

impl Secrets {
    pub fn of(chart: &Chart) -> Self {
        let mut redactor = Redactor::default();
        redactor.learn_values(&chart.defaults);
        Self(Mutex::new(Arc::new(redactor)))
    }

    /// What is known so far. It holds no lock, so its holder may render and redact.
    pub fn redactor(&self) -> Arc<Redactor> {
        self.known().clone()
    }

    fn known(&self) -> MutexGuard<'_, Arc<Redactor>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
        for file in sources.library.files.iter().filter(|_| render.result.is_err()) {
            redactor.learn_unrendered(&sources.chart.defaults, &render.supplied, &file.text);
        }
    }

    pub fn learn_object(&self, object: &Manifest) {
        Arc::make_mut(&mut self.known()).learn_object(object);
    }
}
