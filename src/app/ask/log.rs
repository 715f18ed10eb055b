//! Finds the API server's refusals in pasted logs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};

use crate::kube::rbac::{Account, Request};

/// More names than this show that the program wants any object of the resource.
const MOST_NAMES: usize = 3;

/// The refusals of one verb on one resource, merged.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Denial {
    pub user: String,
    pub namespace: String,
    pub group: String,
    pub resource: String,
    pub verb: String,
    /// Empty if the requests were not for a few particular objects.
    pub names: BTreeSet<String>,
    pub count: usize,
}

impl Denial {
    pub fn account(&self) -> Option<Account<'_>> {
        Account::of_user(&self.user)
    }

    /// One for each name.
    pub fn requests(&self) -> impl Iterator<Item = Request<'_>> {
        let Self { verb, group, resource, namespace, .. } = self;
        let names = self.names.iter().map(String::as_str).chain(self.names.is_empty().then_some(""));
        names.map(|name| Request { verb, group, resource, name, namespace })
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.names.iter().join(", ");
        self.requests().take(1).try_for_each(|request| Request { name, ..request }.fmt(f))
    }
}

/// A quote, however many layers of JSON, Go, XML or HTML have escaped it.
static ESCAPED_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\\+(?:"|u0022|x22)|&quot;|&#34;|[“”]"#).expect("a valid pattern"));

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?: "(?<name>[^"\s]+)" \s+ is \s+ forbidden: \s+ )?
        User \s+ "(?<user>[^"\s]+)" \s+ cannot \s+ (?<verb>[a-z*-]+) \s+
        (?: path \s+ "(?<path>/[^"\s]*)"
          | (?: resource \s+ "(?<resource>[^"\s]+)" \s+ in \s+ API \s+ group \s+ "(?<group>[^"\s]*)"
              | (?<older>[a-z][a-z0-9./-]*) )
            \s+ (?: in \s+ (?:the \s+ namespace|project) \s+ "(?<namespace>[^"\s]+)" | at \s+ the \s+ cluster \s+ scope ) )
        | \(user=(?<caller>[^,\s]+), \s+ verb=(?<action>[a-z]+), \s+ resource=nodes,
          \s+ subresource(?:\(s\))?=\[?(?<part>[a-z]+)"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// In the order of user, namespace, resource and verb.
pub fn denials(log: &str) -> Vec<Denial> {
    let mut merged: BTreeMap<Denial, (BTreeSet<String>, usize)> = BTreeMap::new();
    for found in REFUSAL.captures_iter(&ESCAPED_QUOTE.replace_all(log, "\"")) {
        let denial = read(&found);
        // The message names the new object, but the request for a create does not.
        let is_plain_create = denial.verb == "create" && !denial.resource.contains('/');
        let name = found.name("name").filter(|_| !is_plain_create).map_or("", |name| name.as_str());
        let (names, count) = merged.entry(denial).or_default();
        if names.len() <= MOST_NAMES {
            names.insert(name.to_owned());
        }
        *count += 1;
    }
    let finish = |(denial, (names, count)): (Denial, (BTreeSet<String>, usize))| {
        let is_any = names.len() > MOST_NAMES || names.contains("");
        Denial { names: if is_any { BTreeSet::new() } else { names }, count, ..denial }
    };
    merged.into_iter().map(finish).collect()
}

fn read(found: &Captures) -> Denial {
    let part = |name: &str| found.name(name).map_or("", |part| part.as_str());
    let (group, resource) = match (part("older"), part("part")) {
        ("", "") => (part("group"), [part("resource"), part("path")].concat()),
        ("", of_node) => ("", format!("nodes/{of_node}")),
        // Before Kubernetes 1.12: `deployments.apps/scale`.
        (older, _) => {
            let (head, subresource) = older.split_at(older.find('/').unwrap_or(older.len()));
            let (plural, group) = head.split_once('.').unwrap_or((head, ""));
            (group, format!("{plural}{subresource}"))
        }
    };
    Denial {
        user: [part("user"), part("caller")].concat(),
        namespace: part("namespace").to_owned(),
        group: group.to_owned(),
        resource,
        verb: [part("verb"), part("action")].concat(),
        ..Denial::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: [(&str, &str); 7] = [
        (
            r#"services "web" is forbidden: User "U" cannot patch resource "services" in API group "" in the namespace "default""#,
            "patch services named web in namespace default",
        ),
        (r#"User "U" cannot get configmaps in the namespace "kube-system""#, "get configmaps in namespace kube-system"),
        (
            r#"User "U" cannot update deployments.apps/scale at the cluster scope"#,
            "update deployments.apps/scale cluster-wide",
        ),
        (
            r#"{"err":"leases \"l\" is forbidden: User \"U\" cannot create resource \"leases\" in API group \"c.io\" in the namespace \"a\""}"#,
            "create leases.c.io in namespace a",
        ),
        (
            "User \\\\\\\"U\\\\\\\" cannot list resource\n   &quot;nodes&quot; in API group \\u0022\\u0022 at the cluster scope\r\n",
            "list nodes cluster-wide",
        ),
        (r#"forbidden: User "U" cannot get path "/metrics""#, "get /metrics"),
        ("Forbidden (user=U, verb=get, resource=nodes, subresource(s)=[stats])", "get nodes/stats cluster-wide"),
    ];

    #[test]
    fn reads_each_form_of_refusal() {
        for (line, expected) in LINES {
            let [denial] = &denials(line)[..] else { panic!("{line}") };
            assert_eq!((denial.user.as_str(), denial.requests().next().unwrap().to_string().as_str()), ("U", expected));
        }
    }

    #[test]
    fn merges_repeats_and_gives_up_on_many_names() {
        let line = |name| LINES[0].0.replace("web", name);
        let few = denials(&["a", "b", "a"].map(line).join("\n"));
        assert_eq!((few.len(), few[0].count, few[0].names.len()), (1, 3, 2));
        let many = denials(&["a", "b", "c", "d", "e"].map(line).join("\n"));
        assert_eq!((many.len(), many[0].count, many[0].names.len()), (1, 5, 0));
    }

    #[test]
    fn mangled_logs_never_panic_and_never_hide_a_whole_line() {
        let mut random = fastrand::Rng::with_seed(7);
        let noise: Vec<char> = "\"\\/.,:()[] \n\0é“漢u".chars().collect();
        for _ in 0..2000 {
            let mut text: Vec<char> = LINES[random.usize(..LINES.len())].0.chars().collect();
            for _ in 0..random.usize(1..6) {
                let start = random.usize(..=text.len());
                let end = (start + random.usize(..8)).min(text.len());
                text.splice(start..end, random.choice(&noise).copied());
            }
            let found = denials(&format!("{}\n.\n{}", String::from_iter(text), LINES[5].0.replace("U\"", "whole\"")));
            assert!(found.iter().all(|denial| !denial.verb.is_empty() && !denial.resource.is_empty()));
            assert!(found.iter().any(|denial| denial.user == "whole"));
        }
    }
}
