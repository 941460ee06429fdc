//! One permission that something needs.

use super::Recipient;
use crate::arn::Arn;
use crate::policy::{Context, Decision, Policy, Request, UNKNOWN};
use crate::store::Snapshot;
use crate::views;

/// What the actions start with for which no policy of a resource could let a role in.
const WITHOUT_POLICIES: [&str; 4] = ["ecr:GetAuthorizationToken", "firehose:", "logs:", "ssm:"];

#[derive(Debug, Clone)]
pub struct Need {
    /// Such as `iam:PassRole`.
    pub action: String,
    /// Another action that does as well.
    pub substitute: Option<&'static str>,
    /// The ARNs by which a policy may name the one resource that it is on. Without any, it is on the call's own resources.
    pub arns: Vec<String>,
    pub context: Context,
    /// Those of the resource's own policies that count for this action alone.
    pub policies: Vec<Policy>,
}

/// What a resource has a service do with a role, once it has been created.
#[derive(Debug, Clone)]
pub struct Job {
    /// The role's ARN.
    pub role: String,
    /// The one that assumes it, such as `rds.amazonaws.com`.
    pub service: &'static str,
    /// Such as `deliver flow logs`.
    pub purpose: &'static str,
    /// Only what the job cannot do without.
    pub needs: Vec<Need>,
}

impl Job {
    pub fn new(role: &str, service: &'static str, purpose: &'static str, needs: Vec<Need>) -> Self {
        Self { role: role.into(), service, purpose, needs }
    }
}

impl Need {
    pub fn new(action: impl Into<String>) -> Self {
        let (substitute, arns, context, policies) = Default::default();
        Self { action: action.into(), substitute, arns, context, policies }
    }

    #[must_use]
    pub fn on(mut self, arn: impl Into<String>) -> Self {
        self.arns.push(arn.into());
        self
    }

    #[must_use]
    pub fn or(self, substitute: &'static str) -> Self {
        Self { substitute: Some(substitute), ..self }
    }

    #[must_use]
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.context.set(key, value);
        self
    }

    /// Whether the resource's own policy could grant it.
    pub fn may_come_from_resource(&self) -> bool {
        !WITHOUT_POLICIES.iter().any(|prefix| self.action.starts_with(prefix))
    }

    /// Whether a role has it, for a service that finds out at once. None if the account lacks the role.
    pub fn decide(&self, cx: &Snapshot, role: &str) -> Option<Decision> {
        let views::Principal(actor) = cx.view(role)?;
        let request = |arn: &String| Request {
            context: Context::open(),
            policies: self.policies.clone(),
            ..Request::new(&self.action, arn)
        };
        Some(Decision::best(self.arns.iter().map(|arn| cx.decide(&actor, &request(arn)))))
    }

    /// That of handing an event to the target with this ARN, if it is of a kind that takes one action.
    pub fn to_deliver_to(cx: &Snapshot, arn: &str) -> Option<Self> {
        if let Some(recipient) = Recipient::find(cx, arn) {
            return Some(recipient.need());
        }
        let need = match Arn::parse(arn).filter(|arn| !arn.account.is_empty())? {
            Arn { service: "codebuild", .. } => Self::new("codebuild:StartBuild"),
            Arn { service: "codepipeline", .. } => Self::new("codepipeline:StartPipelineExecution"),
            Arn { service: "events", resource, .. } if resource.starts_with("api-destination/") => {
                Self::new("events:InvokeApiDestination")
            }
            Arn { service: "events", resource, .. } if resource.starts_with("event-bus/") => {
                Self::new("events:PutEvents")
            }
            Arn { service: "firehose", .. } => Self::new("firehose:PutRecord").or("firehose:PutRecordBatch"),
            Arn { service: "kinesis", .. } => Self::new("kinesis:PutRecord").or("kinesis:PutRecords"),
            Arn { service: "states", .. } => Self::new("states:StartExecution"),
            _ => Self::new(Recipient::action(arn)?),
        };
        Some(need.on(arn))
    }

    /// Those of invoking the target of a rule or a schedule, which may be a cluster that runs a task of this definition.
    pub fn to_invoke(cx: &Snapshot, target: &str, definition: Option<&str>) -> Vec<Self> {
        let Some(definition) = definition else { return Vec::from_iter(Self::to_deliver_to(cx, target)) };
        let run = Self::new("ecs:RunTask").on(definition);
        let has_revision = definition.rsplit(':').next().is_some_and(|last| last.parse::<u32>().is_ok());
        let run = if has_revision { run } else { run.on(format!("{definition}:{UNKNOWN}")) };
        let pass = |role| Self::new("iam:PassRole").on(role).with("iam:PassedToService", "ecs-tasks.amazonaws.com");
        let roles = cx.view::<views::TaskRoles>(definition).map(|roles| roles.0).unwrap_or_default();
        [run].into_iter().chain(roles.into_iter().map(pass)).collect()
    }

    /// Those of writing to a log group, by its ARN.
    pub fn to_log_to(group: &str) -> Vec<Self> {
        let group = group.trim_end_matches(":*");
        let need = |action| Self::new(action).on(format!("{group}:log-stream:{UNKNOWN}")).on(group);
        vec![need("logs:CreateLogStream"), need("logs:PutLogEvents")]
    }

    /// Those of reading a secret, by its ARN.
    pub fn to_read_secret(cx: &Snapshot, arn: &str) -> Vec<Self> {
        let key = cx.view::<views::SecretKey>(arn);
        let decryption = key.iter().flat_map(|key| Self::of_key(cx, "secretsmanager", &key.0, &["kms:Decrypt"]));
        [Self::new("secretsmanager:GetSecretValue").on(arn)].into_iter().chain(decryption).collect()
    }

    /// Those of having a service use a key, by any reference to it. A key that AWS manages lets the whole account do so.
    pub fn of_key(cx: &Snapshot, service: &str, reference: &str, actions: &[&str]) -> Vec<Self> {
        let key = cx.view::<views::KmsKey>(reference).filter(|key| !key.is_managed);
        let via = format!("{service}.{}.amazonaws.com", cx.region());
        let need = |key: &views::KmsKey, action| Self::new(action).on(&key.arn).with("kms:ViaService", &via);
        key.iter().flat_map(|key| actions.iter().map(move |action| need(key, *action))).collect()
    }
}
