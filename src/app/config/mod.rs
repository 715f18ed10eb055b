//! chartgate.yaml, and the files that it or chart-testing name.

mod baseline;
mod chart_testing;
mod load;
mod settings;
mod starter;
mod validate;

pub use baseline::{BASELINE_FILE, Baseline, Unchecked};
pub use load::{CONFIG_FILE, Config, matcher, read_values_file};
pub use settings::*;
pub use starter::{SCHEMA_FILE, schema, starter};
pub use validate::{check_kube_version, check_namespace, check_release};
