//! Which branches of a chart's own templates its matrix reaches.

use itertools::Itertools;

use super::Rendering;
use crate::app;
use crate::base::error::Result;
use crate::base::value::values_path_text;
use crate::report::{BranchCount, BranchCoverage, ChartCoverage, FileCoverage, Outcome};
use crate::rules::source::unused_value;

/// The coverage of one chart, with the findings of the rules about its values.
pub fn coverage(rendering: &Rendering, outcome: &mut Outcome) -> Result<()> {
    if let Some(cause) = rendering.loaded.context.helm.too_old_to_batch() {
        return Err(crate::base::error::Error::new(format!("{cause}; coverage needs a newer one")));
    }
    let (matrix, sources) = (rendering.render_traced_matrix()?, rendering.loaded.sources());
    matrix.record(outcome);
    if let Some(file) = sources.library.files.iter().find(|file| !file.parses) {
        let file = rendering.loaded.place(&file.name, None).file.unwrap_or_default();
        return Err(crate::base::error::Error::in_file(
            file,
            "does not parse, so no branch can be observed; `chartgate lint` says why",
        ));
    }
    let own = sources
        .library
        .files
        .iter()
        .filter(|file| sources.own_scopes[file.scope] && !file.template.branches.is_empty());
    let files = own.unique_by(|file| file.first_branch).map(|file| {
        let details = (file.first_branch..).zip(&file.template.branches).map(|(number, branch)| BranchCoverage {
            line: file.line_at(branch.span.start),
            end_line: file.line_at(branch.span.end),
            reached_by: matrix
                .reached_by
                .get(&number)
                .map(|position| rendering.secrets.redact(&matrix.renders[*position].case.name)),
        });
        let details = details.sorted_by_key(|branch| branch.line).collect_vec();
        FileCoverage {
            file: rendering.loaded.place(&file.name, None).file.unwrap_or_default(),
            branches: BranchCount {
                total: details.len(),
                covered: details.iter().filter(|branch| branch.reached_by.is_some()).count(),
            },
            details,
            source: rendering.secrets.redact(&crate::base::secrets::shown_lines(&file.text).join("\n")),
        }
    });
    let files = files.sorted_by(|a, b| a.file.cmp(&b.file)).collect_vec();
    outcome.coverage.push(ChartCoverage {
        chart: rendering.loaded.chart.shown.clone(),
        branches: files.iter().map(|file| file.branches).sum(),
        files,
        unused_values: unused_value::paths(sources).iter().map(|path| values_path_text(path)).collect(),
    });
    rendering.loaded.conclude(app::judge_source(rendering), outcome);
    Ok(())
}
