{{- define "chartgate.text" }}{{ repeat (int .) "r4nd0m" | trunc (int .) }}{{ end }}
{{- define "chartgate.letters" }}{{ repeat (int .) "rxndxm" | trunc (int .) }}{{ end }}
{{- define "chartgate.Text" }}{{ include "chartgate.text" . | replace "r4nd" "R4nd" }}{{ end }}
{{- define "chartgate.Letters" }}{{ include "chartgate.letters" . | replace "rxnd" "Rxnd" }}{{ end }}
{{- define "chartgate.capital" }}{{ if . }}R{{ substr 1 -1 . }}{{ end }}{{ end }}
{{- define "chartgate.digits" }}{{ repeat (int .) "7" }}{{ end }}
{{- define "chartgate.bytes" }}{{ repeat (int .) "r" | b64enc }}{{ end }}
{{- define "chartgate.encrypt" }}{{ if encryptAES (first .) (last .) }}{{ b64enc "r4nd0m-encrypted" }}{{ end }}{{ end }}
{{- define "chartgate.decrypt" }}
  {{- if eq (last .) (b64enc "r4nd0m-encrypted") }}r4nd0m-decrypted{{ else }}{{ decryptAES (first .) (last .) }}{{ end }}
{{- end }}

{{- /* Puts a map's values in the order of their keys. Anything else stays, for `values` to refuse. */}}
{{- define "chartgate.values" }}
  {{- if or (kindIs "map" .of) (kindIs "invalid" .of) }}
    {{- $list := list }}
    {{- range .of }}{{ $list = append $list . }}{{ end }}
    {{- $_ := set . "of" (dict "list" $list) }}
  {{- end }}
  {{- "of" }}
{{- end -}}
