//! JSON that is also safe to print: a parser reads the same values back.

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::printable::is_unprintable;

pub fn pretty(value: &impl Serialize) -> Result<String> {
    let json =
        serde_json::to_string_pretty(value).map_err(|cause| Error::new(format!("cannot write JSON: {cause}")))?;
    // All of these can occur only inside a string, where an escape means the same.
    let mut escaped = String::with_capacity(json.len() + 1);
    for c in json.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b").chars() {
        if is_unprintable(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped.push('\n');
    Ok(escaped)
}

#[cfg(test)]
mod tests {
    use crate::report::{Outcome, sample};

    #[test]
    fn a_report_reads_back_unchanged() {
        let outcome = Outcome { coverage: Vec::new(), ..sample::with_every_text(sample::MARKUP) };
        assert_eq!(serde_json::from_str::<Outcome>(&super::pretty(&outcome).unwrap()).unwrap(), outcome);
    }
}
