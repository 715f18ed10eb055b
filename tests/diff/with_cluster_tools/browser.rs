//! The HTML report in Chromium.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::Run;
use crate::{ACCESS, WORKLOAD, versions};

/// Opens the report with `probe.js` appended, which works the controls and leaves what it saw in the title.
#[test]
fn the_page_filters_folds_and_changes_its_colours() {
    let project = versions(&[
        (ACCESS, "[create, delete]", "[create, patch]"),
        (WORKLOAD, "value: north", "value: \"<img src=x onerror=document.body.remove()>\""),
    ]);
    project.write("new/ci/backup-values.yaml", "backup: true\n");
    let page = project.run("diff old new --no-explore -n shop --format html").exits(1).stdout;
    project.write("page.html", format!("{page}<script>{}</script>", include_str!("probe.js")));

    let mut chromium = Command::new("chromium");
    // The sandbox needs privileges that containers lack.
    chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", project.path("profile").display())).arg(project.path("page.html"));
    let dom = Run::of(&mut chromium).exits(0).stdout;
    let title = dom.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")).unwrap().0;
    let seen: Value = serde_json::from_str(title).unwrap_or_else(|_| panic!("the probe did not finish: {dom}"));
    assert_eq!(
        seen,
        json!({
            "all": ["breaking", "risky", "safe", "safe"],
            "errors": ["breaking"],
            "inDefaultCase": ["risky", "safe"],
            "images": 0,
            "diffVisible": [false, true],
            "lostAndGainedDiffer": true,
            "isDark": [false, true],
        })
    );
}
