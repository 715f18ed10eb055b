//! The kubelet's expansion of `$(VAR)`: one pass, no nesting, and `$$` is `$`.

use std::borrow::Cow;

use crate::base::value::{Value, ValueExt};

/// Linux starts no program with a longer argument or variable. Stopping here also bounds a chain of doubling variables.
const LONGEST_EXPANSION: usize = 128 << 10;

enum Piece<'t> {
    Text(&'t str),
    Reference(&'t str),
}

fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = text;
    // Without this, many unclosed references would each search the whole rest.
    let after_last_close = text.rfind(')').map_or(text.len(), |close| text.len() - close - 1);
    std::iter::from_fn(move || {
        let (piece, length) = match rest.as_bytes() {
            [] => return None,
            [b'$', b'$', ..] => (Piece::Text("$"), 2),
            [b'$', b'(', ..] if rest.len() > after_last_close => {
                let close = rest.find(')')?;
                (Piece::Reference(&rest[2..close]), close + 1)
            }
            [b'$', ..] => (Piece::Text("$"), 1),
            _ => {
                let length = rest.find('$').unwrap_or(rest.len());
                (Piece::Text(&rest[..length]), length)
            }
        };
        rest = &rest[length..];
        Some(piece)
    })
}

/// The names that the kubelet looks up in `text`.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter_map(|piece| match piece {
        Piece::Reference(name) => Some(name),
        Piece::Text(_) => None,
    })
}

/// A reference for which `value_of` has nothing stays as written. None if the result is too long for any program.
pub fn expand<'v>(text: &str, mut value_of: impl FnMut(&str) -> Option<&'v str>) -> Option<String> {
    let mut expanded = String::with_capacity(text.len());
    for piece in pieces(text) {
        match piece {
            Piece::Text(text) => expanded.push_str(text),
            Piece::Reference(name) => match value_of(name) {
                Some(value) => expanded.push_str(value),
                None => expanded.extend(["$(", name, ")"]),
            },
        }
        if expanded.len() > LONGEST_EXPANSION.max(text.len()) {
            return None;
        }
    }
    Some(expanded)
}

/// The text of an argument or env value. Null is empty, and an unquoted number or boolean reads as it was meant.
pub fn scalar_text(value: &Value) -> Cow<'_, str> {
    if value.is_number() || value.is_boolean() { value.to_string().into() } else { value.text().into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> String {
        let variables = [("A", "1"), ("B", "$(A)"), ("EMPTY", "")];
        expand(text, |name| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)).unwrap()
    }

    #[test]
    fn expands_as_the_kubelet_does() {
        for (text, expected) in [
            ("x$(A)y$(EMPTY)z", "x1yz"),
            ("$(B)", "$(A)"),
            ("$(UNSET)", "$(UNSET)"),
            ("$$(A)", "$(A)"),
            ("$$$(A)", "$1"),
            ("a$$b", "a$b"),
            ("$A ${A} $", "$A ${A} $"),
            ("$(A", "$(A"),
            ("$(A) $( $$", "1 $( $"),
            ("$(x$(A))", "$(x$(A))"),
            ("$()é$é", "$()é$é"),
        ] {
            assert_eq!(expanded(text), expected, "{text}");
        }
    }

    #[test]
    fn gives_up_on_a_result_that_no_program_could_get() {
        let long = "x".repeat(LONGEST_EXPANSION);
        assert_eq!(expand("$(A)$(A)", |_| Some(&long)), None);
    }

    #[test]
    fn any_text_expands_and_escaping_protects_it() {
        let mut random = fastrand::Rng::with_seed(8);
        let alphabet = ["$", "$", "(", ")", "$(", "A", "B", "é", " ", "\n"];
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..12)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let mut asked = Vec::new();
            let untouched = expand(&text, |name| {
                asked.push(name.to_owned());
                None
            });
            assert_eq!(asked, references(&text).collect::<Vec<_>>(), "{text}");
            assert!(text.contains("$$") || untouched.as_ref() == Some(&text), "{text}");
            assert_eq!(expanded(&text.replace('$', "$$")), text);
        }
    }
}
