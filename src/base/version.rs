//! Version constraints, as Helm reads them in `semverCompare` and in dependencies.

use semver::{Prerelease, Version};

/// Takes `v1.2`, `1.x` and the like, and says how many of the three numbers were given.
fn parse(text: &str) -> Option<(Version, usize)> {
    let text = text.trim().trim_start_matches('v').split('+').next()?;
    let (numbers, pre) = text.split_once('-').unwrap_or((text, ""));
    let given = numbers.split('.').take_while(|part| !matches!(*part, "x" | "X" | "*"));
    let given: Vec<u64> =
        given.map(|part| part.parse().ok()).collect::<Option<_>>().filter(|all: &Vec<u64>| all.len() <= 3)?;
    let number = |index: usize| given.get(index).copied().unwrap_or(0);
    let version = Version { pre: Prerelease::new(pre).ok()?, ..Version::new(number(0), number(1), number(2)) };
    Some((version, given.len()))
}

/// The operators and versions of one alternative, all of which have to hold.
fn terms(alternative: &str) -> Vec<(&str, &str)> {
    if let Some((low, high)) = alternative.split_once(" - ") {
        return vec![(">=", low), ("<=", high)];
    }
    let (mut terms, mut rest) = (Vec::new(), alternative.trim());
    while !rest.is_empty() {
        let (operator, after) = rest.split_at(rest.find(|c| !"<>=!~^".contains(c)).unwrap_or(rest.len()));
        let (version, next) = after.trim_start().split_once([' ', ',']).unwrap_or((after.trim_start(), ""));
        terms.push((operator, version));
        rest = next.trim_start_matches([' ', ',']);
    }
    terms
}

/// None if either does not parse.
pub fn satisfies(version: &str, constraint: &str) -> Option<bool> {
    let (version, _) = parse(version)?;
    let mut any = false;
    for alternative in constraint.split("||") {
        let terms = terms(alternative);
        let (mut all, mut allows_prerelease) = (!terms.is_empty(), false);
        for (operator, bound) in terms {
            let (bound, given) = parse(bound)?;
            let numbers = |v: &Version| [v.major, v.minor, v.patch];
            let shares = |count: usize| numbers(&version)[..count] == numbers(&bound)[..count];
            let equal = if given == 3 { version == bound } else { shares(given) };
            allows_prerelease |= !bound.pre.is_empty();
            all &= match operator {
                "" | "=" => equal,
                "!=" => !equal,
                ">" => version > bound && !equal,
                "<" => version < bound,
                ">=" | "=>" => version >= bound,
                "<=" | "=<" => version < bound || equal,
                "~" | "~>" => version >= bound && shares(given.min(2)),
                "^" => {
                    version >= bound
                        && shares(given.min(1 + numbers(&bound).iter().take(2).take_while(|n| **n == 0).count()))
                }
                _ => return None,
            };
        }
        any |= all && (allows_prerelease || version.pre.is_empty());
    }
    Some(any)
}

/// Versions on and around the bounds of a constraint, so that some satisfy it and some do not.
pub fn near_bounds(constraint: &str) -> Vec<String> {
    let bounds = constraint.split("||").flat_map(terms).filter_map(|(_, bound)| parse(bound));
    bounds
        .flat_map(|(Version { major, minor, patch, .. }, _)| {
            let below = match (major, minor) {
                (0, 0) => Version::new(0, 0, 0),
                (_, 0) => Version::new(major - 1, 99, 0),
                _ => Version::new(major, minor - 1, 0),
            };
            [Version::new(major, minor, patch), below, Version::new(major, minor.saturating_add(1), 0)]
        })
        .map(|version| version.to_string())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_constraints_as_helm_does() {
        for (version, constraint, expected) in [
            ("v1.34.0", ">=1.19-0", true),
            ("1.18.3", ">= 1.14-0, < 1.19-0", true),
            ("1.2.3", "1.2.*", true),
            ("1.3.0", "~1.2.0", false),
            ("0.3.0", "^0.2.1", false),
            ("1.9.0", "^1.2", true),
            ("2.0.0-rc.1", ">=1.0.0", false),
            ("1.25.4", ">1.25", false),
            ("3.0.0", "1.x || 3.x", true),
            ("1.5.0", "1.0 - 2.0", true),
            ("0.1.0", "*", true),
            ("0.1.0", "", false),
        ] {
            assert_eq!(satisfies(version, constraint), Some(expected), "{version} {constraint}");
        }
        assert_eq!(satisfies("latest", ">=1"), None);
    }
}
