//! Bindings, and the accounts that their subjects stand for.

use std::fmt;

use super::Request;
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;

const ALL_ACCOUNTS: &str = "system:serviceaccounts";

/// A ServiceAccount, rendered or not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Account<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
}

#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    pub kind: &'a str,
    /// That of the RoleBinding if the subject names none.
    pub namespace: &'a str,
    pub name: &'a str,
    /// The item of `subjects`; null in a built-in binding.
    pub field: &'a Value,
}

/// A RoleBinding or a ClusterRoleBinding.
#[derive(Debug, Clone, Copy)]
pub struct Binding<'a> {
    /// None if it is built in.
    pub object: Option<&'a Manifest>,
    /// Empty for a ClusterRoleBinding.
    pub namespace: &'a str,
    pub name: &'a str,
    pub role_kind: &'a str,
    pub role_name: &'a str,
}

impl<'a> Account<'a> {
    /// Reads `system:serviceaccount:NAMESPACE:NAME`.
    pub fn of_user(user: &'a str) -> Option<Self> {
        let (namespace, name) = user.strip_prefix("system:serviceaccount:")?.split_once(':')?;
        Some(Self { namespace, name })
    }
}

impl fmt::Display for Account<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

impl<'a> Subject<'a> {
    /// The one account that it names, if it names one.
    pub fn account(&self) -> Option<Account<'a>> {
        match self.kind {
            "ServiceAccount" => Some(Account { namespace: self.namespace, name: self.name }),
            "User" => Account::of_user(self.name),
            _ => None,
        }
    }

    /// It names the account, or a group that the account is in.
    pub fn is(&self, account: Account) -> bool {
        if self.kind != "Group" {
            return self.account() == Some(account);
        }
        match self.name.strip_prefix(ALL_ACCOUNTS) {
            Some(rest) => rest.is_empty() || rest.strip_prefix(':') == Some(account.namespace),
            None => self.name == "system:authenticated",
        }
    }
}

impl<'a> Binding<'a> {
    pub(super) fn of(object: &'a Manifest, namespace: &'a str) -> Self {
        let role = &object.body["roleRef"];
        let (role_kind, role_name) = (role["kind"].text(), role["name"].text());
        Self { object: Some(object), namespace, name: &object.name, role_kind, role_name }
    }

    /// None for a built-in binding.
    pub fn subjects(&self) -> impl Iterator<Item = Subject<'a>> + use<'a> {
        let own = self.namespace;
        self.object.into_iter().flat_map(|object| object.body["subjects"].items()).map(move |field| Subject {
            kind: field["kind"].text(),
            namespace: Some(field["namespace"].text()).filter(|namespace| !namespace.is_empty()).unwrap_or(own),
            name: field["name"].text(),
            field,
        })
    }

    pub fn is_cluster_wide(&self) -> bool {
        self.namespace.is_empty()
    }

    /// The request lies within the binding's scope.
    pub fn reaches(&self, request: &Request) -> bool {
        self.is_cluster_wide() || (self.namespace == request.namespace && !request.is_url())
    }

    /// `Kind/name`.
    pub fn id(&self) -> String {
        format!("{}/{}", if self.is_cluster_wide() { "ClusterRoleBinding" } else { "RoleBinding" }, self.name)
    }

    /// `Kind/name` of the role that it refers to.
    pub fn role_id(&self) -> String {
        format!("{}/{}", self.role_kind, self.role_name)
    }
}
