//! AWS's logic for deciding a request.

use std::collections::BTreeSet;

use super::caller::Level;
use super::context::{Found, Keys};
use super::truth::Truth;
use super::{Actor, Citation, Decision, Denial, Document, Effect, Layer, Policy, Request, Statement};

/// The services whose resources keep out even their own account, unless their policy lets it in.
const CLOSED_BY_DEFAULT: [&str; 2] = ["kms", "sts"];

struct Evaluation<'a> {
    actor: &'a Actor,
    request: &'a Request,
    keys: Keys<'a>,
}

impl Actor {
    pub fn decide(&self, request: &Request) -> Decision {
        Evaluation::new(self, request).decide()
    }

    /// Whether these policies alone might allow a request, as a boundary has to.
    pub fn is_within(&self, limit: &[Policy], request: &Request) -> bool {
        let evaluation = Evaluation::new(self, request);
        evaluation.any(limit, Effect::Allow, &Level::ALL) != Truth::No
            && evaluation.any(limit, Effect::Deny, &Level::ALL) != Truth::Yes
    }

    /// The keys that a request lacks, though a statement about its action reads them.
    pub fn missing_keys<'a>(&'a self, request: &'a Request) -> BTreeSet<&'a str> {
        let keys = Evaluation::new(self, request).keys;
        let read = self.policies(request).filter_map(|(_, policy)| policy.document()).flat_map(|document| {
            let statements = document.statements.iter().filter(|it| it.covers_action(&request.action));
            statements.flat_map(|statement| statement.keys(document.has_variables))
        });
        read.filter(|key| matches!(keys.get(key), Found::Absent)).collect()
    }
}

impl<'a> Evaluation<'a> {
    fn new(actor: &'a Actor, request: &'a Request) -> Self {
        Self { actor, request, keys: Keys([&request.context, &actor.context]) }
    }

    fn decide(&self) -> Decision {
        let is_denied = Truth::any(self.policies().map(|(_, policy)| self.says(policy, Effect::Deny, &Level::ALL)));
        if is_denied == Truth::Yes {
            return Decision::Denied(Denial::Explicit(self.citations(Effect::Deny)));
        }
        let requirements = self.requirements();
        if let Some((layer, _)) = requirements.iter().find(|(_, is_met)| *is_met == Truth::No) {
            return Decision::Denied(Denial::Implicit(*layer));
        }
        match Truth::all(requirements.into_iter().map(|(_, is_met)| is_met)).and(!is_denied) {
            Truth::Maybe(doubt) => Decision::Unknown(doubt),
            _ => Decision::Allowed(self.citations(Effect::Allow)),
        }
    }

    /// What has to allow the request, each with whether it does or need not.
    fn requirements(&self) -> Vec<(Layer, Truth)> {
        let Self { actor, request, .. } = self;
        let [to_itself, to_role, to_account] = Level::ALL.map(|it| self.any(&request.policies, Effect::Allow, &[it]));
        let Some(account) = actor.caller.account() else { return vec![(Layer::Resource, to_itself)] };
        let allows = |policies: &[Policy]| self.any(policies, Effect::Allow, &Level::ALL);
        let leaves = |limit: &[Policy]| if limit.is_empty() { Truth::Yes } else { allows(limit) };

        let is_foreign = request.owner.as_ref().is_some_and(|owner| owner != account);
        let is_closed = !request.policies.is_empty() && CLOSED_BY_DEFAULT.contains(&request.service());
        let lets_in = Truth::any([to_itself.clone(), to_role.clone(), to_account]);
        // Within one account, a resource's policy that names the caller takes the place of the caller's own.
        let [needs_no_limit, needs_no_identity] =
            if is_foreign { [Truth::No, Truth::No] } else { [to_itself.clone(), to_itself.or(to_role)] };
        let levels = actor.controls.service.iter().filter(|_| self.is_controlled());
        vec![
            (Layer::ServiceControl, Truth::all(levels.map(|level| allows(level)))),
            (Layer::Identity, needs_no_identity.or(allows(&actor.identity))),
            (Layer::Resource, lets_in.or((!is_foreign && !is_closed).into())),
            (Layer::Boundary, needs_no_limit.clone().or(leaves(&actor.boundary))),
            (Layer::Session, needs_no_limit.or(leaves(&actor.session))),
        ]
    }

    /// An organization has no say over the roles that AWS's services own.
    fn is_controlled(&self) -> bool {
        !self.actor.caller.arn().is_some_and(|arn| arn.contains(":role/aws-service-role/"))
    }

    fn policies(&self) -> impl Iterator<Item = (Layer, &'a Policy)> {
        let is_control = |layer: &Layer| matches!(layer, Layer::ServiceControl | Layer::ResourceControl);
        self.actor.policies(self.request).filter(move |(layer, _)| !is_control(layer) || self.is_controlled())
    }

    fn citations(&self, effect: Effect) -> Vec<Citation> {
        let mut citations = Vec::new();
        for (layer, policy) in self.policies() {
            let Some(document) = policy.document() else { continue };
            for (index, statement) in document.statements.iter().enumerate() {
                if statement.effect == effect && self.applies(document, statement, &Level::ALL) == Truth::Yes {
                    citations.push(Citation { layer, policy: policy.name().into(), index, id: statement.id.clone() });
                }
            }
        }
        citations
    }

    fn any(&self, policies: &[Policy], effect: Effect, levels: &[Level]) -> Truth {
        Truth::any(policies.iter().map(|policy| self.says(policy, effect, levels)))
    }

    /// Whether a policy has a statement with this effect on the request.
    fn says(&self, policy: &Policy, effect: Effect, levels: &[Level]) -> Truth {
        let Some(document) = policy.document() else { return Truth::Maybe(policy.name().into()) };
        let statements = document.statements.iter().filter(|statement| statement.effect == effect);
        Truth::any(statements.map(|statement| self.applies(document, statement, levels)))
    }

    fn applies(&self, document: &Document, statement: &Statement, levels: &[Level]) -> Truth {
        let variables = document.has_variables.then_some(self.keys);
        Truth::from(statement.covers_action(&self.request.action))
            .and_then(|| self.covers_caller(statement, levels))
            .and_then(|| statement.covers_resource(&self.request.resource, variables))
            .and_then(|| Truth::all(statement.conditions.iter().map(|it| it.holds(self.keys, variables))))
    }

    fn covers_caller(&self, statement: &Statement, levels: &[Level]) -> Truth {
        let principals = &statement.principals;
        // No NotPrincipal saves a caller that has a boundary from a denial.
        let is_caught = principals.is_negated && statement.effect == Effect::Deny && !self.actor.boundary.is_empty();
        if is_caught || principals.items.is_empty() {
            return Truth::Yes;
        }
        Truth::any(levels.iter().map(|level| self.actor.caller.is_covered(principals, *level)))
    }
}
