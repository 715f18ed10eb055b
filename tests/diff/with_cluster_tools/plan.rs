//! `plan` on each kind of GitOps repository, with the real kustomize and helmfile.

use serde_json::Value;

use super::registry::Registry;
use crate::sources::{chart_repository, helm, packaged, with_own_helm_home};
use crate::support::{Project, Run, rules};

/// Version 1.0.1 has an argument that refers to no variable, but only with the values that each repository gives.
fn published() -> Project {
    let project = packaged();
    project.shell("cp old/templates/access.yaml new/templates");
    project.replace(
        "new/templates/workload.yaml",
        "\"--cache\"",
        "\"--cache{{ if eq .Values.logLevel `debug` }}=$(REGIONS){{ end }}\"",
    );
    helm(&project, "package new --destination packages");
    project
}

/// `ADDRESS` in the files stands for the address.
fn repository(url: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(name, text)| project.write(name, text.replace("ADDRESS", url)));
    project.commit();
    project
}

fn plan(project: &Project, flags: &str) -> Run {
    let args = format!("plan --format json {flags}");
    Run::of(with_own_helm_home(project, &mut project.command(&args.split(' ').collect::<Vec<_>>())))
}

#[track_caller]
fn assert_bump_is_stopped(project: &Project, file: &str) {
    let listed = plan(project, "--list -v").exits(0).json();
    assert_eq!(
        (&listed["releases"][0]["chartVersion"], &listed["unresolved"]),
        (&"1.0.0".into(), &Value::Array(Vec::new())),
        "{listed}"
    );
    assert_eq!(rules(&plan(project, "--base main").exits(0).json()), [""; 0]);
    project.replace(file, "1.0.0", "1.0.1");
    let report = plan(project, "--base main").exits(1).json();
    let finding = report["findings"].as_array().unwrap().iter().find(|own| own["rule"] == "undefined-env-reference");
    let finding = finding.unwrap_or_else(|| panic!("{report}"));
    let line = project.read(file).lines().position(|line| line.contains("1.0.1")).unwrap() + 1;
    assert_eq!((&finding["file"], &finding["line"]), (&file.into(), &line.into()));
}

const SYNC: &str = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n\
    spec:\n  path: ./apps\n  prune: true\n  targetNamespace: shop\n  sourceRef: {kind: GitRepository, name: flux-system}\n  \
    postBuild: {substitute: {LEVEL: debug}}\n";
const HELM_RELEASE: &str = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n  \
    chart:\n    spec:\n      chart: app\n      version: 1.0.0\n      sourceRef: {kind: HelmRepository, name: shop}\n  \
    values:\n    logLevel: ${LEVEL}\n";

fn flux(charts: &Project) -> Project {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: shop}\nspec: {url: 'ADDRESS'}\n";
    let files = [
        ("clusters/prod/apps.yaml", SYNC),
        ("apps/kustomization.yaml", "resources: [release.yaml, source.yaml]\n"),
        ("apps/release.yaml", HELM_RELEASE),
        ("apps/source.yaml", source),
    ];
    repository(&chart_repository(charts), &files)
}

#[test]
fn flux_with_a_chart_repository() {
    let charts = published();
    assert_bump_is_stopped(&flux(&charts), "apps/release.yaml");
}

#[test]
fn flux_with_a_registry() {
    let charts = published();
    let registry = Registry::start(&charts);
    let url = format!("oci://{}/charts", registry.address);
    for version in ["1.0.0", "1.0.1"] {
        helm(&charts, &format!("push --plain-http packages/app-{version}.tgz {url}"));
    }
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n  \
        chartRef: {kind: OCIRepository, name: app}\n  valuesFrom: [{kind: ConfigMap, name: web}]\n---\n\
        apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {values.yaml: 'logLevel: debug'}\n";
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: app}\nspec:\n  url: ADDRESS/app\n  ref:\n    tag: 1.0.0\n";
    let files = [("clusters/prod/apps.yaml", SYNC), ("apps/release.yaml", release), ("apps/source.yaml", source)];
    assert_bump_is_stopped(&repository(&url, &files), "apps/source.yaml");
}

#[test]
fn argo_cd_with_values_from_a_second_source() {
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web, namespace: argocd}\nspec:\n  \
        destination: {namespace: shop, server: 'https://kubernetes.default.svc'}\n  sources:\n    - repoURL: ADDRESS\n      chart: app\n      \
        targetRevision: 1.0.0\n      helm: {valueFiles: [$values/web/values.yaml]}\n    \
        - {repoURL: 'https://git.example/ops.git', targetRevision: HEAD, ref: values}\n";
    let (charts, files) = (published(), [("apps/web.yaml", application), ("web/values.yaml", "logLevel: debug\n")]);
    assert_bump_is_stopped(&repository(&chart_repository(&charts), &files), "apps/web.yaml");
}

#[test]
fn helmfile_with_an_environment_and_a_templated_file() {
    let state = "environments:\n  prod:\n    values: [{level: debug}]\n---\nrepositories: [{name: shop, url: 'ADDRESS'}]\nreleases:\n  \
        - name: web\n    namespace: shop\n    chart: shop/app\n    version: 1.0.0\n    values: [web.yaml.gotmpl]\n";
    let (charts, files) =
        (published(), [("helmfile.yaml", state), ("web.yaml.gotmpl", "logLevel: {{ .Values.level }}\n")]);
    assert_bump_is_stopped(&repository(&chart_repository(&charts), &files), "helmfile.yaml");
}

#[test]
fn kustomize_with_a_patch_over_its_chart() {
    let kustomization = "helmCharts:\n  - name: app\n    repo: ADDRESS\n    version: 1.0.0\n    releaseName: web\n    namespace: shop\n    \
        valuesInline: {logLevel: debug}\n";
    let charts = published();
    let project = repository(&chart_repository(&charts), &[("web/kustomization.yaml", kustomization)]);
    assert_bump_is_stopped(&project, "web/kustomization.yaml");
    let patch = "- {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REGIONS, value: all}}";
    project.write(
        "web/kustomization.yaml",
        project.read("web/kustomization.yaml")
            + &format!("patches:\n  - target: {{kind: Deployment}}\n    patch: '{patch}'\n"),
    );
    plan(&project, "--base main").exits(0);
}

#[test]
fn a_wrapper_chart() {
    let chart = "apiVersion: v2\nname: web\nversion: 0.0.0\ndependencies:\n  - name: app\n    repository: ADDRESS\n    version: 1.0.0\n";
    let (charts, files) = (published(), [("web/Chart.yaml", chart), ("web/values.yaml", "app: {logLevel: debug}\n")]);
    let project = repository(&chart_repository(&charts), &files);
    project.replace("web/Chart.yaml", "1.0.0", "1.0.1");
    let report = plan(&project, "--base main").exits(1).says("app goes from 1.0.0 to 1.0.1").json();
    assert_eq!(
        (&report["findings"][0]["rule"], &report["findings"][0]["file"]),
        (&"undefined-env-reference".into(), &"web/Chart.yaml".into())
    );
}

#[test]
fn what_cannot_be_resolved_never_passes_unless_the_config_accepts_it() {
    let charts = published();
    let project = flux(&charts);
    project.replace("apps/release.yaml", "name: shop", "name: gone");
    plan(&project, "--base main").exits(2).says("apps/release.yaml").says("gone");
    project.write("chartgate.yaml", "plan: {unresolved: [apps/release.yaml]}\n");
    plan(&project, "--base main").exits(0);
    Run::of(project.command(&["plan", "--list"]).env("KUSTOMIZE_BIN", "absent")).exits(2).says("needs kustomize");
}

#[test]
fn a_policy_holds_for_a_release_and_removing_one_loses_its_data() {
    let charts = published();
    let project = flux(&charts);
    project.copy("tests/fixtures/cluster/policies", ".policies");
    project.write("chartgate.yaml", "policies: [.policies]\n");
    project.replace("apps/release.yaml", "${LEVEL}", "info\n    replicas: 9");
    plan(&project, "--base main").exits(1).says("the policy few-replicas refuses Deployment/web");
    project.replace("apps/kustomization.yaml", "release.yaml, ", "");
    plan(&project, "--base main").exits(1).says("PersistentVolumeClaim/uploads");
}
