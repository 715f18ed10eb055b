//! Past a limit, the refusal names it.

use crate::{ONE_CASE, archive, controller, with_template};

fn names(prefix: &str, count: usize) -> String {
    (0..count).map(|index| format!("{prefix}{index}")).collect::<Vec<_>>().join(", ")
}

#[test]
fn yaml_may_not_nest_or_expand_without_end() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    let bomb = format!("a0: &a0 {}\n{}", "x".repeat(9999), (1..12).map(level).collect::<String>());
    let project = controller(ONE_CASE);
    project.write("chart/values.yaml", bomb);
    project.run("lint").exits(2).says("chart/values.yaml:5: aliases expand past the limit");
    let deep = format!("kind: A\na: {}{}\n", "[".repeat(300), "]".repeat(300));
    with_template(&deep).run("lint").exits(2).says("nested deeper than the limit of 200 levels");
}

#[test]
fn an_archive_may_not_unpack_without_end() {
    let mut header = tar::Header::new_gnu();
    header.set_path("app/large").unwrap();
    header.set_size(1 << 40);
    header.set_cksum();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packed, header.as_bytes()).unwrap();
    let project = controller(ONE_CASE);
    project.write("chart/charts/large.tgz", packed.finish().unwrap());
    project.run("lint").exits(2).says("chart/charts/large.tgz: unpacks past the limit of 200 MiB");

    let whole = archive(&[("app/values.yaml", tar::EntryType::Regular, &names("k", 999))]);
    project.write("cut.tgz", &whole[..whole.len() / 2]);
    project.run("lint cut.tgz").exits(2).says("cut.tgz: ");
}

#[test]
fn subcharts_may_not_multiply_or_loop() {
    let project = controller(ONE_CASE);
    let aliases: String = (0..9).map(|index| format!("- {{name: app, version: 1.0.0, alias: a{index}}}\n")).collect();
    for depth in 0..12 {
        let file = format!("chart/{}Chart.yaml", "charts/app/".repeat(depth));
        project.write(
            &file,
            format!(
                "apiVersion: v2\nname: app\nversion: 1.0.0\n{}",
                if depth < 11 { format!("dependencies:\n{aliases}") } else { String::new() }
            ),
        );
    }
    project.run("lint").exits(2).says("than the limit of 2000");

    let project = controller(ONE_CASE);
    project.replace("chart/Chart.yaml", "name: app", "name: app\ndependencies: [{name: app, repository: 'file://.'}]");
    project.run("lint").exits(2).says("dependencies form a loop");
}

#[test]
fn a_matrix_may_not_multiply_without_end() {
    let axes: String = (0..70).map(|index| format!("    a{index}: {{one: {{}}, two: {{}}}}\n")).collect();
    controller(&format!("matrix:\n  axes:\n{axes}")).run("lint").exits(2).says("more cases than the limit of 10000");
}

#[test]
fn the_lists_of_a_rule_may_not_multiply_without_end() {
    let list = |prefix| names(prefix, 99);
    let role = format!(
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {{name: r}}\nrules:\n\
         - {{apiGroups: [{}], resources: [{}], resourceNames: [{}], verbs: [get, list]}}\n",
        list("example.g"),
        list("r"),
        list("n")
    );
    with_template(&role).run("update").exits(2).says("more single permissions than the limit of 1000000");
}

#[test]
fn past_200_changes_the_rest_are_counted() {
    let project = with_template(&crate::pod(""));
    project.run("update").exits(0);
    project.write("chart/templates/main.yaml", crate::pod(&format!("args: [{}]", names("--flag", 230))));
    let report = project.run("check --format json").exits(1).says("30 more changes are not listed").json();
    assert_eq!(crate::messages(&report).len(), 201);
}
