//! Random roles, bindings and requests, from so few words that they often meet.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::kube::rbac::{Account, GROUP, Request};

pub const NAMESPACES: [&str; 3] = ["one", "two", "kube-system"];
const ACCOUNTS: [&str; 3] = ["app", "other", "node-controller"];
const VERBS: [&str; 7] = ["get", "list", "create", "update", "escalate", "GET", "*"];
const GROUPS: [&str; 6] = ["", "", "apps", "example.com", "core", "*"];
const RESOURCES: [&str; 12] = [
    "pods",
    "pods/log",
    "pods/*",
    "Pods",
    "deployments",
    "deployments/scale",
    "*/scale",
    "*/*",
    "nodes",
    "configmaps",
    "secrets",
    "*",
];
const NAMES: [&str; 6] = ["x", "y", "x*", "*", "", "extension-apiserver-authentication"];
const URLS: [&str; 8] = ["/m", "/m/", "/m/*", "/m*", "/m/x", "/mx", "/version", "/apis/x"];
const BUILT_IN_ROLES: [&str; 6] = ["view", "edit", "admin", "system:auth-delegator", "system:node", "cluster-admin"];
const ROLE_COUNT: usize = 6;

pub struct World {
    random: Rng,
    seed: u64,
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), seed }
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.random.usize(..words.len())]
    }

    fn some(&mut self, words: &[&'static str]) -> Vec<&'static str> {
        (0..self.random.usize(1..4)).map(|_| self.pick(words)).collect()
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    /// New in each world, as the aggregating controller may bring back a role that was just deleted.
    fn role_name(&self, index: usize) -> String {
        format!("r{}-{index}", self.seed)
    }

    fn rules(&mut self, is_cluster_wide: bool) -> Vec<Value> {
        let rule = |own: &mut Self| {
            if is_cluster_wide && own.one_in(4) {
                let urls = if own.one_in(10) { vec!["*"] } else { own.some(&URLS) };
                return json!({"nonResourceURLs": urls, "verbs": own.some(&VERBS)});
            }
            let names = if own.one_in(3) { own.some(&NAMES) } else { Vec::new() };
            let (groups, resources) = (own.some(&GROUPS), own.some(&RESOURCES));
            json!({"apiGroups": groups, "resources": resources, "resourceNames": names, "verbs": own.some(&VERBS)})
        };
        (0..self.random.usize(..5)).map(|_| rule(self)).collect()
    }

    /// A role selects only roles of the tier below: what a cycle holds depends on its history.
    fn cluster_role(&mut self, index: usize) -> Value {
        let tier = [0, 0, 0, 0, 1, 2][index];
        let mut role = object("ClusterRole", None, &self.role_name(index));
        let labels = &mut role["metadata"]["labels"];
        labels["tier"] = json!(self.role_name(tier));
        if !self.one_in(3) {
            labels["colour"] = json!(self.pick(&["red", "blue"]));
        }
        if self.one_in(4) {
            labels[format!("{GROUP}/aggregate-to-{}", self.pick(&["view", "edit", "admin"]))] = json!("true");
        }
        role["rules"] = json!(self.rules(true));
        if tier > 0 {
            let operator = self.pick(&["In", "NotIn", "Exists", "DoesNotExist"]);
            let values = if operator.ends_with("In") { vec!["red"] } else { Vec::new() };
            role["aggregationRule"] = json!({"clusterRoleSelectors": [{
                "matchLabels": {"tier": self.role_name(tier - 1)},
                "matchExpressions": [{"key": "colour", "operator": operator, "values": values}],
            }]});
        }
        role
    }

    fn subject(&mut self, is_cluster_wide: bool) -> Value {
        let Account { namespace, name } = self.account();
        match self.random.u8(..12) {
            0 => json!({"kind": "User", "name": format!("system:serviceaccount:{namespace}:{name}")}),
            1 => json!({"kind": "User", "name": name, "namespace": namespace}),
            2 => json!({"kind": "Group", "name": format!("system:serviceaccounts:{namespace}")}),
            3 => {
                json!({"kind": "Group", "name": self.pick(&["system:serviceaccounts", "system:authenticated", "app"])})
            }
            4 => json!({"kind": "ServiceAccount", "name": name, "namespace": "*"}),
            5 | 6 if !is_cluster_wide => json!({"kind": "ServiceAccount", "name": name}),
            _ => json!({"kind": "ServiceAccount", "name": name, "namespace": namespace}),
        }
    }

    fn binding(&mut self, index: usize) -> Value {
        let namespace = (!self.one_in(3)).then(|| self.pick(&NAMESPACES));
        let kind = if namespace.is_some() { "RoleBinding" } else { "ClusterRoleBinding" };
        let role_kind = if namespace.is_some() && self.random.bool() { "Role" } else { "ClusterRole" };
        let role = match role_kind {
            "Role" if self.one_in(6) => "extension-apiserver-authentication-reader".to_owned(),
            "Role" => self.role_name(index % 3),
            _ if self.one_in(5) => self.pick(&BUILT_IN_ROLES).to_owned(),
            _ => self.role_name(index % (ROLE_COUNT + 1)),
        };
        let mut binding = object(kind, namespace, &format!("b{index}"));
        binding["roleRef"] = json!({"kind": role_kind, "name": role});
        binding["subjects"] = (0..self.random.usize(..4)).map(|_| self.subject(namespace.is_none())).collect();
        binding
    }

    pub fn objects(&mut self) -> Vec<Value> {
        let mut objects: Vec<Value> = (0..ROLE_COUNT).map(|index| self.cluster_role(index)).collect();
        for (namespace, index) in itertools::iproduct!(NAMESPACES, 0..2) {
            let mut role = object("Role", Some(namespace), &self.role_name(index));
            role["rules"] = json!(self.rules(false));
            objects.push(role);
        }
        objects.extend((0..20).map(|index| self.binding(index)));
        objects
    }

    pub fn account(&mut self) -> Account<'static> {
        Account { namespace: self.pick(&NAMESPACES), name: self.pick(&ACCOUNTS) }
    }

    pub fn request(&mut self) -> Request<'static> {
        let verb = self.pick(&VERBS);
        if self.one_in(6) {
            return Request { verb, resource: self.pick(&URLS), ..Request::default() };
        }
        let name = if self.random.bool() { "" } else { self.pick(&NAMES) };
        let namespace = if self.one_in(5) { "" } else { self.pick(&NAMESPACES) };
        Request { verb, group: self.pick(&GROUPS), resource: self.pick(&RESOURCES), name, namespace }
    }
}

pub fn object(kind: &str, namespace: Option<&str>, name: &str) -> Value {
    json!({"apiVersion": format!("{GROUP}/v1"), "kind": kind, "metadata": {"name": name, "namespace": namespace}})
}
