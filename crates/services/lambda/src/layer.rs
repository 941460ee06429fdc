//! Layers and their versions.

use std::collections::BTreeMap;

use mocklord_core::arn::Arn;
use mocklord_core::policy::aws_principal;
use mocklord_core::prelude::*;
use mocklord_core::rules::LAMBDA_REFERENCE;
use mocklord_wire::model::reshape;
use serde_json::json;

use super::archive::Archive;
use super::permission::Grants;
use super::rules::FUNCTION_SETTINGS;
use super::{api, assume, code, package, paging, runtime, stamp};

const MOST_LAYERS: usize = 5;

/// It outlives its versions, since their numbers are never used again.
#[derive(Debug, Clone)]
pub struct Layer {
    name: Id<Self>,
    last_number: i64,
}

impl Resource for Layer {
    const KIND: &Kind = &Kind::new("lambda:layer", code::RESOURCE_NOT_FOUND_EXCEPTION, "Layer {} does not exist.")
        .arn("lambda:{region}:{account}:layer:{id}")
        .terraform(&[])
        .holds_no_data()
        .named_by("LayerName");

    type Description = api::LayersListItem;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::LayersListItem {
        api::LayersListItem { layer_name: self.name.shown(), layer_arn: cx.arn(&self.name), ..Default::default() }
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

#[derive(Debug, Clone)]
pub struct LayerVersion {
    /// The layer's name, a colon and the number.
    id: Id<Self>,
    layer: Id<Layer>,
    number: i64,
    archive: Archive,
    settings: api::GetLayerVersionOutput,
    grants: Grants,
}

impl Resource for LayerVersion {
    const KIND: &Kind =
        &Kind::new("lambda:layerVersion", code::RESOURCE_NOT_FOUND_EXCEPTION, "Layer version {} does not exist.")
            .arn("lambda:{region}:{account}:layer:{id}")
            .terraform(&["aws_lambda_layer_version", "aws_lambda_layer_version_permission"])
            .holds_no_data()
            .assumed(&assume::LAYER_VERSION)
            .restored_by(assume::restore_layer);

    type Description = api::GetLayerVersionOutput;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::GetLayerVersionOutput {
        api::GetLayerVersionOutput {
            layer_arn: cx.arn(&self.layer),
            layer_version_arn: cx.arn(&self.id),
            version: Some(self.number),
            content: Some(api::LayerVersionContentOutput {
                code_sha256: Some(self.archive.base64()),
                code_size: Some(self.archive.size.into()),
                ..Default::default()
            }),
            ..self.settings.clone()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.list("Policy", self.grants.statements.iter());
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.layer);
    }
}

impl LayerVersion {
    fn at(cx: &Snapshot, layer: &str, number: i64) -> Result<Self> {
        ensure!(number > 0, code::INVALID, [VersionNumber], "Layer Version Cannot be less than 1");
        cx.get(format!("{}:{number}", cx.id_or_arn(Layer::KIND, layer))).map(Arc::unwrap_or_clone)
    }

    /// Those of a layer that suit a runtime and an architecture, the newest first.
    fn matching(
        cx: &Snapshot,
        layer: &Id<Layer>,
        runtime: &Option<String>,
        architecture: &Option<api::Architecture>,
    ) -> Vec<(String, api::LayerVersionsListItem)> {
        let suits = |version: &Arc<Self>| {
            runtime.iter().all(|it| version.settings.compatible_runtimes.contains(it))
                && architecture.iter().all(|it| version.settings.compatible_architectures.contains(it))
        };
        let versions = paging::sorted(cx.linked(layer).filter(suits), |version| paging::descending(version.number));
        versions.into_iter().map(|(key, version)| (key, reshape(&version.describe(cx)))).collect()
    }
}

/// That of one of the account's own layers, by the ARN of its version.
pub fn archive(cx: &Snapshot, arn: &str) -> Option<Archive> {
    Some(cx.by_arn::<LayerVersion>(arn).ok()?.archive)
}

/// The layers of a function. It may keep one that has been deleted, and one of another account is taken to exist.
pub fn attach(cx: &Snapshot, arns: &[String], before: &[api::Layer]) -> Result<Vec<api::Layer>> {
    cx.admit(FUNCTION_SETTINGS, check_list(cx, arns))?;
    let attach = |arn: &String| {
        if let Some(kept) = before.iter().find(|layer| layer.arn.as_ref() == Some(arn)) {
            return Ok(kept.clone());
        }
        let archive = archive(cx, arn);
        admit!(
            cx,
            LAMBDA_REFERENCE,
            archive.is_some() || cx.local_id(LayerVersion::KIND, arn).is_none(),
            code::INVALID,
            [Layers, LayerVersion::KIND.missing(arn)],
            "Layer version {arn} does not exist."
        );
        let code_size = Some(archive.map_or(0, |archive| archive.size.into()));
        Ok(api::Layer { arn: Some(arn.clone()), code_size, ..Default::default() })
    };
    arns.iter().map(attach).collect()
}

fn check_list(cx: &Snapshot, arns: &[String]) -> Result<()> {
    ensure!(arns.len() <= MOST_LAYERS, code::INVALID, [Layers], "Cannot reference more than {MOST_LAYERS} layers.");
    let mut by_layer = BTreeMap::new();
    for arn in arns.iter().filter(|arn| !arn.contains(":awslayer:")) {
        ensure!(
            Arn::parse(arn).is_none_or(|arn| arn.region == cx.region()),
            code::INVALID,
            [Layers, About::value(arn), About::Region],
            "Layers are not in the same region as the function. Layers are expected to be in region {}.",
            cx.region()
        );
        let layer = arn.rsplit_once(':').map(|(layer, _)| layer);
        if let Some(other) = by_layer.insert(layer, arn).filter(|other| *other != arn) {
            refuse!(
                code::INVALID,
                [Layers],
                "Two different versions of the same layer are not allowed to be referenced in the same function. {other} and {arn} are versions of the same layer."
            );
        }
    }
    Ok(())
}

pub fn publish_layer_version(
    tx: &mut Tx,
    input: api::PublishLayerVersionInput,
) -> Result<api::PublishLayerVersionOutput> {
    for name in &input.compatible_runtimes {
        runtime::admit_name(tx, name).map_err(|error| error.with_code(code::VALIDATION_EXCEPTION))?;
    }
    let archive = package::archive(tx, &reshape(&input.content))?;
    let layer = Id::new(tx.id_or_arn(Layer::KIND, &input.layer_name));
    let number = tx.find::<Layer>(&layer).map_or(0, |layer| layer.last_number) + 1;
    tx.put(Layer { name: layer.clone(), last_number: number });
    let settings = api::GetLayerVersionOutput {
        compatible_architectures: input.compatible_architectures,
        compatible_runtimes: input.compatible_runtimes,
        description: Some(input.description.unwrap_or_default()),
        license_info: input.license_info,
        created_date: stamp(tx),
        ..Default::default()
    };
    let id = Id::new(format!("{layer}:{number}"));
    let version = tx.put(LayerVersion { id, layer, number, archive, settings, grants: Grants::default() });
    Ok(reshape(&version.describe(tx)))
}

pub fn get_layer_version(cx: &Snapshot, input: api::GetLayerVersionInput) -> Result<api::GetLayerVersionOutput> {
    Ok(LayerVersion::at(cx, &input.layer_name, input.version_number)?.describe(cx))
}

pub fn list_layer_versions(cx: &Snapshot, input: api::ListLayerVersionsInput) -> Result<api::ListLayerVersionsOutput> {
    let layer = Id::new(cx.id_or_arn(Layer::KIND, &input.layer_name));
    let versions = LayerVersion::matching(cx, &layer, &input.compatible_runtime, &input.compatible_architecture);
    let (layer_versions, next_marker) = paging(input.max_items, input.marker).by_key(versions)?;
    Ok(api::ListLayerVersionsOutput { layer_versions, next_marker })
}

pub fn list_layers(cx: &Snapshot, input: api::ListLayersInput) -> Result<api::ListLayersOutput> {
    let paging = paging(input.max_items, input.marker);
    let layers = paging.records::<Layer>(cx).filter_map(|layer| {
        let versions =
            LayerVersion::matching(cx, &layer.name, &input.compatible_runtime, &input.compatible_architecture);
        let latest_matching_version = Some(versions.into_iter().next()?.1);
        Some((layer.name.to_string(), api::LayersListItem { latest_matching_version, ..layer.describe(cx) }))
    });
    let (layers, next_marker) = paging.by_key(layers)?;
    Ok(api::ListLayersOutput { layers, next_marker })
}

pub fn delete_layer_version(tx: &mut Tx, input: api::DeleteLayerVersionInput) -> Result<()> {
    match LayerVersion::at(tx, &input.layer_name, input.version_number) {
        Ok(version) => tx.delete(&version.id).map(drop),
        Err(error) if error.code() == code::RESOURCE_NOT_FOUND_EXCEPTION => Ok(()),
        Err(error) => Err(error),
    }
}

pub fn add_layer_version_permission(
    tx: &mut Tx,
    input: api::AddLayerVersionPermissionInput,
) -> Result<api::AddLayerVersionPermissionOutput> {
    let mut version = LayerVersion::at(tx, &input.layer_name, input.version_number)?;
    let mut statement = json!({
        "Sid": input.statement_id,
        "Effect": "Allow",
        "Principal": aws_principal(tx.scope().partition(), &input.principal),
        "Action": input.action,
        "Resource": tx.arn(&version.id),
    });
    if let Some(organization) = input.organization_id {
        admit!(
            tx,
            FUNCTION_SETTINGS,
            input.principal == "*",
            code::INVALID,
            [Principal, OrganizationId],
            "The principal should be * when organization id is provided."
        );
        statement["Condition"] = json!({"StringEquals": {"aws:PrincipalOrgID": organization}});
    }
    version.grants.add(tx, &statement, &input.revision_id, version.id.conflict())?;
    let revision_id = tx.put(version).grants.revision.clone();
    Ok(api::AddLayerVersionPermissionOutput { statement: Some(statement.to_string()), revision_id })
}

pub fn get_layer_version_policy(
    cx: &Snapshot,
    input: api::GetLayerVersionPolicyInput,
) -> Result<api::GetLayerVersionPolicyOutput> {
    let grants = LayerVersion::at(cx, &input.layer_name, input.version_number)?.grants;
    Ok(api::GetLayerVersionPolicyOutput { policy: Some(grants.document()?), revision_id: grants.revision })
}

pub fn remove_layer_version_permission(tx: &mut Tx, input: api::RemoveLayerVersionPermissionInput) -> Result<()> {
    let mut version = LayerVersion::at(tx, &input.layer_name, input.version_number)?;
    version.grants.remove(tx, &input.statement_id, &input.revision_id)?;
    tx.put(version);
    Ok(())
}
