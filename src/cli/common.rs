//! The flags that every verb which renders has.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Reporting;
use crate::app::config::{self, Config};
use crate::app::{self, Context, Options};
use crate::base::cache::Cache;
use crate::base::error::{Error, InFile, Result};
use crate::render::{self, Helm, ValuesSource};
use crate::report::FailOn;

#[derive(clap::Args)]
pub struct Charts {
    /// Charts, .tgz files, or folders with charts below them [default: the config's, else this folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(clap::Args, Debug, Clone)]
#[command(next_help_heading = "Matrix")]
pub struct Common {
    /// A namespace to render in; repeatable [default: default and chartgate-ns]
    #[arg(long, short, visible_alias = "namespaces", value_name = "NS", value_delimiter = ',', value_parser = config::check_namespace)]
    pub namespace: Vec<String>,
    /// A values file for every case; repeatable
    #[arg(long, short = 'f', value_name = "FILE")]
    pub values: Vec<PathBuf>,
    /// As in helm, for every case
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// As in helm, for every case
    #[arg(long, value_name = "KEY=VALUE")]
    pub set_string: Vec<String>,
    /// As in helm, for every case
    #[arg(long, value_name = "KEY=JSON")]
    pub set_json: Vec<String>,
    /// The release name [default: rel and second]
    #[arg(long, value_name = "NAME", value_parser = config::check_release)]
    pub release: Option<String>,
    /// As in helm [default: 1.34.0]
    #[arg(long, value_name = "VERSION", value_parser = config::check_kube_version)]
    pub kube_version: Option<String>,
    /// As in helm
    #[arg(long, short, value_name = "VERSIONS", value_delimiter = ',')]
    pub api_versions: Vec<String>,
    /// Files, folders or charts with CRDs, or folders of JSON schemas, for kinds that the chart does not define; repeatable
    #[arg(long, value_name = "PATH")]
    pub crds: Vec<PathBuf>,
    /// The source of the program in the image [default: found in the chart's git repository]
    #[arg(long, value_name = "PATH")]
    pub program: Option<PathBuf>,
    /// Do not compare the chart with its program
    #[arg(long, conflicts_with = "program")]
    pub no_program: bool,
    /// Only the declared cases: derive none from the chart
    #[arg(long)]
    pub no_explore: bool,
    /// The most cases to derive for a chart [default: 2000]
    #[arg(long, value_name = "CASES")]
    pub budget: Option<usize>,
    /// A program that rewrites the manifests from standard input to standard output
    #[arg(long, value_name = "PROGRAM")]
    pub post_renderer: Option<PathBuf>,

    /// The config [default: chartgate.yaml, here or above]
    #[arg(long, value_name = "FILE", help_heading = "Run")]
    pub config: Option<PathBuf>,
    /// The helm program
    #[arg(
        long,
        env = "HELM_BIN",
        value_name = "PATH",
        default_value = "helm",
        hide_env_values = true,
        help_heading = "Run"
    )]
    pub helm: PathBuf,
    /// How many helm processes run at once [default: one for each core]
    #[arg(long, short, value_name = "N", help_heading = "Run")]
    pub jobs: Option<NonZeroUsize>,
    /// Only the charts that changed since this git ref, and those that depend on them
    #[arg(long, value_name = "GIT-REF", help_heading = "Run")]
    pub since: Option<String>,
    /// Only part I of N of the charts; `merge` joins the JSON reports
    #[arg(long, value_name = "I/N", value_parser = shard, help_heading = "Run")]
    pub shard: Option<(usize, usize)>,
    /// Neither read nor write the cache
    #[arg(long, help_heading = "Run")]
    pub no_cache: bool,
    /// Render each case with its own `helm template`
    #[arg(long, help_heading = "Run")]
    pub no_batch: bool,
    /// How long one helm process may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = clap::value_parser!(u64).range(1..100_000), help_heading = "Run")]
    pub timeout: u64,
    /// Follow symlinks and paths out of the repository, and fetch what a values schema refers to
    #[arg(long, help_heading = "Run")]
    pub allow_outside: bool,

    /// The least severity that gives exit code 1
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "error", help_heading = "Report")]
    pub fail_on: FailOn,
    #[command(flatten)]
    pub reporting: Reporting,
}

impl AsRef<Reporting> for Common {
    fn as_ref(&self) -> &Reporting {
        &self.reporting
    }
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers.filter(|(index, count)| (1..=*count).contains(index)).ok_or("expected I/N with I from 1 to N, such as 2/4")
}

/// Reads the files and checks the flags of `-f`, `--set`, `--set-string` and `--set-json`.
pub fn values_sources(
    files: &[PathBuf],
    [set, set_string, set_json]: [&[String]; 3],
    helm: &Helm,
) -> Result<Vec<ValuesSource>> {
    let mut sources =
        files.iter().map(|file| config::read_values_file(file, helm.major)).collect::<Result<Vec<_>>>()?;
    let kinds = [
        ("--set-json", ValuesSource::SetJson as fn(String) -> ValuesSource),
        ("--set", ValuesSource::Set),
        ("--set-string", ValuesSource::SetString),
    ];
    for ((flag, kind), texts) in kinds.into_iter().zip([set_json, set, set_string]) {
        for text in texts {
            let source = kind(text.clone());
            let key = text.split(['=', ':']).next().unwrap_or("");
            render::check_flag(&source).map_err(|cause| Error::new(format!("{flag} {key}: {cause}")))?;
            sources.push(source);
        }
    }
    Ok(sources)
}

impl Common {
    pub fn context(&self) -> Result<Context> {
        self.context_with(Config::load(self.config.as_deref(), self.allow_outside)?)
    }

    /// Plain manifests need no helm, and take no values.
    pub fn context_for(&self, is_for_manifests: bool) -> Result<Context> {
        if !is_for_manifests {
            return self.context();
        }
        let flags = [&self.set, &self.set_string, &self.set_json];
        if !self.values.is_empty()
            || flags.iter().any(|own| !own.is_empty())
            || self.since.is_some()
            || self.post_renderer.is_some()
        {
            return Err(Error::new("--manifests reads objects as they are, with no values, post-renderer or --since"));
        }
        self.context_of(Config::load(self.config.as_deref(), self.allow_outside)?, |_| Ok(Helm::default()))
    }

    pub fn context_with(&self, config: Config) -> Result<Context> {
        self.context_of(config, |cache| {
            Helm::find(&self.helm, Duration::from_secs(self.timeout), self.reporting.verbose, cache)
        })
    }

    fn context_of(&self, config: Config, helm: impl FnOnce(&Cache) -> Result<Helm>) -> Result<Context> {
        let cache = if self.no_cache { Cache::default() } else { Cache::of_user() };
        let helm = helm(&cache)?;
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(256);
        // This fails only when the pool is there already, as it is in watch mode.
        rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(app::STACK_BYTES).build_global().ok();
        let post_renderer = match &self.post_renderer {
            Some(program) if program.components().count() > 1 => Some(std::path::absolute(program).in_file(program)?),
            program => program.clone(),
        };
        let options = Options {
            namespaces: self.namespace.clone(),
            release: self.release.clone(),
            kube_version: self.kube_version.clone(),
            api_versions: self.api_versions.clone(),
            values: values_sources(&self.values, [&self.set, &self.set_string, &self.set_json], &helm)?,
            post_renderer: post_renderer.iter().map(|program| program.to_string_lossy().into_owned()).collect(),
            crds: self.crds.iter().map(|path| dunce::canonicalize(path).in_file(path)).collect::<Result<_>>()?,
            program: self.program.as_ref().map(|path| dunce::canonicalize(path).in_file(path)).transpose()?,
            no_program: self.no_program,
            explore: !self.no_explore,
            budget: self.budget,
            batch: !self.no_batch,
            allow_outside: self.allow_outside,
            fail_on: self.fail_on,
            proposes_fixes: self.reporting.shows_fixes(),
            since: self.since.clone(),
            manifests: Vec::new(),
        };
        Ok(Context {
            helm,
            config,
            options,
            cache,
            jobs,
            shard: self.shard,
            progress: self.progress(),
            folders: Default::default(),
        })
    }

    fn progress(&self) -> ProgressBar {
        if self.reporting.quiet || self.reporting.verbose || !std::io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{spinner} {pos}/{len} charts  {elapsed}  {wide_msg}");
        ProgressBar::no_length()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
            .with_finish(ProgressFinish::AndClear)
    }
}
