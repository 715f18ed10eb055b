//! The resources that Kubernetes itself serves.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::built_in::rows;
use super::spelling::is_slip;

#[derive(Debug)]
pub struct Resource {
    pub group: &'static str,
    pub plural: &'static str,
    pub kind: &'static str,
    pub is_namespaced: bool,
    verbs: &'static str,
    subresources: &'static str,
    short_names: &'static str,
}

static ALL: LazyLock<Vec<Resource>> = LazyLock::new(|| {
    let build = |[group, plural, kind, scope, verbs, subresources, short_names]: [&'static str; 7]| Resource {
        group,
        plural,
        kind,
        is_namespaced: scope == "namespaced",
        verbs,
        subresources,
        short_names,
    };
    rows(include_str!("tables/resources.txt")).map(build).collect()
});

type Index = LazyLock<FxHashMap<(&'static str, &'static str), &'static Resource>>;
static BY_PLURAL: Index = LazyLock::new(|| ALL.iter().map(|one| ((one.group, one.plural), one)).collect());
static BY_KIND: Index = LazyLock::new(|| ALL.iter().map(|one| ((one.group, one.kind), one)).collect());

impl Resource {
    /// The core group comes first.
    pub fn all() -> &'static [Resource] {
        &ALL
    }

    /// `resource` may have a subresource, which is not looked at.
    pub fn find(group: &str, resource: &str) -> Option<&'static Resource> {
        BY_PLURAL.get(&(group, resource.split_once('/').map_or(resource, |(plural, _)| plural))).copied()
    }

    /// People call it so: by its plural, kind or short name, in any case.
    pub fn is_called(&self, word: &str) -> bool {
        let mut names = [self.plural, self.kind].into_iter().chain(words(self.short_names));
        names.any(|name| name.eq_ignore_ascii_case(word))
    }

    /// The word is not its plural, but stands for it.
    pub fn is_misspelt_as(&self, word: &str) -> bool {
        word != self.plural && (self.is_called(word) || is_slip(word, self.plural))
    }

    pub fn is_namespaces(&self) -> bool {
        self.plural == "namespaces"
    }

    pub fn verbs(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        words(self.verbs)
    }

    pub fn subresources(&self) -> impl Iterator<Item = &'static str> + use<> {
        words(self.subresources)
    }

    /// Discovery does not list `finalizers`, nor what the kubelet authorises as parts of its node.
    pub fn may_have_subresource(&self, name: &str) -> bool {
        const OF_KUBELET: &str = "checkpoint,configz,healthz,log,metrics,pods,spec,stats";
        let unlisted = words(if self.plural == "nodes" { OF_KUBELET } else { "" }).chain(["finalizers"]);
        self.subresources().chain(unlisted).any(|known| known == name)
    }

    /// Kubernetes serves this group, so no CRD can add a resource to it.
    pub fn is_built_in_group(group: &str) -> bool {
        static GROUPS: LazyLock<Vec<&str>> = LazyLock::new(|| ALL.iter().map(|one| one.group).dedup().collect());
        GROUPS.contains(&group)
    }
}

fn words(list: &'static str) -> impl Iterator<Item = &'static str> + Clone {
    list.split(',').filter(|word| !word.is_empty())
}

/// None for a kind that no common platform serves by itself.
pub fn is_namespaced_kind(group: &str, kind: &str) -> Option<bool> {
    let is_global =
        matches!(kind, "PodSecurityPolicy" | "SecurityContextConstraints" | "Namespace" | "CustomResourceDefinition");
    BY_KIND.get(&(group, kind)).map(|resource| resource.is_namespaced).or(is_global.then_some(false))
}
