//! Renders the cases that `can-i` and `why` are about, and answers from them.

use itertools::Itertools;

use crate::app;
use crate::app::ask::{self, Answer, Cause, Denial, Fit, Reason, Reply};
use crate::app::{Rendering, config};
use crate::base::error::{Error, Result};
use crate::kube::rbac::{Account, Place, Query};
use crate::kube::release::Release;
use crate::render::{self, Case, Placement, Render, RenderedCase};
use crate::report::REPORT_VERSION;

/// A log of a whole cluster has many accounts, and each guess at a release costs a render.
const MOST_PLACEMENTS: usize = 200;

pub struct Question<'a> {
    pub verb: &'a str,
    pub resource: &'a str,
    pub name: &'a str,
    pub place: Place<'a>,
    /// A pattern for `Kind/name`.
    pub workload: &'a String,
}

pub fn can_i(rendering: &Rendering, case: Option<&str>, question: &Question) -> Result<Reply> {
    let (mut renders, notes) = asked_renders(rendering, case)?;
    let first = renders[0].case.placement.clone();
    let given = &rendering.loaded.context.options.namespaces;
    renders.retain(|Render { case: Case { placement, .. }, .. }| {
        placement.release == first.release && (*placement == first || given.contains(&placement.namespace))
    });
    let is_wanted = config::matcher([question.workload]);
    let mut answers = Vec::new();
    for render in &renders {
        let release = rendering.loaded.release(render).ok_or_else(|| cannot_render(rendering, render))?;
        let resource = ask::qualified(&release, question.resource).map_err(Error::new)?;
        let query = Query::new(question.verb, &resource).map_err(Error::new)?.narrowed(question.name, question.place);
        let actors = ask::actors(&release);
        let wanted = actors.iter().filter(|(id, _)| is_wanted.is_match(id)).collect_vec();
        if wanted.is_empty() {
            let cause = match actors.iter().map(|(id, _)| id).join(", ") {
                all if all.is_empty() => "these values render no workload and no ServiceAccount".to_owned(),
                all => format!("no workload matches {}; there are {all}", question.workload),
            };
            return Err(Error::in_file(&rendering.loaded.chart.shown, cause));
        }
        for account in wanted.iter().map(|(_, account)| *account).unique() {
            let request = query.request(account.namespace);
            let reason = Reason::of(&release, account, &request);
            let mut answer = answer_of(rendering, &release, Some(account), request.to_string(), reason);
            answer.workloads.retain(|id| is_wanted.is_match(id));
            answers.push(answer);
        }
    }
    answers.sort_by_key(|answer| !answer.allowed);
    let (allowed, chart) = (answers.iter().any(|answer| answer.allowed), rendering.loaded.chart.name.clone());
    Ok(Reply { version: REPORT_VERSION, command: "can-i", chart, allowed, answers, least_rbac: None, notes })
}

pub fn why(rendering: &Rendering, case: Option<&str>, denials: &[Denial]) -> Result<Reply> {
    let (declared, mut notes) = asked_renders(rendering, case)?;
    let guessed = rendering.render(&cases_of_accounts(rendering, &declared[0].case, denials))?;
    let releases = guessed.iter().chain(&declared).filter_map(|render| rendering.loaded.release(render)).collect_vec();
    let (mut answers, mut to_allow) = (Vec::new(), Vec::new());
    for denial in denials {
        let account = denial.account();
        let fit = |release: &Release| account.map_or(Fit::Foreign, |account| ask::fit(release, account));
        // The log shows a refusal, so of the releases that fit it is from one that refuses.
        let explained = releases.iter().map(|release| (release, fit(release), ask::explain(release, denial)));
        let best = explained.min_by_key(|(release, fit, reason)| {
            let is_guess = release.case.placement.release != declared[0].case.placement.release;
            (*fit, reason.cause == Cause::None, is_guess)
        });
        let (release, fit, reason) = best.ok_or_else(|| cannot_render(rendering, &declared[0]))?;
        if reason.cause != Cause::None && fit != Fit::Foreign {
            to_allow.push(denial);
        }
        let answer = answer_of(rendering, release, account, denial.to_string(), reason);
        let account = account.map_or_else(|| denial.user.clone(), |account| account.to_string());
        answers.push(Answer { account, count: Some(denial.count), ..answer });
    }
    if rendering.loaded.context.options.namespaces.is_empty() || rendering.loaded.context.options.release.is_none() {
        notes.push("where --namespace or --release is not given, it is a guess from the log".to_owned());
    }
    let least_rbac = (!to_allow.is_empty()).then(|| ask::least_rbac(to_allow.into_iter()));
    let (allowed, chart) = (answers.iter().all(|answer| answer.allowed), rendering.loaded.chart.name.clone());
    Ok(Reply { version: REPORT_VERSION, command: "why", chart, allowed, answers, least_rbac, notes })
}

/// The named case in each placement; without a name, the first case that renders. Never empty.
fn asked_renders(rendering: &Rendering, name: Option<&str>) -> Result<(Vec<Render>, Vec<String>)> {
    let cases = rendering.loaded.cases.clone();
    let names = cases.iter().filter(|case| case.must_fail.is_none()).map(|case| case.name.as_str()).unique();
    let mut refusal = None;
    for own in names.clone().filter(|own| name.is_none_or(|name| name == *own)) {
        let renders = rendering.render(&cases.iter().filter(|case| case.name == own).cloned().collect_vec())?;
        match &renders[0].result {
            Ok(_) => {
                let note = refusal.map(|_| format!("the bare defaults do not render, so this is case {own}"));
                return Ok((renders, note.into_iter().collect()));
            }
            Err(failure) if failure.is_charts_answer() && rendering.loaded.context.options.values.is_empty() => {
                refusal.get_or_insert_with(|| cannot_render(rendering, &renders[0]));
            }
            Err(_) => return Err(cannot_render(rendering, &renders[0])),
        }
    }
    let unknown = || format!("there is no case {}; there are {}", name.unwrap_or(""), names.format(", "));
    Err(refusal.unwrap_or_else(|| Error::in_file(&rendering.loaded.chart.shown, unknown())))
}

fn cannot_render(rendering: &Rendering, render: &Render) -> Error {
    let Err(failure) = &render.result else {
        return Error::in_file(&rendering.loaded.chart.shown, "nothing was rendered");
    };
    let place = rendering.loaded.place(failure.template.as_deref().unwrap_or(""), failure.line);
    let next = if failure.is_charts_answer() { "\n  Pass the release's values with --set or -f" } else { "" };
    let cause =
        format!("case {} does not render: {}{next}", render.case.name, rendering.secrets.redact(&failure.message));
    Error::at_line(place.file.as_ref().unwrap_or(&rendering.loaded.chart.shown), place.line, cause)
}

/// The case in the namespace of each account, under each release name that may have led to the account's name.
fn cases_of_accounts(rendering: &Rendering, case: &Case, denials: &[Denial]) -> Vec<Case> {
    let options = &rendering.loaded.context.options;
    let placements = denials.iter().filter_map(Denial::account).unique().flat_map(|account| {
        let namespaces = match &options.namespaces[..] {
            [] => config::check_namespace(account.namespace).into_iter().collect(),
            given => given.to_vec(),
        };
        let guesses = ask::release_names(account.name).filter(|_| options.release.is_none());
        let guesses = guesses.filter_map(|name| config::check_release(name).ok());
        [case.placement.release.clone()].into_iter().chain(guesses).cartesian_product(namespaces)
    });
    let placed = |(release, namespace)| Case { placement: Placement { namespace, release }, ..case.clone() };
    placements.unique().take(MOST_PLACEMENTS).map(placed).collect()
}

fn answer_of(
    rendering: &Rendering,
    release: &RenderedCase,
    account: Option<Account>,
    request: String,
    reason: Reason,
) -> Answer {
    let (object, place) = (reason.site.object(), app::place::locate(rendering, &reason.site, Some(release.case)).place);
    let actors = ask::actors(release).into_iter().filter(|(_, own)| Some(*own) == account);
    let redactor = &rendering.secrets.redactor();
    Answer {
        workloads: actors.map(|(id, _)| id).collect(),
        account: account.map(|account| account.to_string()).unwrap_or_default(),
        request,
        count: None,
        allowed: reason.cause == Cause::None,
        cause: reason.cause,
        message: redactor.redact(&reason.message),
        grant: reason.grant,
        fix: redactor.redact(&reason.fix),
        object: object.map(str::to_owned),
        file: place.file,
        line: place.line,
        excerpt: place.excerpt.map(|line| redactor.redact(&line)),
        reproduce: match rendering.loaded.chart.plain_objects {
            Some(_) => String::new(),
            None => render::reproduce(release.case, &rendering.loaded.chart.shown, redactor),
        },
    }
}
