//! An API's documentation: its parts, and the versions that stages show.

use super::api::{self, DocumentationPartType};
use super::patch::Paths;
use super::{DocumentationPart, DocumentationVersion, RestApi, Stage, paging};
use crate::prelude::*;
use crate::record::scoped;

const LOCATION: Alias<DocumentationPart> = Alias::new("location");

impl Settings for api::DocumentationPart {
    const KIND: &Kind = &Kind::new(
        "apigateway:documentation-part",
        code::NOT_FOUND,
        "Invalid Documentation part identifier specified: {}",
    )
    .arn("apigateway:{region}::/restapis/*/documentation/parts/{id}")
    .terraform(&["aws_api_gateway_documentation_part"])
    .holds_no_data();

    type Owner = Id<RestApi>;

    fn admit(part: &DocumentationPart, cx: &Snapshot) -> Result<()> {
        if let Some(other) = part.rival(cx, &LOCATION, &part.place()) {
            refuse!(
                code::CONFLICT,
                [location, other.id.conflict()],
                "Documentation part already exists for the specified location: {}",
                part.place()
            );
        }
        let is_json = serde_json::from_str::<serde_json::Value>(part.properties.or_empty()).is_ok();
        require!(cx, SETTINGS, is_json, [properties], "Invalid documentation part properties: they must be JSON");
        Ok(())
    }

    fn show(part: &mut DocumentationPart, _: &Snapshot) {
        part.settings.id = part.id.shown();
    }

    fn links(part: &DocumentationPart, links: &mut Links) {
        links.alias(&LOCATION, scoped(&part.owner, &part.place()));
    }
}

impl DocumentationPart {
    fn place(&self) -> String {
        let api::DocumentationPartLocation { method, name, path, status_code, r#type } =
            self.location.clone().unwrap_or_default();
        let kind = r#type.as_ref().map_or("", DocumentationPartType::as_str);
        [kind, path.or_empty(), method.or_empty(), status_code.or_empty(), name.or_empty()].join(" ")
    }
}

pub fn create_documentation_part(
    tx: &mut Tx,
    input: api::CreateDocumentationPartInput,
) -> Result<api::DocumentationPart> {
    let settings =
        api::DocumentationPart { id: None, location: Some(input.location), properties: Some(input.properties) };
    DocumentationPart::new_in(tx, &input.rest_api_id, settings)?.save(tx)
}

pub fn get_documentation_part(cx: &Snapshot, input: api::GetDocumentationPartInput) -> Result<api::DocumentationPart> {
    Ok(DocumentationPart::at(cx, &input.rest_api_id, &input.documentation_part_id)?.describe(cx))
}

pub fn get_documentation_parts(
    cx: &Snapshot,
    input: api::GetDocumentationPartsInput,
) -> Result<api::GetDocumentationPartsOutput> {
    let (api, paging) = (cx.get::<RestApi>(&input.rest_api_id)?, paging(input.limit, input.position));
    let is_wanted = |location: &api::DocumentationPartLocation| {
        (input.r#type.is_none() || input.r#type == location.r#type)
            && (input.path.is_none() || input.path == location.path)
            && location.name.or_empty().contains(input.name_query.or_empty())
    };
    let parts = paging.linked::<DocumentationPart, _>(cx, &api.id).filter(|part| part.location.iter().any(is_wanted));
    let (items, position) = paging.described(cx, parts)?;
    Ok(api::GetDocumentationPartsOutput { items, position })
}

pub fn update_documentation_part(
    tx: &mut Tx,
    input: api::UpdateDocumentationPartInput,
) -> Result<api::DocumentationPart> {
    const PATHS: Paths = Paths::replacing("properties");
    DocumentationPart::at(tx, &input.rest_api_id, &input.documentation_part_id)?.patch(
        tx,
        &PATHS,
        &input.patch_operations,
    )
}

pub fn delete_documentation_part(tx: &mut Tx, input: api::DeleteDocumentationPartInput) -> Result<()> {
    DocumentationPart::at(tx, &input.rest_api_id, &input.documentation_part_id)?.delete(tx)
}

impl Settings for api::DocumentationVersion {
    const KIND: &Kind =
        &Kind::new("apigateway:documentation-version", code::NOT_FOUND, "Invalid Documentation version specified: {}")
            .without_arn()
            .terraform(&["aws_api_gateway_documentation_version"])
            .holds_no_data();

    type Owner = Id<RestApi>;
}

impl DocumentationVersion {
    pub fn called(cx: &Snapshot, api: &str, version: &str) -> Result<Self> {
        Self::at(cx, api, &format!("{api}/{version}"))
    }
}

pub fn create_documentation_version(
    tx: &mut Tx,
    input: api::CreateDocumentationVersionInput,
) -> Result<api::DocumentationVersion> {
    let (owner, name) = (tx.get::<RestApi>(&input.rest_api_id)?.id.clone(), input.documentation_version);
    let id = Id::new(scoped(&owner, &name));
    let settings = api::DocumentationVersion {
        created_date: Some(tx.now()),
        description: input.description,
        version: Some(name.clone()),
    };
    let version = DocumentationVersion { id, owner, settings };
    ensure!(
        version.stored(tx).is_none(),
        code::CONFLICT,
        [version.id.conflict()],
        "Documentation version {name} already exists"
    );
    let shown = version.save(tx)?;
    if let Some(stage) = input.stage_name.given() {
        let mut stage = Stage::called(tx, &input.rest_api_id, stage)?;
        stage.documentation_version = Some(name);
        stage.save(tx)?;
    }
    Ok(shown)
}

pub fn get_documentation_version(
    cx: &Snapshot,
    input: api::GetDocumentationVersionInput,
) -> Result<api::DocumentationVersion> {
    Ok(DocumentationVersion::called(cx, &input.rest_api_id, &input.documentation_version)?.describe(cx))
}

pub fn get_documentation_versions(
    cx: &Snapshot,
    input: api::GetDocumentationVersionsInput,
) -> Result<api::GetDocumentationVersionsOutput> {
    let (items, position) = DocumentationVersion::page(cx, &input.rest_api_id, &paging(input.limit, input.position))?;
    Ok(api::GetDocumentationVersionsOutput { items, position })
}

pub fn update_documentation_version(
    tx: &mut Tx,
    input: api::UpdateDocumentationVersionInput,
) -> Result<api::DocumentationVersion> {
    let version = DocumentationVersion::called(tx, &input.rest_api_id, &input.documentation_version)?;
    version.patch(tx, &Paths::replacing("description"), &input.patch_operations)
}

pub fn delete_documentation_version(tx: &mut Tx, input: api::DeleteDocumentationVersionInput) -> Result<()> {
    let version = DocumentationVersion::called(tx, &input.rest_api_id, &input.documentation_version)?;
    for stage in Stage::all_in(tx, &version.owner) {
        require!(
            tx,
            PARTS,
            stage.documentation_version != version.version,
            [stage.id.conflict()],
            "Cannot delete documentation version because there are API Stages associated with it."
        );
    }
    version.delete(tx)
}
