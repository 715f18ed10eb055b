//! Moves an entry of a block map to another path, with its comments, and leaves all other text as it is.

use super::{Lines, parse_first};
use crate::base::value::{Step, Value, ValueExt};

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The lines of the entry at `path`: from its comments, from its key, and up to its end.
fn entry(text: &str, lines: &[String], path: &[String]) -> Option<(usize, usize, usize)> {
    let steps: Vec<Step> = path.iter().cloned().map(Step::Key).collect();
    let key = Lines::of(text).line(&steps)? - 1;
    let indent = indent_of(lines.get(key)?);
    let comments =
        lines[..key].iter().rev().take_while(|line| line.trim_start().starts_with('#') && indent_of(line) == indent);
    let is_inside = |line: &&String| {
        line.trim().is_empty()
            || indent_of(line) > indent
            || line[indent_of(line)..].starts_with("- ") && indent_of(line) == indent
    };
    let length = lines[key + 1..].iter().take_while(is_inside).count();
    let length = lines[key + 1..][..length].iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
    Some((key - comments.count(), key, key + 1 + length))
}

fn written(key: &str) -> String {
    super::to_string(&Value::from(key)).map_or_else(|_| key.to_owned(), |text| text.trim_end().to_owned())
}

/// None if the text is written in a way that this cannot follow, such as flow style or anchors.
pub fn move_entry(text: &str, from: &[String], to: &[String]) -> Option<String> {
    let values = parse_first(text).ok()?.value;
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let (start, key, end) = entry(text, &lines, from)?;
    let (mut moved, old_indent) = (lines[start..end].to_vec(), indent_of(&lines[key]));
    moved[key - start] = format!("{:old_indent$}{}:{}", "", written(to.last()?), lines[key].split_once(':')?.1);

    // A parent that is left with nothing would read as null, which deletes its defaults.
    let is_only_child =
        |length: &usize| values.at(&from[..*length]).is_some_and(|parent| parent.entries().count() == 1);
    let gone = (1..from.len()).rev().take_while(is_only_child).last().unwrap_or(from.len());
    let (_, gone_key, _) = entry(text, &lines, &from[..gone])?;
    let outer = lines[gone_key.min(start)..start].iter().filter(|line| line.trim_start().starts_with('#'));
    moved.splice(..0, outer.map(|line| format!("{:old_indent$}{}", "", line.trim_start())).collect::<Vec<_>>());
    lines.drain(gone_key.min(start)..end);

    let rest = lines.join("\n");
    let kept = parse_first(&rest).ok()?.value;
    let known =
        (0..to.len()).rev().find(|length| *length == 0 || kept.at(&to[..*length]).is_some_and(Value::is_object))?;
    let (position, indent) = match known {
        0 => (lines.len(), 0),
        _ => {
            let (_, key, end) = entry(&rest, &lines, &to[..known])?;
            (end, indent_of(lines[key + 1..end].iter().find(|line| !line.trim().is_empty())?))
        }
    };
    let parents = to[known..to.len() - 1]
        .iter()
        .enumerate()
        .map(|(depth, key)| format!("{:1$}{2}:", "", indent + 2 * depth, written(key)));
    let new_indent = indent + 2 * (to.len() - 1 - known);
    let shifted = moved
        .iter()
        .map(|line| line.get(old_indent..).map_or(String::new(), |line| format!("{:new_indent$}{line}", "")));
    lines.splice(position..position, parents.chain(shifted).collect::<Vec<_>>());
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let result = lines.join(line_end) + line_end;

    let count = |values: &Value| {
        let mut count = 0;
        values.for_each_scalar(&mut |_, _| count += 1);
        count
    };
    let now = parse_first(&result).ok()?.value;
    (now.at(to) == values.at(from) && now.at(from).is_none() && count(&now) == count(&values)).then_some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(text: &str, from: &str, to: &str) -> Option<String> {
        let path = |text: &str| text.split('.').map(str::to_owned).collect::<Vec<_>>();
        move_entry(text, &path(from), &path(to))
    }

    #[test]
    fn comments_and_lists_move_with_their_key() {
        let text = "a:\n  # why\n  hosts: # ours\n  - x\nb:\n    c: 1\n";
        assert_eq!(
            moved(text, "a.hosts", "b.d.names").unwrap(),
            "b:\n    c: 1\n    d:\n      # why\n      names: # ours\n      - x\n"
        );
        assert_eq!(moved("size: 3 # three\n", "size", "replicas").unwrap(), "replicas: 3 # three\n");
    }

    #[test]
    fn what_cannot_be_moved_exactly_is_refused() {
        assert_eq!(moved("a: {b: 1, c: 2}\n", "a.b", "d"), None);
        assert_eq!(moved("a: 1\nb: 2\n", "a", "b"), None);
    }
}
