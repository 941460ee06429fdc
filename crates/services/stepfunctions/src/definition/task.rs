//! What a Task state calls: a function, an activity, or another service by an integration.

use mocklord_core::arn::Arn;
use serde_json::Value as Json;

use super::grammar::Language;
use super::{SCHEMA, Walk};

pub struct Task {
    resource: String,
    /// The function, topic or machine that it names by an ARN.
    pub target: Option<String>,
    /// Whether it works with another role than the machine's.
    pub has_credentials: bool,
}

/// The parts of `arn:aws:states:::SERVICE:ACTION.PATTERN`.
pub struct Integration<'a> {
    pub service: &'a str,
    pub action: &'a str,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Request,
    /// `.sync`
    Job,
    /// `.waitForTaskToken`
    Callback,
}

impl Task {
    pub fn integration(&self) -> Option<Integration<'_>> {
        Integration::parse(&self.resource)
    }
}

impl<'a> Integration<'a> {
    fn parse(resource: &'a str) -> Option<Self> {
        let arn = Arn::parse(resource).filter(|arn| arn.service == "states" && arn.account.is_empty())?;
        let (service, call) = arn.resource.split_once(':')?;
        let (action, pattern) = match call.split_once('.') {
            Some((action, "sync" | "sync:2")) => (action, Pattern::Job),
            Some((action, "waitForTaskToken")) => (action, Pattern::Callback),
            _ => (call, Pattern::Request),
        };
        Some(Self { service, action, pattern })
    }

    /// False only where a service is known to lack the pattern.
    fn may_exist(&self) -> bool {
        let lacking: &[&str] = match self.pattern {
            Pattern::Request => &[],
            Pattern::Job => &["apigateway", "aws-sdk", "dynamodb", "events", "lambda", "sns", "sqs"],
            Pattern::Callback => &["athena", "batch", "codebuild", "dynamodb", "elasticmapreduce", "glue", "sagemaker"],
        };
        !lacking.contains(&self.service)
    }

    fn required(&self) -> &'static [&'static str] {
        match (self.service, self.action) {
            ("dynamodb", "getItem" | "deleteItem" | "updateItem") => &["TableName", "Key"],
            ("dynamodb", "putItem") => &["TableName", "Item"],
            ("ecs", "runTask") => &["TaskDefinition"],
            ("events", "putEvents") => &["Entries"],
            ("glue", "startJobRun") => &["JobName"],
            ("lambda", "invoke") => &["FunctionName"],
            ("sns", "publish") => &["Message"],
            ("sqs", "sendMessage") => &["QueueUrl", "MessageBody"],
            ("states", "startExecution") => &["StateMachineArn"],
            _ => &[],
        }
    }

    /// The parameter that names what it calls.
    fn target(&self) -> Option<&'static str> {
        match (self.service, self.action) {
            ("lambda", "invoke") => Some("FunctionName"),
            ("sns", "publish") => Some("TopicArn"),
            ("states", "startExecution") => Some("StateMachineArn"),
            _ => None,
        }
    }
}

impl Walk {
    pub(super) fn task(&mut self, state: &Json, at: &str) {
        let Some(resource) = state["Resource"].as_str() else { return };
        let place = format!("{at}/Resource");
        let Some(arn) = Arn::parse(resource) else {
            return self.fault(SCHEMA, &place, "Value is not a valid resource ARN");
        };
        let is_activity = arn.service == "states" && arn.resource.starts_with("activity:");
        self.require(!(self.is_express && is_activity), &place, "Express state machine does not support Activity ARN");
        let target = match Integration::parse(resource) {
            Some(integration) => self.integration(&integration, resource, state, at),
            None => (arn.service == "lambda").then_some(resource),
        };
        self.review.tasks.push(Task {
            resource: resource.into(),
            target: target.filter(|target| Arn::parse(target).is_some()).map(String::from),
            has_credentials: !state["Credentials"].is_null(),
        });
    }

    /// Gives what it calls, if that is written out.
    fn integration<'a>(
        &mut self,
        integration: &Integration,
        resource: &str,
        state: &'a Json,
        at: &str,
    ) -> Option<&'a str> {
        let place = format!("{at}/Resource");
        self.require(
            integration.may_exist(),
            &place,
            format_args!("The resource provided {resource} is not recognized."),
        );
        self.require(
            !self.is_express || integration.pattern == Pattern::Request,
            &place,
            "Express state machine does not support '.sync' or '.waitForTaskToken' service integration",
        );
        let field = if self.language == Language::Path { "Parameters" } else { "Arguments" };
        let (given, required) = (&state[field], integration.required());
        self.require(
            required.is_empty() || !given.is_null(),
            at,
            format_args!("{field} field is required for resource ARN: {resource}"),
        );
        let given = given.as_object()?;
        for name in
            required.iter().filter(|name| !given.contains_key(**name) && !given.contains_key(&format!("{name}.$")))
        {
            self.fault(
                SCHEMA,
                &format!("{at}/{field}"),
                format_args!("The field '{name}' is required but was missing"),
            );
        }
        given.get(integration.target()?)?.as_str()
    }
}
