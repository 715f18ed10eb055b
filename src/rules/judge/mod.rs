//! The one place that decides how sure a fault is, from where its fields came from.
//!
//! A rule reports a fact about objects. Here it is dropped if it hangs on a value that exploration made up or on an
//! object that the user brings, and lowered if it hangs on something else outside the render.

mod absence;
mod claim;
mod values;

use std::collections::BTreeSet;

use crate::base::value::{Step, Value, ValueExt};
use crate::chart::analysis::Sources;
use crate::render::origin::{Document, Field, Flow, Origins, ValuePath, overlap, value_at};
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
    /// None if the fault is not to be shown. What it lacks is weighed afterwards, by `weigh_absence`.
    pub fn severity(&self) -> Option<Severity> {
        let case = &self.render.case;
        if self.fault.claim == Claim::Stated {
            return Some(self.fault.severity);
        }
        let best = match (self.origins, &self.fault.site) {
            (Some(origins), Site::InvalidYaml { template }) => self.of_invalid_yaml(origins, template)?,
            (Some(origins), Site::Field { .. }) => match origins.field_at(&self.fault.site) {
                Some(field) => self.of_field(origins, &field)?,
                None => Severity::Error,
            },
            (None, Site::Field { .. }) => self.without_origins()?,
            (_, Site::Source { template, line: Some(line) }) if case.is_derived() => self.of_crash(template, *line)?,
            _ => Severity::Error,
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

    /// The line may read a value that the chart documents and leaves for the user to fill.
    fn of_crash(&self, template: &str, line: usize) -> Option<Severity> {
        let (library, values) = (&self.sources.library, self.values_of_case());
        let Some((file, _)) = library.lookup(template).filter(|_| self.render.result.is_err()) else {
            return Some(Severity::Error);
        };
        let mut read = Vec::new();
        library.files[file].template.for_each_command(&mut |command| {
            let on_line = command.iter().filter(|operand| library.files[file].line_at(operand.span.start) == line);
            read.extend(on_line.filter_map(|operand| operand.fields.strip_prefix(&["Values".to_owned()])));
        });
        let is_unset = |keys: &&[String]| {
            let is_null = |values: &Value| values.at(keys).is_none_or(Value::is_null);
            is_null(&self.sources.chart.defaults) && is_null(values.merged) && self.sources.documents(keys)
        };
        let weigh = |severity: Severity, keys: &[String]| {
            let path: Vec<Step> = keys.iter().cloned().map(Step::Key).collect();
            (!values.is_beside_explored_switch(&path)).then_some(severity.max(Severity::Warning))
        };
        read.into_iter().filter(is_unset).try_fold(Severity::Error, weigh)
    }

    fn without_origins(&self) -> Option<Severity> {
        let is_about_content = matches!(
            self.fault.claim,
            Claim::Content | Claim::Clash | Claim::Form | Claim::Type | Claim::Layout | Claim::Version
        );
        let is_sure = is_about_content && self.fault.lack.as_ref().is_none_or(|lack| lack.weight == Weight::Required);
        // Plain objects show no values, so nothing tells a name that is written out from one that follows.
        if self.sources.chart.plain_objects.is_some() && matches!(self.fault.claim, Claim::Literal | Claim::LeftBehind)
        {
            return None;
        }
        (!self.render.case.is_derived()).then_some(if is_sure { Severity::Error } else { Severity::Warning })
    }

    fn of_invalid_yaml(&self, origins: &Origins, template: &str) -> Option<Severity> {
        let (values, case) = (self.values(origins), &self.render.case);
        let document = origins.text(template).and_then(Document::first_invalid).filter(|_| case.is_derived());
        let Some((document, (_, flow))) = document.as_ref().and_then(|own| Some((own, own.stumbling_block()?))) else {
            return Some(Severity::Error);
        };
        // The template takes such a value for YAML, and a made-up word is none.
        let is_bare_word = |path: &ValuePath| {
            values.is_invented(path) && document.has_line(|line| values.at(path).as_str() == Some(line))
        };
        // `toYaml` prints a blank as `{}` or `null`. That is the user's to fill only beside the switch that asks for it.
        let is_awaited = |path: &ValuePath| {
            values.is_left_blank(path) && (!flow.is_serialised || values.is_beside_explored_switch(path))
        };
        let is_ours = flow.values.iter().any(|path| is_bare_word(path) || is_awaited(path));
        (!is_ours).then_some(Severity::Error)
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
        let is_shared = |path: &ValuePath| is_in(&counterpart, path) || naming.is_some_and(|flow| is_in(flow, path));
        let own: Vec<&ValuePath> = site.values.iter().filter(is_set).filter(|path| !is_shared(path)).collect();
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
        let stands = match claim {
            // A value that holds lines of YAML has its own layout.
            Claim::Layout => {
                !field.key.values.iter().any(|path| values.is_invented(path) && values.at(path).text().contains('\n'))
            }
            Claim::Version => !site
                .inputs()
                .chain(&field.written.guards[..])
                .any(|path| values.is_explored(path) && values.at(path).is_string()),
            Claim::Literal => site.inputs().next().is_none() && site.built_ins.is_empty(),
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
            _ => !is_site_ours && !is_counterpart_ours,
        };
        if !stands || self.sets_exclusive_switches(origins, field) {
            return None;
        }
        let is_awaited = |path: &ValuePath| values.is_left_blank(path) || values.has_explored_blank(path);
        let awaits_value = site.values.iter().chain(&site.skipped).any(is_awaited);
        // Such as `CHANGEME`, in a part that is off until a user turns it on and fills it.
        let is_placeholder = |path: &&ValuePath| values.is_default(path) && values.at(path).is_string();
        let is_dormant = self.render.case.is_derived() && !site.is_serialised && site.built_ins.is_empty();
        match claim {
            Claim::Clash if self.has_explored_both_ends(origins, field) => Some(Severity::Warning),
            Claim::Form if values.has_emptied() || awaits_value && self.render.case.is_derived() => None,
            Claim::Form if awaits_value && values.are_all_default() => Some(Severity::Info),
            Claim::Form if is_dormant && own.len() == 1 && own.iter().all(is_placeholder) => Some(Severity::Info),
            // Whoever empties a list also takes out of the values what goes with its items.
            _ if !own.is_empty() && values.has_emptied() && site.is_serialised => None,
            Claim::Layout | Claim::Type => Some(Severity::Error),
            // Whoever turns the feature on can mend it with a value, and may be meant to.
            _ if self.render.case.is_derived() && (!own.is_empty() || awaits_value) => Some(Severity::Warning),
            Claim::Form if self.render.case.is_derived() && self.can_be_filled(origins, field) => {
                Some(Severity::Warning)
            }
            _ => Some(Severity::Error),
        }
    }

    /// The template has a place for the field that is required, or prints a blank of a made-up value into it.
    fn can_be_filled(&self, origins: &Origins, field: &Field) -> bool {
        let text = &self.sources.library.files[field.written.file].text;
        let marks = self.fault.lack.iter().filter(|lack| lack.weight == Weight::Required).flat_map(|lack| &lack.marks);
        let below = flow_below(origins, std::slice::from_ref(&self.fault.site));
        marks.into_iter().any(|mark| text.contains(mark))
            || below.values.iter().any(|path| self.values(origins).has_explored_blank(path))
    }

    fn counterpart_guards(&self, origins: &Origins) -> BTreeSet<ValuePath> {
        let fields = self.fault.counterparts.iter().filter_map(|site| origins.field_at(site));
        fields.flat_map(|field| field.written.guards.to_vec()).collect()
    }

    /// As with `serviceAccount.name` and `serviceAccount.create`: a switch beside the name has made the counterpart.
    fn is_promised(&self, origins: &Origins, name: &[Step]) -> bool {
        let section = &name[..name.len().saturating_sub(1)];
        let is_switch_beside = |guard: &ValuePath| {
            guard.len() == name.len() && guard.starts_with(section) && *self.values(origins).at(guard) == true
        };
        self.counterpart_guards(origins).iter().any(is_switch_beside)
    }

    /// The value has a name as its default, and the chart always makes the counterpart under a name that it writes out.
    fn is_left_behind(&self, origins: &Origins, name: &[Step], counterpart: &Flow) -> bool {
        value_at(&self.sources.chart.defaults, name).is_truthy()
            && !self.fault.counterparts.is_empty()
            && counterpart.inputs().next().is_none()
            && self.counterpart_guards(origins).is_empty()
    }

    /// The values that are on, and guard one end and not the other: each of the site's with each of the counterpart's.
    fn own_guards(&self, origins: &Origins, field: &Field) -> Vec<(ValuePath, ValuePath)> {
        let (own, other) = (BTreeSet::from_iter(field.written.guards.to_vec()), self.counterpart_guards(origins));
        let is_on = |path: &&ValuePath| self.values(origins).at(path).is_truthy();
        itertools::iproduct!(
            own.difference(&other).filter(is_on).cloned(),
            other.difference(&own).filter(is_on).cloned()
        )
        .collect()
    }

    /// Exploration has turned on one end, and values.yaml speaks of that switch and the other end's together.
    fn sets_exclusive_switches(&self, origins: &Origins, field: &Field) -> bool {
        let values = self.values(origins);
        let are_exclusive = |(one, other): &(ValuePath, ValuePath)| {
            (values.is_explored(one) || values.is_explored(other))
                && (values.comment_names(one, other) || values.comment_names(other, one))
        };
        self.render.case.is_derived() && self.own_guards(origins, field).iter().any(are_exclusive)
    }

    /// They may be two ways to the same end, of which a user takes one.
    fn has_explored_both_ends(&self, origins: &Origins, field: &Field) -> bool {
        let values = self.values(origins);
        self.own_guards(origins, field).iter().any(|(one, other)| values.is_explored(one) && values.is_explored(other))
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
