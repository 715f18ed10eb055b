//! The accounts that a chart renders, and those that its pods run as.

use super::has_word;
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Manifest, Workload};
use crate::kube::rbac::Account;
use crate::kube::release::Release;
use crate::rules::{Fault, Lack, Weight};

pub fn rendered_account<'a>(release: &Release<'a>, object: &'a Manifest) -> Account<'a> {
    Account { namespace: release.namespace_of(object), name: &object.name }
}

/// The rendered accounts in the namespace that no pod runs as and no other object asks for.
pub fn spare_accounts<'a>(release: &Release<'a>, namespace: &str) -> Vec<Account<'a>> {
    let rendered = release.of_kind("ServiceAccount").iter().map(|object| rendered_account(release, object));
    let is_spare = |account: &Account| !release.runs_as(*account) && !is_mentioned(release, account.name);
    rendered.filter(|account| account.namespace == namespace).filter(is_spare).collect()
}

/// A custom resource, flag, variable or config file names the account, so some program uses it.
pub fn is_mentioned(release: &Release, name: &str) -> bool {
    let is_about_it = |text: &str| text.contains(name) && (has_word(text, "account") || has_word(text, "sa-name"));
    let in_container = |body: &Value| {
        let (args, env) = (body["args"].items(), body["env"].items());
        args.iter().any(|arg| is_about_it(arg.text()))
            || args.windows(2).any(|pair| pair[1] == name && has_word(pair[0].text(), "account"))
            || env.iter().any(|item| item["value"] == name && has_word(item["name"].text(), "account"))
    };
    let in_object = |object: &Manifest| {
        let mut found = false;
        object.body.for_each_scalar(&mut |keys, value| {
            let text = value.text();
            found |= (text == name && keys.iter().any(|key| has_word(key, "account")))
                || (keys.first() == Some(&"data") && text.contains(name) && text.lines().any(is_about_it));
        });
        found
    };
    let may_mention = |object: &Manifest| match object.kind.as_str() {
        "ConfigMap" | "Secret" => true,
        _ => object.group().contains('.') && !object.group().ends_with(".k8s.io"),
    };
    release.workloads.iter().flat_map(Workload::containers).any(|container| in_container(container.body))
        || release.objects.iter().any(|object| may_mention(object) && in_object(object))
}

/// The chart's bindings need not be all that the account has.
pub fn has_outside_permissions<'a>(release: &Release<'a>, account: Account<'a>) -> bool {
    let is_foreign = account.name != "default" && release.account_object(account).is_none();
    release.is_external("ServiceAccount", account.name) || (is_foreign && !release.rbac().is_bound(account))
}

/// The roles and bindings that would give the account more. A chart that binds it to nothing leaves all to the user.
pub fn lack_of_permissions(release: &Release, account: Account, resource: &str) -> Lack {
    let weight = if release.rbac().is_bound(account) { Weight::Essential } else { Weight::Leftover };
    let mut lack = Lack::of_kinds(&["RoleBinding", "ClusterRoleBinding"], weight);
    lack.marks.extend((!resource.is_empty()).then(|| resource.to_owned()));
    lack
}

/// The fields that give the account its name and namespace.
pub fn against_account(fault: Fault, workload: &Workload) -> Fault {
    let object = workload.object;
    let fault = fault.against(object, &object.body["metadata"]["namespace"]);
    workload.account_field().into_iter().fold(fault, |fault, field| fault.against(object, field))
}

/// The field to blame for the account that a pod has.
pub fn account_site<'a>(workload: &Workload<'a>) -> &'a Value {
    workload.account_field().unwrap_or(workload.spec())
}
