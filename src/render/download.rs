//! Fetches remote dependencies through helm, which has the user's repositories and logins.

use itertools::Itertools;
use serde_json::json;

use super::{Helm, failure};
use crate::base::error::{Error, InFile, Result};
use crate::chart::Dependency;

impl Helm {
    /// Gives their archives. They are built for a temporary chart that has nothing else.
    pub fn download(&self, dependencies: &[Dependency]) -> Result<Vec<Vec<u8>>> {
        let folder = crate::base::process::temp_dir()?;
        let entries = dependencies.iter().map(|dependency| {
            json!({"name": dependency.name, "version": dependency.version, "repository": dependency.repository, "alias": dependency.local_name()})
        });
        let chart = json!({"apiVersion": "v2", "name": "dependencies", "version": "0.1.0", "dependencies": entries.collect::<Vec<_>>()});
        std::fs::write(folder.path().join("Chart.yaml"), format!("{chart}\n")).in_file(folder.path())?;
        let output = self.run(vec!["dependency".into(), "update".into(), folder.path().into()])?;
        if !output.status.success() {
            let names: Vec<&str> = dependencies.iter().map(|dependency| dependency.name.as_str()).collect();
            let mut cause = failure::parse(&String::from_utf8_lossy(&output.stderr)).message;
            // Helm blames its own cache, by a path of this machine, for an index that it could not get.
            if cause.contains("no cached repository for helm-manager-") {
                let mut repositories = dependencies.iter().map(|dependency| &dependency.repository).unique();
                cause = format!("helm got no index from {}", repositories.join(" or "));
            }
            return Err(Error::new(crate::base::secrets::Redactor::default().redact(&format!(
                "charts/ lacks {}, which could not be fetched ({cause}); run `helm dependency build` where the repository can be reached",
                names.join(", ")
            ))));
        }
        let archives =
            std::fs::read_dir(folder.path().join("charts")).in_file(folder.path())?.flatten().map(|entry| entry.path());
        itertools::sorted(archives).map(|path| std::fs::read(&path).in_file(&path)).collect()
    }
}
