//! The origins of one YAML document, by field and by line.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Flow, Origin, Text};
use crate::base::value::Step;
use crate::base::yaml::{self, Spans};
use crate::kube::manifest::split_documents;

/// All that a template printed, cut into documents. Each is parsed once, at its first use.
#[derive(Debug)]
pub struct Printed {
    pub text: Text,
    documents: Vec<(Range<usize>, OnceLock<Option<Spans>>)>,
}

pub struct Document<'a> {
    all: &'a Text,
    /// Where in `all` it is.
    range: Range<usize>,
    /// None if it is not valid YAML.
    spans: Option<&'a Spans>,
    /// The line, from 1, at which the parser stops.
    stop: Option<usize>,
    /// Where in `all` that line has a second key, if that is what the parser stops at.
    second_key: Option<usize>,
}

pub struct Field {
    /// Of its key, or of the start of a list's item.
    pub written: Origin,
    pub key: Flow,
    /// For a map or list, this is of its keys and the starts of its items: of its shape, and not of all that is in it.
    pub value: Flow,
    /// The template writes none of it but quotes.
    pub is_only_values: bool,
    /// Nothing stands after its key or dash.
    pub is_empty: bool,
}

fn range_in(all: &Text, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - all.text.as_ptr() as usize;
    start..start + part.len()
}

impl Printed {
    pub(super) fn new(text: Text) -> Self {
        let documents = split_documents(&text.text).map(|part| (range_in(&text, part), OnceLock::new())).collect();
        Self { text, documents }
    }

    /// A document that has random text, or went through a post-renderer, is known by its kind and name.
    pub(super) fn find(&self, text: &str) -> Option<Document<'_>> {
        let text_of = |range: &Range<usize>| &self.text.text[range.clone()];
        let (range, spans) = self.documents.iter().find(|(own, _)| text_of(own) == text).or_else(|| {
            let identity = |text: &str| {
                let object = yaml::parse_first(text).map(|document| document.value).unwrap_or_default();
                (object["kind"].clone(), object["metadata"]["name"].clone())
            };
            let (wanted, all) = (identity(text), self.documents.iter().map(|own| (identity(text_of(&own.0)), own)));
            all.filter(|((kind, _), _)| *kind == wanted.0).min_by_key(|(own, _)| *own != wanted).map(|(_, own)| own)
        })?;
        let spans = spans.get_or_init(|| Spans::of(text_of(range))).as_ref();
        Some(Document { all: &self.text, range: range.clone(), spans, stop: None, second_key: None })
    }
}

impl<'a> Document<'a> {
    /// The first document of the text that helm cannot read.
    pub fn first_invalid(all: &'a Text) -> Option<Self> {
        split_documents(&all.text).find_map(|text| {
            let error = crate::kube::manifest::parse_document("", text).err()?;
            // The parser misses a key's colon only when it has gone on to the next line.
            let lines_too_far = usize::from(error.message.contains("could not find expected ':'"));
            let stop = error.line.map(|line| line.saturating_sub(lines_too_far));
            let line = stop.and_then(|stop| text.split('\n').nth(stop.checked_sub(1)?));
            let second_key =
                line.filter(|_| error.message.contains("mapping values are not allowed")).and_then(|line| {
                    let colons = line.match_indices(':').map(|(at, _)| at);
                    let second =
                        colons.filter(|at| line[at + 1..].chars().next().is_none_or(|next| next == ' ')).nth(1);
                    Some(range_in(all, line).start + second?)
                });
            Some(Self { all, range: range_in(all, text), spans: None, stop, second_key })
        })
    }

    /// The line that made it invalid, and what flowed into that line and the one at which the parser stops. Where that
    /// one is literal text below the output of an action, it is the action that broke the layout.
    pub fn stumbling_block(&self) -> Option<(Origin, Flow)> {
        let is_content = |line: &str| !line.trim_start().starts_with('#');
        let lines = self.lines(0..usize::MAX).enumerate().filter(|(_, (line, ..))| is_content(line));
        let mut lines = lines.filter_map(|(number, (_, origin, flow))| Some((number + 1, origin?, flow))).peekable();
        let (mut previous, mut stop) = (None, lines.next()?);
        while let Some(next) = lines.next_if(|(number, ..)| self.stop.is_some_and(|stop| *number <= stop)) {
            previous = Some(std::mem::replace(&mut stop, next));
        }
        let (_, origin, mut flow) = stop;
        if let Some(origin) = self.second_key.and_then(|at| self.all.origin_at(at)) {
            return Some((origin, flow));
        }
        let Some((_, above, flow_above)) = previous else { return Some((origin, flow)) };
        flow.absorb(&flow_above);
        let is_below_action = !above.is_literal || above.includes.len() > origin.includes.len();
        Some((if origin.is_literal && is_below_action { above } else { origin }, flow))
    }

    /// `is_wanted` gets each line without its indent.
    pub fn has_line(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.text().lines().any(|line| is_wanted(line.trim()))
    }

    /// The lines of a field, from 0. None if it is not there.
    pub fn lines_of(&self, path: &[Step]) -> Option<Range<usize>> {
        let spans = path.iter().try_fold(self.spans?, |spans, step| spans.child(step))?;
        let line = |offset: usize| self.text()[..offset].trim_end_matches(' ').matches('\n').count();
        Some(line(spans.start())..line(self.text()[..spans.value.end].trim_end().len()) + 1)
    }

    /// If the line holds a part of a Secret's data: its text up to where the data starts.
    pub fn secret_key_at(&self, number: usize) -> Option<&'a str> {
        let line = self.text().split('\n').nth(number)?;
        let start = line.as_ptr() as usize - self.text().as_ptr() as usize;
        let fields = ["data", "stringData"].map(|key| self.spans?.child(&Step::Key(key.to_owned())));
        let mut entries = fields.into_iter().flatten().flat_map(|field| &field.children).map(|(_, entry)| &entry.value);
        let value = entries.find(|value| value.start <= start + line.len() && value.end > start)?;
        Some(&line[..value.start.saturating_sub(start).max(line.len() - line.trim_start().len())])
    }

    pub fn text(&self) -> &'a str {
        &self.all.text[self.range.clone()]
    }

    fn shifted(&self, range: &Range<usize>) -> Range<usize> {
        self.range.start + range.start..self.range.start + range.end
    }

    /// For a field that is not there, its nearest parent.
    pub fn field(&self, path: &[Step]) -> Option<Field> {
        let spans = self.spans?.nearest(path);
        let line_start = self.text()[..spans.start()].rfind('\n').map_or(0, |end| end + 1);
        let indent = self.text()[line_start..spans.start()].find(|c| c != ' ');
        // An item is written where its dash is, also if a helper prints its text.
        let is_dashed = spans.key.is_none() && self.text()[line_start..spans.start()].trim() == "-";
        let start = indent.filter(|_| is_dashed).map_or(spans.start(), |indent| line_start + indent);
        let mut tokens = Vec::new();
        self.shape(spans, &mut tokens);
        let mut value = Flow::default();
        tokens.iter().for_each(|token| value.absorb(&self.all.flow(token.clone())));
        let mut pieces = tokens.iter().flat_map(|token| self.all.pieces(token.clone()));
        let is_from_values = |(text, origin): (&str, &Origin)| {
            !origin.flow.values.is_empty() || text.trim_matches([' ', '\n', '"', '\'', '|']).is_empty()
        };
        Some(Field {
            written: self.all.origin_at(self.range.start + start)?,
            key: spans.key.as_ref().map(|key| self.all.flow(self.shifted(key))).unwrap_or_default(),
            is_only_values: !value.values.is_empty() && pieces.all(is_from_values),
            is_empty: spans.value.is_empty(),
            value,
        })
    }

    /// The first place in the field that has this text. None if quoting or folding has changed it.
    pub fn part_of_field(&self, path: &[Step], part: &str) -> Option<Field> {
        let range = self.shifted(&self.spans?.nearest(path).value);
        let start = range.start + self.all.text[range].find(part)?;
        let (written, value) = (self.all.origin_at(start)?, self.all.flow(start..start + part.len()));
        let is_only_values = self.all.pieces(start..start + part.len()).all(|(_, own)| !own.flow.values.is_empty());
        Some(Field { written, key: self.field(path)?.key, value, is_only_values, is_empty: false })
    }

    /// What flowed into the field's key and all that is below it.
    pub fn flow_below(&self, path: &[Step]) -> Flow {
        let mut flow = Flow::default();
        self.all_at(path)
            .for_each(|field| flow.absorb(&self.all.flow(self.shifted(&(field.start()..field.value.end)))));
        flow
    }

    /// Each place where the field's key is written, with what flowed into it.
    pub fn keys_at(&self, path: &[Step]) -> Vec<(Origin, Flow)> {
        let keys = self.all_at(path).filter_map(|field| field.key.as_ref()).map(|key| self.shifted(key));
        keys.filter_map(|key| Some((self.all.origin_at(key.start)?, self.all.flow(key)))).collect()
    }

    /// A key may be there twice.
    fn all_at(&self, path: &[Step]) -> impl Iterator<Item = &'a Spans> {
        self.spans.zip(path.split_last()).into_iter().flat_map(|(spans, (last, parent))| {
            spans.nearest(parent).children.iter().filter(move |(step, _)| step == last).map(|(_, field)| field)
        })
    }

    fn shape(&self, spans: &Spans, tokens: &mut Vec<Range<usize>>) {
        if spans.children.is_empty() {
            // What printed nothing after a key stands between the key and the next word.
            let rest = self.all.text[self.range.start + spans.value.end..].find(|c: char| !c.is_whitespace());
            let rest = rest.unwrap_or(self.all.text.len() - self.range.start - spans.value.end);
            let end = spans.value.end + if spans.value.is_empty() { rest } else { 0 };
            tokens.push(self.shifted(&(spans.value.start..end)));
        }
        for (_, child) in &spans.children {
            match &child.key {
                Some(key) => tokens.push(self.shifted(key)),
                None => self.shape(child, tokens),
            }
        }
    }

    /// Each of these lines, from 0, with the origin of its first word and all that flowed into it.
    pub fn lines(&self, wanted: Range<usize>) -> impl Iterator<Item = (&'a str, Option<Origin>, Flow)> {
        self.text().split('\n').skip(wanted.start).take(wanted.len()).map(move |line| {
            let range = range_in(self.all, line);
            let first = range.end - line.trim_start().len();
            let origin = self.all.origin_at(first).filter(|_| first < range.end);
            (line, origin, self.all.flow(first..range.end))
        })
    }
}
