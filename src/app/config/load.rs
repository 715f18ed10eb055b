//! Finds and reads the config.

use std::path::{Path, PathBuf};

use super::chart_testing::ChartTesting;
use super::files::{Folder, read_text};
use super::settings::{CONFIG_FILE, CONFIG_VERSION, Settings};
use super::validate;
use crate::base::error::{Error, InFile, Result};
use crate::base::pattern::matcher;
use crate::base::secrets::Redactor;
use crate::base::value::Step;
use crate::base::{paths, yaml};
use crate::rules::policy::{BASELINE_FILE, Baseline};

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// As reports show it. None if there is no config.
    pub file: Option<String>,
    /// The config's folder, else the working directory.
    pub root: PathBuf,
    pub settings: Settings,
    pub baseline: Baseline,
    pub chart_testing: Option<ChartTesting>,
    /// What the config names has to be inside this folder. None allows everything.
    boundary: Option<PathBuf>,
}

impl Config {
    /// Without `given`, looks in the working directory and above it, up to the root of its repository.
    pub fn load(given: Option<&Path>, allow_outside: bool) -> Result<Self> {
        let config = Self::load_if_there(given, allow_outside)?;
        match given.filter(|_| config.file.is_none()) {
            Some(file) => Err(Error::in_file(file, "no such file; `chartgate init` writes a config")),
            None => Ok(config),
        }
    }

    /// As `load`, but `given` may be a file that is still to be written.
    pub fn load_if_there(given: Option<&Path>, allow_outside: bool) -> Result<Self> {
        let here = std::env::current_dir().and_then(dunce::canonicalize).in_file(".")?;
        let top = paths::repository_of(&here).unwrap_or_else(|| here.clone());
        let mut found =
            here.ancestors().take_while(|folder| folder.starts_with(&top)).map(|folder| folder.join(CONFIG_FILE));
        let path = given.map(|path| here.join(path)).or_else(|| found.find(|path| path.symlink_metadata().is_ok()));
        let root = match path.as_ref().and_then(|path| path.parent()) {
            Some(folder) => dunce::canonicalize(folder).in_file(given.unwrap_or(folder))?,
            None => here,
        };
        let boundary = (!allow_outside).then(|| paths::repository_of(&root).unwrap_or_else(|| root.clone()));
        let mut config = Self { root, boundary, ..Self::default() };
        if let Some(path) = path.filter(|path| path.symlink_metadata().is_ok()) {
            config.read(&if given.is_some() { path } else { config.resolve(CONFIG_FILE)? })?;
        }
        if config.root.join(BASELINE_FILE).exists() {
            let file = config.resolve(BASELINE_FILE)?;
            config.baseline = yaml::from_str(&read_text(&file)?).map_err(|error| error.in_file(paths::shown(&file)))?;
        }
        config.chart_testing = ChartTesting::find(&config.folder())?;
        if let Some(ChartTesting { paths, excluded, .. }) = &config.chart_testing {
            if config.settings.paths.is_empty() {
                config.settings.paths = paths.clone();
            }
            config.settings.exclude.extend_from_slice(excluded);
        }
        Ok(config)
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        let (file, text) = (paths::shown(path), read_text(path)?);
        let line = |path: &[Step]| yaml::line_of(&text, path);
        let version = yaml::parse_first(&text).ok().and_then(|document| document.value["version"].as_u64());
        if version.is_some_and(|version| version > u64::from(CONFIG_VERSION)) {
            let cause = format!("this chartgate reads config version {CONFIG_VERSION}; install a newer one");
            return Err(Error::at_line(&file, line(&[Step::Key("version".to_owned())]), cause));
        }
        let mut settings: Settings = yaml::from_str(&text).map_err(|mut error| {
            let is_scalar = ["floating point", "integer", "boolean"].iter().any(|kind| error.message.contains(kind));
            if is_scalar && error.message.ends_with("expected a string") {
                error.message += "; put it in quotes";
            }
            Error::at_line(&file, error.line, Redactor::default().redact(&error.message))
        })?;
        validate::complete(&mut settings, &self.folder(), &line)
            .map_err(|(path, cause)| Error::at_line(&file, line(&path), cause))?;
        (self.settings, self.file) = (settings, Some(file));
        Ok(())
    }

    /// A file or folder that the config names. It has to exist.
    pub fn resolve(&self, name: &str) -> Result<PathBuf> {
        self.folder().resolve(name)
    }

    fn folder(&self) -> Folder<'_> {
        Folder { root: &self.root, boundary: self.boundary.as_deref() }
    }

    /// It may not exist yet.
    pub fn snapshots_folder(&self) -> Result<PathBuf> {
        let name = paths::normalise(self.settings.snapshots.as_deref().unwrap_or("snapshots"));
        let existing = Path::new(&name).ancestors().find(|part| self.root.join(part).symlink_metadata().is_ok());
        self.resolve(&existing.unwrap_or(Path::new("")).to_string_lossy())?;
        Ok(self.root.join(name))
    }

    /// `path` is the chart's, from the config's folder.
    pub fn settings_of(&self, name: &str, path: &str) -> Settings {
        let mut settings = Settings { charts: Default::default(), ..self.settings.clone() };
        for (pattern, more) in &self.settings.charts {
            if Self::names_chart(pattern, name, path) {
                settings.add(more.clone());
            }
        }
        settings
    }

    pub fn names_chart(pattern: &str, name: &str, path: &str) -> bool {
        let matcher = matcher([&paths::normalise(pattern)]);
        [name, path, path.rsplit('/').next().unwrap_or(path)].into_iter().any(|text| matcher.is_match(text))
    }
}
