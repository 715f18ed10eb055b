//! A generated table with `key|JSON` on each line. A line is parsed at its first use.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;

pub struct Table<T> {
    rows: BTreeMap<&'static str, (&'static str, OnceLock<T>)>,
    /// Makes an entry of its key and its JSON.
    read: fn(&'static str, &'static str) -> T,
}

pub fn parse<T: Deserialize<'static>>(json: &'static str) -> T {
    serde_json::from_str(json).expect("the generated table is valid")
}

impl<T> Table<T> {
    pub fn new(text: &'static str, read: fn(&'static str, &'static str) -> T) -> Self {
        let rows = text.lines().filter_map(|line| line.split_once('|'));
        Self { rows: rows.map(|(key, json)| (key, (json, OnceLock::new()))).collect(), read }
    }

    pub fn get(&self, key: &str) -> Option<&T> {
        let (key, (json, entry)) = self.rows.get_key_value(key)?;
        Some(entry.get_or_init(|| (self.read)(key, json)))
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.rows.keys().copied()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.keys().filter_map(|key| self.get(key))
    }
}
