//! Cuts template text into literal text and the tokens of actions.

use std::ops::Range;

use crate::base::value::Value;

#[derive(Debug, Clone, PartialEq)]
pub enum Token {
    Dot,
    Field(String),
    Variable(String),
    Word(String),
    Literal(Value),
    Declare,
    Assign,
    Comma,
    Pipe,
    Open,
    Close,
}

pub type Tokens = Vec<(Token, Range<usize>)>;

pub enum Piece {
    Text(Range<usize>),
    /// `end` is where the closing braces, with their trim marker, begin.
    Action {
        start: usize,
        end: usize,
        tokens: Tokens,
    },
}

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// None if the text is not a template. Helm says why, so we need not.
pub fn pieces(text: &str) -> Option<Vec<Piece>> {
    let (mut pieces, mut at, mut trims_next) = (Vec::new(), 0, false);
    loop {
        let start = text[at..].find("{{").map(|offset| at + offset);
        let inside = start.map_or("", |start| &text[start + 2..]);
        let trims_previous = inside.strip_prefix('-').is_some_and(|rest| rest.starts_with(SPACE));
        let mut end = start.unwrap_or(text.len());
        if trims_next {
            at = end - text[at..end].trim_start_matches(SPACE).len();
        }
        if trims_previous {
            end = at + text[at..end].trim_end_matches(SPACE).len();
        }
        if at < end {
            pieces.push(Piece::Text(at..end));
        }
        let Some(start) = start else { return Some(pieces) };
        at = start + if trims_previous { 4 } else { 2 };
        if text[at..].starts_with("/*") {
            at += 2 + text[at + 2..].find("*/")? + 2;
        } else {
            let tokens = tokens(text, &mut at)?;
            pieces.push(Piece::Action { start, end: at, tokens });
        }
        trims_next = !text[at..].starts_with("}}");
        at += closing_length(&text[at..])?;
    }
}

fn closing_length(rest: &str) -> Option<usize> {
    let trims = rest.strip_prefix(SPACE).is_some_and(|rest| rest.starts_with("-}}"));
    if trims { Some(4) } else { rest.starts_with("}}").then_some(2) }
}

fn tokens(text: &str, at: &mut usize) -> Option<Tokens> {
    let word_length = |text: &str| text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let mut tokens = Vec::new();
    while closing_length(&text[*at..]).is_none() {
        let rest = &text[*at..];
        let first = rest.chars().next()?;
        let after = &rest[first.len_utf8()..];
        let (token, length) = match first {
            _ if SPACE.contains(&first) => {
                *at += 1;
                continue;
            }
            '|' => (Token::Pipe, 1),
            '(' => (Token::Open, 1),
            ')' => (Token::Close, 1),
            ',' => (Token::Comma, 1),
            '=' => (Token::Assign, 1),
            ':' if after.starts_with('=') => (Token::Declare, 2),
            '$' => (Token::Variable(rest[..1 + word_length(after)].to_owned()), 1 + word_length(after)),
            '.' if !after.starts_with(|c: char| c.is_ascii_digit()) => match word_length(after) {
                0 => (Token::Dot, 1),
                length => (Token::Field(after[..length].to_owned()), 1 + length),
            },
            '`' => {
                let length = after.find('`')?;
                (Token::Literal(after[..length].replace('\r', "").into()), length + 2)
            }
            '"' | '\'' => {
                let (value, length) = unquote(rest)?;
                (Token::Literal(value.into()), length)
            }
            '0'..='9' | '+' | '-' | '.' => {
                let length = 1 + after.find(|c: char| !c.is_ascii_alphanumeric() && !"._+-".contains(c))?;
                let digits = &rest[..length];
                let number = digits.parse::<i64>().map(Value::from).or_else(|_| digits.parse::<f64>().map(Value::from));
                (Token::Literal(number.unwrap_or(Value::from(1))), length)
            }
            _ => match &rest[..word_length(rest)] {
                "" => return None,
                word @ ("true" | "false") => (Token::Literal((word == "true").into()), word.len()),
                "nil" => (Token::Literal(Value::Null), 3),
                word => (Token::Word(word.to_owned()), word.len()),
            },
        };
        tokens.push((token, *at..*at + length));
        *at += length;
    }
    Some(tokens)
}

/// Reads the Go string literal that `text` starts with, and gives its length too.
pub fn unquote(text: &str) -> Option<(String, usize)> {
    let bytes = text.as_bytes();
    let quote = *bytes.first()?;
    let (mut value, mut at) = (Vec::new(), 1);
    loop {
        let plain = bytes.get(at..)?.iter().position(|byte| *byte == quote || *byte == b'\\')?;
        value.extend_from_slice(&bytes[at..at + plain]);
        at += plain + 1;
        if bytes[at - 1] == quote {
            let value =
                String::from_utf8(value).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
            return Some((value, at));
        }
        let escape = *bytes.get(at)?;
        at += 1;
        let (start, digits, radix) = match escape {
            b'x' => (at, 2, 16),
            b'u' => (at, 4, 16),
            b'U' => (at, 8, 16),
            b'0'..=b'7' => (at - 1, 3, 8),
            _ => {
                value.push(b"\n\t\r\x07\x08\x0c\x0b\\\"'"[b"ntrabfv\\\"'".iter().position(|name| *name == escape)?]);
                continue;
            }
        };
        at = start + digits;
        let number = u32::from_str_radix(text.get(start..at)?, radix).ok()?;
        if digits < 4 {
            value.push(number as u8);
        } else {
            value.extend(char::from_u32(number)?.encode_utf8(&mut [0; 4]).bytes());
        }
    }
}
