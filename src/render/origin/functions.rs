//! What the template functions do to origins.
//!
//! Only those that choose, build or take apart are followed. The result of any other is made from all its arguments.

use std::rc::Rc;

use itertools::Itertools;

use super::traced::{Data, Entries, MAX_DEPTH, Traced, UNKNOWN_KEY};
use crate::base::value::{Step, Value, scalar_text};

/// The piped value is the last argument.
pub fn call(name: &str, arguments: &[Traced]) -> Traced {
    let name = name.strip_prefix("must").map_or_else(|| name.to_owned(), |rest| rest.to_owned());
    let name = name.get(..1).map_or(String::new(), |first| first.to_lowercase() + &name[1..]);
    let followed = choose(&name, arguments)
        .or_else(|| test(&name, arguments))
        .or_else(|| of_maps(&name, arguments))
        .or_else(|| of_lists(&name, arguments))
        .or_else(|| of_text(&name, arguments));
    followed.unwrap_or_else(|| Traced::made_from(arguments))
}

/// The first that is `wanted` to be true or false, or else the last.
fn first_that_is(wanted: bool, options: &[&Traced]) -> Option<Traced> {
    let (last, earlier) = options.split_last()?;
    for (position, option) in earlier.iter().enumerate() {
        if option.is_truthy()? == wanted {
            return Some((*option).clone().consulting(options[..position].iter().copied()));
        }
    }
    Some((*last).clone().consulting(earlier.iter().copied()))
}

fn choose(name: &str, arguments: &[Traced]) -> Option<Traced> {
    match (name, arguments) {
        ("default", [fallback, given]) => first_that_is(true, &[given, fallback]),
        ("or" | "coalesce", _) => first_that_is(true, &arguments.iter().collect_vec()),
        ("and", _) => first_that_is(false, &arguments.iter().collect_vec()),
        ("ternary", [yes, no, condition]) => {
            let chosen = condition.is_truthy().map(|is_true| if is_true { yes } else { no }.clone());
            Some(chosen.unwrap_or_else(|| Traced::made_from([yes, no])).consulting([condition]))
        }
        ("required", [_, value]) | ("default", [value]) => Some(value.clone()),
        _ => None,
    }
}

fn test(name: &str, arguments: &[Traced]) -> Option<Traced> {
    let equals = |a: &Traced, b: &Traced| {
        let (a, b) = (a.as_scalar()?, b.as_scalar()?);
        Some(a == b || a.is_number() && a.as_f64() == b.as_f64())
    };
    let mut inputs = arguments.to_vec();
    let truth = match (name, arguments) {
        ("not" | "empty", [value]) => value.is_truthy().map(|is_true| !is_true),
        ("eq", [a, b]) => equals(a, b),
        ("ne", [a, b]) => equals(a, b).map(|is_equal| !is_equal),
        ("hasKey", [map, key]) => {
            let key = key.as_string()?;
            inputs[0] = map.part(&Step::Key(key.clone()));
            entries(map).map(|entries| entries.borrow().contains_key(&key))
        }
        ("kindIs" | "typeIs", [kind, value]) => match (&value.data, kind.as_string()?.as_str()) {
            (Data::Unknown, _) => None,
            (Data::Map(_), kind) => Some(kind.starts_with("map")),
            (Data::List(_), kind) => Some(kind == "slice" || kind.starts_with("[]")),
            (Data::Scalar(Value::Null), kind) => Some(kind == "invalid" || kind == "<nil>"),
            (Data::Scalar(Value::Bool(_)), kind) => Some(kind == "bool"),
            (Data::Scalar(Value::Number(_)), kind) => (kind == "string" || kind == "invalid").then_some(false),
            (_, kind) => Some(kind == "string"),
        },
        _ => return None,
    };
    let mut result = truth.map_or_else(Traced::default, Traced::scalar);
    inputs.iter().for_each(|input| result.flow.absorb(&input.tested()));
    Some(result)
}

fn entries(map: &Traced) -> Option<&Entries> {
    if let Data::Map(entries) = &map.data { Some(entries) } else { None }
}

fn step(key: &Traced) -> Option<Step> {
    let key = key.as_scalar()?;
    Some(key.as_u64().map_or_else(|| Step::Key(scalar_text(&key)), |index| Step::Index(index as usize)))
}

fn descend(container: &Traced, keys: &[Traced]) -> Option<Traced> {
    keys.iter().try_fold(container.clone(), |part, key| Some(part.part(&step(key)?).consulting([key])))
}

fn of_maps(name: &str, arguments: &[Traced]) -> Option<Traced> {
    Some(match (name, arguments) {
        ("index" | "get", [container, keys @ ..]) => descend(container, keys)?,
        ("dig", [keys @ .., fallback, map]) => match descend(map, keys)? {
            absent @ Traced { data: Data::Scalar(Value::Null), .. } => fallback.clone().consulting([&absent]),
            found => found,
        },
        ("dict", _) => {
            let entries = arguments.iter().tuples().map(|(key, value)| Some((key.as_string()?, value.clone())));
            Traced::map(entries.collect::<Option<Vec<_>>>()?)
        }
        ("set", [map, key, value]) => {
            // A key that we cannot work out still must not lose its own origin, or its value's.
            let (mut entries, mut value) = (entries(map)?.borrow_mut(), value.clone());
            let name = key.as_string().unwrap_or_else(|| {
                value.flow.absorb(&key.flow);
                format!("{UNKNOWN_KEY}{}", entries.len())
            });
            entries.insert(name, value);
            map.clone()
        }
        ("unset", [map, key]) => {
            entries(map)?.borrow_mut().remove(&key.as_string()?);
            map.clone()
        }
        ("merge" | "mergeOverwrite", [target, sources @ ..]) => {
            let mut merged = target.clone();
            for source in sources {
                match (entries(target)?, &source.data) {
                    (target, Data::Map(source)) => merge(target, source, name == "mergeOverwrite", 0),
                    (_, Data::Scalar(_)) => {}
                    _ => return None,
                }
                merged.flow.absorb(&source.flow);
            }
            merged
        }
        ("deepCopy", [value]) => value.copied(0, &mut Traced::clone),
        ("omit" | "pick", [map, keys @ ..]) => {
            let keys: Vec<String> = keys.iter().map(Traced::as_string).collect::<Option<_>>()?;
            let mut kept = entries(map)?.borrow().clone();
            kept.retain(|key, _| keys.contains(key) == (name == "pick"));
            Traced::map(kept)
        }
        ("pluck", [key, maps @ ..]) => {
            let key = key.as_string()?;
            let found = maps.iter().map(|map| Some(entries(map)?.borrow().get(&key).cloned()));
            list(found.collect::<Option<Vec<_>>>()?.into_iter().flatten())
        }
        ("keys", [map]) => list(map.items()?.into_iter().map(|(key, _)| key)),
        _ => return None,
    })
}

fn merge(target: &Entries, source: &Entries, overwrites: bool, depth: usize) {
    let source = source.borrow().clone();
    for (key, new) in source {
        let old = target.borrow().get(&key).cloned();
        match (old.as_ref().and_then(entries), entries(&new)) {
            (Some(old), Some(new)) if depth < MAX_DEPTH && !Rc::ptr_eq(old, new) => {
                merge(old, new, overwrites, depth + 1)
            }
            _ if overwrites || old.as_ref().is_none_or(|old| old.is_truthy() == Some(false)) => {
                target.borrow_mut().insert(key, new);
            }
            _ => {}
        }
    }
}

fn list(items: impl IntoIterator<Item = Traced>) -> Traced {
    Data::List(items.into_iter().collect()).into()
}

fn of_lists(name: &str, arguments: &[Traced]) -> Option<Traced> {
    let items = |list: &Traced| Some(list.items()?.into_iter().map(|(_, item)| item).collect_vec());
    Some(match (name, arguments) {
        ("list" | "tuple", _) => list(arguments.to_vec()),
        ("append" | "push", [all, item]) => list(items(all)?.into_iter().chain([item.clone()])),
        ("prepend", [all, item]) => list([item.clone()].into_iter().chain(items(all)?)),
        ("concat", _) => list(arguments.iter().map(items).collect::<Option<Vec<_>>>()?.concat()),
        ("first", [all]) => items(all)?.first()?.clone(),
        ("last", [all]) => items(all)?.last()?.clone(),
        ("rest", [all]) => list(items(all)?.into_iter().skip(1)),
        ("compact", [all]) => list(items(all)?.into_iter().filter(|item| item.is_truthy() != Some(false))),
        ("uniq" | "sortAlpha", [all]) => {
            let keyed = items(all)?.into_iter().map(|item| Some((scalar_text(&item.as_scalar()?), item)));
            let mut keyed: Vec<_> = keyed.collect::<Option<_>>()?;
            if name == "uniq" {
                keyed = keyed.into_iter().unique_by(|(key, _)| key.clone()).collect();
            } else {
                keyed.sort_by(|a, b| a.0.cmp(&b.0));
            }
            list(keyed.into_iter().map(|(_, item)| item))
        }
        ("splitList", [separator, text]) => {
            let part = |part: &str| Traced { data: Data::Scalar(part.into()), ..Traced::made_from([text]) };
            list(text.as_string()?.split(&separator.as_string()?).map(part))
        }
        _ => return None,
    })
}

fn of_text(name: &str, arguments: &[Traced]) -> Option<Traced> {
    let known = |text: String| Traced { data: Data::Scalar(text.into()), ..Traced::made_from(arguments) };
    let (subject, others) = arguments.split_last()?;
    match (name, &subject.data) {
        ("toYaml" | "toYamlPretty" | "toJson" | "toPrettyJson" | "toRawJson", _) => {
            Some(Data::Yaml(Rc::new(subject.clone())).into())
        }
        ("fromYaml" | "fromYamlArray" | "fromJson" | "fromJsonArray", data) => match data {
            Data::Yaml(inner) => Some(inner.copied(0, &mut Traced::clone)),
            Data::Text(text) | Data::Reshaped(text) if text.text.trim().is_empty() => Some(Traced::map([])),
            Data::Text(text) | Data::Reshaped(text) => Traced::parsed(text),
            _ => None,
        },
        // Names of keys and templates are often put together this way.
        ("printf", _)
            if arguments.iter().all(|argument| argument.as_string().is_some_and(|text| !text.contains('\n'))) =>
        {
            let mut parts = arguments.iter().filter_map(Traced::as_string);
            let format = parts.next()?.replace("%v", "%s");
            let filled: String = format.split("%s").map(str::to_owned).interleave(parts).collect();
            (!filled.contains('%')).then(|| known(filled))
        }
        ("print" | "toString", Data::Scalar(_)) => arguments
            .iter()
            .map(|argument| argument.as_scalar().map(|value| scalar_text(&value)))
            .collect::<Option<_>>()
            .map(known),
        ("upper", Data::Scalar(Value::String(text))) => Some(known(text.to_uppercase())),
        ("lower", Data::Scalar(Value::String(text))) => Some(known(text.to_lowercase())),
        ("replace", Data::Scalar(Value::String(text))) => {
            let (old, new) = others.iter().map(Traced::as_string).collect_tuple()?;
            Some(known(text.replace(&old?, &new?)))
        }
        (_, Data::Text(text) | Data::Reshaped(text)) if others.iter().all(is_constant) => {
            Some(Traced { data: Data::Reshaped(text.clone()), ..subject.clone() })
        }
        (_, Data::Yaml(_)) if others.iter().all(is_constant) => Some(subject.clone()),
        _ => None,
    }
}

fn is_constant(argument: &Traced) -> bool {
    argument.flow.values.is_empty() && matches!(argument.data, Data::Scalar(_) | Data::Unknown)
}
