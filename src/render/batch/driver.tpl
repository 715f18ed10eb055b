{{- /* Runs the plan that `plan.rs` writes. Under `helm lint`, a failed `required` logs its message and goes on. */}}

{{- define "chartgate.refill" }}
  {{- range keys .map }}{{ $_ := unset $.map . }}{{ end }}
  {{- range $key, $value := .from }}{{ $_ := set $.map $key $value }}{{ end }}
{{- end }}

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
    {{- $_ := include "chartgate.refill" (dict "map" $values "from" $source) }}
    {{- if $position }}
      {{- $_ := set (index $contexts (int $scope.parent)).Values $scope.name $values.AsMap }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "chartgate.steps" }}
  {{- range .steps }}
    {{- if .run }}
      {{- $context := index $.contexts (int .scope) }}
      {{- $last := $context.Template }}
      {{- $_ := set $context "Template" .template }}
      {{- $text := include .run $context }}
      {{- $_ = set $context "Template" $last }}
      {{- $_ = required (print "chartgate-printed:" (b64enc $text)) "" }}
    {{- else if .change }}
      {{- $map := $.values }}
      {{- range .parent }}{{ $map = index $map . }}{{ end }}
      {{- if eq .change "set" }}
        {{- $_ := set $map .key (fromJson (index $.plan.texts (int .text))).value }}
      {{- else if eq .change "integer" }}
        {{- $_ := set $map .key (int64 .digits) }}
      {{- else }}
        {{- $_ := unset $map .key }}
      {{- end }}
    {{- else if .release }}
      {{- range $key, $value := .release }}{{ $_ := set $.release $key $value }}{{ end }}
    {{- else if .reload }}
      {{- $_ := include "chartgate.load" $ }}
    {{- else }}
      {{- range $.saved }}{{ $_ := include "chartgate.refill" . }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- $plan := fromJson .Values.chartgatePlan }}
{{- $_ := set $.Release "Revision" 1 }}
{{- $contexts := list }}
{{- $maps := list $.Release }}
{{- range $plan.scopes }}
  {{- $context := $ }}
  {{- if .name }}{{ $context = index (index $contexts (int .parent)).Subcharts .name }}{{ end }}
  {{- /* A parent finds here the last template that a subchart ran. */}}
  {{- if .last }}{{ $_ = set $context "Template" .last }}{{ end }}
  {{- $contexts = append $contexts $context }}
  {{- $maps = append $maps $context }}
  {{- if kindIs "map" $context.Chart }}{{ $maps = append $maps $context.Chart }}{{ end }}
{{- end }}
{{- $saved := list }}
{{- range $maps }}{{ $saved = append $saved (dict "map" . "from" (omit .)) }}{{ end }}
{{- $state := dict "plan" $plan "contexts" $contexts "saved" $saved "values" $.Values "release" $.Release }}
{{- $_ = include "chartgate.load" $state }}
{{- $before := toJson $.Values }}

{{- /* What a text of `tpl` defines holds for all that it includes. */}}
{{- range $plan.groups }}
  {{- $_ = set $state "steps" .steps }}
  {{- $_ = tpl (print .defines "{{ include `chartgate.steps` . }}") $state }}
{{- end }}

{{- if eq $before (toJson $.Values) }}{{ $_ = required "chartgate-intact" "" }}{{ end }}
