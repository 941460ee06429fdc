//! Code signing configurations. No signature is checked.

use mocklord_core::prelude::*;

use super::function::Function;
use super::name::Name;
use super::tags::TAGS;
use super::{api, code, paging, stamp};

#[derive(Debug, Clone)]
pub struct SigningConfig {
    id: Id<Self>,
    settings: api::CodeSigningConfig,
}

impl Resource for SigningConfig {
    const KIND: &Kind = &Kind::new(
        "lambda:code-signing-config",
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        "The Lambda code signing configuration {} can not be found.",
    )
    .arn("lambda:{region}:{account}:code-signing-config:{id}")
    .terraform(&["aws_lambda_code_signing_config"])
    .holds_no_data()
    .prefix("csc")
    .in_use(code::RESOURCE_CONFLICT_EXCEPTION, "The code signing configuration {} is in use by a function.");

    type Description = api::CodeSigningConfig;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::CodeSigningConfig {
        api::CodeSigningConfig {
            code_signing_config_id: self.id.shown(),
            code_signing_config_arn: cx.arn(&self.id),
            ..self.settings.clone()
        }
    }
}

impl SigningConfig {
    pub fn for_function(cx: &Snapshot, arn: &str) -> Result<Id<Self>> {
        let config =
            cx.by_arn::<Self>(arn).map_err(|it| it.with_code(code::CODE_SIGNING_CONFIG_NOT_FOUND_EXCEPTION))?;
        Ok(config.id.clone())
    }
}

pub fn create_code_signing_config(
    tx: &mut Tx,
    input: api::CreateCodeSigningConfigInput,
) -> Result<api::CreateCodeSigningConfigOutput> {
    let mut policies = input.code_signing_policies.unwrap_or_default();
    policies.untrusted_artifact_on_deployment.get_or_insert(api::CodeSigningPolicy::Warn);
    let settings = api::CodeSigningConfig {
        allowed_publishers: Some(input.allowed_publishers),
        code_signing_policies: Some(policies),
        description: Some(input.description.unwrap_or_default()),
        last_modified: stamp(tx),
        ..Default::default()
    };
    let (id, tags) = (tx.new_id()?, TAGS.requested(tx, &input.tags)?);
    let code_signing_config = Some(tx.create(SigningConfig { id, settings }, tags).describe(tx));
    Ok(api::CreateCodeSigningConfigOutput { code_signing_config })
}

pub fn update_code_signing_config(
    tx: &mut Tx,
    input: api::UpdateCodeSigningConfigInput,
) -> Result<api::UpdateCodeSigningConfigOutput> {
    let mut config = Arc::unwrap_or_clone(tx.by_arn::<SigningConfig>(&input.code_signing_config_arn)?);
    set_given!(config.settings, input: allowed_publishers code_signing_policies description);
    config.settings.last_modified = stamp(tx);
    Ok(api::UpdateCodeSigningConfigOutput { code_signing_config: Some(tx.put(config).describe(tx)) })
}

pub fn get_code_signing_config(
    cx: &Snapshot,
    input: api::GetCodeSigningConfigInput,
) -> Result<api::GetCodeSigningConfigOutput> {
    let config = cx.by_arn::<SigningConfig>(&input.code_signing_config_arn)?;
    Ok(api::GetCodeSigningConfigOutput { code_signing_config: Some(config.describe(cx)) })
}

pub fn list_code_signing_configs(
    cx: &Snapshot,
    input: api::ListCodeSigningConfigsInput,
) -> Result<api::ListCodeSigningConfigsOutput> {
    let paging = paging(input.max_items, input.marker);
    let (code_signing_configs, next_marker) = paging.described(cx, paging.records::<SigningConfig>(cx))?;
    Ok(api::ListCodeSigningConfigsOutput { code_signing_configs, next_marker })
}

pub fn delete_code_signing_config(
    tx: &mut Tx,
    input: api::DeleteCodeSigningConfigInput,
) -> Result<api::DeleteCodeSigningConfigOutput> {
    tx.delete(&tx.by_arn::<SigningConfig>(&input.code_signing_config_arn)?.id)?;
    Ok(api::DeleteCodeSigningConfigOutput {})
}

pub fn put_function_code_signing_config(
    tx: &mut Tx,
    input: api::PutFunctionCodeSigningConfigInput,
) -> Result<api::PutFunctionCodeSigningConfigOutput> {
    let mut function = Function::at(tx, &input.function_name)?;
    function.signing = Some(SigningConfig::for_function(tx, &input.code_signing_config_arn)?);
    Ok(api::PutFunctionCodeSigningConfigOutput {
        code_signing_config_arn: Some(input.code_signing_config_arn),
        function_name: tx.put(function).name.shown(),
    })
}

pub fn get_function_code_signing_config(
    cx: &Snapshot,
    input: api::GetFunctionCodeSigningConfigInput,
) -> Result<api::GetFunctionCodeSigningConfigOutput> {
    let function = cx.get::<Function>(Name::local(cx, &input.function_name)?.function)?;
    Ok(api::GetFunctionCodeSigningConfigOutput {
        code_signing_config_arn: function.signing.as_ref().and_then(|config| cx.arn(config)),
        function_name: function.name.shown(),
    })
}

pub fn delete_function_code_signing_config(
    tx: &mut Tx,
    input: api::DeleteFunctionCodeSigningConfigInput,
) -> Result<()> {
    tx.put(Function { signing: None, ..Function::at(tx, &input.function_name)? });
    Ok(())
}
