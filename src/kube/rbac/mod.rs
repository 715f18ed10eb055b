//! Who may do what, as the API server decides it.

mod aggregation;
mod binding;
mod built_in;
mod permission;
mod query;
mod request;
mod resources;
mod role;
mod spelling;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::kube::manifest::Manifest;
pub use binding::{Account, Binding, Subject};
pub use permission::{Permission, Scope, Target};
pub use query::{Place, Query};
pub use request::Request;
pub use resources::{Resource, is_namespaced_kind};
pub use role::{PolicyRule, Role};
pub use spelling::{intended_group, intended_verb, is_slip};

pub const GROUP: &str = "rbac.authorization.k8s.io";

/// The roles and bindings of one render, on top of those that every cluster has.
pub struct Rbac<'a> {
    roles: Vec<Role<'a>>,
    /// By namespace, which is empty for a ClusterRole, and name.
    role_index: FxHashMap<(&'a str, &'a str), Role<'a>>,
    bindings: Vec<Binding<'a>>,
    subjects: Vec<(Subject<'a>, Binding<'a>)>,
}

/// One rule, and the binding through which it reaches an account.
#[derive(Debug, Clone, Copy)]
pub struct Grant<'a> {
    pub binding: Binding<'a>,
    /// The role that holds the rule. With aggregation it is not the one that the binding names.
    pub role: Role<'a>,
    pub rule: PolicyRule<'a>,
}

#[derive(Debug, Clone, Copy)]
pub enum Verdict<'a> {
    Allowed(Grant<'a>),
    /// Nothing known allows it, but this binding, to a role from outside the chart, might.
    Unknown(Binding<'a>),
    Denied,
}

impl Grant<'_> {
    pub fn allows(&self, request: &Request) -> bool {
        self.binding.reaches(request) && self.rule.allows(request)
    }
}

impl Verdict<'_> {
    #[cfg(test)]
    pub fn is_allowed(&self) -> bool {
        matches!(self, Self::Allowed(_))
    }

    pub fn is_denied(&self) -> bool {
        matches!(self, Self::Denied)
    }
}

impl<'a> Rbac<'a> {
    /// `namespace` is where objects without one land.
    pub fn new(objects: &'a [Arc<Manifest>], namespace: &'a str) -> Self {
        Self::of(objects.iter().map(Arc::as_ref), namespace)
    }

    pub fn of(objects: impl Iterator<Item = &'a Manifest>, namespace: &'a str) -> Self {
        let (mut roles, mut bindings) = (Vec::new(), Vec::new());
        for object in objects.filter(|object| object.api_version.starts_with(GROUP)) {
            let own = object.namespace.as_deref().unwrap_or(namespace);
            match object.kind.as_str() {
                "Role" => roles.push(Role::of(object, own)),
                "ClusterRole" => roles.push(Role::of(object, "")),
                "RoleBinding" => bindings.push(Binding::of(object, own)),
                "ClusterRoleBinding" => bindings.push(Binding::of(object, "")),
                _ => {}
            }
        }
        let role_index = roles.iter().map(|role| ((role.namespace, role.name), *role)).collect();
        let subjects = bindings.iter().flat_map(|binding| binding.subjects().map(|who| (who, *binding))).collect();
        Self { roles, role_index, bindings, subjects }
    }

    /// The roles that the chart renders.
    pub fn roles(&self) -> &[Role<'a>] {
        &self.roles
    }

    /// The bindings that the chart renders.
    pub fn bindings(&self) -> &[Binding<'a>] {
        &self.bindings
    }

    /// Each subject of each binding that the chart renders.
    pub fn subjects(&self) -> &[(Subject<'a>, Binding<'a>)] {
        &self.subjects
    }

    /// A rendered or built-in role; `namespace` is empty for a ClusterRole.
    pub fn role(&self, namespace: &str, name: &str) -> Option<Role<'a>> {
        self.role_index.get(&(namespace, name)).copied().or_else(|| built_in::role(namespace, name))
    }

    /// The rendered and built-in roles of this name, of either kind and in any namespace.
    pub fn roles_named(&self, name: &str) -> impl Iterator<Item = Role<'a>> {
        let built_in = ["", "kube-system"].into_iter().filter_map(|namespace| built_in::role(namespace, name));
        self.roles.iter().copied().filter(move |role| role.name == name).chain(built_in.map(|role| role as Role<'a>))
    }

    /// None if the role is neither rendered nor built in.
    pub fn role_of(&self, binding: &Binding) -> Option<Role<'a>> {
        match binding.role_kind {
            "ClusterRole" => self.role("", binding.role_name),
            "Role" if !binding.is_cluster_wide() => self.role(binding.namespace, binding.role_name),
            _ => None,
        }
    }

    /// The chart's bindings that apply to the account, by its name or through a group.
    pub fn bindings_of(&self, account: Account) -> impl Iterator<Item = Binding<'a>> {
        self.subjects.iter().filter(move |(subject, _)| subject.is(account)).map(|(_, binding)| *binding)
    }

    /// One of the chart's bindings names the account.
    pub fn is_bound(&self, account: Account) -> bool {
        self.bindings_of(account).next().is_some()
    }

    /// The chart's bindings that give the role's rules to someone, directly or through aggregation.
    pub fn bindings_to(&self, role: Role<'a>) -> impl Iterator<Item = Binding<'a>> {
        self.bindings.iter().copied().filter(move |binding| {
            self.role_of(binding).is_some_and(|bound| {
                bound.is(&role) || (bound.is_aggregated() && self.rules_of(bound).iter().any(|(by, _)| by.is(&role)))
            })
        })
    }

    pub fn accounts_bound_to(&self, role: Role<'a>) -> impl Iterator<Item = Account<'a>> {
        self.bindings_to(role).flat_map(|binding| binding.subjects()).filter_map(|subject| subject.account())
    }

    /// The account's bindings to roles whose rules come from outside the chart, so that it may have more permissions.
    pub fn unknown_bindings(&self, account: Account) -> impl Iterator<Item = Binding<'a>> {
        self.bindings_of(account).filter(|binding| {
            self.role_of(binding).is_none_or(|role| role.is_aggregated() && self.rules_of(role).is_empty())
        })
    }

    /// The rules that a binding gives to its subjects.
    pub fn grants_of(&self, binding: Binding<'a>) -> impl Iterator<Item = Grant<'a>> + use<'a> {
        let rules = self.role_of(&binding).map(|role| self.rules_of(role)).unwrap_or_default();
        rules.into_iter().map(move |(role, rule)| Grant { binding, role, rule })
    }

    /// The rules that the chart's bindings give to the account.
    pub fn grants(&self, account: Account) -> impl Iterator<Item = Grant<'a>> {
        self.bindings_of(account).flat_map(|binding| self.grants_of(binding))
    }

    /// Answers as a SubjectAccessReview would. `Request::as_sent` gives the request that a client really makes.
    pub fn decide(&self, account: Account, request: &Request) -> Verdict<'a> {
        let built_in = built_in::subjects().iter().filter(|(subject, _)| subject.is(account)).map(|(_, b)| *b);
        let bindings = self.bindings_of(account).chain(built_in).filter(|binding| binding.reaches(request));
        match bindings.flat_map(|binding| self.grants_of(binding)).find(|grant| grant.rule.allows(request)) {
            Some(grant) => Verdict::Allowed(grant),
            None => self
                .unknown_bindings(account)
                .find(|binding| binding.reaches(request))
                .map_or(Verdict::Denied, Verdict::Unknown),
        }
    }
}

/// Kubernetes itself binds the account by its name, so it belongs to the cluster.
pub fn is_built_in_account(account: Account) -> bool {
    built_in::subjects().iter().any(|(subject, _)| subject.account() == Some(account))
}

#[cfg(test)]
mod tests;
