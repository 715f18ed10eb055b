//! What the program in a container gets from the kubelet: its environment and its command line.

mod command;
mod environment;
mod expand;
mod parser;
mod shell;

pub use command::{CommandLine, Flag, Word, is_boolean_flag, is_flag, parse_boolean};
pub use environment::{Environment, Lookup};
pub use expand::{references, scalar_text};
pub use parser::{Parser, is_prometheus_switch};
pub use shell::script_position;

#[cfg(test)]
mod tests {
    use crate::kube::manifest::{Container, Workload, parse_stream};
    use crate::kube::release::Release;

    /// Puts the container's fields, indented by 12 spaces, in a pod beside a ConfigMap and a Secret.
    pub fn with_container(fields: &str, test: impl for<'a> FnOnce(&Release<'a>, &Workload<'a>, &Container<'a>)) {
        let stream = format!(
            "{{kind: ConfigMap, metadata: {{name: settings}}, data: {{mode: fast, raw: $(LATE)}}}}\n---\n\
             {{kind: Secret, metadata: {{name: keys}}, stringData: {{TOKEN: hidden}}}}\n---\n\
             kind: Pod\nspec:\n  containers:\n  -\n            {}",
            fields.trim_start()
        );
        let objects = parse_stream(&stream).unwrap();
        let release = Release::of(&objects, "team");
        let workload = release.workloads[0];
        test(&release, &workload, &workload.containers().next().unwrap());
    }
}
