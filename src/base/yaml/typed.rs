//! Our own files, config and snapshots, which have a fixed shape.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::YamlError;

/// Decodes UTF-8, or UTF-16 with a byte order mark. The text has no mark, and `\n` line ends.
pub fn decode(bytes: &[u8]) -> Result<String, YamlError> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        String::from_utf16(&units).map_err(|_| YamlError { line: None, message: "invalid UTF-16".to_owned() })
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let valid = &bytes[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|byte| **byte == b'\n').count();
            YamlError { line: Some(line), message: "the text is not UTF-8; save the file as UTF-8".to_owned() }
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Reads one document into `T`. An empty text is an empty map.
pub fn from_str<T: DeserializeOwned>(text: &str) -> Result<T, YamlError> {
    let mut documents = super::parse_all(text)?;
    documents.retain(|document| !document.value.is_null());
    if documents.len() > 1 {
        return Err(YamlError { line: None, message: "expected one YAML document, found several".to_owned() });
    }
    let Some(document) = documents.pop() else { return serde_yaml::from_str("{}").map_err(explain) };
    if let Some((path, _)) = document.duplicate_keys.first() {
        let message = format!("the key `{}` is there twice", crate::base::value::field_path_text(path));
        return Err(YamlError { line: super::line_of(text, path), message });
    }
    serde_path_to_error::deserialize(&document.value).map_err(|error| {
        use crate::base::value::Step;
        use serde_path_to_error::Segment;
        let steps = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(Step::Index(*index)),
            Segment::Map { key } => Some(Step::Key(key.clone())),
            _ => None,
        });
        let path: Vec<Step> = steps.collect();
        let message = suggest_key(&error.inner().to_string()).unwrap_or_else(|| error.to_string());
        YamlError { line: super::line_of(text, &path), message }
    })
}

pub fn to_string<T: Serialize>(value: &T) -> Result<String, YamlError> {
    serde_yaml::to_string(value).map_err(explain)
}

fn explain(error: serde_yaml::Error) -> YamlError {
    YamlError { line: None, message: error.to_string() }
}

/// Rewrites serde's "unknown field `a`, expected one of `b`, `c`".
fn suggest_key(message: &str) -> Option<String> {
    let mut names = message.strip_prefix("unknown field ")?.split('`').skip(1).step_by(2);
    let unknown = names.next()?;
    let known: Vec<&str> = names.collect();
    let likeness = |name: &str| strsim::jaro_winkler(&unknown.to_lowercase(), &name.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) > 0.75);
    Some(match nearest {
        Some(name) => format!("unknown key `{unknown}`; did you mean `{name}`?"),
        None => format!("unknown key `{unknown}`; the keys here are {}", known.join(", ")),
    })
}
