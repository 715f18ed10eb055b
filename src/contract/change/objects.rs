//! Differences in objects, their containers and their facts.

use std::sync::Arc;

use itertools::EitherOrBoth::{Both, Left, Right};
use itertools::Itertools;

use super::{Change, Kind, Sides, latest};
use crate::contract::{Entry, Fact, Id, Key, Topic, pair, same_but_for_versions};

/// Beyond this many pairs of a removed and an added fact, they are a rewrite and not renames.
const MOST_COMPARED: usize = 40_000;

pub fn pairs(old: &[Arc<Entry>], new: &[Arc<Entry>]) -> Vec<Sides> {
    let pairing = pair(old, new);
    let both = pairing.pairs.iter().map(|&(before, after)| Both(old[before].clone(), new[after].clone()));
    let gone = pairing.only_old.iter().map(|&before| Left(old[before].clone()));
    let come = pairing.only_new.iter().map(|&after| Right(new[after].clone()));
    both.chain(gone).chain(come).sorted_by(|a, b| latest(a).id.cmp(&latest(b).id)).collect()
}

pub fn compare(objects: &[Sides]) -> Vec<Change> {
    let renames = objects.iter().filter_map(|sides| sides.as_ref().both());
    let renames: Vec<_> = renames.map(|(old, new)| (&old.id, &new.id)).filter(|(a, b)| a.name != b.name).collect();
    let mut changes = Vec::new();
    for object in objects {
        let change =
            |kind, container: Option<&Sides>| Change { kind, entry: object.clone(), container: container.cloned() };
        changes.extend(differences(object, &renames).into_iter().map(|kind| change(kind, None)));
        if let Both(old, new) = object
            && old.containers != new.containers
        {
            for container in pairs(&old.containers, &new.containers) {
                changes
                    .extend(differences(&container, &renames).into_iter().map(|kind| change(kind, Some(&container))));
            }
        }
    }
    changes
}

fn differences(sides: &Sides, renames: &[(&Id, &Id)]) -> Vec<Kind> {
    let (old, new) = match sides {
        Left(_) => return vec![Kind::Removed],
        Right(_) => return vec![Kind::Added],
        Both(old, new) => (old, new),
    };
    let mut kinds = Vec::new();
    kinds.extend((!same_but_for_versions(&old.id.name, &new.id.name)).then_some(Kind::Renamed));
    kinds.extend((old.id.namespace != new.id.namespace).then_some(Kind::Moved));
    if old.facts == new.facts {
        return kinds;
    }
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for facts in old.facts.iter().merge_join_by(&new.facts, |a, b| a.key.cmp(&b.key)) {
        match facts {
            Left(fact) => removed.push(fact),
            Right(fact) => added.push(fact),
            Both(before, after) if is_same(before, after, renames) => {}
            Both(before, after) if before.key.topic == Topic::Flag && expanded(before, old) == expanded(after, new) => {
            }
            Both(before, after) => {
                let (old, new) = (before.clone(), after.clone());
                let keeps_value = old.value.is_some() && old.value == new.value;
                kinds.push(if keeps_value { Kind::SourceChanged { old, new } } else { Kind::FactChanged { old, new } });
            }
        }
    }
    if removed.len() * added.len() <= MOST_COMPARED {
        let successors = successors(&mut removed, &mut added, renames);
        kinds.extend(successors.into_iter().filter(|(old, new)| !is_same(old, new, renames)).map(|(old, new)| {
            let (old, new) = (old.clone(), new.clone());
            let is_setting = matches!(old.key.topic, Topic::Flag | Topic::Env);
            if is_setting { Kind::FactRenamed { old, new } } else { Kind::FactChanged { old, new } }
        }));
    }
    kinds.extend(removed.into_iter().cloned().map(Kind::FactRemoved));
    kinds.extend(added.into_iter().cloned().map(Kind::FactAdded));
    kinds
}

/// A reference that follows its renamed object is part of that one change.
fn is_same(old: &Fact, new: &Fact, renames: &[(&Id, &Id)]) -> bool {
    if old == new {
        return true;
    }
    let (before, after) = (old.to_string(), new.to_string());
    same_but_for_versions(&before, &after)
        || renames.iter().any(|(from, to)| match old.key.topic {
            Topic::Account => {
                from.kind == "ServiceAccount"
                    && old.value.as_ref() == Some(&from.name)
                    && new.value.as_ref() == Some(&to.name)
            }
            _ => old.value == new.value && before.replace(&from.to_string(), &to.to_string()) == after,
        })
}

/// The flag's value as the program gets it, so that moving it into a variable is no change to the flag.
fn expanded<'f>(flag: &'f Fact, container: &'f Entry) -> Option<String> {
    let value = flag.value.as_deref()?;
    let of_variable = |name| container.fact(&Key { topic: Topic::Env, name })?.value.as_deref();
    let names = crate::kube::container::references(value).unique();
    Some(names.fold(value.to_owned(), |text, name| match of_variable(name.to_owned()) {
        Some(known) => text.replace(&format!("$({name})"), known),
        None => text,
    }))
}

/// Takes out each removed fact together with the added one that stands in its place.
fn successors<'f>(
    removed: &mut Vec<&'f Fact>,
    added: &mut Vec<&'f Fact>,
    renames: &[(&Id, &Id)],
) -> Vec<(&'f Fact, &'f Fact)> {
    let is_only =
        |facts: &[&Fact], fact: &Fact| facts.iter().filter(|other| other.key.topic == fact.key.topic).count() == 1;
    let mut candidates = Vec::new();
    for (&old, &new) in itertools::iproduct!(&*removed, &*added).filter(|(old, new)| old.key.topic == new.key.topic) {
        let (before, after) = (old.key.name.trim_start_matches('-'), new.key.name.trim_start_matches('-'));
        let likeness = strsim::normalized_levenshtein(&before.to_lowercase(), &after.to_lowercase());
        let same_value = (&old.value, &old.source) == (&new.value, &new.source);
        let is_telling = old.source.is_some() || old.value.as_ref().is_some_and(|value| value.len() > 5);
        let is_successor = match old.key.topic {
            Topic::Flag | Topic::Env if same_value => {
                likeness >= 0.6
                    || (before.len().min(after.len()) > 3 && (before.contains(after) || after.contains(before)))
                    || (is_telling && is_only(removed, old) && is_only(added, new))
            }
            Topic::Flag | Topic::Env => likeness >= 0.85,
            Topic::Uses | Topic::EnvFrom => before.split('/').next() == after.split('/').next(),
            _ => false,
        };
        if is_successor {
            candidates.push((likeness + f64::from(same_value) + 2.0 * f64::from(is_same(old, new, renames)), old, new));
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut found = Vec::new();
    for (_, old, new) in candidates {
        if let (Ok(before), Ok(after)) = (removed.binary_search(&old), added.binary_search(&new)) {
            found.push((removed.remove(before), added.remove(after)));
        }
    }
    found
}
