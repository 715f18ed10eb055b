//! The flags that a Go file's imports add, and the imports that hide flags from us.

use std::collections::BTreeSet;

use super::calls::Reading;
use crate::program::Interface;

const KLOG: &[&str] = &[
    "v",
    "vmodule",
    "logtostderr",
    "alsologtostderr",
    "stderrthreshold",
    "log-",
    "add-dir-header",
    "one-output",
    "skip-headers",
    "skip-log-headers",
    "logging-format",
];

/// By a part of the import's path.
const ADDED: [(&str, &[&str]); 5] = [
    ("sigs.k8s.io/controller-runtime", &["kubeconfig", "master"]),
    ("sigs.k8s.io/controller-runtime/pkg/log/zap", &["zap-"]),
    ("k8s.io/klog", KLOG),
    ("k8s.io/component-base/logs", KLOG),
    ("github.com/golang/glog", KLOG),
];

/// They make flags from struct tags or tables.
const OTHER_PARSERS: [&str; 8] = [
    "alecthomas/kong",
    "urfave/cli",
    "jessevdk/go-flags",
    "alexflint/go-arg",
    "peterbourgon/ff",
    "docopt",
    "ardanlabs/conf",
    "koding/multiconfig",
];

pub fn account_for(reading: &Reading, module: &str, own_functions: &BTreeSet<&String>, interface: &mut Interface) {
    let imports = |part: &str| reading.imports.iter().any(|(_, path)| path.contains(part));
    interface.library_flags.extend(["help", "h", "version"]);
    interface.library_flags.extend(ADDED.iter().filter(|(part, _)| imports(part)).flat_map(|(_, flags)| *flags));
    let is_accounted_for = |(receiver, function): &(String, String)| {
        let is_known = |path: &str| {
            path.starts_with(module)
                || path.contains("spf13/")
                || ADDED[1..].iter().any(|(part, _)| path.contains(part))
        };
        match reading.imports.iter().find(|(name, _)| name == receiver) {
            Some((_, path)) => is_known(path),
            // Without types, a method of a library cannot be told from one of the module's that has its name.
            None => {
                function == "BindFlags" && imports("pkg/log/zap")
                    || own_functions.contains(function)
                        && !imports("k8s.io/apiserver")
                        && !imports("k8s.io/component-base")
            }
        }
    };
    interface.has_all_flags &=
        !OTHER_PARSERS.into_iter().any(imports) && reading.handovers.iter().all(is_accounted_for);
}
