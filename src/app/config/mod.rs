//! chartgate.yaml, and the files that it or chart-testing name.

mod chart_testing;
mod files;
mod load;
mod settings;
mod starter;
mod validate;

pub use crate::base::pattern::matcher;
pub use crate::rules::policy::Suppression;
pub use chart_testing::is_chart_testing_config;
pub use files::read_values_file;
pub use load::Config;
pub use settings::*;
pub use starter::{SCHEMA_FILE, schema, starter};
pub use validate::{check_kube_version, check_namespace, check_release};
