//! Writes `{name}` for the name that most charts give their objects: the release's, then the chart's.

const NAME: &str = "{name}";

/// The line for the header and the shorter contract. Neither changes if the contract has a `{name}` of its own.
pub fn shorten(chart: &str, contract: String) -> (String, String) {
    let full_name = format!("{{release}}-{chart}");
    if !is_plain(chart) || contract.contains(NAME) || !contract.contains(&full_name) {
        return (String::new(), contract);
    }
    (format!("name: '{full_name}'\n"), contract.replace(&full_name, NAME))
}

/// `full_name` is what the header says. No line moves.
pub fn spell_out(text: &str, full_name: &str) -> Option<String> {
    full_name.strip_prefix("{release}-").filter(|chart| is_plain(chart)).map(|_| text.replace(NAME, full_name))
}

/// It means the same in every style of YAML text.
fn is_plain(chart: &str) -> bool {
    chart.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
}
