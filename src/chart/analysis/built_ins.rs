//! What a template reads of its context besides `.Values`.

use itertools::Itertools;

use super::symbol::Symbol;
use super::walk::Walker;
use super::{Condition, ITEM, child};
use crate::chart::Scope;

/// In the path of a symbol for some of `.Files`, this key comes before the start of their paths.
const STARTING_WITH: &str = "\0start";
const FILE_METHODS: [&str; 4] = ["Get", "GetBytes", "Glob", "Lines"];

pub fn is_built_in(key: &str) -> bool {
    ["Values", "Release", "Capabilities", "Chart", "Template", "Files", "Subcharts"].contains(&key)
}

/// None for the whole of `.Files`.
pub fn start_of_paths(files: &[String]) -> Option<&str> {
    files.get(2).filter(|_| files[1] == STARTING_WITH).map(String::as_str)
}

impl Walker<'_> {
    /// The field `key` of the part of a context that is at `parent`.
    pub(super) fn built_in(&mut self, scope: usize, parent: &[String], key: &str) -> Symbol {
        let chart = self.scopes[scope].chart;
        if parent == ["Chart"] {
            self.footprint.chart_fields.insert((scope, key.replace(ITEM, "")));
        }
        match (parent.iter().map(String::as_str).collect_vec().as_slice(), key) {
            ([], _) if !is_built_in(key) => self.footprint.reads_added_context = true,
            ([], "Release") => self.footprint.reads_release = true,
            ([], "Capabilities") => self.footprint.reads_capabilities = true,
            (["Release"], _) => drop(self.analysis.release_fields.entry(key.to_owned()).or_insert(self.position)),
            (["Chart"], "AppVersion") => return Symbol::text(chart.app_version.as_deref().unwrap_or("")),
            (["Chart"], "Name") => return Symbol::text(self.scopes[scope].values_path.last().unwrap_or(&chart.name)),
            (["Template"], "BasePath") => return Symbol::text(&format!("{}/templates", self.scopes[scope].prefix)),
            (["Files"], _) if !FILE_METHODS.contains(&key) => drop(self.footprint.files.insert((scope, String::new()))),
            (["Subcharts"], _) => {
                let is_named = |child: &Scope| {
                    child.parent == Some(scope)
                        && (key == ITEM || child.values_path.last().is_some_and(|name| name == key))
                };
                return Symbol::one_of(self.scopes.iter().positions(is_named).map(Symbol::Context));
            }
            ([first, ..], _) if !is_built_in(first) => return self.field(&Symbol::Unknown, key),
            _ => {}
        }
        Symbol::BuiltIn(scope, child(parent, key))
    }

    /// Records that the output may depend on all that is in a part of a context.
    pub(super) fn read_built_in(&mut self, scope: usize, path: &[String]) {
        match path.iter().map(String::as_str).collect_vec()[..] {
            ["Subcharts", ..] => self.give_up(),
            ["Chart"] => drop(self.footprint.chart_fields.insert((scope, String::new()))),
            ["Files"] => drop(self.footprint.files.insert((scope, String::new()))),
            ["Capabilities"] => self.footprint.lists_apis = true,
            _ => {}
        }
    }

    /// A method of `.Files` such as `Get` or `Glob`, with its path or pattern.
    pub(super) fn read_files(&mut self, scope: usize, method: &[String], argument: Option<&Symbol>) -> Symbol {
        let start = start_of_paths(method).map(str::to_owned).unwrap_or_else(|| {
            let start = argument.map_or("", literal_start);
            start[..start.find(['*', '?', '[', '{', '\\']).unwrap_or(start.len())].to_owned()
        });
        self.footprint.files.insert((scope, start.clone()));
        // Without the method's name, it also stands for the paths that a pattern finds.
        let method = method.last().filter(|name| *name != "Glob").cloned();
        Symbol::BuiltIn(
            scope,
            ["Files".to_owned(), STARTING_WITH.to_owned(), start].into_iter().chain(method).collect(),
        )
    }
}

/// What a path is sure to start with.
fn literal_start(path: &Symbol) -> &str {
    match path {
        Symbol::Constant(text) => text.as_str().unwrap_or(""),
        Symbol::BuiltIn(_, files) if files.len() == 3 && files[0] == "Files" => start_of_paths(files).unwrap_or(""),
        // A text of one piece may be that piece reworded.
        Symbol::Text(pieces) => match &pieces[..] {
            [(Condition::Is(true), Symbol::Constant(first)), _, ..] => first.as_str().unwrap_or(""),
            _ => "",
        },
        _ => "",
    }
}
