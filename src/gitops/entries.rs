//! The folders that someone applies by hand, from which a controller reaches everything else.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::index::Index;
use super::tree::{is_below, parent};
use super::{Object, Tree};

/// A folder that may be an entry.
pub struct Candidate {
    pub folder: String,
    /// Empty if the folder has a kustomization.
    pub files: Vec<String>,
    /// The folders that its objects tell the controller to apply.
    pub applies: Vec<String>,
}

/// The outermost kustomizations and the loose files that hold a wanted object, the likeliest entries first.
/// `applies` gives the folders that such an object names, and None for any other object.
pub fn candidates(tree: &Tree, index: &Index, applies: impl Fn(&Object) -> Option<Vec<String>>) -> Vec<Candidate> {
    let applied_by = |files: &mut dyn Iterator<Item = &String>| {
        let objects = files.filter_map(|file| index.declarations.get(file)).flatten();
        objects.filter_map(&applies).reduce(|all, more| [all, more].concat())
    };
    let mut candidates = Vec::new();
    for folder in index.outermost_kustomizations() {
        if let Some(applies) = applied_by(&mut index.inputs(tree, folder).iter()) {
            candidates.push(Candidate { folder: folder.to_owned(), files: Vec::new(), applies });
        }
    }
    let named = index.named();
    // A file beside a kustomization that does not name it was taken out of it.
    let is_loose = |file: &&String| !named.contains(file.as_str()) && !index.kustomizations.contains_key(parent(file));
    for (folder, files) in index.declarations.keys().filter(is_loose).into_group_map_by(|file| parent(file)) {
        if let Some(applies) = applied_by(&mut files.iter().copied()) {
            candidates.push(Candidate {
                folder: folder.to_owned(),
                files: files.into_iter().cloned().collect(),
                applies,
            });
        }
    }
    let applied_by_others: BTreeSet<String> = (candidates.iter())
        .filter(|it| candidates.iter().any(|other| other.folder != it.folder && it.is_below_any(&other.applies)))
        .map(|candidate| candidate.folder.clone())
        .collect();
    candidates.sort_by_cached_key(|Candidate { folder, .. }| {
        (applied_by_others.contains(folder), folder.split('/').count(), folder.clone())
    });
    candidates
}

impl Candidate {
    pub fn is_below_any<'a>(&self, folders: impl IntoIterator<Item = &'a String>) -> bool {
        folders.into_iter().any(|folder| is_below(&self.folder, folder))
    }
}
