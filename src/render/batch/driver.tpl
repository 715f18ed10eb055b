{{- /* Runs the plan that `plan.rs` writes. Under `helm lint`, a failed `required` logs its message and goes on. */}}

{{- /* Refills the maps that helm made, since templates can tell their type from that of a plain map. */}}
{{- define "chartgate.load" }}
  {{- $contexts := .contexts }}
  {{- $base := fromJson .plan.base }}
  {{- range $position, $scope := .plan.scopes }}
    {{- $values := (index $contexts $position).Values }}
    {{- $source := $base }}
    {{- if $position }}
      {{- $source = index (index $contexts (int $scope.parent)).Values $scope.name }}
    {{- end }}
    {{- range keys $values }}{{ $_ := unset $values . }}{{ end }}
    {{- range $key, $value := $source }}{{ $_ := set $values $key $value }}{{ end }}
    {{- if $position }}
      {{- $_ := set (index $contexts (int $scope.parent)).Values $scope.name $values.AsMap }}
    {{- end }}
  {{- end }}
{{- end }}

{{- $plan := fromJson .Values.chartgatePlan }}
{{- $contexts := list }}
{{- range $plan.scopes }}
  {{- if .name }}
    {{- $contexts = append $contexts (index (index $contexts (int .parent)).Subcharts .name) }}
  {{- else }}
    {{- $contexts = list $ }}
  {{- end }}
{{- end }}
{{- $state := dict "plan" $plan "contexts" $contexts }}
{{- $_ := include "chartgate.load" $state }}
{{- $before := toJson $.Values }}
{{- $real := $.Capabilities }}
{{- $own := $.Release }}
{{- $_ = set $own "Revision" 1 }}
{{- $shared := dict }}
{{- range keys $ }}{{ $_ = set $shared . true }}{{ end }}

{{- range $plan.steps }}
  {{- if .run }}
    {{- $context := index $contexts (int .scope) }}
    {{- $_ = set $context "Template" .template }}
    {{- $text := include .run $context }}
    {{- $_ = required (print "chartgate-printed:" (b64enc $text)) "" }}
  {{- else if .change }}
    {{- $map := $.Values }}
    {{- range .parent }}{{ $map = index $map . }}{{ end }}
    {{- if eq .change "set" }}
      {{- $_ = set $map .key (fromJson (index $plan.texts (int .text))).value }}
    {{- else if eq .change "integer" }}
      {{- $_ = set $map .key (int64 .digits) }}
    {{- else }}
      {{- $_ = unset $map .key }}
    {{- end }}
  {{- else if .release }}
    {{- range $key, $value := .release }}{{ $_ = set $own $key $value }}{{ end }}
  {{- else if .capabilities }}
    {{- $apis := .capabilities.apis }}
    {{- range $real.APIVersions }}{{ $_ = set $apis . true }}{{ end }}
    {{- $capabilities := dict "KubeVersion" (.capabilities.kube | default $real.KubeVersion) "ChartgateApis" $apis }}
    {{- $_ = set $capabilities "APIVersions" $real.APIVersions }}
    {{- $_ = set $capabilities "HelmVersion" $real.HelmVersion }}
    {{- range $contexts }}{{ $_ = set . "Capabilities" $capabilities }}{{ end }}
  {{- else if .reload }}
    {{- $_ = include "chartgate.load" $state }}
  {{- else }}
    {{- range $context := $contexts }}
      {{- range keys $context }}{{ if not (hasKey $shared .) }}{{ $_ = unset $context . }}{{ end }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- if eq $before (toJson $.Values) }}{{ $_ = required "chartgate-intact" "" }}{{ end }}
