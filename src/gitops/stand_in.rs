//! Chartgate answers in helm's place when kustomize or helmfile calls it, so that neither downloads or decrypts.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::unknown;
use crate::base::error::{Error, InFile, Result};
use crate::base::yaml;

/// Holds what `helm version` prints.
const VERSION: &str = "CHARTGATE_STAND_IN_VERSION";
/// Names the file that `helm template` prints.
pub(super) const MANIFESTS: &str = "CHARTGATE_STAND_IN_MANIFESTS";

pub(super) fn program() -> Result<PathBuf> {
    std::env::current_exe().map_err(|cause| Error::new(format!("chartgate cannot find its own program: {cause}")))
}

/// Makes `program()` act as this version of helm for the command's children.
pub(super) fn enable(command: duct::Expression, version: &str) -> duct::Expression {
    command.env(VERSION, version)
}

/// None unless this process was started as the stand-in.
pub fn serve() -> Option<Result<()>> {
    let version = std::env::var(VERSION).ok()?;
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    Some(answer(&arguments, version).and_then(|text| std::io::stdout().write_all(text.as_bytes()).in_file("stdout")))
}

fn answer(arguments: &[String], version: String) -> Result<String> {
    let after = |word: &str| arguments.iter().skip_while(|argument| *argument != word).nth(1);
    if arguments.first().is_some_and(|verb| verb == "version") {
        Ok(version)
    } else if let Some(file) = std::env::var_os(MANIFESTS) {
        std::fs::read_to_string(&file).in_file(file)
    } else if let Some(file) = after("decrypt") {
        let mut values = yaml::read_values(&std::fs::read(file).in_file(file)?, false).in_file(file)?;
        unknown::mask(&mut values);
        Ok(values.to_string())
    } else if let Some(folder) = after("--destination") {
        // helmfile pulls every chart of a registry, even to print its state, and looks only for this file.
        let chart = Path::new(folder).join("chart");
        let content = "apiVersion: v2\nname: chart\nversion: 0.0.0\n";
        std::fs::create_dir_all(&chart)
            .and_then(|()| std::fs::write(chart.join("Chart.yaml"), content))
            .in_file(folder)?;
        Ok(String::new())
    } else {
        Ok(String::new())
    }
}
