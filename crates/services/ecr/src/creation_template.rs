//! The templates for repositories that ECR would create by itself.

use mocklord_core::prelude::*;
use mocklord_wire::model::layered;

use super::api::{EncryptionType, ImageTagMutability as Mutability};
use super::repository::{admit_exclusions, admit_policy};
use super::{api, code, lifecycle, paging};

#[derive(Debug, Clone)]
pub struct Template {
    prefix: Id<Self>,
    settings: api::RepositoryCreationTemplate,
}

impl Resource for Template {
    const KIND: &Kind = &Kind::new(
        "ecr:repository-creation-template",
        code::TEMPLATE_NOT_FOUND_EXCEPTION,
        "The repository creation template with prefix '{}' does not exist in the registry",
    )
    .without_arn()
    .terraform(&["aws_ecr_repository_creation_template"])
    .holds_no_data();

    type Description = api::RepositoryCreationTemplate;

    fn id(&self) -> &Id<Self> {
        &self.prefix
    }

    fn describe(&self, _: &Snapshot) -> api::RepositoryCreationTemplate {
        self.settings.clone()
    }
}

fn save(tx: &mut Tx, mut settings: api::RepositoryCreationTemplate) -> Result<Option<api::RepositoryCreationTemplate>> {
    settings.updated_at = Some(tx.now());
    settings.encryption_configuration.get_or_insert_default().encryption_type.get_or_insert(EncryptionType::Aes256);
    let mutability = settings.image_tag_mutability.get_or_insert(Mutability::Mutable);
    admit_exclusions(tx, mutability, &settings.image_tag_mutability_exclusion_filters)?;
    settings.lifecycle_policy.iter().filter(|text| !text.is_empty()).try_for_each(|text| lifecycle::admit(tx, text))?;
    settings.repository_policy.iter().filter(|text| !text.is_empty()).try_for_each(|text| admit_policy(tx, text))?;
    let prefix = Id::new(settings.prefix.as_deref().unwrap_or_default());
    Ok(Some(tx.put(Template { prefix, settings }).describe(tx)))
}

pub fn create_repository_creation_template(
    tx: &mut Tx,
    input: api::CreateRepositoryCreationTemplateInput,
) -> Result<api::CreateRepositoryCreationTemplateOutput> {
    let prefix = input.prefix.as_deref().unwrap_or_default();
    ensure!(
        tx.find::<Template>(prefix).is_none(),
        code::TEMPLATE_ALREADY_EXISTS_EXCEPTION,
        [prefix, Template::KIND.conflict(prefix)],
        "A repository creation template with prefix '{prefix}' already exists in the registry"
    );
    let new = api::RepositoryCreationTemplate { created_at: Some(tx.now()), ..Default::default() };
    let repository_creation_template = save(tx, layered(&[&new, &input]))?;
    Ok(api::CreateRepositoryCreationTemplateOutput { registry_id: tx.owner(), repository_creation_template })
}

pub fn update_repository_creation_template(
    tx: &mut Tx,
    input: api::UpdateRepositoryCreationTemplateInput,
) -> Result<api::UpdateRepositoryCreationTemplateOutput> {
    let mut old = tx.edit::<Template>(input.prefix.as_deref().unwrap_or_default())?.settings;
    if matches!(input.image_tag_mutability, Some(Mutability::Mutable | Mutability::Immutable)) {
        old.image_tag_mutability_exclusion_filters.clear();
    }
    let repository_creation_template = save(tx, layered(&[&old, &input]))?;
    Ok(api::UpdateRepositoryCreationTemplateOutput { registry_id: tx.owner(), repository_creation_template })
}

pub fn describe_repository_creation_templates(
    cx: &Snapshot,
    input: api::DescribeRepositoryCreationTemplatesInput,
) -> Result<api::DescribeRepositoryCreationTemplatesOutput> {
    let named = input.prefixes.iter().map(|prefix| cx.get::<Template>(prefix)).collect::<Result<Vec<_>>>()?;
    let paging = paging(input.max_results, input.next_token);
    let (repository_creation_templates, next_token) = paging.described(cx, paging.named_or_all(cx, named))?;
    Ok(api::DescribeRepositoryCreationTemplatesOutput {
        registry_id: cx.owner(),
        repository_creation_templates,
        next_token,
    })
}

pub fn delete_repository_creation_template(
    tx: &mut Tx,
    input: api::DeleteRepositoryCreationTemplateInput,
) -> Result<api::DeleteRepositoryCreationTemplateOutput> {
    let repository_creation_template = Some(tx.delete::<Template>(&input.prefix)?.describe(tx));
    Ok(api::DeleteRepositoryCreationTemplateOutput { registry_id: tx.owner(), repository_creation_template })
}
