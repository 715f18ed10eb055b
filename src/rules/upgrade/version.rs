//! Which version bump allows a breaking change.

use semver::Version;

/// The chart's version on both sides, as written. A saved manifest or a snapshot may not tell the old one.
#[derive(Debug, Clone, Copy)]
pub struct Bump<'a> {
    pub old: Option<&'a str>,
    pub new: &'a str,
}

/// Helm also takes `v1.2.3` and `1.2`.
fn parse(text: &str) -> Option<Version> {
    let text = text.trim().trim_start_matches(['v', 'V']);
    let (core, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let numbers: Vec<u64> = core.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let number = |position: usize| numbers.get(position).copied().unwrap_or(0);
    Version::parse(&format!("{}.{}.{}{rest}", number(0), number(1), number(2))).ok().filter(|_| numbers.len() <= 3)
}

/// The first release of the versions that promise to be compatible: those of `^1.2.3`, or of `~0.2.3`.
fn series(version: &Version) -> Version {
    Version::new(version.major, if version.major == 0 { version.minor } else { 0 }, 0)
}

impl Bump<'_> {
    fn parsed(&self) -> Option<(Version, Version)> {
        Some((parse(self.old?)?, parse(self.new)?))
    }

    pub fn allows_breaking(&self) -> bool {
        // A pre-release that comes before the first release of its series has promised nothing yet.
        self.parsed().is_some_and(|(old, new)| series(&old) != series(&new) || (old < series(&old) && old < new))
    }

    /// The lowest version that allows a breaking change, spelled like the new one.
    pub fn needed(&self) -> Option<String> {
        let old = parse(self.old?)?;
        let needed = match series(&old) {
            first if old < first => first,
            Version { major: 0, minor, .. } => Version::new(0, minor.saturating_add(1), 0),
            Version { major, .. } => Version::new(major.saturating_add(1), 0, 0),
        };
        Some(format!("{}{needed}", if self.new.starts_with('v') { "v" } else { "" }))
    }

    /// Given how many failures of the upgrade, breaking changes and new errors nobody has acknowledged.
    pub fn verdict(&self, failures: usize, breaking: usize, errors: usize) -> String {
        let sentences = [
            (failures > 0).then(|| "The upgrade will fail, whatever the version.".to_owned()),
            (errors > 0)
                .then(|| format!("The new version has {errors} new error{}.", if errors == 1 { "" } else { "s" })),
            (breaking > 0 || failures + errors == 0).then(|| self.sentence(breaking)),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn sentence(&self, breaking: usize) -> String {
        let changes =
            if breaking == 1 { "1 breaking change".to_owned() } else { format!("{breaking} breaking changes") };
        let Some((old, new)) = self.parsed() else {
            return match breaking {
                0 => "No breaking change.".to_owned(),
                _ => format!("{changes}, and no pair of SemVer versions to judge the bump by."),
            };
        };
        let step = match () {
            _ if new.cmp_precedence(&old).is_lt() => "a downgrade",
            _ if new.major != old.major => "a major bump",
            _ if new.minor != old.minor => "a minor bump",
            _ if new.patch != old.patch => "a patch bump",
            _ if new.pre != old.pre => "a step from a pre-release",
            _ => "an unchanged version",
        };
        match self.needed() {
            _ if breaking == 0 => format!("No breaking change, with {step}."),
            Some(needed) if !self.allows_breaking() => {
                let size = if old.major == 0 { "minor" } else { "major" };
                format!("{changes}, which {step} does not allow: a {size} bump to {needed} is needed.")
            }
            _ => format!("{changes}, which {step} allows."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bump<'a>(old: &'a str, new: &'a str) -> Bump<'a> {
        Bump { old: Some(old), new }
    }

    #[test]
    fn breaking_needs_a_new_major_or_below_one_a_new_minor() {
        for (old, new) in [
            ("1.2.3", "2.0.0"),
            ("v1.2.3", "v2.0.0-rc.1"),
            ("0.2.3", "0.3.0"),
            ("0.9", "1"),
            ("2.0.0-rc.1", "2.0.0-rc.2"),
            ("2.0.0-rc.2", "2.0.0"),
        ] {
            assert!(bump(old, new).allows_breaking(), "{old} to {new}");
        }
        for (old, new) in [
            ("1.2.3", "1.9.0"),
            ("1.2.3", "1.2.3+build"),
            ("0.2.3", "0.2.4"),
            ("0.0.1", "0.0.2"),
            ("1.2.3", "1.3.0-rc.1"),
            ("1.3.0-rc.1", "1.3.0"),
            ("2.0.0-rc.1", "2.0.0-rc.1"),
            ("nightly", "2.0.0"),
        ] {
            assert!(!bump(old, new).allows_breaking(), "{old} to {new}");
        }
    }

    #[test]
    fn says_which_bump_is_needed() {
        assert_eq!(bump("0.2.3", "0.2.4").needed().as_deref(), Some("0.3.0"));
        assert_eq!(
            bump("v1.2.3", "v1.2.4").verdict(0, 2, 0),
            "2 breaking changes, which a patch bump does not allow: a major bump to v2.0.0 is needed."
        );
        assert_eq!(bump("1.2.3", "2.0.0").verdict(0, 1, 0), "1 breaking change, which a major bump allows.");
    }
}
