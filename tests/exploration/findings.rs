use crate::pod;
use crate::support::{Project, rules};

const UNDEFINED: &str = "      args: [--level=$(LEVEL)]";

/// The flags of the one finding's `reproduce` command, after those that every case has.
fn values_that_break(values: &str, template: &str, rule: &str) -> String {
    let report = Project::with_chart(values, template).json("lint chart");
    assert_eq!(rules(&report), [rule], "{report:#}");
    report["findings"][0]["reproduce"].as_str().unwrap().split_once("1.34.0").unwrap().1.trim().to_owned()
}

fn stays_quiet(values: &str, template: &str) {
    let report = Project::with_chart(values, template).json("lint chart");
    assert_eq!(rules(&report), [""; 0], "{report:#}");
    assert!(report["cases"].as_u64() > Some(2), "nothing was derived");
}

#[test]
fn a_switch_is_flipped_with_those_around_it_and_no_other() {
    let template = pod(&format!(
        "{{{{- if .Values.tty }}}}\n      tty: true\n{{{{- end }}}}\n\
         {{{{- with .Values.log }}}}{{{{- if .enabled }}}}{{{{- if .verbose }}}}\n{UNDEFINED}\n{{{{- end }}}}{{{{- end }}}}{{{{- end }}}}"
    ));
    let values = "tty: false\nlog: {enabled: false, verbose: false}\n";
    let flags = values_that_break(values, &template, "undefined-env-reference");
    assert_eq!(flags, "--set log.enabled=true --set log.verbose=true");
    Project::with_chart(values, &template).run("lint chart --no-explore").exits(0);
}

#[test]
fn strings_and_capabilities_that_a_helper_tests_are_tried() {
    let template = format!(
        "{{{{- define \"loud\" }}}}{{{{ if and (eq .Values.mode \"debug\") (.Capabilities.APIVersions.Has \"logs.example/v1\") }}}}y{{{{ end }}}}{{{{ end }}}}\n{}",
        pod(&format!("{{{{- if include \"loud\" . }}}}\n{UNDEFINED}\n{{{{- end }}}}"))
    );
    let flags = values_that_break("mode: plain\n", &template, "undefined-env-reference");
    assert!(flags.contains("mode=debug") && flags.contains("--api-versions logs.example/v1"), "{flags}");
}

#[test]
fn an_empty_list_is_filled_in_the_shape_of_its_field() {
    let template = |indent| {
        pod(&format!(
            "  {{{{- with .Values.tolerations }}}}\n  tolerations:\n  {{{{- toYaml . | {indent} }}}}\n  {{{{- end }}}}"
        ))
    };
    let flags = values_that_break("tolerations: []\n", &template("indent 4"), "render-failure");
    assert!(flags.contains("\"operator\":\"Exists\""), "{flags}");
    stays_quiet("tolerations: []\n", &template("nindent 4"));
}

#[test]
fn a_required_value_is_supplied_and_a_refusal_is_no_finding() {
    let template = pod(&format!(
        "{{{{- if .Values.legacy }}}}{{{{ fail \"legacy is gone\" }}}}{{{{ end }}}}\n{{{{- if .Values.remote }}}}\n      \
         workingDir: {{{{ required \"give a dir\" .Values.dir }}}}\n{UNDEFINED}\n{{{{- end }}}}"
    ));
    let flags = values_that_break("legacy: false\nremote: false\ndir: \"\"\n", &template, "undefined-env-reference");
    assert!(flags.contains("remote=true") && flags.contains("dir="), "{flags}");
}

#[test]
fn a_crash_is_found_behind_a_blank_that_we_fill() {
    let template = pod(
        "{{- if .Values.stateful }}\n      workingDir: /{{ ternary .Values.dir \"data\" .Values.dir }}\n{{- end }}",
    );
    assert_eq!(values_that_break("stateful: false\ndir: \"\"\n", &template, "render-failure"), "--set stateful=true");
}

#[test]
fn a_number_that_is_compared_with_a_float_is_tried_as_set_types_it() {
    let template = pod("{{- if gt .Values.period 0.0 }}\n      tty: true\n{{- end }}");
    assert_eq!(values_that_break("period: 10\n", &template, "render-failure"), "--set period=600");
}

#[test]
fn what_only_an_undocumented_key_breaks_is_a_warning() {
    let template = pod(&format!("{{{{- if .Values.enableTrace }}}}\n{UNDEFINED}\n{{{{- end }}}}"));
    Project::with_chart("", &template).run("lint chart").exits(0).says("warning[undefined-env-reference]");
    Project::with_chart("enableTrace: false", &template).run("lint chart").exits(1);
}

#[test]
fn a_made_up_list_does_not_count_against_the_chart() {
    let template = pod("      volumeMounts: [{name: data, mountPath: /data}]\n      env:\n\
        {{- range $name, $value := .Values.environment }}\n        - {name: {{ $name }}, value: {{ $value }}}\n{{- end }}\n  \
        volumes: [{name: {{ (first .Values.claims).name }}, emptyDir: {}}]");
    stays_quiet("environment: []\nclaims: [{name: data}]\n", &template);
}

#[test]
fn one_entry_of_a_map_is_changed_without_the_others() {
    let template =
        pod(&format!("{{{{- range .Values.ports }}}}{{{{- if .trace }}}}\n{UNDEFINED}\n{{{{- end }}}}{{{{- end }}}}"));
    let values = "ports:\n  admin: {trace: false}\n  web: {trace: false}\n";
    assert_eq!(values_that_break(values, &template, "undefined-env-reference"), "--set ports.admin.trace=true");
}

#[test]
fn a_field_that_is_only_tested_and_passed_on_is_not_taken_for_a_switch() {
    let template = pod("      resources: {{ toJson .Values.resources }}\n\
        {{- if (.Values.resources.limits).cpu }}\n      tty: true\n{{- end }}\n\
        {{- if .Values.useExistingRole }}\n  priorityClassName: {{ .Values.useExistingRole }}\n{{- end }}\n\
        {{- with .Values.spread }}\n  topologySpreadConstraints:\n\
        {{- range . }}\n    - {{ toJson . }}{{ if not .labelSelector }} # all pods{{ end }}\n{{- end }}{{- end }}");
    let report = Project::with_chart("resources: {}\nspread: []\n", &template).json("lint chart");
    assert!(report["findings"].as_array().unwrap().iter().all(|finding| finding["severity"] != "error"), "{report:#}");
}

#[test]
fn a_faulty_example_or_a_clash_that_we_chose_is_not_the_charts_fault() {
    let values = "minAvailable: 1\nmaxUnavailable: \"\"\nextraManifests: []\n  # - |\n  #   apiVersion: v1\n  #   kind: ConfigMap\n  \
                  #   metadata:\n  #   labels:\n  #     name: extra\n";
    let template = "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: b}\nspec:\n  minAvailable: {{ .Values.minAvailable }}\n\
        {{- with .Values.maxUnavailable }}\n  maxUnavailable: {{ . }}\n{{- end }}\n\
        {{- range .Values.extraManifests }}\n---\n{{ tpl . $ }}\n{{- end }}";
    stays_quiet(values, template);
}

#[test]
fn what_the_user_brings_is_not_missing() {
    let template = format!(
        "{}{{{{- if .Values.hosts.create }}}}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: hosts-cm}}\n{{{{- end }}}}\n\
         ---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: alerts-cm}}\n",
        pod("  volumes: [{name: hosts, configMap: {name: hosts-cm}}]")
    );
    stays_quiet("hosts: {create: true}\n", &template);
}

#[test]
fn a_probe_in_the_values_is_the_users_to_rename_with_its_port() {
    let template = pod(
        "      ports: [{name: {{ .Values.portName }}, containerPort: 80}]\n      readinessProbe: {{ toJson .Values.probe }}",
    );
    stays_quiet("portName: http\nprobe: {httpGet: {port: http}}\n", &template);
}

#[test]
fn defaults_that_nothing_satisfies_are_explored_from_a_declared_case() {
    let template = pod(&format!(
        "{{{{- if ne (sha1sum .Values.key | trunc 4) \"86f7\" }}}}{{{{ fail \"wrong key\" }}}}{{{{ end }}}}\n\
         {{{{- if .Values.verbose }}}}\n{UNDEFINED}\n{{{{- end }}}}"
    ));
    let project = Project::with_chart("key: \"\"\nverbose: false\n", &template);
    project.write("chart/ci/key-values.yaml", "key: a\n");
    project.run("lint chart").exits(1).says("key-values.yaml --set verbose=true");
    project.run("update chart").exits(0);
    assert_eq!(rules(&project.json("check chart")), ["undefined-env-reference"]);
}

#[test]
fn the_budget_is_kept_and_what_it_leaves_out_is_said() {
    let values: String = (0..12).map(|number| format!("s{number}: false\n")).collect();
    let tests: String = (0..12).map(|number| format!("{{{{ if .Values.s{number} }}}}{number}{{{{ end }}}}")).collect();
    let project = Project::with_chart(&values, &pod(&format!("      workingDir: /a{tests}")));
    project.run("lint chart --budget 5").exits(0).says("were left out");
    let commands = project.run("cases chart --budget 5").exits(0).stdout;
    assert_eq!(commands.lines().filter(|command| command.contains("--set")).count(), 5, "{commands}");
    assert!(project.shell(commands.lines().last().unwrap()).contains("workingDir: /a"));
}

#[test]
fn a_feature_that_we_turn_on_may_wait_for_its_values() {
    let policy = "  {{- if eq .Values.dnsPolicy \"None\" }}\n  dnsPolicy: None\n  {{- end }}\n";
    let config = "  {{- with .Values.dnsConfig }}\n  dnsConfig: {{ toJson . }}\n  {{- end }}";
    stays_quiet("dnsPolicy: Default\ndnsConfig: {}\n", &pod(&format!("{policy}{config}")));
    assert_eq!(
        values_that_break("dnsPolicy: Default\n", &pod(policy), "refused-object"),
        "--set-string dnsPolicy=None"
    );
    let chosen = Project::with_chart("dnsPolicy: Default\ndnsConfig: {}\n", &pod(&format!("{policy}{config}")));
    chosen.run("lint chart --set dnsPolicy=None").exits(1).says("dnsConfig.nameservers");

    let secret = |data: &str| {
        format!(
            "{}{{{{- if .Values.store.enabled }}}}\n---\napiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\ndata:\n  key: {data}\n{{{{- end }}}}",
            pod("")
        )
    };
    stays_quiet("store:\n  enabled: false\n  key:\n", &secret("{{ .Values.store.key | b64enc }}"));
    let placeholder =
        Project::with_chart("store: {enabled: false, key: put-yours-here}", &secret("{{ .Values.store.key }}"));
    assert_eq!(placeholder.json("lint chart")["findings"][0]["severity"], "info");
    placeholder.run("lint chart --set store.enabled=true").exits(1).says("is not base64");
}

#[test]
fn a_second_way_to_one_setting_that_we_turn_on_is_a_warning() {
    let env = "      env:\n        - {name: MODE, value: a}\n\
        {{- if .Values.own }}\n        - {name: CERT, value: /own}\n{{- end }}\n\
        {{- if .Values.made }}\n        - {name: CERT, value: /made}\n{{- end }}";
    let severity =
        |values: &str| Project::with_chart(values, &pod(env)).json("lint chart")["findings"][0]["severity"].take();
    assert_eq!([severity("{own: true, made: false}"), severity("{own: true, made: true}")], ["warning", "error"]);
}

#[test]
fn a_comment_below_a_printed_key_is_no_list_for_it() {
    let values = "spread: []\npriorityClassName:\n# - maxSkew: 1\n#   topologyKey: zone\n";
    let template = pod(
        "  {{- if .Values.priorityClassName }}\n  priorityClassName: {{ .Values.priorityClassName }}\n  {{- end }}\n  topologySpreadConstraints: {{ toJson .Values.spread }}",
    );
    stays_quiet(values, &template);
}

#[test]
fn hooks_are_not_ordered_by_a_name_that_we_made_up() {
    let hook = "annotations: {helm.sh/hook: pre-install}";
    let name = "{{ .Values.accountName | default `a-account` }}";
    let template = format!(
        "{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: {name}, {hook}}}}}\n---\n\
         {{apiVersion: batch/v1, kind: Job, metadata: {{name: b-job, {hook}}}, spec: {{template: {{spec: \
         {{restartPolicy: Never, serviceAccountName: {name}, containers: [{{name: main, image: app}}]}}}}}}}}"
    );
    stays_quiet("accountName: ''\n", &template);
    let chosen = Project::with_chart("accountName: ''\n", &template);
    chosen.run("lint chart --set accountName=z-account").exits(1).says("hook-order");
}

#[test]
fn what_a_further_value_would_mend_is_no_error_in_a_feature_that_we_turned_on() {
    let store = "      args: [{{ .Values.secrets.other }}{{ if eq .Values.storage \"s3\" }}, {{ .Values.secrets.s3.key }}{{ end }}]";
    stays_quiet("storage: disk\nsecrets:\n  other: a\n  # s3:\n  #   key: \"\"\n", &pod(store));
    let mounts = "      volumeMounts: {{ toJson .Values.mounts }}\n  {{- with .Values.volumes }}\n  volumes: {{ toJson . }}\n  {{- end }}";
    stays_quiet("mounts: [{name: logs, mountPath: /logs}]\nvolumes: [{name: logs, emptyDir: {}}]\n", &pod(mounts));

    let probe = "      readinessProbe: {{ toJson .Values.probe }}\n      \
        ports: [{name: web, containerPort: 80}{{ if .Values.status }}, {name: status, containerPort: 81}{{ end }}]";
    let project = Project::with_chart("status: true\nprobe: {tcpSocket: {port: status}}\n", &pod(probe));
    assert_eq!(project.json("lint chart")["findings"][0]["severity"], "warning");
    project.run("lint chart --set status=false").exits(1);
}

#[test]
fn a_sum_is_no_lost_zero_and_a_template_in_a_value_reads_its_neighbours() {
    let template =
        pod("  terminationGracePeriodSeconds: {{ add1 .Values.wait }}\n  hostname: {{ tpl .Values.host . }}");
    let project = Project::with_chart("wait: 2\nhost: a\n", &template);
    project.write("chart/ci/own-values.yaml", "own: b\nhost: '{{ .Values.own }}'\n");
    assert_eq!(rules(&project.json("lint chart")), [""; 0]);
}

#[test]
fn a_name_that_the_chart_makes_itself_is_not_the_users_to_bring() {
    let account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}\n";
    let project =
        Project::with_chart("account: runner\n", &(pod("  serviceAccountName: {{ .Values.account }}") + account));
    project.run("lint chart --no-explore --set account=mine").exits(1).says("missing-service-account");

    let service = "---\napiVersion: v1\nkind: Service\nmetadata: {name: p}\nspec:\n  ports: [{port: 80}]\n  \
        selector: {app: '{{ .Release.Name }}-{{ .Values.part }}'}\n";
    let labelled = pod("").replace("name: p", "name: p\n  labels: {app: web}");
    Project::with_chart("part: web\n", &(labelled + service))
        .run("lint chart")
        .exits(1)
        .says("selector-matches-nothing");
}

#[test]
fn a_default_out_of_range_and_an_upgrade_without_its_cluster_are_no_errors() {
    let scaler = "{{- if .Values.scaling.enabled }}\n---\napiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: s}\n\
        spec:\n  scaleTargetRef: {apiVersion: example.com/v1, kind: App, name: a}\n  maxReplicas: {{ .Values.scaling.most }}\n{{- end }}";
    let project = Project::with_chart("scaling: {enabled: false, most: 0}\n", &(pod("") + scaler));
    project.run("lint chart").exits(0).says("maxReplicas");

    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ntype: kubernetes.io/tls\n{{- if .Release.IsUpgrade }}\n\
        data: {{ (lookup `v1` `Secret` `a` `s`).data }}\n{{- else }}\nstringData: {tls.crt: a, tls.key: b}\n{{- end }}";
    stays_quiet("{}", secret);
}

#[test]
fn a_feature_that_works_once_its_blanks_are_filled_is_no_fault() {
    let guarded =
        |text: &str| pod(&format!("{{{{- if .Values.login.enabled }}}}\n      args: [{text}]\n{{{{- end }}}}"));
    let checked = |key: &str| {
        format!(
            "{{{{ if eq \"\" .Values.login.{key} }}}}{{{{ fail \"empty\" }}}}{{{{ end }}}}{{{{ b64enc .Values.login.{key} }}}}"
        )
    };
    let (values, template) =
        ("login:\n  enabled: false\n  # id:\n  # word:\n", guarded(&format!("{}, {}", checked("id"), checked("word"))));
    stays_quiet(values, &template);
    // No value mends this one.
    let broken = guarded(&format!("{}, {{{{ b64enc .Values.login.enabled }}}}", checked("id")));
    assert!(
        values_that_break("login:\n  enabled: false\n  id: a\n", &broken, "render-failure")
            .contains("login.enabled=true")
    );
}

#[test]
fn a_helper_that_is_named_after_its_switch_is_left_to_a_parent_chart() {
    let template = |helper: &str| {
        pod(&format!("{{{{- if .Values.moreArgs }}}}\n      args: {{{{ include \"{helper}\" . }}}}\n{{{{- end }}}}"))
    };
    stays_quiet("moreArgs: false\n", &template("app.moreArgs"));
    values_that_break("moreArgs: false\n", &template("app.arguments"), "render-failure");
}

#[test]
fn false_in_place_of_a_name_stands_for_none() {
    let claim = "{{- if .Values.existingClaimName }}\n  volumes: [{name: data, persistentVolumeClaim: {claimName: {{ .Values.existingClaimName }}}}]\n{{- end }}";
    stays_quiet("existingClaimName: false\n", &pod(&claim.replace("}}}}]", "}} } }]")));
}

#[test]
fn whoever_turns_one_way_off_turns_another_on() {
    let template = pod(
        "      volumeMounts: [{name: certs, mountPath: /certs}]\n{{- if or .Values.tls.acme.enabled .Values.tls.own }}\n  \
        volumes: [{name: certs, emptyDir: {}}]\n{{- end }}",
    );
    stays_quiet("tls: {acme: {enabled: true}, own: false}\n", &template);
    let alone = template.replace("or .Values.tls.acme.enabled .Values.tls.own", ".Values.tls.acme.enabled");
    values_that_break("tls: {acme: {enabled: true}}\n", &alone, "mount-without-volume");
}

#[test]
fn a_value_that_leads_past_invalid_yaml_does_not_excuse_it() {
    let template =
        pod("  {{- if .Values.dns.enabled }}\n  {{- if .Values.dns.host }}\n  hostname: {{ .Values.dns.host }}\n  \
        {{- else }}\n    hostname: a: b\n  {{- end }}\n  {{- end }}");
    Project::with_chart("dns: {enabled: false, host: ''}", &template).run("lint chart").exits(1).says("invalid YAML");
}

#[test]
fn a_key_that_is_joined_to_the_line_above_has_its_own_line() {
    let template = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n  \
        {{- if .Values.noted -}}\n  annotations:\n    a: b\n  {{- end }}\n";
    assert_eq!(Project::with_chart("noted: false", template).json("lint chart")["findings"][0]["line"], 6);
}

#[test]
fn what_we_take_from_the_values_file_has_to_fit() {
    let broken_example = "# volumes: |\n#   - name: a\n#      emptyDir: {}\nvolumes: ''\n";
    stays_quiet(broken_example, &pod("  volumes:\n  {{- tpl .Values.volumes . | nindent 4 }}"));
    let deadline =
        "  {{- if .Values.deadlineSeconds }}\n  activeDeadlineSeconds: {{ .Values.deadlineSeconds }}\n  {{- end }}";
    stays_quiet("deadlineSeconds: false", &pod(deadline));
    let aliases = "  {{- if .Values.hostAliases }}\n  hostAliases:\n  {{- range .Values.hostAliases }}\n    - {{ toJson . }}\n  \
        {{- end }}\n  {{- end }}";
    stays_quiet("hostAliases: false", &pod(aliases));
}

#[test]
fn a_refusal_for_want_of_a_cluster_is_a_warning() {
    let asks =
        "{{ if and .Values.shared (not (lookup `v1` `Secret` `apps` `db`)) }}{{ fail `make the Secret` }}{{ end }}";
    let project = Project::with_chart("shared: false", &format!("{asks}{}", pod("")));
    project.write("chart/ci/shared-values.yaml", "shared: true");
    project.run("lint chart").exits(0).says("warning[render-failure]");
}

#[test]
fn a_line_may_take_a_key_in_two_spellings() {
    let template = pod("  hostname: {{ coalesce .Values.hostName .Values.hostname }}");
    assert_eq!(rules(&Project::with_chart("hostname: a", &template).json("lint chart")), [""; 0]);
}

#[test]
fn a_key_that_the_template_repeats_is_found_whatever_we_put_under_it() {
    let template = pod(
        "      env: [{name: TOKEN, value: x}]\n{{- with .Values.extraEnv }}\n      env: {{ toYaml . | nindent 8 }}\n{{- end }}",
    );
    assert!(values_that_break("extraEnv: []\n", &template, "duplicate-key").contains("extraEnv="));
}

#[test]
fn a_key_that_only_our_value_repeats_is_no_finding() {
    let values = "context: {}\n# context:\n#   runAsUser: 7\n";
    let ours = "{{- with .Values.context }}{{ toYaml . | nindent 8 }}{{ end }}";
    stays_quiet(values, &pod(&format!("      securityContext:\n{ours}\n        runAsUser: 1")));
    stays_quiet(values, &pod(&format!("      securityContext:\n        runAsUser: 1\n{ours}")));
}

#[test]
fn a_switch_that_only_a_comment_shows_is_the_charts_own() {
    let values = "election: {}\n#  enabled: true\n#  retry: 2s\n";
    let template = pod(
        "{{- with .Values.election }}\n      args: [--leader-elect={{ .enabled }}, --retry={{ .retry }}]\n{{- end }}",
    );
    assert!(values_that_break(values, &template, "leader-election-denied").contains("election"));
}

#[test]
fn quotes_that_the_template_puts_round_our_value_are_found() {
    let template =
        |action| pod(&format!("{{{{- with .Values.level }}}}\n      args:\n      - --level={action}\n{{{{- end }}}}"));
    assert!(values_that_break("level: \"\"\n", &template("{{ . | quote }}"), "literal-quotes").contains("level="));
    stays_quiet("level: \"\"\n# level: '\"loud\"'\n", &template("{{ . }}"));
}

#[test]
fn a_key_that_two_switches_each_print_is_only_a_warning() {
    let part =
        |switch| format!("{{{{- if .Values.{switch} }}}}\n      env: [{{name: {switch}, value: x}}]\n{{{{- end }}}}");
    let template = pod(&format!("{}\n{}", part("azure"), part("google")));
    let report = Project::with_chart("azure: false\ngoogle: false\n", &template).json("lint chart");
    assert_eq!(rules(&report), ["duplicate-key"]);
    assert_eq!(report["findings"][0]["severity"], "warning");
}

#[test]
fn a_value_under_one_key_of_a_parsed_text_is_not_taken_for_the_whole() {
    let helper = "{{- define \"arguments\" }}\nname: p\nnotes: {{ .Values.notes | toYaml | nindent 2 }}\n{{- end }}\n\
                  {{- $given := fromYaml (include \"arguments\" .) }}\n";
    let body = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ $given.name }}{{ ($given.owner).team }}\n  \
                annotations: {{ $given.notes | toYaml | nindent 4 }}\n";
    let project = Project::with_chart("notes: {}\n", &format!("{helper}{body}"));
    let cases = project.run("cases chart").exits(0).stdout;
    assert!(cases.contains("notes=") && !cases.contains("owner"), "{cases}");
}

#[test]
fn an_operator_may_add_the_labels_that_a_selector_wants() {
    let template = |selector| {
        format!(
            "apiVersion: example.com/v1\nkind: Board\nmetadata: {{name: board}}\nspec:\n  {selector}\n  template:\n    \
             metadata: {{labels: {{app: board}}}}\n    spec: {{containers: [{{name: main, image: app}}]}}\n---\n\
             apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {{name: board}}\n\
             spec: {{minAvailable: 1, selector: {{matchLabels: {{example.com/board: board}}}}}}\n"
        )
    };
    let found = |selector| rules(&Project::with_chart("", &template(selector)).json("lint chart")).join(" ");
    assert_eq!(found(""), "");
    assert_eq!(found("selector: {matchLabels: {app: board}}"), "selector-matches-nothing");
}

#[test]
fn a_blank_that_templates_choose_by_is_filled_with_one_of_their_words() {
    let template = pod(&format!(
        "{{{{- $kind := required \"give a kind\" .Values.kind }}}}\n{{{{- if eq $kind \"web\" }}}}\n      tty: true\n\
         {{{{- else if eq $kind \"batch\" }}}}\n      stdin: true\n{{{{- else }}}}\n{UNDEFINED}\n{{{{- end }}}}"
    ));
    stays_quiet("kind: \"\"\n", &template);
}

#[test]
fn a_name_that_the_user_gives_below_an_entry_is_theirs_although_its_key_names_an_object() {
    let template = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: app}\n\
                    {{- range $name, $worker := .Values.workers }}\n---\napiVersion: batch/v1\nkind: Job\n\
                    metadata: {name: {{ $name }}}\nspec:\n  template:\n    spec:\n      restartPolicy: Never\n      \
                    serviceAccountName: {{ $worker.account | default \"app\" }}\n      \
                    containers: [{name: main, image: app}]\n{{- end }}\n";
    stays_quiet("workers:\n  first: {}\n", template);
}

fn severities(values: &str, template: &str) -> Vec<String> {
    let report = Project::with_chart(values, template).json("lint chart");
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|own| format!("{} {}", own["severity"].as_str().unwrap(), own["rule"].as_str().unwrap())).collect()
}

#[test]
fn a_probe_that_we_turn_on_waits_for_its_action() {
    let probe = |action| {
        pod(&format!(
            "{{{{- if .Values.probe.enabled }}}}\n      livenessProbe:\n        periodSeconds: 5\n{action}{{{{- end }}}}"
        ))
    };
    let action = "{{- with .Values.probe.exec }}\n        exec: {{ toYaml . | nindent 10 }}\n{{- end }}\n";
    let blanks: String = (0..20).map(|number| format!("a{number}: \"\", ")).collect();
    let others: String = (0..20).map(|number| format!("{{{{- with .Values.app.a{number} }}}}{{{{ end }}}}")).collect();
    let template =
        format!("{}\n{others}\n{{{{- if .Values.app.tty }}}}\n      tty: true\n{{{{- end }}}}", probe(action));
    let values = format!("app: {{{blanks}tty: false, probe: {{enabled: false, exec: {{}}}}}}\n");
    assert_eq!(
        severities(&values, &template.replace("Values.probe", "Values.app.probe")),
        ["info invalid-field-value"]
    );
    assert_eq!(severities("probe: {enabled: false}\n", &probe("")), ["error invalid-field-value"]);
}

#[test]
fn an_option_is_not_judged_with_its_section_off() {
    let template = pod(
        "{{- if .Values.disk.mount }}\n      volumeMounts: [{name: {{ .Release.Name }}-data, mountPath: /data}]\n{{- end }}\n\
         {{- if .Values.disk.enabled }}\n  volumes: [{name: {{ .Release.Name }}-data, emptyDir: {}}]\n{{- end }}",
    );
    stays_quiet("disk: {enabled: false, mount: false}\n", &template);
    assert_eq!(severities("disk: {enabled: true, mount: true}\n", &template), ["error mount-without-volume"]);
}

#[test]
fn a_crash_for_want_of_an_object_of_the_cluster_is_only_a_warning() {
    let template = pod(
        "{{- if .Values.reuse }}\n      workingDir: /{{ (lookup \"v1\" \"Secret\" \"a\" \"b\").data.dir }}\n{{- end }}",
    );
    assert_eq!(severities("reuse: false\n", &template), ["warning render-failure"]);
}

#[test]
fn an_account_that_is_written_out_may_be_the_clusters() {
    let named = |name| severities("", &pod(&format!("  serviceAccountName: {name}")));
    assert_eq!(named("platform"), ["warning missing-service-account"]);
    assert_eq!(named("{{ .Release.Name }}"), ["error missing-service-account"]);
}
