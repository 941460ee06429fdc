//! CloudFront functions. Their code is kept, since Terraform reads it back, and never runs.

use mocklord_core::hidden::Hidden;
use mocklord_core::prelude::*;
use mocklord_wire::model::Blob;

use super::api::{self, FunctionRuntime, FunctionStage};
use super::cache_policy::check_comment;
use super::distribution::Distribution;
use super::revision::Revision;
use super::store::Store;
use super::{code, list, paging, rules, tags};

const LARGEST_CODE: usize = 10_240;

#[derive(Debug, Clone)]
pub struct Function {
    pub name: Id<Self>,
    created: Timestamp,
    development: Stage,
    live: Option<Stage>,
}

#[derive(Debug, Clone)]
struct Stage {
    config: api::FunctionConfig,
    code: Hidden<Blob>,
    revision: Revision,
}

impl Resource for Function {
    const KIND: &Kind =
        &Kind::new("cloudfront:function", code::NO_SUCH_FUNCTION_EXISTS, "The specified function does not exist: {}")
            .arn("cloudfront::{account}:function/{id}")
            .terraform(&["aws_cloudfront_function"])
            .holds_no_data()
            .global()
            .in_use(code::FUNCTION_IN_USE, "The function {} is in use, and cannot be deleted.")
            .labelled("cloudfront-function");

    type Description = api::FunctionSummary;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::FunctionSummary {
        self.summary(cx, FunctionStage::Development, &self.development)
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("LiveETag", &self.live.as_ref().and_then(|live| live.revision.etag()));
    }

    fn links(&self, links: &mut Links) {
        let arns = self.live.iter().chain([&self.development]).flat_map(|stage| stores(&stage.config));
        arns.filter_map(|arn| Store::KIND.id_in(arn)).for_each(|id| links.holds(&Id::<Store>::new(id)));
    }
}

fn stores(config: &api::FunctionConfig) -> impl Iterator<Item = &str> {
    config
        .key_value_store_associations
        .iter()
        .flat_map(|it| &it.items)
        .filter_map(|it| it.key_value_store_arn.as_deref())
}

impl Function {
    pub fn is_published(&self) -> bool {
        self.live.is_some()
    }

    fn stage(&self, stage: &FunctionStage) -> Result<&Stage> {
        match stage {
            FunctionStage::Live => self.live.as_ref().ok_or_else(|| Self::KIND.not_found(self.name.as_str())),
            _ => Ok(&self.development),
        }
    }

    fn summary(&self, cx: &Snapshot, name: FunctionStage, stage: &Stage) -> api::FunctionSummary {
        let is_used = cx.count_linked::<Distribution, _>(&self.name) > 0;
        let status = match (self.is_published(), is_used) {
            (false, _) => "UNPUBLISHED",
            (true, false) => "UNASSOCIATED",
            (true, true) => "DEPLOYED",
        };
        api::FunctionSummary {
            name: self.name.shown(),
            status: Some(status.into()),
            function_config: Some(stage.config.clone()),
            function_metadata: Some(api::FunctionMetadata {
                function_arn: cx.arn(&self.name),
                stage: Some(name),
                created_time: Some(self.created),
                last_modified_time: Some(stage.revision.time),
            }),
        }
    }
}

impl Stage {
    fn new(tx: &Tx, config: api::FunctionConfig, code: Blob) -> Result<Self> {
        tx.admit(rules::POLICY, check_comment(&config.comment))?;
        admit!(
            tx,
            rules::POLICY,
            code.0.len() <= LARGEST_CODE,
            code::FUNCTION_SIZE_LIMIT_EXCEEDED,
            [FunctionCode],
            "The function's code has {} bytes, which is more than {LARGEST_CODE}.",
            code.0.len()
        );
        admit!(
            tx,
            rules::POLICY,
            stores(&config).count() <= usize::from(config.runtime != Some(FunctionRuntime::CloudfrontJs10)),
            code::INVALID_ARGUMENT,
            [KeyValueStoreAssociations, Runtime],
            "A function has at most one key value store, which needs the runtime cloudfront-js-2.0."
        );
        for arn in stores(&config) {
            tx.admit(rules::PARTS, tx.by_arn::<Store>(arn))?;
        }
        Ok(Self { config, code: Hidden(code), revision: Revision::first(tx.now()) })
    }
}

pub fn create_function(tx: &mut Tx, input: api::CreateFunctionInput) -> Result<api::CreateFunctionOutput> {
    let name = Id::<Function>::new(input.name);
    ensure!(
        tx.find::<Function>(&name).is_none(),
        code::FUNCTION_ALREADY_EXISTS,
        [Name, name.conflict()],
        "The function {name} already exists."
    );
    let development = Stage::new(tx, input.function_config, input.function_code)?;
    let function = Function { name, created: tx.now(), development, live: None };
    let function = tx.put(function);
    tags::add(tx, &function, input.tags)?;
    Ok(api::CreateFunctionOutput {
        function_summary: Some(function.describe(tx)),
        e_tag: function.development.revision.etag(),
        location: None,
    })
}

pub fn describe_function(cx: &Snapshot, input: api::DescribeFunctionInput) -> Result<api::DescribeFunctionOutput> {
    let (function, name) = (cx.get::<Function>(&input.name)?, input.stage.unwrap_or(FunctionStage::Development));
    let stage = function.stage(&name)?;
    Ok(api::DescribeFunctionOutput {
        function_summary: Some(function.summary(cx, name, stage)),
        e_tag: stage.revision.etag(),
    })
}

pub fn get_function(cx: &Snapshot, input: api::GetFunctionInput) -> Result<api::GetFunctionOutput> {
    let function = cx.get::<Function>(&input.name)?;
    let stage = function.stage(&input.stage.unwrap_or(FunctionStage::Development))?;
    Ok(api::GetFunctionOutput {
        function_code: Some(stage.code.0.clone()),
        content_type: Some("application/octet-stream".into()),
        e_tag: stage.revision.etag(),
    })
}

pub fn list_functions(cx: &Snapshot, input: api::ListFunctionsInput) -> Result<api::ListFunctionsOutput> {
    let paging = paging(input.max_items, input.marker);
    let (functions, next_marker) = paging.by_id(paging.records::<Function>(cx))?;
    let stages = input.stage.map_or_else(|| vec![FunctionStage::Development, FunctionStage::Live], |stage| vec![stage]);
    let summary = |function: &Function, name: &FunctionStage| {
        Some(function.summary(cx, name.clone(), function.stage(name).ok()?))
    };
    let items = functions.iter().flat_map(|it| stages.iter().filter_map(|name| summary(it, name)));
    Ok(api::ListFunctionsOutput { function_list: list!(FunctionList, items, next_marker) })
}

fn edit(tx: &Tx, name: &str, if_match: &str) -> Result<Function> {
    let function = tx.edit::<Function>(name)?;
    function.development.revision.expect(Some(if_match))?;
    Ok(function)
}

pub fn update_function(tx: &mut Tx, input: api::UpdateFunctionInput) -> Result<api::UpdateFunctionOutput> {
    let mut function = tx.edit::<Function>(&input.name)?;
    let mut revision = function.development.revision;
    revision.advance(tx, Some(&input.if_match))?;
    function.development = Stage { revision, ..Stage::new(tx, input.function_config, input.function_code)? };
    let function = tx.put(function);
    Ok(api::UpdateFunctionOutput {
        function_summary: Some(function.describe(tx)),
        e_tag: function.development.revision.etag(),
    })
}

pub fn publish_function(tx: &mut Tx, input: api::PublishFunctionInput) -> Result<api::PublishFunctionOutput> {
    let mut function = edit(tx, &input.name, &input.if_match)?;
    function.live = Some(function.development.clone());
    let function = tx.put(function);
    Ok(api::PublishFunctionOutput {
        function_summary: Some(function.summary(tx, FunctionStage::Live, &function.development)),
    })
}

pub fn delete_function(tx: &mut Tx, input: api::DeleteFunctionInput) -> Result<()> {
    tx.delete::<Function>(&edit(tx, &input.name, &input.if_match)?.name)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn only_a_published_function_can_be_used() {
        let aws = Aws::start();
        let name = json!({"Name": "rewrite"});
        let store = aws.ok("CreateKeyValueStore", name.clone());
        let stores = list(json!([{"KeyValueStoreARN": store["KeyValueStore"]["ARN"]}]));
        let function = |runtime: &str, comment: &str| {
            with(
                name.clone(),
                json!({"FunctionCode": "YQ==", "FunctionConfig": {"Comment": comment, "Runtime": runtime, "KeyValueStoreAssociations": stores}}),
            )
        };
        aws.refused("CreateFunction", function("cloudfront-js-1.0", ""), INVALID);
        let created = aws.ok("CreateFunction", function("cloudfront-js-2.0", ""));
        let updated =
            aws.ok("UpdateFunction", with(function("cloudfront-js-2.0", "new"), json!({"IfMatch": created["ETag"]})));
        let latest = with(name.clone(), json!({"IfMatch": updated["ETag"]}));

        let association = json!({"EventType": "viewer-request", "FunctionARN": created["FunctionSummary"]["FunctionMetadata"]["FunctionARN"]});
        let site = distribution(json!({}), json!({}), json!({"FunctionAssociations": list(json!([association]))}));
        aws.refused("CreateDistribution", site.clone(), "InvalidFunctionAssociation");
        aws.ok("PublishFunction", latest.clone());
        let site = aws.ok("CreateDistribution", site);
        assert_eq!(aws.ok("DescribeFunction", name.clone())["FunctionSummary"]["Status"], "DEPLOYED");
        assert_eq!(aws.ok("GetFunction", with(name.clone(), json!({"Stage": "LIVE"})))["ETag"], updated["ETag"]);
        assert_eq!(aws.ok("ListFunctions", json!({}))["FunctionList"]["Quantity"], 2);
        aws.refused("DeleteFunction", latest.clone(), "FunctionInUse");
        aws.ok("DeleteDistribution", json!({"Id": site["Distribution"]["Id"], "IfMatch": site["ETag"]}));

        aws.ok("UpdateKeyValueStore", with(name.clone(), json!({"Comment": "new", "IfMatch": store["ETag"]})));
        let store = with(name.clone(), json!({"IfMatch": aws.ok("DescribeKeyValueStore", name)["ETag"]}));
        aws.refused("DeleteKeyValueStore", store.clone(), "CannotDeleteEntityWhileInUse");
        aws.ok("DeleteFunction", latest);
        aws.ok("DeleteKeyValueStore", store);
    }
}
