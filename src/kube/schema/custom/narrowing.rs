//! Where a CRD's new schema refuses or drops what its old one took.

use itertools::Itertools;

use super::values::{field_schema, type_in_words, types};
use crate::base::value::{Value, ValueExt};

#[derive(Debug)]
pub struct Narrowing<'s> {
    /// In the custom resource, such as `spec.ports[].name`. Empty for its top.
    pub field: String,
    /// The keyword that changed, or `removed`.
    pub keyword: &'static str,
    /// Follows the field's name.
    pub change: String,
    /// The part of the new schema that shows it.
    pub shown_by: &'s Value,
    /// False for a pattern, format or rule, of which only the text can be compared.
    pub is_certain: bool,
}

/// `prunes` says whether the new CRD drops the fields that it does not name.
pub fn narrowings<'s>(old: &Value, new: &'s Value, prunes: bool) -> Vec<Narrowing<'s>> {
    let mut comparison = Comparison { prunes, found: Vec::new() };
    comparison.compare(old, new, "");
    comparison.found
}

struct Comparison<'s> {
    prunes: bool,
    found: Vec<Narrowing<'s>>,
}

impl<'s> Comparison<'s> {
    fn note(&mut self, field: &str, keyword: &'static str, new: &'s Value, change: String) {
        let is_certain =
            !matches!(keyword, "pattern" | "format" | "x-kubernetes-validations" | "oneOf" | "anyOf" | "allOf" | "not");
        let shown_by = new.get(keyword).unwrap_or(new);
        self.found.push(Narrowing { field: field.to_owned(), keyword, change, shown_by, is_certain });
    }

    fn compare(&mut self, old: &Value, new: &'s Value, field: &str) {
        if old == new {
            return;
        }
        let (before, now) = (types(old), types(new));
        let is_kept = |name: &&str| now.contains(name) || (*name == "integer" && now.contains(&"number"));
        if !now.is_empty() && (before.is_empty() || !before.iter().all(is_kept)) && !field.is_empty() {
            let words = |names: &[&str]| names.iter().map(|name| type_in_words(name)).join(" or ");
            let before = if before.is_empty() { "anything".to_owned() } else { words(&before) };
            return self.note(field, "type", new, format!("was {before}, and now has to be {}", words(&now)));
        }
        self.values(old, new, field);
        self.bounds(old, new, field);
        self.fields(old, new, field);
        if let Some((old, new)) = old.get("items").zip(new.get("items")) {
            self.compare(old, new, &format!("{field}[]"));
        }
    }

    fn values(&mut self, old: &Value, new: &'s Value, field: &str) {
        let (before, now) = (old["enum"].items(), new["enum"].items());
        let lost = before.iter().filter(|word| !now.contains(word)).join(", ");
        if !now.is_empty() && before.is_empty() {
            self.note(field, "enum", new, format!("now takes only {}", now.iter().join(", ")));
        } else if !now.is_empty() && !lost.is_empty() {
            self.note(field, "enum", new, format!("no longer takes {lost}"));
        }
        for keyword in ["pattern", "format"].into_iter().filter(|key| new[key].is_truthy() && new[key] != old[key]) {
            // Every whole number that a server stores has 64 bits.
            if !matches!(new[keyword].text(), "int64" | "double") {
                self.note(field, keyword, new, format!("now has the {keyword} {}", new[keyword].text()));
            }
        }
        let gains = |keyword: &&str| new[keyword].is_truthy() && !old[keyword].is_truthy();
        if new["x-kubernetes-int-or-string"] != true {
            for keyword in ["allOf", "anyOf", "oneOf", "not"].into_iter().filter(gains) {
                self.note(field, keyword, new, format!("now has to satisfy `{keyword}`"));
            }
        }
        let rules = |schema: &Value| {
            let rules = schema["x-kubernetes-validations"].items().iter();
            rules.map(|rule| rule["rule"].text().split_whitespace().join(" ")).collect_vec()
        };
        let added = rules(new).into_iter().filter(|rule| !rules(old).contains(rule)).join("`, `");
        if !added.is_empty() {
            self.note(field, "x-kubernetes-validations", new, format!("now has to satisfy `{added}`"));
        }
        let is_unique = |schema: &Value| matches!(schema["x-kubernetes-list-type"].text(), "map" | "set");
        if is_unique(new) && !is_unique(old) {
            self.note(field, "x-kubernetes-list-type", new, "no longer takes an item twice".to_owned());
        }
    }

    fn bounds(&mut self, old: &Value, new: &'s Value, field: &str) {
        const BOUNDS: [(&str, &str); 8] = [
            ("minimum", "exclusiveMinimum"),
            ("maximum", "exclusiveMaximum"),
            ("minLength", ""),
            ("maxLength", ""),
            ("minItems", ""),
            ("maxItems", ""),
            ("minProperties", ""),
            ("maxProperties", ""),
        ];
        for (keyword, exclusive) in BOUNDS {
            let Some(now) = new[keyword].as_f64() else { continue };
            let (is_lower, before) = (keyword.starts_with("min"), old[keyword].as_f64());
            let change = match before {
                // No size is below 0.
                None if is_lower && exclusive.is_empty() && now == 0.0 => continue,
                None => format!("now has a {keyword} of {now}"),
                Some(before) if before == now && new[exclusive] == true && old[exclusive] != true => {
                    format!("no longer takes its {keyword} of {now}")
                }
                Some(before) if before == now || (now < before) == is_lower => continue,
                Some(before) => format!("now has a {keyword} of {now}, which was {before}"),
            };
            self.note(field, keyword, new, change);
        }
    }

    fn fields(&mut self, old: &Value, new: &'s Value, field: &str) {
        let below = |key: &str| if field.is_empty() { key.to_owned() } else { format!("{field}.{key}") };
        let is_filled = |schema: &Value, key: &Value| !schema["properties"][key.text()]["default"].is_null();
        for key in new["required"].items().iter().filter(|key| !is_filled(new, key)) {
            if !old["required"].items().contains(key) || is_filled(old, key) {
                self.note(&below(key.text()), "required", new, "is now required".to_owned());
            }
        }
        let is_open = |schema: &Value| {
            schema["x-kubernetes-preserve-unknown-fields"] == true || schema["additionalProperties"].is_truthy()
        };
        let drops = self.prunes && !is_open(new);
        // The server keeps these whatever the schema says.
        let is_own = |key: &str| !field.is_empty() || !matches!(key, "apiVersion" | "kind" | "metadata");
        for (key, before) in old["properties"].entries().filter(|(key, _)| is_own(key)) {
            match field_schema(new, key) {
                Some(now) => self.compare(before, now, &below(key)),
                None if drops => self.note(&below(key), "removed", new, "is removed".to_owned()),
                None => {}
            }
        }
        if drops && is_open(old) {
            self.note(field, "removed", new, "no longer keeps fields that the schema does not name".to_owned());
        }
        let (before, now) = (&old["additionalProperties"], &new["additionalProperties"]);
        if before.is_object() && now.is_object() {
            self.compare(before, now, &below("*"));
        }
    }
}
