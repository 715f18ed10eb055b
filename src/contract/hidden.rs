//! What counts as a secret grows with the chart and with chartgate. That alone is no change to a contract.

use std::sync::Arc;

use super::{Contract, Entry, Fact, Topic};
use crate::base::secrets::Redactor;

/// The stored contract with its secrets hidden as they are now, so that no report quotes one from a snapshot.
pub fn realigned(stored: &Contract, present: &Contract, redactor: &Redactor) -> Contract {
    Contract { objects: entries(&stored.objects, &present.objects, redactor), ..stored.clone() }
}

fn entries(stored: &[Arc<Entry>], present: &[Arc<Entry>], redactor: &Redactor) -> Vec<Arc<Entry>> {
    if stored == present {
        return stored.to_vec();
    }
    let mut realigned = stored.to_vec();
    let pairing = super::pair(stored, present);
    let paired = pairing.pairs.iter().map(|&(old, new)| (old, Some(&present[new])));
    for (index, now) in paired.chain(pairing.only_old.iter().map(|&old| (old, None))) {
        let old = &stored[index];
        if now != Some(old) {
            let facts = old.facts.iter().map(|old| fact(old, now.and_then(|now| now.fact(&old.key)), redactor));
            let containers = entries(&old.containers, now.map_or(&[], |now| &now.containers), redactor);
            realigned[index] = Arc::new(Entry { facts: facts.collect(), containers, ..Entry::clone(old) });
        }
    }
    realigned
}

fn fact(stored: &Fact, present: Option<&Fact>, redactor: &Redactor) -> Fact {
    let is_text = matches!(stored.key.topic, Topic::Command | Topic::Args | Topic::Script | Topic::Flag | Topic::Env);
    let (name, present) = (&stored.key.name, present.and_then(|fact| fact.value.as_ref()));
    let value = stored.value.as_ref().map(|value| match present {
        _ if !is_text => value.clone(),
        Some(present) if present == value || redactor.hides_alike(name, value, present) => present.clone(),
        _ => redactor.shown_value(name, value),
    });
    Fact { value, ..stored.clone() }
}
