use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::support::words::REFUSED;
use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "invalid-secret-data",
    severity: Severity::Error,
    since: 1,
    summary: "A Secret's data is not base64",
    breaks: "The API server refuses a Secret whose `data`, or a ConfigMap whose `binaryData`, it cannot decode.",
    example: "kind: Secret\ndata:\n  password: {{ .Values.password | quote }}",
    fix: "Pass the value through `b64enc`, or put it under `stringData`.",
    check: Check::Object(check),
};

const FIX: &str = "pass the value through `b64enc`, or put it under `stringData`";

/// As Go decodes: padding is required, and spare bits may be set.
const DECODER: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    let field = match (object.api_version.as_str(), object.kind.as_str()) {
        ("v1", "Secret") => "data",
        ("v1", "ConfigMap") => "binaryData",
        _ => return,
    };
    for (key, value) in object.body[field].entries() {
        if DECODER.decode(value.text().replace(['\r', '\n'], "")).is_err() {
            let fault =
                Fault::new(Severity::Error, Site::field(object, value), key, format!("{field}.{key} is not base64"));
            faults.push(fault.consequence(REFUSED).fix(FIX).claim(Claim::Form));
        }
    }
}
