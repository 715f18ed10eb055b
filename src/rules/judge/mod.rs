//! The one place that decides how sure a fault is, from where its fields came from.
//!
//! A rule reports a fact about objects. Here it is dropped if it hangs on a value that exploration made up or on an
//! object that the user brings, and lowered if it hangs on something else outside the render.

mod absence;
mod blanks;
mod claim;
mod failure;
mod guards;
mod values;

use crate::base::value::{Step, Value, ValueExt};
use crate::chart::analysis::Sources;
use crate::render::origin::{Field, Flow, Origins, ValuePath, overlap};
use crate::render::{Override, Render};
use crate::rules::{Fault, Severity, Site};
pub use absence::Alternative;
pub use claim::{Claim, Lack, Weight};
use values::Values;

/// One fault in one case.
pub struct Trial<'a> {
    pub fault: &'a Fault,
    pub render: &'a Render,
    /// None if helm gave no trace.
    pub origins: Option<&'a Origins>,
    pub sources: &'a Sources,
}

impl Origins {
    /// None for a site that no template printed.
    pub fn field_at(&self, site: &Site) -> Option<Field> {
        let Site::Field { template, document, path, part, .. } = site else { return None };
        let document = self.document(template, document)?;
        part.as_ref().and_then(|part| document.part_of_field(path, part)).or_else(|| document.field(path))
    }
}

fn flow_below(origins: &Origins, sites: &[Site]) -> Flow {
    let mut flow = Flow::default();
    for site in sites {
        if let Site::Field { template, document, path, .. } = site {
            origins.document(template, document).iter().for_each(|own| flow.absorb(&own.flow_below(path)));
        }
    }
    flow
}

impl Trial<'_> {
    /// None if the fault is not to be shown. `weigh_absence` and `weigh_blanks` come afterwards.
    pub fn severity(&self) -> Option<Severity> {
        let case = &self.render.case;
        if self.fault.claim == Claim::Stated {
            return Some(self.fault.severity);
        }
        let best = match (self.origins, &self.fault.site) {
            (Some(origins), Site::InvalidYaml { template }) => self.of_invalid_yaml(origins, template)?,
            (Some(origins), Site::Field { template, document, path, .. }) if self.fault.claim == Claim::Repeat => {
                let keys = origins.document(template, document).map(|own| own.keys_at(path));
                self.of_repeated_key(origins, &keys.unwrap_or_default())?
            }
            (Some(origins), Site::Field { .. }) => match origins.field_at(&self.fault.site) {
                Some(field) => self.of_field(origins, &field)?,
                None => Severity::Error,
            },
            (None, Site::Field { .. }) => self.without_origins()?,
            _ => self.of_crash()?,
        };
        // Nothing tells a user of a key that only the templates mention, so what it breaks is no error.
        let is_offered = case.overrides.iter().filter_map(Override::path).all(|path| self.sources.documents(path));
        Some(self.fault.severity.max(best).max(if is_offered { Severity::Error } else { Severity::Warning }))
    }

    fn values<'v>(&'v self, origins: &'v Origins) -> Values<'v> {
        Values { merged: &origins.values, case: &self.render.case, sources: self.sources }
    }

    /// For what needs no merged values.
    fn values_of_case(&self) -> Values<'_> {
        Values { merged: &self.render.supplied, case: &self.render.case, sources: self.sources }
    }

    /// The user has set nothing that a template reads.
    fn has_only_defaults(&self) -> bool {
        let mut is_read = false;
        self.render.supplied.for_each_scalar(&mut |keys, _| {
            is_read |= self.sources.analysis().reads(&keys.iter().map(|key| (*key).to_owned()).collect::<Vec<_>>());
        });
        !is_read
    }

    fn without_origins(&self) -> Option<Severity> {
        let is_about_content = matches!(
            self.fault.claim,
            Claim::Content | Claim::Clash | Claim::Form | Claim::Type | Claim::Layout | Claim::Repeat | Claim::Version
        );
        let is_sure = is_about_content && self.fault.lack.as_ref().is_none_or(|lack| lack.weight == Weight::Required);
        // Plain objects show no values, so nothing tells a name that is written out from one that follows.
        if self.sources.chart.plain_objects.is_some() && matches!(self.fault.claim, Claim::Literal | Claim::LeftBehind)
        {
            return None;
        }
        (!self.render.case.is_derived()).then_some(if is_sure { Severity::Error } else { Severity::Warning })
    }

    /// The worst severity that the origins allow.
    fn of_field(&self, origins: &Origins, field: &Field) -> Option<Severity> {
        let (values, claim) = (self.values(origins), self.fault.claim);
        let mut site = field.value.clone();
        site.absorb(&field.key);
        let counterpart = flow_below(origins, &self.fault.counterparts);
        let is_set = |path: &&ValuePath| !values.is_blank(path);
        // A value that reaches both ends moves them together, so its text makes no difference.
        let is_about_a_name = matches!(claim, Claim::Name | Claim::Account | Claim::Address);
        let naming = is_about_a_name.then(|| origins.naming(self.render.objects()));
        let is_in = |flow: &Flow, path: &ValuePath| flow.values.iter().any(|other| overlap(other, path));
        // The key of an entry may name an object, and that says nothing of the fields below it.
        let prints = |flow: &Flow, path: &ValuePath| {
            if flow.is_serialised { is_in(flow, path) } else { flow.values.iter().any(|other| other.starts_with(path)) }
        };
        let is_shared = |path: &ValuePath| prints(&counterpart, path) || naming.is_some_and(|flow| prints(flow, path));
        // What `toYaml` has printed beside a field that stays empty is no part of it.
        let is_in_field = |path: &&ValuePath| is_set(path) && !(field.is_empty && site.is_serialised);
        let own: Vec<&ValuePath> = site.values.iter().filter(is_in_field).filter(|path| !is_shared(path)).collect();
        let others = || counterpart.values.iter().filter(|path| !is_in(&site, path));

        let is_ours =
            |path: &ValuePath, flow: &Flow| values.is_invented(path) || flow.is_serialised && values.is_explored(path);
        let is_site_ours = own.iter().any(|path| is_ours(path, &site));
        // Where each end has a value of its own, or the values spell out both, whoever sets one has to set the other.
        // So has whoever replaces a list whose items the template names.
        let is_spelt_out =
            |path: &ValuePath| counterpart.is_serialised || path.iter().any(|step| matches!(step, Step::Index(_)));
        let is_counterpart_ours = others().any(|path| {
            if own.is_empty() { is_ours(path, &counterpart) && is_spelt_out(path) } else { values.is_explored(path) }
        });
        let is_written_out = site.inputs().next().is_none() && site.built_ins.is_empty();
        let stands = match claim {
            // A value that holds lines of YAML has its own layout.
            Claim::Layout => {
                !field.key.values.iter().any(|path| values.is_invented(path) && values.at(path).text().contains('\n'))
            }
            Claim::Version => !site
                .inputs()
                .chain(&field.written.guards[..])
                .any(|path| values.is_explored(path) && values.at(path).is_string()),
            Claim::Literal => is_written_out,
            Claim::LeftBehind => site.values.iter().find(is_set).is_none() && others().any(|path| is_set(&path)),
            Claim::Type if is_site_ours => !site.is_serialised && own.iter().all(|path| values.has_known_type(path)),
            Claim::Account if !own.is_empty() => own
                .iter()
                .all(|path| self.is_promised(origins, path) || self.is_left_behind(origins, path, &counterpart)),
            Claim::Address if !own.is_empty() => {
                return own.iter().all(|path| values.is_default(path)).then_some(Severity::Warning);
            }
            // A name that the chart puts together from the release and its own defaults is no user's.
            Claim::Name if !own.is_empty() => {
                !site.built_ins.is_empty() && !is_counterpart_ours && own.iter().all(|path| values.is_default(path))
            }
            _ if is_site_ours && !site.is_serialised && self.is_at_added_punctuation(values, &own) => true,
            _ => !is_site_ours && !is_counterpart_ours,
        };
        if !stands || self.sets_exclusive_switches(origins, field) || self.misses_looked_up_objects(field) {
            return None;
        }
        let is_awaited = |path: &ValuePath| values.is_left_blank(path) || values.has_explored_blank(path);
        let awaits_value = site.values.iter().chain(&site.skipped).any(is_awaited);
        // Such as `CHANGEME`, in a part that is off until a user turns it on and fills it.
        let is_placeholder = |path: &&ValuePath| values.is_default(path) && values.at(path).is_string();
        let is_dormant = self.render.case.is_derived() && !site.is_serialised && site.built_ins.is_empty();
        match claim {
            Claim::Clash if self.may_be_alternatives(origins, field) => Some(Severity::Warning),
            Claim::Form if values.has_emptied() || awaits_value && self.render.case.is_derived() => None,
            Claim::Form if awaits_value && self.has_only_defaults() => Some(Severity::Info),
            Claim::Form if is_dormant && own.len() == 1 && own.iter().all(is_placeholder) => Some(Severity::Info),
            // Whoever empties a list also takes out what goes with its items, or brings others in their place.
            _ if values.has_emptied() && (self.fault.lack.is_some() || !own.is_empty() && site.is_serialised) => None,
            Claim::Layout | Claim::Type => Some(Severity::Error),
            // A name that is written out, with no account that could be meant, may be of one that the cluster has.
            Claim::Account if is_written_out && self.fault.counterparts.is_empty() => Some(Severity::Warning),
            // A word that a schema allows, such as a Service's type, may only be copied from the lists of Kubernetes.
            Claim::Form if others().any(|path| values.is_explored(path) && values.at(path).is_string()) => None,
            // Whoever turns the feature on can mend it with a value, and may be meant to.
            _ if self.render.case.is_derived() && (!own.is_empty() || awaits_value) => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    }

    /// As the quotes from `quote` are: none of these values holds it, so it would be there with any other.
    fn is_at_added_punctuation(&self, values: Values, printed: &[&ValuePath]) -> bool {
        let Site::Field { part: Some(part), .. } = &self.fault.site else { return false };
        let lacks_it = |path: &&ValuePath| values.at(path).as_str().is_some_and(|text| !text.contains(part.as_str()));
        !part.contains(char::is_alphanumeric) && printed.iter().all(lacks_it)
    }

    /// In a real upgrade `lookup` finds what the install has made, and in a derived one it finds nothing.
    fn misses_looked_up_objects(&self, field: &Field) -> bool {
        self.render.case.is_derived()
            && self.render.case.overrides.contains(&Override::Upgrade)
            && self.fault.claim == Claim::Form
            && !self.lines_with_lookup(field.written.file).is_empty()
    }

    /// The user can give the missing thing another name, so the chart expects some to bring their own.
    fn is_name_open(&self) -> bool {
        let Some((origins, field)) = self.origins.and_then(|own| Some((own, own.field_at(&self.fault.site)?))) else {
            return false;
        };
        let naming = origins.naming(self.render.objects());
        let is_open = |path: &ValuePath| {
            matches!(self.values(origins).at(path), Value::Null | Value::String(_))
                && !naming.inputs().any(|other| other == path)
        };
        matches!(self.fault.claim, Claim::Name | Claim::Account) && field.value.inputs().any(is_open)
    }
}
