//! A whole run. The reports and the exit code derive from it, and it is the JSON report.

use serde::{Deserialize, Serialize};

use crate::rules::upgrade::Upgrade;
use crate::rules::{Finding, Severity, Suppressed};

pub const REPORT_VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Error,
    Warning,
    Never,
}

impl FailOn {
    pub fn includes(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity == Severity::Error,
            Self::Warning => severity <= Severity::Warning,
            Self::Never => false,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub version: u32,
    /// The verb that made it: `check`, `lint`, `diff` or `coverage`.
    pub command: String,
    /// How many pairs of values and placement were rendered.
    pub cases: usize,
    /// How many distinct objects they had.
    #[serde(default)]
    pub objects: usize,
    pub findings: Vec<Finding>,
    pub suppressed: Vec<Suppressed>,
    pub charts: Vec<ChartSummary>,
    /// What was passed over or left out, and why.
    pub notes: Vec<String>,
    /// What could not be checked. Any of these means exit 2.
    pub errors: Vec<String>,
    pub fail_on: FailOn,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub upgrades: Vec<Upgrade>,
    /// The findings that `fix` mends.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<Finding>,
    /// The sum over `coverage`. Only the `coverage` verb has these two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branches: Option<BranchCount>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<ChartCoverage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

impl Outcome {
    pub fn new(command: &str, fail_on: FailOn) -> Self {
        Self { version: REPORT_VERSION, command: command.to_owned(), fail_on, ..Self::default() }
    }

    /// The verb reports every finding of the rules that need no comparison.
    pub fn is_of_lint_rules(&self) -> bool {
        matches!(self.command.as_str(), "lint" | "check")
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    pub fn exit_code(&self) -> u8 {
        let is_failing = self.findings.iter().any(|finding| self.fail_on.includes(finding.severity));
        if self.errors.is_empty() { u8::from(is_failing) } else { 2 }
    }

    /// Adds another part of the same run. Call `settle` after the last.
    pub fn absorb(&mut self, part: Outcome) {
        self.cases += part.cases;
        self.objects += part.objects;
        self.findings.extend(part.findings);
        self.suppressed.extend(part.suppressed);
        self.charts.extend(part.charts);
        self.notes.extend(part.notes);
        self.errors.extend(part.errors);
        self.upgrades.extend(part.upgrades);
        self.fixed.extend(part.fixed);
        self.coverage.extend(part.coverage);
    }

    /// A run of all the charts that saw nothing is no pass.
    pub fn refuse_if_empty(&mut self) {
        if self.objects == 0 && self.findings.is_empty() && self.suppressed.is_empty() && self.errors.is_empty() {
            self.errors.push("nothing was checked: no case of any chart rendered an object".to_owned());
        }
    }

    /// Gives every list the one order that does not depend on how the work was split.
    pub fn settle(&mut self) {
        self.findings.sort_by(|a, b| a.order().cmp(&b.order()));
        self.findings.dedup();
        self.fixed.sort_by(|a, b| a.order().cmp(&b.order()));
        self.suppressed.sort_by(|a, b| a.finding.order().cmp(&b.finding.order()));
        self.charts.sort_by(|a, b| a.path.cmp(&b.path));
        self.upgrades.sort_by(|a, b| (&a.release, &a.chart).cmp(&(&b.release, &b.chart)));
        self.coverage.sort_by(|a, b| a.chart.cmp(&b.chart));
        for texts in [&mut self.notes, &mut self.errors] {
            texts.sort();
            texts.dedup();
        }
        if !self.coverage.is_empty() {
            self.branches = Some(self.coverage.iter().map(|chart| chart.branches).sum());
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChartSummary {
    pub name: String,
    /// The chart's folder or archive, from the working directory.
    pub path: String,
    pub cases: usize,
}

/// Part `index` (from 1) of `count`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
    /// A digest of the charts and options of the whole run, equal in all of its shards.
    pub run: String,
    /// A digest of the files that the whole run reads, and of which shard has which chart.
    #[serde(default)]
    pub tree: String,
    /// `--since` left charts out, so the run may rightly have none.
    #[serde(default)]
    pub is_since: bool,
    /// The suppressions that no chart of this shard used.
    #[serde(default)]
    pub unused: Vec<Finding>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BranchCount {
    pub total: usize,
    pub covered: usize,
}

impl BranchCount {
    /// A file without branches has nothing left to reach.
    pub fn percent(self) -> f64 {
        if self.total == 0 { 100.0 } else { 100.0 * self.covered as f64 / self.total as f64 }
    }
}

impl std::iter::Sum for BranchCount {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self { total: a.total + b.total, covered: a.covered + b.covered })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChartCoverage {
    pub chart: String,
    pub branches: BranchCount,
    pub files: Vec<FileCoverage>,
    /// Keys of values.yaml that no template reads.
    pub unused_values: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileCoverage {
    pub file: String,
    pub branches: BranchCount,
    pub details: Vec<BranchCoverage>,
    /// The template's text, for the annotated source of the HTML report.
    #[serde(skip)]
    pub source: String,
}

/// The body of one `if`, `else`, `with` or `range`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BranchCoverage {
    pub line: usize,
    pub end_line: usize,
    /// The first case that reached it.
    pub reached_by: Option<String>,
}
