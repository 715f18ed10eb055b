//! A snapshot as text.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use itertools::Itertools;

use super::scalar::{inline, item, list};
use super::{BASE, Condition, FORMAT, KIND, Slot, Snapshot, Variant, VariantId, heading, read};
use crate::contract::{Fact, Topic};

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Written by `chartgate update`. Review its changes; do not edit it.")?;
        writeln!(f, "kind: {KIND}\nformat: {FORMAT}\nhelm: {}", self.origin.helm_major)?;
        writeln!(f, "chart: {}", inline(&self.origin.chart))?;
        if let Some(path) = &self.origin.path {
            writeln!(f, "path: {}", inline(path))?;
        }
        for (title, slots) in [("permissions", &self.access), ("objects", &self.objects)] {
            writeln!(f, "\n{title}:{}", if slots.is_empty() { " []" } else { "" })?;
            self.write_slots(f, slots, "")?;
        }
        writeln!(f, "\ncases:")?;
        self.variants.iter().try_for_each(|variant| self.write_variant(f, variant))?;
        writeln!(f, "\nend: true")
    }
}

impl Snapshot {
    fn write_variant(&self, f: &mut Formatter<'_>, variant: &Variant) -> fmt::Result {
        let (cell, base) = (&variant.cell, &self.variants[BASE].cell);
        let is_base = cell == base;
        let own = |key: &str, own: &String, base: &String| {
            (is_base || own != base).then(|| format!("{key}: {}", inline(own)))
        };
        let overrides: Vec<String> = cell.overrides.iter().map(ToString::to_string).collect();
        let fields = [
            own("values", &cell.values, &base.values),
            (!variant.files.is_empty()).then(|| format!("files: {}", list(variant.files.iter().map(String::as_str)))),
            own("release", &cell.placement.release, &base.placement.release),
            own("namespace", &cell.placement.namespace, &base.placement.namespace),
            (!overrides.is_empty()).then(|| format!("set: {}", list(overrides.iter().map(String::as_str)))),
        ];
        let fields: Vec<String> = fields.into_iter().flatten().collect();
        let name_says_all =
            fields.len() == 1 && read::overrides_named(&variant.name).is_ok_and(|named| named == cell.overrides);
        let definition = (!name_says_all).then(|| format!(" {{{}}}", fields.join(", ")));
        f.write_str(&item("", &variant.name, definition.as_deref()))
    }

    fn write_slots(&self, f: &mut Formatter<'_>, slots: &[Slot], indent: &str) -> fmt::Result {
        let inner = format!("{indent}  ");
        for slot in slots.iter().sorted_by_key(|slot| &slot.id) {
            let presence = self.clauses(&slot.presence);
            let is_empty = presence.is_empty() && slot.lines.is_empty() && slot.containers.is_empty();
            f.write_str(&item(indent, &heading::write(&slot.id), Some(if is_empty { " []" } else { "" })))?;
            presence.iter().try_for_each(|clause| writeln!(f, "{inner}- {clause}"))?;
            for (text, condition) in lines(slot) {
                let clauses = self.clauses(condition);
                let condition = (!clauses.is_empty()).then(|| format!(" {{{}}}", clauses.join(", ")));
                f.write_str(&item(&inner, &text, condition.as_deref()))?;
            }
            self.write_slots(f, &slot.containers, &inner)?;
        }
        Ok(())
    }

    fn clauses(&self, condition: &Condition) -> Vec<String> {
        let names = |ids: &[VariantId]| list(ids.iter().map(|&id| self.variants[id].name.as_str()));
        let when = (condition.when != [BASE]).then(|| format!("when: {}", names(&condition.when)));
        let except = (!condition.except.is_empty()).then(|| format!("except: {}", names(&condition.except)));
        when.into_iter().chain(except).collect()
    }
}

/// The verbs that share a resource, a scope and a condition are one line.
fn lines(slot: &Slot) -> impl Iterator<Item = (String, &Condition)> {
    let mut lines: BTreeMap<(Topic, &str, &Condition, Option<&Fact>), Vec<&str>> = BTreeMap::new();
    for line in &slot.lines {
        let key = &line.fact.key;
        match key.name.split_once(' ').filter(|_| key.topic == Topic::Can) {
            Some((verb, target)) => lines.entry((key.topic, target, &line.condition, None)).or_default().push(verb),
            None => drop(lines.insert((key.topic, &key.name, &line.condition, Some(&line.fact)), Vec::new())),
        }
    }
    lines.into_iter().map(|((topic, target, condition, fact), verbs)| match fact {
        Some(fact) => (fact.to_string(), condition),
        None => (format!("{} {} {target}", topic.word(), verbs.iter().sorted().join(",")), condition),
    })
}
