//! What a client asks of the API server.

use std::fmt;

use super::Resource;

/// The attributes by which a request is authorised. Those that it lacks are empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Request<'a> {
    pub verb: &'a str,
    pub group: &'a str,
    /// `pods`, `pods/log`, or a URL such as `/metrics`.
    pub resource: &'a str,
    pub name: &'a str,
    /// Empty at the cluster scope.
    pub namespace: &'a str,
}

impl Request<'_> {
    pub fn is_url(&self) -> bool {
        self.resource.starts_with('/')
    }

    /// As a real client sends it: a create carries no name, and what is cluster-scoped no namespace.
    pub fn as_sent(self) -> Self {
        let is_plain_create = self.verb == "create" && !self.resource.contains('/');
        let name = if is_plain_create || self.is_url() { "" } else { self.name };
        let namespace = match Resource::find(self.group, self.resource) {
            // A Namespace counts as lying inside itself.
            Some(resource) if resource.is_namespaces() => name,
            Some(resource) if !resource.is_namespaced => "",
            _ if self.is_url() => "",
            _ => self.namespace,
        };
        Self { name, namespace, ..self }
    }

    /// The resource as kubectl prints it, with the object's name: `deployments.apps/scale named web`.
    pub fn target_text(&self) -> String {
        let mut text = self.resource.to_owned();
        if !self.group.is_empty() {
            text.insert_str(text.find('/').unwrap_or(text.len()), &format!(".{}", self.group));
        }
        if !self.name.is_empty() {
            text.push_str(&format!(" named {}", self.name));
        }
        text
    }

    pub fn scope_text(&self) -> String {
        if self.namespace.is_empty() { "cluster-wide".to_owned() } else { format!("in namespace {}", self.namespace) }
    }
}

impl fmt::Display for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.target_text())?;
        if self.is_url() { Ok(()) } else { write!(f, " {}", self.scope_text()) }
    }
}
