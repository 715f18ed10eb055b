//! Finds the file and line that a fault's site stands for.

use std::sync::Arc;

use super::LoadedChart;
use crate::base::memo::Memo;
use crate::base::secrets::SourceText;
use crate::base::yaml::Lines;
use crate::render::locate;
use crate::rules::Site;

#[derive(Default)]
pub(super) struct Place {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub excerpt: Option<String>,
}

/// Each text is read once, however many findings are in it.
#[derive(Default)]
pub(super) struct LineIndex {
    /// By the document's address, which the entry keeps in use.
    documents: Memo<usize, (Arc<str>, Lines)>,
    files: Memo<String, Option<SourceText>>,
}

impl LoadedChart<'_> {
    pub(super) fn object_and_place<'s>(&self, site: &'s Site) -> (Option<&'s str>, Place) {
        match site {
            Site::Field { object, template, document, path, .. } => {
                let lines =
                    self.lines.documents.get(document.as_ptr() as usize, || (document.clone(), Lines::of(document)));
                (Some(object.as_str()), self.printed_at(template, document, lines.1.line(path)))
            }
            Site::Printed { template, document, line } => (None, self.printed_at(template, document, Some(*line))),
            Site::Source { template, line } => (None, self.place(template, *line)),
            Site::File { file, line, excerpt } => {
                (None, Place { file: Some(file.clone()), line: *line, excerpt: excerpt.clone() })
            }
            Site::Chart => (None, Place::default()),
        }
    }

    fn printed_at(&self, template: &str, document: &str, line: Option<usize>) -> Place {
        if let Some((file, line)) =
            line.and_then(|line| locate::source_of(&self.sources().library, template, document, line))
        {
            return self.place(&file.name, Some(line));
        }
        // A file of `crds/` is printed as it is.
        let text = self.chart.resolve(template).and_then(|(chart, file)| chart.text(file)).unwrap_or_default();
        let lines_before = text.find(document).map(|start| text[..start].matches('\n').count());
        self.place(template, lines_before.zip(line).map(|(before, line)| before + line))
    }

    /// `template` is a file as helm names it.
    pub(super) fn place(&self, template: &str, line: Option<usize>) -> Place {
        let Some((chart, file)) = self.chart.resolve(template) else { return Place::default() };
        let excerpt = line.and_then(|line| {
            let text = self.lines.files.get(template.to_owned(), || chart.text(file).map(SourceText::new));
            Option::as_ref(&text)?.shown_line(line)
        });
        Place { file: Some(chart.shown_file(file)), line: line.filter(|_| excerpt.is_some()), excerpt }
    }
}
