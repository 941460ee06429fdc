//! Machine images: a user's own, those that others share, and the public ones of the catalog.

pub mod attributes;
pub mod create;
pub mod unknown;

use mocklord_catalog::{self as catalog, Platform};
use mocklord_core::ids::Entropy;

use super::prelude::*;
use super::sharing::{self, Grantees, Shared};
use super::snapshot::EbsSnapshot;

const NAME: Alias<Image> = Alias::new("image-name");

#[derive(Debug, Clone)]
pub struct Image {
    pub id: Id<Self>,
    /// As it is shown, but for its ID, tags and launch permissions.
    pub details: api::Image,
    shared_with: Grantees,
}

impl From<catalog::Image> for Image {
    fn from(image: catalog::Image) -> Self {
        let root = api::EbsBlockDevice {
            snapshot_id: text(&image.root_snapshot.id),
            volume_size: image.root_snapshot.size_gib.try_into().ok(),
            volume_type: Some(image.root_snapshot.volume_type.as_str().into()),
            delete_on_termination: Some(true),
            encrypted: Some(false),
            ..Default::default()
        };
        let details = api::Image {
            image_location: Some(image.location()),
            name: Some(image.name),
            description: image.description,
            owner_id: Some(image.owner_id),
            image_owner_alias: image.owner_alias,
            creation_date: Some(image.creation_date),
            architecture: Some(image.architecture.as_str().into()),
            virtualization_type: Some(image.virtualization_type.as_str().into()),
            root_device_type: Some(image.root_device_type.as_str().into()),
            boot_mode: image.boot_mode.map(|mode| mode.as_str().into()),
            ena_support: Some(image.ena_support),
            sriov_net_support: text("simple"),
            imds_support: image.imds_v2.then_some(api::ImdsSupportValues::V20),
            ..bootable(image.platform, &image.root_device_name, root)
        };
        Self {
            id: Id::new(image.id),
            details,
            shared_with: if image.public { Grantees::everyone() } else { Grantees::default() },
        }
    }
}

/// The least that an instance can be launched from.
pub fn bootable(platform: Platform, root_device: &str, root: api::EbsBlockDevice) -> api::Image {
    api::Image {
        architecture: Some(api::ArchitectureValues::X8664),
        virtualization_type: Some(api::VirtualizationType::Hvm),
        ena_support: Some(true),
        // The model spells it with a capital, and AWS does not.
        platform: (platform == Platform::Windows).then(|| api::PlatformValues::Unlisted("windows".into())),
        platform_details: text(platform.details()),
        usage_operation: text(platform.usage_operation()),
        root_device_type: Some(api::DeviceType::Ebs),
        root_device_name: text(root_device),
        block_device_mappings: vec![api::BlockDeviceMapping {
            device_name: text(root_device),
            ebs: Some(root),
            ..Default::default()
        }],
        ..Default::default()
    }
}

/// The members of an image that its instances, and the images made of those, inherit.
pub fn source_image(image: &api::Image) -> api::Image {
    let image = image.clone();
    api::Image {
        architecture: image.architecture,
        block_device_mappings: image.block_device_mappings,
        boot_mode: image.boot_mode,
        ena_support: image.ena_support,
        imds_support: image.imds_support,
        kernel_id: image.kernel_id,
        ramdisk_id: image.ramdisk_id,
        platform: image.platform,
        platform_details: image.platform_details,
        root_device_name: image.root_device_name,
        root_device_type: image.root_device_type,
        sriov_net_support: image.sriov_net_support,
        tpm_support: image.tpm_support,
        usage_operation: image.usage_operation,
        virtualization_type: image.virtualization_type,
        ..Default::default()
    }
}

impl Resource for Image {
    const KIND: &Kind = &Kind::new("ec2:image", code::INVALID_AMIID_NOT_FOUND, "The image id '[{}]' does not exist")
        .arn("ec2:{region}::image/{id}")
        .terraform(&["aws_ami", "aws_ami_copy", "aws_ami_from_instance", "aws_ami_launch_permission"])
        .holds_no_data()
        .assumed(&crate::assume::IMAGE)
        .takes_seconds(180)
        .prefix("ami")
        .malformed(code::INVALID_AMIID_MALFORMED);

    id_and_description!(api::Image);

    fn describe(&self, cx: &Snapshot) -> api::Image {
        api::Image {
            image_id: self.id.shown(),
            state: cx.state_of(&self.id, api::ImageState::Available),
            image_type: Some(api::ImageTypeValues::Machine),
            hypervisor: Some(api::HypervisorType::Xen),
            public: Some(self.shared_with.is_public()),
            tags: super::lending::own_tags(cx, &self.id),
            ..self.details.clone()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("LaunchPermissions", &Vec::from_iter(self.shared_with.permissions()));
    }

    fn links(&self, links: &mut Links) {
        self.details.name.iter().for_each(|name| links.alias(&NAME, name));
        self.snapshots().for_each(|snapshot| links.holds(&snapshot));
    }
}

impl Filterable for Image {
    const FILTERS: Filters<api::Image> = filters! {
        tags: tags;
        "architecture" => architecture,
        "block-device-mapping.delete-on-termination" => block_device_mappings.ebs.delete_on_termination,
        "block-device-mapping.device-name" => block_device_mappings.device_name,
        "block-device-mapping.encrypted" => block_device_mappings.ebs.encrypted,
        "block-device-mapping.snapshot-id" => block_device_mappings.ebs.snapshot_id,
        "block-device-mapping.volume-size" => block_device_mappings.ebs.volume_size,
        "block-device-mapping.volume-type" => block_device_mappings.ebs.volume_type,
        "boot-mode" => boot_mode,
        "creation-date" => creation_date,
        "description" => description,
        "ena-support" => ena_support,
        "free-tier-eligible" => free_tier_eligible,
        "hypervisor" => hypervisor,
        "image-allowed" => image_allowed,
        "image-id" => image_id,
        "image-type" => image_type,
        "imds-support" => imds_support,
        "is-public" => public,
        "kernel-id" => kernel_id,
        "manifest-location" => image_location,
        "name" => name,
        "owner-alias" => image_owner_alias,
        "owner-id" => owner_id,
        "platform" => platform,
        "platform-details" => platform_details,
        "product-code" => product_codes.product_code_id,
        "product-code.type" => product_codes.product_code_type,
        "ramdisk-id" => ramdisk_id,
        "root-device-name" => root_device_name,
        "root-device-type" => root_device_type,
        "source-image-id" => source_image_id,
        "source-image-region" => source_image_region,
        "source-instance-id" => source_instance_id,
        "sriov-net-support" => sriov_net_support,
        "state" => state,
        "state-reason-code" => state_reason.code,
        "state-reason-message" => state_reason.message,
        "tpm-support" => tpm_support,
        "usage-operation" => usage_operation,
        "virtualization-type" => virtualization_type,
    };
}

impl Shared for Image {
    fn shared_with(&self) -> &Grantees {
        &self.shared_with
    }

    fn published(cx: &Snapshot, id: Option<&str>) -> Vec<Self> {
        let images = match id {
            Some(id) => Vec::from_iter(cx.catalog().image(cx.region(), id)),
            None => cx.catalog().images(cx.region()),
        };
        images.into_iter().map(Self::from).collect()
    }
}

impl Image {
    fn snapshots(&self) -> impl Iterator<Item = Id<EbsSnapshot>> {
        self.details
            .block_device_mappings
            .iter()
            .filter_map(|mapping| Some(Id::new(mapping.ebs.as_ref()?.snapshot_id.as_ref()?)))
    }
}

pub fn describe_images(cx: &Snapshot, input: api::DescribeImagesInput) -> Result<api::DescribeImagesOutput> {
    let (owners, users) = (&input.owners, &input.executable_users);
    let find =
        |id: &str| Image::visible(cx, id).or_else(|error| unknown::placeholder(cx, id).map(Arc::new).ok_or(error));
    ensure_not_many_unknown(Image::KIND, &input.image_ids, |id| find(id).is_ok(), "The image ids '[{}]' do not exist")?;
    let paging = paging_without_ids(cx, "imageIdsSet", &input.image_ids, input.max_results, input.next_token)?;
    let named: Vec<_> = input.image_ids.iter().map(|id| find(id)).collect::<Result<_>>()?;
    let images =
        if named.is_empty() { Image::all_visible(cx, &[], &paging)? } else { mocklord_core::paging::in_order(named) };
    let images = images.filter(|image| {
        let is_owner = |name: &String| {
            image.details.owner_id == Some(sharing::account(cx, name))
                || image.details.image_owner_alias.as_ref() == Some(name)
        };
        (owners.is_empty() || owners.iter().any(is_owner))
            && (users.is_empty() || users.iter().any(|user| image.shared_with.has(cx, user)))
    });
    let (images, next_token) = describe_these(cx, Box::new(images), &input.filters, paging)?;
    Ok(api::DescribeImagesOutput { images, next_token })
}

pub fn deregister_image(tx: &mut Tx, input: api::DeregisterImageInput) -> Result<api::DeregisterImageOutput> {
    let image = Image::edit_own(tx, &input.image_id)?;
    let is_protected = image.details.deregistration_protection.as_ref().is_some_and(|it| it.starts_with("enabled"));
    ensure!(
        !is_protected,
        code::OPERATION_NOT_PERMITTED,
        [ImageId],
        "The image {} cannot be deregistered while deregistration protection is enabled.",
        image.id
    );
    tx.delete::<Image>(&image.id)?;
    unknown::note_deregistered(tx, &image.id);
    let results = image.snapshots().filter(|_| input.delete_associated_snapshots == Some(true)).map(|id| {
        let code = tx
            .delete::<EbsSnapshot>(&id)
            .map_or(api::SnapshotReturnCodes::Skipped, |_| api::SnapshotReturnCodes::Success);
        api::DeleteSnapshotReturnCode { snapshot_id: id.shown(), return_code: Some(code) }
    });
    Ok(api::DeregisterImageOutput { delete_snapshot_results: results.collect(), r#return: Some(true) })
}

/// The image that an SSM parameter names.
pub fn resolve(cx: &Snapshot, parameter: &str) -> Result<Id<Image>> {
    let value = cx.view::<views::ParameterText>(parameter).map(|text| text.0);
    let value = value.ok_or_else(|| {
        error!(
            code::SSM_INVALID_PARAMETER,
            [ImageId, known::PARAMETER.missing(parameter)],
            "The following SSM parameters are not valid: {parameter}"
        )
    });
    Ok(Id::new(
        cx.admit(general_rules::SSM_REFERENCE, value)?
            .unwrap_or_else(|| Entropy::keyed(&[parameter.as_bytes()]).id("ami")),
    ))
}
