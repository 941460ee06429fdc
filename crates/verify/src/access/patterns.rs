//! Writes the ARN of a request as a policy should have it.

use mocklord_core::policy::{Request, UNKNOWN, shown};
use mocklord_core::scope::AccountId;

use super::blur::Blur;
use crate::run::relay::Shared;
use crate::secrets::Redactor;
use crate::workspace::Stack;

pub struct Patterns<'a> {
    pub blur: Blur<'a>,
    secrets: Redactor,
    /// The account, if it only stands in for the real one.
    unnamed: Option<String>,
}

impl<'a> Patterns<'a> {
    pub fn new(stack: &'a Stack, shared: &'a Shared) -> Self {
        let unnamed = Some(shared.sandbox.cloud.default_account).filter(|account| *account == AccountId::default());
        Self {
            blur: Blur::new(stack, shared),
            secrets: stack.secrets.redactor(),
            unnamed: unnamed.map(|it| it.to_string()),
        }
    }

    /// With a wildcard for what would be otherwise on AWS, and for each secret.
    pub fn of(&self, request: &Request) -> String {
        let mut arn = self.secrets.replace(&self.blur.text(&request.resource), UNKNOWN);
        self.unnamed.iter().for_each(|account| arn = arn.replace(account, UNKNOWN));
        let mut pattern: Vec<char> = shown(&arn).replace("${", "${$}{").chars().collect();
        pattern.dedup_by(|a, b| a == b && *a == '*');
        pattern.into_iter().collect()
    }
}
