//! The evaluator's decisions, in the simulator's shapes.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::policy::{Actor, Citation, Decision, Denial, Layer, Policy, Request};
use mocklord_core::prelude::*;
use serde_json::value::RawValue;

use crate::api::{PolicyEvaluationDecisionType as Verdict, PolicySourceType as SourceType};
use crate::principal::{Principal, Source};
use crate::{api, code};

pub struct Simulation<'a> {
    pub principal: &'a Principal,
    pub actor: Actor,
    /// Without an action and a resource.
    pub request: Request,
}

/// The answer for one action on one resource.
struct Outcome {
    request: Request,
    verdict: Verdict,
    citations: Vec<Citation>,
}

impl Simulation<'_> {
    /// That of an action on several resources is the most restrictive of them.
    pub fn result(&self, cx: &Snapshot, action: &str, resources: &[String]) -> Result<api::EvaluationResult> {
        let all = ["*".to_owned()];
        let named = if resources.is_empty() { &all } else { resources };
        let outcomes: Vec<Outcome> = named.iter().map(|it| self.outcome(cx, action, it)).collect::<Result<_>>()?;
        let is_among = |verdict: &Verdict| outcomes.iter().any(|outcome| outcome.verdict == *verdict);
        let verdict =
            [Verdict::ExplicitDeny, Verdict::ImplicitDeny].into_iter().find(is_among).unwrap_or(Verdict::Allowed);
        let deciding = outcomes.iter().filter(|outcome| outcome.verdict == verdict);
        let is_within = |limit: &[Policy]| outcomes.iter().all(|outcome| self.actor.is_within(limit, &outcome.request));
        let levels = &self.actor.controls.service;
        Ok(api::EvaluationResult {
            eval_action_name: Some(action.into()),
            eval_resource_name: Some(if let [only] = resources { only.clone() } else { "*".into() }),
            matched_statements: self.statements(deciding.flat_map(|outcome| &outcome.citations)),
            missing_context_values: self.missing_keys(&outcomes),
            permissions_boundary_decision_detail: self.boundary_detail(&outcomes),
            organizations_decision_detail: (!levels.is_empty()).then(|| api::OrganizationsDecisionDetail {
                allowed_by_organizations: Some(levels.iter().all(|level| is_within(level))),
            }),
            resource_specific_results: outcomes.iter().take(resources.len()).map(|it| self.specific(it)).collect(),
            eval_decision: Some(verdict),
            eval_decision_details: BTreeMap::new(),
        })
    }

    fn outcome(&self, cx: &Snapshot, action: &str, resource: &str) -> Result<Outcome> {
        let asked = Request::new(action, resource);
        let Request { owner, context, policies, .. } = self.request.clone();
        let request = Request { owner: asked.owner.clone().or(owner), context, policies, ..asked };
        let (verdict, citations) = match cx.decide(&self.actor, &request) {
            Decision::Allowed(citations) => (Verdict::Allowed, citations),
            Decision::Denied(Denial::Explicit(citations)) => (Verdict::ExplicitDeny, citations),
            Decision::Denied(Denial::Implicit(_)) => (Verdict::ImplicitDeny, Vec::new()),
            Decision::Unknown(doubt) => refuse!(
                code::POLICY_EVALUATION,
                [About::LackingFeature],
                "Mocklord cannot tell whether {action} is allowed on {resource}, which turns on {doubt}"
            ),
        };
        Ok(Outcome { request, verdict, citations })
    }

    fn specific(&self, outcome: &Outcome) -> api::ResourceSpecificResult {
        api::ResourceSpecificResult {
            eval_resource_name: Some(outcome.request.resource.clone()),
            eval_resource_decision: Some(outcome.verdict.clone()),
            matched_statements: self.statements(&outcome.citations),
            missing_context_values: self.missing_keys(std::slice::from_ref(outcome)),
            permissions_boundary_decision_detail: self.boundary_detail(std::slice::from_ref(outcome)),
            eval_decision_details: BTreeMap::new(),
        }
    }

    fn missing_keys(&self, outcomes: &[Outcome]) -> Vec<String> {
        let keys = BTreeSet::from_iter(outcomes.iter().flat_map(|outcome| self.actor.missing_keys(&outcome.request)));
        keys.into_iter().map(str::to_owned).collect()
    }

    fn boundary_detail(&self, outcomes: &[Outcome]) -> Option<api::PermissionsBoundaryDecisionDetail> {
        let boundary = Some(&self.actor.boundary).filter(|boundary| !boundary.is_empty())?;
        let is_allowed = outcomes.iter().all(|outcome| self.actor.is_within(boundary, &outcome.request));
        Some(api::PermissionsBoundaryDecisionDetail { allowed_by_permissions_boundary: Some(is_allowed) })
    }

    /// AWS shows only those of identities and resources.
    fn statements<'c>(&self, citations: impl IntoIterator<Item = &'c Citation>) -> Vec<api::Statement> {
        let shown = citations.into_iter().filter(|it| matches!(it.layer, Layer::Identity | Layer::Resource));
        BTreeSet::from_iter(shown).into_iter().map(|citation| self.statement(citation)).collect()
    }

    fn statement(&self, citation: &Citation) -> api::Statement {
        let is_cited = |policy: &Policy| policy.name() == citation.policy;
        let source_type = match self.principal.policies.iter().find(|(_, policy)| is_cited(policy)) {
            _ if citation.layer == Layer::Resource => SourceType::Resource,
            Some((Source::Inline { kind, .. }, _)) => SourceType::from(*kind),
            Some((source, _)) if source.is_of_aws() => SourceType::AwsManaged,
            Some(_) => SourceType::UserManaged,
            None => SourceType::None,
        };
        let policy = self.actor.policies(&self.request).map(|(_, policy)| policy).find(|policy| is_cited(policy));
        let (start_position, end_position) = policy.and_then(|policy| span(policy.text(), citation.index)).unzip();
        let source_policy_id = Some(citation.policy.clone());
        api::Statement { source_policy_id, source_policy_type: Some(source_type), start_position, end_position }
    }
}

/// The places just after a statement's two braces.
fn span(text: &str, index: usize) -> Option<(api::Position, api::Position)> {
    let statements = *serde_json::from_str::<BTreeMap<String, &RawValue>>(text).ok()?.get("Statement")?;
    let listed = serde_json::from_str::<Vec<&RawValue>>(statements.get()).unwrap_or_else(|_| vec![statements]);
    let statement = listed.get(index)?.get();
    let start = statement.as_ptr().addr() - text.as_ptr().addr();
    let after = |length: usize| {
        let lines = text[..start + length].split('\n');
        let column = lines.clone().next_back().map_or(0, |line| line.chars().count()) + 1;
        api::Position { line: lines.count().try_into().ok(), column: column.try_into().ok() }
    };
    Some((after(1), after(statement.len())))
}
