//! Reads a values file, or another of a chart's maps, as helm does.

use super::{YamlError, decode, parse_all, parse_first};
use crate::base::value::{Map, Value, merge_into};

/// Helm 4 merges a file's documents; Helm 3 reads only the first.
pub fn read_values(bytes: &[u8], merges_documents: bool) -> Result<Value, YamlError> {
    let text = decode(bytes)?;
    let documents = if merges_documents { parse_all(&text)? } else { vec![parse_first(&text)?] };
    let mut values = Value::Object(Map::new());
    for document in documents.into_iter().filter(|document| !document.value.is_null()) {
        if !document.value.is_object() {
            let line = super::line_of(&text, &[]);
            return Err(YamlError { line, message: "the top level has to be a map".to_owned() });
        }
        merge_into(&mut values, &document.value);
    }
    Ok(values)
}
