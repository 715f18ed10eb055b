//! One walk of a repository, which finds its charts, their CRDs and its programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Program;
use crate::base::paths;
use crate::base::value::digest;

/// A larger file is data, and neither a role nor a source of flags.
const MOST_BYTES: u64 = 20 << 20;
/// Where controller-gen writes, somewhere below `config`.
const ROLE_FILE: &str = "/rbac/role.yaml";
const CRD_FOLDER: &str = "/crd/bases/";

#[derive(Default)]
pub struct Listing {
    pub charts: Vec<PathBuf>,
    /// The files of those charts that may hold CRDs.
    pub chart_crds: Vec<PathBuf>,
    pub programs: Vec<Program>,
    /// Changes with any file that the rules read from here.
    pub digest: String,
}

/// As Go itself passes over folders.
fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_foreign = name.starts_with(['.', '_']) || matches!(&*name, "vendor" | "testdata" | "node_modules");
    entry.depth() == 0 || !entry.file_type().is_dir() || !(is_foreign || entry.path().join("CACHEDIR.TAG").exists())
}

impl Listing {
    pub fn of(root: &Path) -> Self {
        let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_searched).flatten();
        let files: Vec<PathBuf> =
            entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path).collect();
        let folders_with = |name: &str| -> Vec<PathBuf> {
            files
                .iter()
                .filter(|file| file.ends_with(name))
                .filter_map(|file| file.parent())
                .map(Path::to_owned)
                .collect()
        };
        let (mut listing, modules) =
            (Self { charts: folders_with("Chart.yaml"), ..Self::default() }, folders_with("go.mod"));
        let mut programs: BTreeMap<PathBuf, Program> = BTreeMap::new();
        for file in &files {
            let name = format!("/{}", paths::slashed(file.strip_prefix(root).unwrap_or(file)));
            let is_yaml = name.ends_with(".yaml") || name.ends_with(".yml");
            let is_go = name.ends_with(".go") && !name.ends_with("_test.go");
            let is_wanted = is_go || is_yaml && name.to_lowercase().contains("crd") || name.ends_with(ROLE_FILE);
            if !is_wanted || file.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
                continue;
            }
            // kubebuilder's layout, which says where the operator's root is.
            let above_config = name.rfind("/config/").map(|end| root.join(name[..end].trim_start_matches('/')));
            let is_in_chart = listing.charts.iter().any(|chart| chart != root && file.starts_with(chart));
            let owner =
                if is_go { modules.iter().filter(|own| file.starts_with(own)).max().cloned() } else { above_config };
            match owner.filter(|_| is_go || !is_in_chart) {
                Some(owner) => {
                    let program =
                        programs.entry(owner.components().collect()).or_insert_with_key(|root| Program::at(root));
                    match () {
                        _ if is_go => program.go_files.push(file.clone()),
                        _ if name.ends_with(ROLE_FILE) => program.role_files.push(file.clone()),
                        _ if name.contains(CRD_FOLDER) => program.crd_files.push(file.clone()),
                        _ => {}
                    }
                }
                None if is_in_chart && is_yaml => listing.chart_crds.push(file.clone()),
                None => {}
            }
        }
        listing.programs = programs.into_values().filter(|program| program.files().next().is_some()).collect();
        // What a program asks for may be granted by any of the charts.
        let granting = listing.charts.iter().filter(|_| !listing.programs.is_empty());
        let places: Vec<PathBuf> =
            granting.flat_map(|chart| [chart.join("templates"), chart.join("values.yaml")]).collect();
        let may_grant = |file: &&PathBuf| places.iter().any(|place| file.starts_with(place));
        listing.digest = digest_of(listing.files().chain(files.iter().filter(may_grant)));
        listing
    }

    /// A program whose folder holds other charts of the repository, and not this one, is shipped by those.
    pub fn programs_of(&self, shown_chart: &str) -> impl Iterator<Item = &Program> {
        let own = self.charts.iter().find(|chart| paths::shown(chart) == shown_chart);
        self.programs.iter().filter(move |program| {
            let holds = |chart: &PathBuf| chart.starts_with(&program.root);
            own.is_none_or(holds) || !self.charts.iter().any(holds)
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.chart_crds.iter().chain(self.programs.iter().flat_map(Program::files))
    }
}

fn digest_of<'f>(files: impl Iterator<Item = &'f PathBuf>) -> String {
    digest(files.map(|file| digest([file.as_os_str().as_encoded_bytes(), &std::fs::read(file).unwrap_or_default()])))
}

impl Program {
    fn at(root: &Path) -> Self {
        let (go_files, role_files, crd_files, interface, roles, crds) = Default::default();
        Self { root: root.to_owned(), go_files, role_files, crd_files, interface, roles, crds }
    }
}
