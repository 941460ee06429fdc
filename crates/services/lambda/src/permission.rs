//! The policies of functions and layers, which calls put together one statement at a time.

use std::fmt::Display;

use mocklord_core::arn::Arn;
use mocklord_core::policy::{Policy, PolicyKind, Statements, aws_principal};
use mocklord_core::prelude::*;
use mocklord_core::rules::{IAM_REFERENCE, POLICY_DOCUMENT};
use serde_json::{Value as Json, json};

use super::function::Function;
use super::name::{LATEST, Name, is_number};
use super::rules::FUNCTION_SETTINGS;
use super::{api, code, ensure_revision, new_revision};

const LONGEST_POLICY: usize = 20_480;

#[derive(Debug, Clone, Default)]
pub struct Grants {
    pub statements: Statements,
    pub revision: Option<String>,
}

impl Grants {
    fn text(&self) -> Option<String> {
        self.statements.document(Some("default"))
    }

    pub fn document(&self) -> Result<String> {
        self.text().ok_or_else(|| {
            error!(
                code::RESOURCE_NOT_FOUND_EXCEPTION,
                [StatementId],
                "No policy is associated with the given resource."
            )
        })
    }

    pub fn policy(&self, holder: &dyn Display) -> Option<Policy> {
        Some(Policy::new(format!("the policy of {holder}"), PolicyKind::Resource, &self.text()?))
    }

    /// `holder` is the fact that the function or the layer stands in the way.
    pub fn add(&mut self, tx: &mut Tx, statement: &Json, revision: &Option<String>, holder: About) -> Result<()> {
        ensure_revision(revision, &self.revision)?;
        let id = statement["Sid"].as_str().unwrap_or_default();
        ensure!(
            !self.statements.has(id),
            code::RESOURCE_CONFLICT_EXCEPTION,
            [StatementId, holder.clone()],
            "The statement id ({id}) provided already exists. Please provide a new statement id, or remove the existing statement."
        );
        self.statements.push(statement.clone());
        let size = self.document()?.len();
        admit!(
            tx,
            POLICY_DOCUMENT,
            size <= LONGEST_POLICY,
            code::POLICY_LENGTH_EXCEEDED_EXCEPTION,
            [StatementId, SourceArn, holder.clone()],
            "The final policy size ({size}) is bigger than the limit ({LONGEST_POLICY})."
        );
        self.revision = new_revision(tx)?;
        Ok(())
    }

    pub fn remove(&mut self, tx: &mut Tx, id: &str, revision: &Option<String>) -> Result<()> {
        ensure_revision(revision, &self.revision)?;
        ensure!(
            self.statements.remove(id),
            code::RESOURCE_NOT_FOUND_EXCEPTION,
            [StatementId],
            "Statement {id} is not found in resource policy."
        );
        self.revision = new_revision(tx)?;
        Ok(())
    }
}

pub fn view(cx: &Snapshot, arn: &str) -> Option<views::Function> {
    let scope = Arn::parse(arn)?.scope()?;
    if scope.account != cx.scope().account {
        return Some(views::Function {
            policies: vec![Policy::unknown("the function's policy")],
            ..Default::default()
        });
    }
    let (home, name) = (cx.at(scope), Name::of(arn));
    let function = home.find::<Function>(name.function)?;
    let settings = &function.version(&home, name).ok()?.settings;
    let policy = function.grants.get(name.key()).and_then(|grants| grants.policy(&function.name));
    Some(views::Function {
        policies: Vec::from_iter(policy),
        role: settings.role.clone(),
        has_variables: settings.environment.as_ref().is_some_and(|environment| !environment.variables.is_empty()),
        is_on_arm: settings.architectures.contains(&api::Architecture::Arm64),
        is_in_vpc: settings.vpc_config.as_ref().is_some_and(|vpc| !vpc.subnet_ids.is_empty()),
    })
}

fn principal(cx: &Snapshot, name: &str) -> Result<Json> {
    let message = "The provided principal was invalid. Please check the principal and try again.";
    let arn = Arn::parse(name).filter(|arn| ["iam", "sts"].contains(&arn.service));
    let is_of_aws = name == "*" || arn.is_some() || (is_number(name) && name.len() == 12);
    let is_service = name.contains(".amazon") || name.ends_with(".aws.internal") || name.ends_with(".aws");
    admit!(cx, FUNCTION_SETTINGS, is_of_aws || is_service, code::INVALID, [Principal], "{message}");
    admit!(
        cx,
        IAM_REFERENCE,
        arn.is_none() || cx.view::<views::Identity>(name).is_some(),
        code::INVALID,
        [Principal, known::ROLE.missing(name)],
        "{message}"
    );
    Ok(if is_of_aws { aws_principal(cx.scope().partition(), name) } else { json!({"Service": name}) })
}

fn check_url_conditions(input: &api::AddPermissionInput) -> Result<()> {
    let conditions = [
        ("FunctionUrlAuthType", input.function_url_auth_type.is_some(), "lambda:InvokeFunctionUrl"),
        ("InvokedViaFunctionUrl", input.invoked_via_function_url == Some(true), "lambda:InvokeFunction"),
    ];
    for (parameter, is_given, action) in conditions {
        ensure!(
            !is_given || input.action.eq_ignore_ascii_case(action) || input.action.ends_with('*'),
            code::INVALID,
            [Action, About::parameter(parameter)],
            "{parameter} is only supported for {action} action"
        );
    }
    Ok(())
}

pub fn add_permission(tx: &mut Tx, input: api::AddPermissionInput) -> Result<api::AddPermissionOutput> {
    let name = Name::qualified(tx, &input.function_name, &input.qualifier)?;
    ensure!(
        name.qualifier != Some(LATEST),
        code::INVALID,
        [Qualifier, FunctionName, Publish],
        "We currently do not support adding policies for $LATEST."
    );
    let mut function = Function::named(tx, name)?;
    tx.admit(FUNCTION_SETTINGS, check_url_conditions(&input))?;
    let mut statement = json!({
        "Sid": input.statement_id,
        "Effect": "Allow",
        "Principal": principal(tx, &input.principal)?,
        "Action": input.action,
        "Resource": name.arn(tx),
    });
    for (operator, key, value) in [
        ("StringEquals", "AWS:SourceAccount", input.source_account),
        ("StringEquals", "aws:PrincipalOrgID", input.principal_org_id),
        ("StringEquals", "lambda:EventSourceToken", input.event_source_token),
        ("StringEquals", "lambda:FunctionUrlAuthType", input.function_url_auth_type.map(|it| it.to_string())),
        ("Bool", "lambda:InvokedViaFunctionUrl", input.invoked_via_function_url.map(|it| it.to_string())),
        ("ArnLike", "AWS:SourceArn", input.source_arn),
    ] {
        value.into_iter().for_each(|value| statement["Condition"][operator][key] = value.into());
    }
    let grants = function.grants.entry(name.key().into()).or_default();
    grants.add(tx, &statement, &input.revision_id, function.name.conflict())?;
    tx.put(function);
    Ok(api::AddPermissionOutput { statement: Some(statement.to_string()) })
}

pub fn get_policy(cx: &Snapshot, input: api::GetPolicyInput) -> Result<api::GetPolicyOutput> {
    let name = Name::qualified(cx, &input.function_name, &input.qualifier)?;
    let grants = Function::named(cx, name)?.grants.remove(name.key()).unwrap_or_default();
    Ok(api::GetPolicyOutput { policy: Some(grants.document()?), revision_id: grants.revision })
}

pub fn remove_permission(tx: &mut Tx, input: api::RemovePermissionInput) -> Result<()> {
    let name = Name::qualified(tx, &input.function_name, &input.qualifier)?;
    let mut function = Function::named(tx, name)?;
    function.grants.entry(name.key().into()).or_default().remove(tx, &input.statement_id, &input.revision_id)?;
    tx.put(function);
    Ok(())
}
