//! What the program in a chart's image declares in its source: permissions, CRDs, flags and variables.

mod generated;
mod go;
mod help;
mod listing;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::OnceLock;

pub use generated::{Demand, GeneratedCrd, GeneratedRole};
pub use help::flags_in_help;
pub use listing::Listing;

/// A line of a file of the program.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub file: PathBuf,
    pub line: Option<usize>,
}

/// One Go module, or the generated files of one operator.
pub struct Program {
    pub root: PathBuf,
    go_files: Vec<PathBuf>,
    role_files: Vec<PathBuf>,
    crd_files: Vec<PathBuf>,
    interface: OnceLock<Interface>,
    roles: OnceLock<Vec<GeneratedRole>>,
    crds: OnceLock<Vec<GeneratedCrd>>,
}

/// How a program is started.
#[derive(Debug, Default)]
pub struct Interface {
    pub flags: Vec<(String, Place)>,
    /// Those that libraries add. Each stands for the flags that start with it.
    pub library_flags: BTreeSet<&'static str>,
    /// No flag is defined in a way that we cannot read.
    pub has_all_flags: bool,
    /// The variables that it reads by name.
    pub variables: Vec<(String, Place)>,
    /// Those without which `main` exits.
    pub required_variables: Vec<(String, Place)>,
    /// It also reads any variable that starts with one of these.
    pub variable_prefixes: Vec<String>,
    /// Every word that stands in a string, since a name may be put to use in any way.
    pub words: BTreeSet<String>,
    /// What its programs and images may be called.
    pub names: BTreeSet<String>,
}

impl Interface {
    pub fn has_flag(&self, name: &str) -> bool {
        let plain = name.strip_prefix("no-").unwrap_or(name);
        self.flags.iter().any(|(own, _)| own == name || own == plain || own.replace('_', "-") == name.replace('_', "-"))
            || self.is_library_flag(name)
    }

    pub fn is_library_flag(&self, name: &str) -> bool {
        let name = name.replace('_', "-");
        self.library_flags.iter().any(|own| if own.ends_with('-') { name.starts_with(own) } else { name == *own })
    }
}

impl Program {
    pub fn interface(&self) -> &Interface {
        self.interface.get_or_init(|| go::interface(&self.root, &self.go_files))
    }

    /// The markers count only where no role was generated from them.
    pub fn roles(&self) -> &[GeneratedRole] {
        self.roles.get_or_init(|| match &self.role_files[..] {
            [] => generated::role_of_markers(&self.go_files).into_iter().collect(),
            files => files.iter().filter_map(|file| generated::role_in(file)).collect(),
        })
    }

    pub fn crds(&self) -> &[GeneratedCrd] {
        self.crds.get_or_init(|| self.crd_files.iter().flat_map(|file| generated::crds_in(file)).collect())
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.go_files.iter().chain(&self.role_files).chain(&self.crd_files)
    }
}

fn read(file: &std::path::Path) -> String {
    let bytes = std::fs::read(file).unwrap_or_default();
    crate::base::yaml::decode(&bytes).map(|text| text.to_string()).unwrap_or_default()
}
