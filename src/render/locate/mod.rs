//! Finds the template line that printed a line of a render.

mod align;
mod patterns;

use crate::chart::template::{Library, SourceFile};

/// `line` counts from 1 in `document`, which `template` printed. None unless one place fits better than all others.
pub fn source_of<'a>(
    library: &'a Library,
    template: &str,
    document: &str,
    line: usize,
) -> Option<(&'a SourceFile, usize)> {
    let patterns = patterns::of(library, template);
    let pattern = align::best(&patterns, document, line)?;
    let file = &library.files[pattern.file];
    Some((file, file.line_at(pattern.offset)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chart::Chart;

    fn locate(template: &str, document: &str, line: usize) -> Option<(String, usize)> {
        let helpers = "{{- define \"env\" -}}\n- name: B\n  value: {{ .b }}\n{{- end }}";
        let files = [("templates/a.yaml", template), ("templates/_h.tpl", helpers)];
        let files = files.into_iter().map(|(path, text)| (path.to_owned(), text.as_bytes().into())).collect();
        let library = Library::of(&Chart { name: "c".into(), files, ..Chart::default() });
        source_of(&library, "c/templates/a.yaml", document, line).map(|(file, line)| (file.path.clone(), line))
    }

    #[test]
    fn follows_includes_loops_and_printed_values() {
        let template = "env:\n{{- range .l }}\n- name: A{{ . }}\n  value: {{ . }}\n{{- end }}\n{{- include \"env\" . | nindent 0 }}\n\
                        more:\n  {{- toYaml .more | nindent 2 }}\nlast: {{ if .x }}1{{ else }}2{{ end }}";
        let document = "env:\n- name: A1\n  value: 1\n- name: A2\n  value: 2\n- name: B\n  value: 3\nmore:\n  k: v\n  j: w\nlast: 2";
        let own = |line| Some(("templates/a.yaml".to_owned(), line));
        assert_eq!(locate(template, document, 5), own(4));
        assert_eq!(locate(template, document, 7), Some(("templates/_h.tpl".to_owned(), 3)));
        assert_eq!(locate(template, document, 10), own(8));
        assert_eq!(locate(template, document, 11), own(9));
    }

    #[test]
    fn gives_no_line_when_two_fit() {
        assert_eq!(locate("a: 1\n{{- if .x }}\nb: 1\n{{- else }}\nb: 1\n{{- end }}", "a: 1\nb: 1", 2), None);
    }
}
