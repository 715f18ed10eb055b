//! Requests as people write them: `get,update leases.coordination.k8s.io named lock in apps`.

use super::spelling::{intended_group, intended_verb};
use super::{Request, Resource};

const FORM: &str = "VERB[,VERB] RESOURCE[.GROUP][/SUBRESOURCE] [named NAME] [in NAMESPACE | cluster-wide]";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place<'a> {
    Unstated,
    Cluster,
    Namespace(&'a str),
}

/// One verb on one resource or URL.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Query<'a> {
    pub verb: &'a str,
    pub group: &'a str,
    pub resource: String,
    pub name: &'a str,
    pub place: Place<'a>,
}

impl<'a> Query<'a> {
    /// One query for each verb and resource in the text. The error says what is wrong with it.
    pub fn parse(text: &'a str) -> Result<Vec<Self>, String> {
        let malformed = || format!("`{text}` does not have the form {FORM}");
        let words: Vec<&str> = text.split_whitespace().collect();
        let [verbs, resources, rest @ ..] = &words[..] else { return Err(malformed()) };
        let (name, rest) = match rest {
            ["named", name, rest @ ..] => (*name, rest),
            rest => ("", rest),
        };
        let place = match rest {
            [] => Place::Unstated,
            ["cluster-wide"] => Place::Cluster,
            ["in", namespace] | ["in", "namespace", namespace] => Place::Namespace(namespace),
            _ => return Err(malformed()),
        };
        let build = |(verb, resource)| Ok(Self::new(verb, resource)?.narrowed(name, place));
        itertools::iproduct!(verbs.split(','), resources.split(',')).map(build).collect()
    }

    /// A built-in resource needs no group, and may go by its kind or short name.
    pub fn new(verb: &'a str, target: &'a str) -> Result<Self, String> {
        let query = |group, resource| Self { verb, group, resource, name: "", place: Place::Unstated };
        if verb.is_empty() || target.is_empty() {
            return Err("a verb or a resource is empty".to_owned());
        }
        if target.starts_with('/') {
            return Ok(query("", target.to_owned()));
        }
        if let Some(intended) = intended_verb(verb) {
            return Err(format!("`{verb}` is no verb; did you mean `{intended}`?"));
        }
        let (head, subresource) = target.split_at(target.find('/').unwrap_or(target.len()));
        let (word, group) = head.split_once('.').map_or((head, None), |(word, group)| (word, Some(group)));
        let fits = |known: &&Resource| known.is_called(word) && group.is_none_or(|group| group == known.group);
        match (Resource::all().iter().find(fits), group) {
            // As in kubectl, `secrets/token` names an object.
            (Some(known), _) if subresource.len() > 1 && !known.may_have_subresource(&subresource[1..]) => {
                Ok(Self { name: &subresource[1..], ..query(known.group, known.plural.to_owned()) })
            }
            (Some(known), _) => Ok(query(known.group, format!("{}{subresource}", known.plural))),
            (None, Some(group)) => match intended_group(group) {
                Some(intended) => Err(format!("`{group}` is no API group; did you mean `{intended}`?")),
                None => Ok(query(group, format!("{word}{subresource}"))),
            },
            (None, None) if word == "*" => Ok(query("*", target.to_owned())),
            // Impersonation is authorised on these, though nothing serves them.
            (None, None) if matches!(word, "users" | "groups") => Ok(query("", target.to_owned())),
            (None, None) => Err(match Resource::all().iter().find(|known| known.is_misspelt_as(word)) {
                Some(known) => format!("`{word}` is no resource; did you mean `{}`?", known.plural),
                None => format!("`{word}` is no built-in resource; give its group too, as in `{word}.example.com`"),
            }),
        }
    }

    /// An empty name keeps the one that it has.
    pub fn narrowed(self, name: &'a str, place: Place<'a>) -> Self {
        Self { name: if name.is_empty() { self.name } else { name }, place, ..self }
    }

    /// The request that a pod in the namespace `own` would send.
    pub fn request<'s>(&'s self, own: &'s str) -> Request<'s> {
        let namespace = match self.place {
            Place::Unstated => own,
            Place::Cluster => "",
            Place::Namespace(namespace) => namespace,
        };
        Request { verb: self.verb, group: self.group, resource: &self.resource, name: self.name, namespace }.as_sent()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn requests(text: &str) -> Result<Vec<String>, String> {
        Ok(Query::parse(text)?.iter().map(|query| query.request("own").to_string()).collect())
    }

    #[test]
    fn reads_verbs_resources_names_and_places() {
        for (text, expected) in [
            ("list secrets cluster-wide", "list secrets cluster-wide"),
            ("get deploy/scale named web in apps", "get deployments.apps/scale named web in namespace apps"),
            ("create lease named lock", "create leases.coordination.k8s.io in namespace own"),
            ("list nodes", "list nodes cluster-wide"),
            ("use widgets.example.com in namespace a", "use widgets.example.com in namespace a"),
            ("get secret/token", "get secrets named token in namespace own"),
            ("get nodes/metrics", "get nodes/metrics cluster-wide"),
            ("get /metrics", "get /metrics"),
        ] {
            assert_eq!(requests(text), Ok(vec![expected.to_owned()]));
        }
        assert_eq!(requests("get,list pods,services").unwrap().len(), 4);
    }

    #[test]
    fn says_what_is_wrong() {
        for (text, expected) in [
            ("list", "does not have the form"),
            ("list pods everywhere", "does not have the form"),
            ("lsit pods", "did you mean `list`"),
            ("list secrest", "did you mean `secrets`"),
            ("list widgets", "give its group"),
            ("list, pods", "is empty"),
            ("get leases.coordination", "did you mean `coordination.k8s.io`"),
        ] {
            assert!(requests(text).unwrap_err().contains(expected), "{text}");
        }
    }
}
