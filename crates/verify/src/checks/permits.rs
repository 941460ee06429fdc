//! The check `permits`: each role may do the job that the stack gives it, and each queue, topic and function admits
//! what the stack sends to it. An apply seldom finds out.

use std::collections::{BTreeSet, HashMap};

use mocklord_core::access::{Delivery, Job, Need};
use mocklord_core::policy::{Decision, shown};
use mocklord_core::store::Snapshot;
use mocklord_core::views;
use mocklord_engine::access::{Permission, Subject};
use mocklord_engine::inventory::{self, Jobs};
use serde_json::Value as Json;

use super::PERMITS;
use super::sequence::Site;
use crate::access::blur::Blur;
use crate::configuration::Address;
use crate::report::{Fault, Finding};
use crate::state::{Index, Instance};
use crate::text::{counted, scalars};
use crate::verdict::{Diagnosis, Doubts};
use crate::{Settings, access};

/// Where a stack gives something its policies.
struct Grantors {
    /// What the types start with that do so.
    types: &'static [&'static str],
    /// The arguments in which they do.
    arguments: &'static [&'static str],
}

const OF_ROLES: Grantors = Grantors {
    types: &["aws_iam_role", "aws_iam_policy"],
    arguments: &[
        "assume_role_policy",
        "inline_policy",
        "managed_policy_arns",
        "permissions_boundary",
        "policy",
        "policy_arn",
        "role",
        "roles",
    ],
};

const OF_RECIPIENTS: Grantors = Grantors {
    types: &["aws_kms_key", "aws_lambda_permission", "aws_sns_topic", "aws_sqs_queue"],
    arguments: &[
        "function_name",
        "kms_master_key_id",
        "policy",
        "principal",
        "qualifier",
        "queue_url",
        "source_account",
        "source_arn",
    ],
};

pub struct Outcome<'a> {
    pub diagnosis: Diagnosis<'a>,
    pub finding: Finding,
    pub gaps: BTreeSet<String>,
}

struct Review<'a> {
    site: &'a Site<'a, 'a>,
    index: &'a Index<'a>,
    blur: Blur<'a>,
}

/// None if the stack gives no role a job, and sends nothing.
pub fn check<'a>(settings: &'a Settings, site: &Site, state: &Json) -> Option<Outcome<'a>> {
    let sandbox = site.mock.sandbox();
    let all = inventory::jobs(&sandbox.cloud, &sandbox.state().settled(), sandbox.clock.now());
    all.first()?;
    let index = Index::new([state]);
    let managed = index.instances.iter().filter(|instance| instance.is_managed);
    let by_arn: HashMap<&str, &Instance> = managed.filter_map(|it| Some((it.text("arn")?, it))).collect();
    let review = Review { site, index: &index, blur: Blur::new(site.stack, &site.mock.shared) };
    let (mut diagnosis, mut gaps, mut count) = (Diagnosis::new(&settings.accepted), BTreeSet::new(), 0);
    for Jobs { resource, cx, jobs, deliveries } in &all {
        let is_new = site.mock.shared.ledger().created.contains(&(resource.kind.clone(), resource.id.clone()));
        for job in jobs {
            let role = by_arn.get(&*job.role).copied();
            let giver = index.of_item(resource).or(role);
            if giver.is_none() && !is_new {
                continue;
            }
            count += 1;
            let name = job.role.rsplit('/').next().unwrap_or_default();
            let mut add_gap = |doubt: &str| {
                gaps.insert(format!("whether the role {name} may {}, which turns on {doubt}", job.purpose));
            };
            for (what, decision) in review.decisions(cx, job) {
                match (decision, role.zip(giver)) {
                    (Decision::Allowed(_), _) => {}
                    (Decision::Unknown(doubt), _) => add_gap(&doubt),
                    (Decision::Denied(_), None) => add_gap("policies that the stack does not make"),
                    (Decision::Denied(_), Some((role, _))) if review.has_made_up_policies(role, &OF_ROLES) => {
                        add_gap("policies that are guessed or not judged");
                    }
                    (Decision::Denied(denial), Some((_, giver))) => {
                        let message = format!("the role {name} cannot {}, since {what}: {denial}", job.purpose);
                        let fault = Fault { rule: Some(PERMITS.into()), ..Fault::new(&message) };
                        diagnosis.add_fault(message, fault, site.stack.configuration.place_of(&giver.address));
                    }
                }
            }
        }
        let Some(sender) = index.of_item(resource) else { continue };
        for delivery in deliveries {
            count += 1;
            let Delivery { service, recipient, .. } = delivery;
            let holder = by_arn.get(&**recipient).copied();
            for (what, decision) in review.decisions_on(cx, delivery, holder) {
                match decision {
                    Decision::Allowed(_) => {}
                    Decision::Unknown(doubt) => {
                        gaps.insert(format!("whether {service} may send to {recipient}, which turns on {doubt}"));
                    }
                    Decision::Denied(denial) => {
                        let message = format!("nothing will arrive, since {service} is not allowed {what}: {denial}");
                        let fault = Fault { rule: Some(PERMITS.into()), ..Fault::new(&message) };
                        diagnosis.add_fault(message, fault, site.stack.configuration.place_of(&sender.address));
                    }
                }
            }
        }
    }
    let finding = Finding::passed(format!("no role is denied what it needs for {}", counted(count, "job")));
    (count > 0).then_some(Outcome { diagnosis, finding, gaps })
}

impl Review<'_> {
    /// Each with what it would mean if it were a denial.
    fn decisions(&self, cx: &Snapshot, job: &Job) -> Vec<(String, Decision)> {
        let Some((role, trust)) =
            cx.view::<views::Principal>(&job.role).zip(views::Role::trusts(cx, &job.role, job.service))
        else {
            return vec![(String::new(), Decision::Unknown("a role that is not here".into()))];
        };
        let of_need = |need: &Need| {
            let permission = Permission::of_job(self.site.mock.sandbox().cloud.services, cx, need);
            let arn = &permission.request().resource;
            let decision = match access::decide(cx, &role.0, &permission, &self.blur) {
                Decision::Denied(_) if need.may_come_from_resource() && self.is_outside(cx, arn) => {
                    Decision::Unknown(format!("the policy of {}", shown(arn)))
                }
                decision => decision,
            };
            (format!("it is not allowed {} on {}", need.action, shown(arn)), decision)
        };
        [(format!("{} may not assume it", job.service), trust)]
            .into_iter()
            .chain(job.needs.iter().map(of_need))
            .collect()
    }

    /// A denial stands only where the stack makes the recipient, and all that the answer rests on.
    fn decisions_on(
        &self,
        cx: &Snapshot,
        delivery: &Delivery,
        recipient: Option<&Instance>,
    ) -> Vec<(String, Decision)> {
        let unknown = |doubt: &str| Decision::Unknown(doubt.into());
        let Some((recipient, decisions)) = recipient.zip(delivery.decisions(cx)) else {
            return vec![(String::new(), unknown("policies that the stack does not make"))];
        };
        let weigh = |decision| match decision {
            Decision::Denied(_) if self.has_made_up_policies(recipient, &OF_RECIPIENTS) => {
                unknown("policies that are guessed or not judged")
            }
            decision => decision,
        };
        decisions.into_iter().map(|(what, decision)| (what, weigh(decision))).collect()
    }

    /// Whether the sandbox lacks the real resource, and so its policy.
    fn is_outside(&self, cx: &Snapshot, arn: &str) -> bool {
        let shared = &self.site.mock.shared;
        let holder = arn.split('/').next().unwrap_or_default();
        let is_unreal = [arn, holder].iter().any(|text| shared.ledger().provenance.unreal(text).is_some());
        is_unreal || Subject::of_arn(shared.sandbox.cloud.services, cx, arn).owner.is_none()
    }

    /// Whether it might have other policies on AWS than it has here.
    fn has_made_up_policies(&self, holder: &Instance, grantors: &Grantors) -> bool {
        let stack = &*self.site.stack;
        let doubts = Doubts::new(&stack.trace, &stack.configuration);
        let gives_policies = |type_name: &str| grantors.types.iter().any(|start| type_name.starts_with(start));
        let blocks = stack.configuration.blocks("resource").map(|(address, ..)| address);
        let mut blocks = blocks.filter(|address| gives_policies(address.type_name()));
        let instances = || self.index.instances.iter().filter(|it| it.is_managed && gives_policies(it.type_name));
        let names = Vec::from_iter(["name", "function_name", "arn", "url"].iter().filter_map(|it| holder.text(it)));
        let names_holder = |it: &&Instance| scalars(it.attributes).iter().any(|text| names.contains(&&**text));
        let near = Vec::from_iter(instances().filter(names_holder));
        let attached = BTreeSet::from_iter(near.iter().flat_map(|instance| scalars(instance.attributes)));
        let policies = instances().filter(|it| it.text("arn").is_some_and(|arn| attached.contains(arn)));
        let is_in_doubt = |address: Address| {
            doubts.stand_ins.contains(&address)
                || grantors.arguments.iter().any(|name| doubts.of_path(&address, &[name]).is_some())
        };
        blocks.any(|address| doubts.of_repetition(&address).is_some())
            || near.iter().copied().chain(policies).any(|instance| is_in_doubt(Address::of_instance(&instance.address)))
    }
}
