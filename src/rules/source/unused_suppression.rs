use crate::rules::{Check, Rule, Severity};

pub static RULE: Rule = Rule {
    id: "unused-suppression",
    severity: Severity::Warning,
    since: 1,
    summary: "A suppression matches no finding, or has no reason",
    breaks: "Left in place, it would hide the next real finding there. Only a run of the whole matrix reports this.",
    example: "suppress:\n  - rule: render-failure\n    object: Deployment/gone\n    reason: fixed long ago",
    fix: "Delete the suppression, or correct its rule and object.",
    check: Check::Raised,
};
