//! Who set each value of a case, and what the chart says about it.

use crate::base::value::{Step, Value, ValueExt, field_path_text};
use crate::chart::analysis::{ITEM, Sources, Test, Use, descend};
use crate::render::origin::{Layer, value_at};
use crate::render::{Case, Override};

#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub merged: &'a Value,
    pub case: &'a Case,
    pub sources: &'a Sources,
}

/// As the analysis writes it.
pub fn keys(path: &[Step]) -> Vec<String> {
    path.iter().map(|step| if let Step::Key(key) = step { key.clone() } else { ITEM.to_owned() }).collect()
}

fn is_blank(value: &Value) -> bool {
    !value.is_truthy() && !value.is_boolean() && !value.is_number()
}

impl<'a> Values<'a> {
    pub fn at(&self, path: &[Step]) -> &'a Value {
        value_at(self.merged, path)
    }

    pub fn is_blank(&self, path: &[Step]) -> bool {
        is_blank(self.at(path))
    }

    /// The chart documents the key, and leaves it to the user to fill, as `""` or `<name>`. So does each item of a made-up list.
    pub fn is_left_blank(&self, path: &[Step]) -> bool {
        let is_placeholder = self.at(path).text().starts_with('<') && self.at(path).text().ends_with('>');
        (self.is_blank(path) || is_placeholder) && (self.sources.documents(&keys(path)) || self.is_explored(path))
    }

    pub fn is_default(&self, path: &[Step]) -> bool {
        matches!(Layer::of(path, self.case, &self.sources.chart), Layer::Default(..))
    }

    pub fn is_explored(&self, path: &[Step]) -> bool {
        self.case.overrides.iter().any(|setting| setting.touches(path))
    }

    /// Exploration has made it up, or turned its section on, as by `route.enabled=true` or by `type=route`.
    pub fn is_in_explored_section(&self, path: &[String]) -> bool {
        self.case.overrides.iter().any(|setting| match setting {
            Override::Value(own, Value::Bool(true)) => own.len() > 1 && path.starts_with(&own[..own.len() - 1]),
            Override::Value(own, value) => path.starts_with(own) || path.iter().any(|key| key == value.text()),
            _ => false,
        })
    }

    /// Exploration has turned off a feature of the section that has this switch, as `tls.acme.enabled` for `tls.own`.
    pub fn has_turned_off_beside(&self, switch: &[String]) -> bool {
        fn section(path: &[String]) -> &[String] {
            let feature = if path.last().is_some_and(|key| key == "enabled") { &path[..path.len() - 1] } else { path };
            &feature[..feature.len().saturating_sub(1)]
        }
        let is_beside = |own: &[String]| own != switch && !section(own).is_empty() && section(own) == section(switch);
        self.case
            .overrides
            .iter()
            .any(|setting| matches!(setting, Override::Value(own, Value::Bool(false)) if is_beside(own)))
    }

    /// Exploration has set a value in the section of this switch, or an option that depends on it, as on `enabled`.
    pub fn has_filled_section_of(&self, switch: &[String]) -> bool {
        let Some((name, section)) = switch.split_last() else { return false };
        let is_option =
            |own: &[String], value: &Value| name == "enabled" && own.len() == switch.len() && *value == true;
        let fills = |setting: &Override| matches!(setting, Override::Value(own, value) if own.starts_with(section) && (!value.is_boolean() || is_option(own, value)));
        !section.is_empty() && self.case.overrides.iter().any(fills)
    }

    /// Exploration has set it to something that the chart does not offer.
    pub fn is_invented(&self, path: &[Step]) -> bool {
        self.case.overrides.iter().any(|setting| match setting {
            // A switch is as much the chart's in a map that exploration has set as on its own.
            Override::Value(own, _) if path.len() > own.len() && self.at(path).is_boolean() => {
                setting.touches(path) && !self.is_offered(&keys(path), self.at(path))
            }
            Override::Value(own, value) => setting.touches(path) && !self.is_offered(own, value),
            _ => setting.touches(path),
        })
    }

    /// A boolean where the chart has one, or a word that a template tests for or the schema lists.
    fn is_offered(&self, keys: &[String], value: &Value) -> bool {
        let is_tested = |how: &Use| matches!(how, Use::Tested(Test::Equals(word)) if word == value);
        let is_switch = |own: Option<&Value>| own.is_some_and(Value::is_boolean);
        value.is_boolean()
            && (is_switch(descend(&self.sources.chart.defaults, keys))
                || is_switch(self.sources.documented().example(keys)))
            || value.is_string() && self.sources.analysis().uses(keys).iter().any(is_tested)
            || self.sources.documented().schema(keys).is_some_and(|schema| schema["enum"].items().contains(value))
    }

    /// Exploration has taken a default away.
    pub fn has_emptied(&self) -> bool {
        self.case.overrides.iter().any(|setting| matches!(setting, Override::Value(_, value) if is_blank(value)))
    }

    /// Exploration has set it from an example that leaves a part for the reader to fill.
    pub fn has_explored_blank(&self, path: &[Step]) -> bool {
        fn holds_blank(value: &Value) -> bool {
            is_blank(value) || value.items().iter().chain(value.entries().map(|(_, own)| own)).any(holds_blank)
        }
        self.is_explored(path) && holds_blank(self.at(path))
    }

    /// Any user's value would have the type of ours, as the chart's default, example or schema has it too.
    pub fn has_known_type(&self, path: &[Step]) -> bool {
        let (value, keys, documented) = (self.at(path), keys(path), self.sources.documented());
        // A comment may show, as YAML, what is to be given as text.
        let example = documented.example(&keys).filter(|own| !own.is_array() && !own.is_object());
        let mut stated = descend(&self.sources.chart.defaults, &keys).into_iter().chain(example);
        let names: &[&str] = match value {
            Value::Bool(_) => &["boolean"],
            Value::Number(_) => &["integer", "number"],
            Value::Array(_) => &["array"],
            Value::Object(_) => &["object"],
            _ => return false,
        };
        // An empty map or list is often of the wrong one of the two kinds.
        stated.any(|own| std::mem::discriminant(own) == std::mem::discriminant(value) && !is_blank(own))
            || documented.schema(&keys).is_some_and(|schema| names.contains(&schema["type"].text()))
            || value.is_array() && descend(&self.sources.chart.defaults, &keys).is_some_and(Value::is_array)
    }

    /// The comments at a key or at its section name the other key, or the part of it that differs.
    pub fn comment_names(&self, path: &[Step], other: &[Step]) -> bool {
        let shared = path.iter().zip(other).take_while(|(one, other)| one == other).count();
        let name = field_path_text(&other[shared..other.len().min(shared + 1)]).to_lowercase();
        let has_name = |length: usize| {
            let comment = self.sources.comment_at(&keys(&path[..length])).to_lowercase();
            comment.split(|c: char| !c.is_alphanumeric()).any(|word| word == name)
        };
        !name.is_empty() && (shared + 1..=path.len()).any(has_name)
    }
}
