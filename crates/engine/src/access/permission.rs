//! From what a service needs to the requests that the evaluator is asked.

use mocklord_catalog::IamAction;
use mocklord_core::access::{Need, Needs};
use mocklord_core::policy::{Actor, Context, Decision, Policy, Request, UNKNOWN};
use mocklord_core::scope::Scope;
use mocklord_core::service::Services;
use mocklord_core::store::Snapshot;

use super::Run;
use super::subject::Subject;

const REQUEST_TAG: &str = "aws:RequestTag/";

#[derive(Debug, Clone)]
pub struct Permission {
    /// Any one of them does. The first is the one to write into a policy.
    pub requests: Vec<Request>,
    /// If not, a policy had better have it, but its lack is no fault.
    pub is_certain: bool,
}

/// All that one call needs.
#[derive(Debug, Clone, Default)]
pub struct Permissions {
    pub all: Vec<Permission>,
    /// The service whose linked role it creates, in an account that lacks that.
    pub linked_role: Option<&'static str>,
}

/// What the requests of one call, or of one job, have in common.
struct Occasion<'a> {
    cx: &'a Snapshot,
    region: &'a str,
    /// The tags that the call gives.
    tags: &'a [(&'a str, &'a str)],
}

impl Permission {
    /// What a role needs for a job in this account and region.
    pub fn of_job(services: Services, cx: &Snapshot, need: &Need) -> Self {
        Occasion { cx, region: UNKNOWN, tags: &[] }.spelt_out(services, need)
    }

    pub fn request(&self) -> &Request {
        &self.requests[0]
    }

    pub fn decide(&self, cx: &Snapshot, actor: &Actor) -> Decision {
        Decision::best(self.requests.iter().map(|request| cx.decide(actor, request)))
    }
}

impl Run<'_> {
    pub fn permissions(&self) -> Permissions {
        let (cx, service) = (self.before, self.call.service);
        let mut needs = Needs::new(cx, service.prefix(), self.call.action.name, self.call.fields());
        (service.access.needs)(&mut needs);
        let region = if service.access.is_global { Scope::DEFAULT_REGION } else { cx.region() };
        let occasion = Occasion { cx, region, tags: &needs.tags() };
        let created = self.created();
        let mut all = needs.own.as_ref().map_or_else(Vec::new, |own| self.own(&occasion, own, &created));
        let implied = needs.own.iter().flat_map(|own| needs.implied.iter().map(move |arn| (own, Subject::bare(arn))));
        all.extend(
            implied.map(|(own, subject)| Permission { is_certain: false, ..occasion.permission(own, &[subject]) }),
        );
        if let Some(tagging) = &needs.tagging {
            // Where the call itself is on no resource, its tags may be on none either.
            let star = all.iter().any(|it| it.request().resource == "*").then(|| Subject::bare("*"));
            let tagged = created.iter().filter(|it| it.tags.iter().flat_map(|tags| tags.iter()).any(is_users));
            all.extend(tagged.map(|subject| {
                let spellings = star.iter().map(|it| &it.arn).chain(&tagging.arns).chain([&subject.arn]);
                occasion.permission(
                    tagging,
                    &Vec::from_iter(spellings.map(|arn| Subject { arn: arn.clone(), ..subject.clone() })),
                )
            }));
        }
        all.extend(needs.others.iter().map(|need| occasion.spelt_out(self.cloud.services, need)));
        Permissions { all, linked_role: needs.linked_role }
    }

    fn own(&self, occasion: &Occasion, need: &Need, created: &[Subject]) -> Vec<Permission> {
        if !need.arns.is_empty() {
            return vec![occasion.spelt_out(self.cloud.services, need)];
        }
        let action = IamAction::find(&need.action).unwrap_or_default();
        if action.targets.is_empty() {
            let service = self.call.service;
            let any_arn = || format!("arn:{}:{}:{UNKNOWN}", self.call.scope.partition(), service.prefix());
            let undocumented = (!service.access.insists_on_star).then(any_arn);
            let spellings = ["*".to_owned()].into_iter().chain(undocumented);
            return vec![occasion.permission(need, &Vec::from_iter(spellings.map(Subject::bare)))];
        }
        let targets = self.targets(&action, created);
        let on = |subject: &Subject| occasion.permission(need, std::slice::from_ref(subject));
        let mut all = Vec::from_iter(targets.certain.iter().map(on));
        if let ([], [likeliest, ..]) = (&targets.certain[..], &targets.possible[..]) {
            all.push(occasion.permission(need, &[likeliest.clone(), Subject::bare(UNKNOWN)]));
        }
        all.extend(targets.possible.iter().map(|subject| Permission { is_certain: false, ..on(subject) }));
        all
    }
}

impl Occasion<'_> {
    /// For a need that gives its own ARNs.
    fn spelt_out(&self, services: Services, need: &Need) -> Permission {
        let subjects = need.arns.iter().map(|arn| Subject::of_arn(services, self.cx, arn));
        self.permission(need, &Vec::from_iter(subjects))
    }

    /// `spellings` are those of one resource.
    fn permission(&self, need: &Need, spellings: &[Subject]) -> Permission {
        let actions = [&*need.action].into_iter().chain(need.substitute);
        let requests =
            actions.flat_map(|action| spellings.iter().map(move |subject| self.request(action, need, subject)));
        Permission { requests: requests.collect(), is_certain: true }
    }

    fn request(&self, action: &str, need: &Need, subject: &Subject) -> Request {
        let mut request = Request::new(action, &subject.arn);
        request.owner = subject.owner.map(|owner| owner.to_string()).or(request.owner);
        request.policies = [&subject.policies[..], &need.policies].concat();
        let is_foreign = request.owner.as_ref().is_some_and(|owner| Some(owner) != self.cx.owner().as_ref());
        if subject.owner.is_none() && need.policies.is_empty() && is_foreign {
            request.policies.push(Policy::unknown("the policies of another account"));
        }
        request.context = self.context(action, need, subject);
        request.context.set_all("aws:ResourceAccount", request.owner.clone().or_else(|| Some(UNKNOWN.into())));
        request
    }

    /// A key that AWS documents and that has no value here is unknown. One of a service that it does not document is absent.
    fn context(&self, action: &str, need: &Need, subject: &Subject) -> Context {
        let action = IamAction::find(action);
        let target = action.as_ref().and_then(|action| action.target_of(&subject.arn));
        let Some(action) = action.as_ref().filter(|it| target.is_some() || it.targets.is_empty()) else {
            let mut context = self.global_keys(subject, true);
            context.extend(Context::open());
            context.extend(need.context.clone());
            return context;
        };
        let keys = Vec::from_iter(action.keys(target).map(str::to_lowercase));
        let is_tagged_elsewhere = action.targets.iter().any(|it| action.keys(Some(it)).any(|key| key == REQUEST_TAG));
        let takes_tags = action.keys(target).any(|key| key == REQUEST_TAG) || !is_tagged_elsewhere;
        let mut context = self.global_keys(subject, takes_tags);
        let mut stated = need.context.clone();
        stated.retain(|key| keys.iter().any(|start| key.starts_with(start)));
        context.extend(stated);
        for key in &keys {
            match subject.tags.as_ref().filter(|_| !subject.is_new && key.ends_with(":resourcetag/")) {
                Some(tags) => context.set_tags(key, tags.iter()),
                None => context.leave_open(key),
            }
        }
        context
    }

    fn global_keys(&self, subject: &Subject, takes_tags: bool) -> Context {
        let mut context = Context::default();
        context.leave_open("aws:");
        context.set("aws:RequestedRegion", self.region);
        context.set("aws:CurrentTime", self.cx.now());
        context.set("aws:EpochTime", self.cx.now().millis() / 1000);
        context.set("aws:SecureTransport", true);
        // Only a service that calls in its own name has these.
        ["aws:SourceAccount", "aws:SourceArn", "aws:SourceOwner"].iter().for_each(|key| context.set_absent(key));
        let given = match &subject.tags {
            Some(tags) if subject.is_new => tags.iter().filter(|tag| is_users(*tag)).collect(),
            _ if takes_tags => self.tags.to_vec(),
            _ => Vec::new(),
        };
        context.set_tags(REQUEST_TAG, given.iter().copied());
        // A call that takes tags away names their keys in many ways.
        if !given.is_empty() || subject.is_new {
            context.set_all("aws:TagKeys", given.iter().map(|(key, _)| (*key).to_owned()));
        }
        if let Some(tags) = subject.tags.as_ref().filter(|_| !subject.is_new) {
            context.set_tags("aws:ResourceTag/", tags.iter());
        }
        context
    }
}

fn is_users((key, _): (&str, &str)) -> bool {
    !key.starts_with("aws:")
}
