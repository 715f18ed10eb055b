//! Every way in which one object names another. A new kind of reference is one row of `EDGES`.
//!
//! Bindings are not here: `rbac` follows them as the API server does, through groups and built-in roles.

use Holder::{Account, Env, EnvFrom, Object, Pod, Volume};
use Purpose::{Annotation, Backend, Config, Gateway, Issued, Issuer, PodNames, Priority, Pull, ScaleTarget, Tls};

#[derive(Debug)]
pub struct Edge {
    pub holder: Holder,
    /// The keys from the holder to the name. Lists are looked through, and `*/x` is any key that ends in `/x`.
    pub path: &'static str,
    /// The kind that is named, unless a `kind` beside the name says otherwise.
    pub kind: &'static str,
    pub namespace: Namespace,
    pub purpose: Purpose,
    /// What happens in the cluster when the target is not there.
    pub consequence: &'static str,
    /// Snapshots of format 1 store it. Setting this on a new row would fail every stored snapshot.
    pub is_stored: bool,
}

/// The part of an object at which a path starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// Each item of that list, in every pod template.
    Env,
    EnvFrom,
    Volume,
    /// A pod's spec.
    Pod,
    /// The field of a pod's spec that names its account.
    Account,
    /// An object of one of these kinds, or with none, of any kind.
    Object(&'static [&'static str]),
}

/// Where the target's namespace is written. Without one it is that of the referring object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Nowhere,
    /// In `namespace`, beside the name.
    Beside,
    /// Before the name, as `namespace/name`.
    Prefix,
}

/// What the target is for, which decides the rule that reports a miss.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A Secret, ConfigMap or claim that a pod reads or mounts.
    Config,
    Account,
    Pull,
    Priority,
    Backend,
    Tls,
    Issuer,
    Gateway,
    /// The headless Service that gives a StatefulSet's pods their DNS names.
    PodNames,
    ScaleTarget,
    Annotation,
    /// The target is not read but made, by the controller of the referring object.
    Issued,
}

const NO_VARIABLE: &str = "the container does not start: CreateContainerConfigError";
const NO_MOUNT: &str = "the volume cannot be mounted, and the pod stays in ContainerCreating";
const NO_LOGIN: &str = "the image is pulled without credentials";
const NO_PATH: &str = "requests for that path fail";
const NO_ROUTE: &str = "requests on that route fail";
const NO_WEBHOOK: &str = "the API server cannot call the webhook, so it refuses or skips what the webhook covers";
const NO_API: &str = "the API stays unavailable, which breaks discovery in the whole cluster";
const NO_CONVERSION: &str = "resources of this kind cannot be converted between versions";
const NO_TLS: &str = "the host is served with the controller's default certificate, or not at all";
const NO_SCALING: &str = "the autoscaler finds nothing to scale";
const NO_CA: &str = "no CA bundle is injected, so the API server does not trust the server and every call to it fails";
const NO_AUTH: &str = "the ingress controller cannot load the Secret, and refuses the requests";

const INGRESS: Holder = Object(&["Ingress"]);
const HTTP_ROUTES: Holder = Object(&["HTTPRoute", "GRPCRoute"]);
const STREAM_ROUTES: Holder = Object(&["TCPRoute", "TLSRoute", "UDPRoute"]);
const WEBHOOKS: Holder = Object(&["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"]);
const CRD: Holder = Object(&["CustomResourceDefinition"]);
const CERTIFICATE: Holder = Object(&["Certificate"]);
const ANY: Holder = Object(&[]);

#[rustfmt::skip]
pub const EDGES: &[Edge] = &[
    edge(Env, "valueFrom.configMapKeyRef.name", "ConfigMap", Config, NO_VARIABLE),
    edge(Env, "valueFrom.secretKeyRef.name", "Secret", Config, NO_VARIABLE),
    edge(EnvFrom, "configMapRef.name", "ConfigMap", Config, NO_VARIABLE),
    edge(EnvFrom, "secretRef.name", "Secret", Config, NO_VARIABLE),
    edge(Volume, "configMap.name", "ConfigMap", Config, NO_MOUNT).stored(),
    edge(Volume, "secret.secretName", "Secret", Config, NO_MOUNT).stored(),
    edge(Volume, "persistentVolumeClaim.claimName", "PersistentVolumeClaim", Config, "the pod stays Pending").stored(),
    edge(Volume, "projected.sources.configMap.name", "ConfigMap", Config, NO_MOUNT).stored(),
    edge(Volume, "projected.sources.secret.name", "Secret", Config, NO_MOUNT).stored(),
    edge(Account, "", "ServiceAccount", Purpose::Account, "its pods are refused: `serviceaccount not found`"),
    edge(Pod, "imagePullSecrets.name", "Secret", Pull, NO_LOGIN).stored(),
    edge(Pod, "priorityClassName", "PriorityClass", Priority, "the pods are refused").stored(),
    edge(Object(&["ServiceAccount"]), "imagePullSecrets.name", "Secret", Pull, NO_LOGIN).stored(),
    edge(Object(&["StatefulSet"]), "spec.serviceName", "Service", PodNames, "the pods get no DNS names of their own").stored(),
    edge(INGRESS, "spec.rules.http.paths.backend.service.name", "Service", Backend, NO_PATH).stored(),
    edge(INGRESS, "spec.rules.http.paths.backend.serviceName", "Service", Backend, NO_PATH).stored(),
    edge(INGRESS, "spec.defaultBackend.service.name", "Service", Backend, NO_PATH).stored(),
    edge(INGRESS, "spec.defaultBackend.serviceName", "Service", Backend, NO_PATH),
    edge(INGRESS, "spec.tls.secretName", "Secret", Tls, NO_TLS).stored(),
    edge(HTTP_ROUTES, "spec.rules.backendRefs.name", "Service", Backend, NO_ROUTE).beside().stored(),
    edge(STREAM_ROUTES, "spec.rules.backendRefs.name", "Service", Backend, NO_ROUTE).beside(),
    edge(HTTP_ROUTES, "spec.parentRefs.name", "Gateway", Gateway, "no gateway serves the route").beside(),
    edge(WEBHOOKS, "webhooks.clientConfig.service.name", "Service", Backend, NO_WEBHOOK).beside().stored(),
    edge(Object(&["APIService"]), "spec.service.name", "Service", Backend, NO_API).beside().stored(),
    edge(CRD, "spec.conversion.webhook.clientConfig.service.name", "Service", Backend, NO_CONVERSION).beside().stored(),
    edge(CERTIFICATE, "spec.issuerRef.name", "Issuer", Issuer, "the certificate is never issued"),
    edge(CERTIFICATE, "spec.secretName", "Secret", Issued, "").stored(),
    edge(Object(&["HorizontalPodAutoscaler"]), "spec.scaleTargetRef.name", "Deployment", ScaleTarget, NO_SCALING).stored(),
    edge(Object(&["VerticalPodAutoscaler"]), "spec.targetRef.name", "Deployment", ScaleTarget, NO_SCALING).stored(),
    edge(Object(&["ScaledObject"]), "spec.scaleTargetRef.name", "Deployment", ScaleTarget, NO_SCALING),
    edge(ANY, "metadata.annotations.*/inject-ca-from", "Certificate", Annotation, NO_CA).prefixed(),
    edge(ANY, "metadata.annotations.*/inject-ca-from-secret", "Secret", Annotation, NO_CA).prefixed(),
    edge(ANY, "metadata.annotations.*/auth-secret", "Secret", Annotation, NO_AUTH).prefixed(),
    edge(ANY, "metadata.annotations.*/auth-tls-secret", "Secret", Annotation, NO_AUTH).prefixed(),
    edge(ANY, "metadata.annotations.*/proxy-ssl-secret", "Secret", Annotation, NO_AUTH).prefixed(),
];

const fn edge(
    holder: Holder,
    path: &'static str,
    kind: &'static str,
    purpose: Purpose,
    consequence: &'static str,
) -> Edge {
    Edge { holder, path, kind, namespace: Namespace::Nowhere, purpose, consequence, is_stored: false }
}

impl Edge {
    const fn beside(self) -> Self {
        Self { namespace: Namespace::Beside, ..self }
    }

    const fn prefixed(self) -> Self {
        Self { namespace: Namespace::Prefix, ..self }
    }

    const fn stored(self) -> Self {
        Self { is_stored: true, ..self }
    }
}
