//! Images, as their manifests name them. No layer is stored or looked for.

use std::collections::BTreeSet;

use data_encoding::HEXLOWER;
use mocklord_core::prelude::*;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::api::{ImageFailureCode, ImageIdentifier, TagStatus};
use super::repository::Repository;
use super::{api, code, paging};

/// As `repository:tag`.
const TAG: Alias<Image> = Alias::new("image-tag");

#[derive(Debug, Clone)]
pub struct Image {
    /// As `repository@digest`.
    id: Id<Self>,
    repository: Id<Repository>,
    digest: String,
    tags: BTreeSet<String>,
    media_type: Option<String>,
    size: i64,
    pushed: Timestamp,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    media_type: Option<String>,
    #[serde(default)]
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Layer {
    #[serde(default)]
    size: i64,
}

impl Resource for Image {
    const KIND: &Kind =
        &Kind::new("ecr:image", code::IMAGE_NOT_FOUND_EXCEPTION, "The image '{}' does not exist within the repository")
            .without_arn()
            .terraform(&[])
            .holds_data()
            .labelled("container-image");

    type Description = api::ImageDetail;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::ImageDetail {
        api::ImageDetail {
            registry_id: cx.owner(),
            repository_name: self.repository.shown(),
            image_digest: Some(self.digest.clone()),
            image_tags: self.tags.iter().cloned().collect(),
            image_manifest_media_type: self.media_type.clone(),
            image_size_in_bytes: Some(self.size),
            image_pushed_at: Some(self.pushed),
            image_status: Some(api::ImageStatus::Active),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.repository);
        self.tags.iter().for_each(|tag| links.alias(&TAG, format_args!("{}:{tag}", self.repository)));
    }
}

impl Image {
    fn tagged(cx: &Snapshot, repository: &Repository, tag: &str) -> Option<Arc<Self>> {
        cx.find_by(&TAG, format_args!("{}:{tag}", repository.name))
    }

    fn identified(cx: &Snapshot, repository: &Repository, wanted: &ImageIdentifier) -> Result<Arc<Self>> {
        let image = match (&wanted.image_tag, &wanted.image_digest) {
            (Some(tag), digest) => {
                Self::tagged(cx, repository, tag).filter(|it| digest.iter().all(|digest| *digest == it.digest))
            }
            (None, digest) => digest.as_ref().and_then(|digest| cx.find(format!("{}@{digest}", repository.name))),
        };
        let reference = wanted.image_tag.as_deref().or(wanted.image_digest.as_deref());
        image.ok_or_else(|| Self::KIND.not_found(reference.unwrap_or_default()))
    }

    fn has_status(&self, status: Option<&TagStatus>) -> bool {
        match status {
            Some(TagStatus::Tagged) => !self.tags.is_empty(),
            Some(TagStatus::Untagged) => self.tags.is_empty(),
            _ => true,
        }
    }

    fn identifier(&self, tag: Option<&String>) -> ImageIdentifier {
        ImageIdentifier { image_digest: Some(self.digest.clone()), image_tag: tag.cloned() }
    }

    /// One for each tag, or else one without.
    fn identifiers(&self) -> Vec<ImageIdentifier> {
        let tags = self.tags.iter().map(Some).chain(self.tags.is_empty().then_some(None));
        tags.map(|tag| self.identifier(tag)).collect()
    }
}

/// Takes a tag from the image that has it, for another.
fn release(tx: &mut Tx, repository: &Repository, tag: &str) -> Result<()> {
    let Some(holder) = Image::tagged(tx, repository, tag) else { return Ok(()) };
    ensure!(
        repository.lets_move(tag),
        code::IMAGE_TAG_ALREADY_EXISTS_EXCEPTION,
        [imageTag, holder.id.conflict()],
        "The image tag '{tag}' already exists in the '{}' repository and cannot be overwritten because the tag is immutable.",
        repository.name
    );
    tx.update::<Image>(&holder.id, |holder| holder.tags.retain(|own| own != tag)).map(drop)
}

pub fn put_image(tx: &mut Tx, input: api::PutImageInput) -> Result<api::PutImageOutput> {
    let repository = Repository::named(tx, &input.registry_id, &input.repository_name)?;
    let manifest: Manifest = serde_json::from_str(&input.image_manifest).map_err(|_| {
        error!(
            code::INVALID,
            [imageManifest],
            "Invalid parameter at 'ImageManifest' failed to satisfy constraint: 'Invalid JSON syntax'"
        )
    })?;
    let digest = format!("sha256:{}", HEXLOWER.encode(&Sha256::digest(&input.image_manifest)));
    ensure!(
        input.image_digest.iter().all(|given| *given == digest),
        code::IMAGE_DIGEST_DOES_NOT_MATCH_EXCEPTION,
        [imageDigest, imageManifest],
        "The digest that was given is not that of the manifest, which is '{digest}'"
    );
    let id = Id::<Image>::new(format!("{}@{digest}", repository.name));
    let old = tx.find::<Image>(&id).map(Arc::unwrap_or_clone);
    ensure!(
        old.as_ref().is_none_or(|old| input.image_tag.as_ref().is_some_and(|tag| !old.tags.contains(tag))),
        code::IMAGE_ALREADY_EXISTS_EXCEPTION,
        [imageTag, id.conflict()],
        "Image with digest '{digest}' already exists in the repository with name '{}'",
        repository.name
    );
    let mut image = old.unwrap_or_else(|| Image {
        id,
        repository: repository.name.clone(),
        digest,
        tags: BTreeSet::new(),
        media_type: input.image_manifest_media_type.or(manifest.media_type),
        size: manifest.layers.iter().fold(0, |size, layer| layer.size.saturating_add(size)),
        pushed: tx.now(),
    });
    if let Some(tag) = &input.image_tag {
        release(tx, &repository, tag)?;
        image.tags.insert(tag.clone());
    }
    let image = tx.put(image);
    let image = api::Image {
        image_id: Some(image.identifier(input.image_tag.as_ref())),
        image_manifest: Some(input.image_manifest),
        image_manifest_media_type: image.media_type.clone(),
        registry_id: tx.owner(),
        repository_name: Some(input.repository_name),
    };
    Ok(api::PutImageOutput { image: Some(image) })
}

pub fn describe_images(cx: &Snapshot, input: api::DescribeImagesInput) -> Result<api::DescribeImagesOutput> {
    let repository = Repository::named(cx, &input.registry_id, &input.repository_name)?;
    let named = input.image_ids.iter().map(|wanted| Image::identified(cx, &repository, wanted));
    let named = named.collect::<Result<Vec<_>>>()?;
    let paging = paging(input.max_results, input.next_token);
    let images = if named.is_empty() { paging.linked(cx, &repository.name) } else { paging::in_order(named) };
    let status = input.filter.and_then(|filter| filter.tag_status);
    let (image_details, next_token) = paging.described(cx, images.filter(|image| image.has_status(status.as_ref())))?;
    Ok(api::DescribeImagesOutput { image_details, next_token })
}

pub fn list_images(cx: &Snapshot, input: api::ListImagesInput) -> Result<api::ListImagesOutput> {
    let repository = Repository::named(cx, &input.registry_id, &input.repository_name)?;
    let paging = paging(input.max_results, input.next_token);
    let status = input.filter.and_then(|filter| filter.tag_status);
    let images = paging.linked::<Image, _>(cx, &repository.name).filter(|image| image.has_status(status.as_ref()));
    let (images, next_token) = paging.by_id(images)?;
    Ok(api::ListImagesOutput { image_ids: images.iter().flat_map(|image| image.identifiers()).collect(), next_token })
}

/// A tag is taken off, and the image goes with its last one.
pub fn batch_delete_image(tx: &mut Tx, input: api::BatchDeleteImageInput) -> Result<api::BatchDeleteImageOutput> {
    let repository = Repository::named(tx, &input.registry_id, &input.repository_name)?;
    let mut output = api::BatchDeleteImageOutput::default();
    for wanted in input.image_ids {
        match (Image::identified(tx, &repository, &wanted), &wanted.image_tag) {
            (Ok(image), Some(tag)) if image.tags.len() > 1 => {
                tx.update::<Image>(&image.id, |image| image.tags.retain(|own| own != tag))?;
                output.image_ids.push(image.identifier(Some(tag)));
            }
            (Ok(image), _) => output.image_ids.extend(tx.delete::<Image>(&image.id)?.identifiers()),
            (Err(_), _) => output.failures.push(api::ImageFailure {
                failure_code: Some(ImageFailureCode::ImageNotFound),
                failure_reason: Some("Requested image not found".into()),
                image_id: Some(wanted),
            }),
        }
    }
    Ok(output)
}
