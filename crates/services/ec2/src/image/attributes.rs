//! What can change about an image once it is made.

use super::Image;
use crate::account::Settings;
use crate::prelude::*;
use crate::sharing::{Grantees, Shared};
use crate::snapshot::EbsSnapshot;
use crate::volume::encryption;

fn change(tx: &mut Tx, id: &str, change: impl FnOnce(&mut api::Image)) -> Result<Arc<Image>> {
    let mut image = Image::edit_own(tx, id)?;
    change(&mut image.details);
    Ok(tx.put(image))
}

pub fn describe_image_attribute(
    cx: &Snapshot,
    input: api::DescribeImageAttributeInput,
) -> Result<api::DescribeImageAttributeOutput> {
    use api::ImageAttributeName as Name;
    let Image { id, details, shared_with } = Arc::unwrap_or_clone(Image::visible(cx, &input.image_id)?);
    ensure!(details.owner_id == cx.owner(), code::AUTH_FAILURE, [ImageId], "Not authorized for image:{id}");
    let value = |value| Some(api::AttributeValue { value });
    let mut output = api::DescribeImageAttributeOutput { image_id: id.shown(), ..Default::default() };
    match input.attribute {
        Name::BlockDeviceMapping => output.block_device_mappings = details.block_device_mappings,
        Name::BootMode => output.boot_mode = value(details.boot_mode.and_then(text)),
        Name::DeregistrationProtection => output.deregistration_protection = value(details.deregistration_protection),
        Name::Description => output.description = value(details.description),
        Name::ImdsSupport => output.imds_support = value(details.imds_support.and_then(text)),
        Name::Kernel => output.kernel_id = value(details.kernel_id),
        Name::LastLaunchedTime => output.last_launched_time = value(details.last_launched_time),
        Name::LaunchPermission => output.launch_permissions = shared_with.permissions().collect(),
        Name::ProductCodes => output.product_codes = details.product_codes,
        Name::Ramdisk => output.ramdisk_id = value(details.ramdisk_id),
        Name::SriovNetSupport => output.sriov_net_support = value(details.sriov_net_support),
        Name::TpmSupport => output.tpm_support = value(details.tpm_support.and_then(text)),
        Name::UefiData => output.uefi_data = value(None),
        Name::Unlisted(name) => refuse!(code::INVALID_REQUEST, [Attribute], "The attribute '{name}' is not valid"),
    }
    Ok(output)
}

pub fn modify_image_attribute(tx: &mut Tx, input: api::ModifyImageAttributeInput) -> Result<()> {
    let mut image = Image::edit_own(tx, &input.image_id)?;
    let value = |name: &str, own: Option<api::AttributeValue>| {
        own.map(|it| it.value).or_else(|| (input.attribute.as_deref() == Some(name)).then(|| input.value.clone()))
    };
    set(&mut image.details.description, value("description", input.description));
    set(
        &mut image.details.imds_support,
        value("imdsSupport", input.imds_support).map(|it| it.as_deref().map(Into::into)),
    );
    let was_public = image.shared_with.is_public();
    image.shared_with.change(
        input.launch_permission.unwrap_or_default(),
        input.operation_type,
        input.user_ids,
        &input.user_groups,
    )?;
    admit!(
        tx,
        rules::PUBLIC_SHARING,
        !Settings::of(tx).blocks_public_images || was_public || !image.shared_with.is_public(),
        code::OPERATION_NOT_PERMITTED,
        [LaunchPermission, About::Account],
        "You can't publicly share this image because block public access for AMIs is enabled for this account."
    );
    admit_shareable(tx, &image)?;
    tx.put(image);
    Ok(())
}

fn admit_shareable(cx: &Snapshot, image: &Image) -> Result<()> {
    let is_shared = image.shared_with.permissions().next().is_some();
    for key in image.snapshots().filter_map(|id| cx.find::<EbsSnapshot>(&id)?.key.clone()) {
        admit!(
            cx,
            rules::EBS_ENCRYPTION,
            !image.shared_with.is_public(),
            code::UNSUPPORTED_OPERATION,
            [LaunchPermission, ImageId],
            "Encrypted snapshots can't be shared publicly. Specify another snapshot."
        );
        admit!(
            cx,
            rules::EBS_ENCRYPTION,
            !is_shared || !encryption::is_aws_key(cx, &key),
            code::INVALID_PARAMETER,
            [LaunchPermission, ImageId],
            "Snapshots encrypted with the AWS Managed CMK can't be shared. Specify another snapshot."
        );
    }
    Ok(())
}

pub fn reset_image_attribute(tx: &mut Tx, input: api::ResetImageAttributeInput) -> Result<()> {
    ensure!(
        input.attribute == api::ResetImageAttributeName::LaunchPermission,
        code::INVALID_PARAMETER_VALUE,
        [Attribute],
        "The attribute {} cannot be reset.",
        input.attribute
    );
    tx.put(Image { shared_with: Grantees::default(), ..Image::edit_own(tx, &input.image_id)? });
    Ok(())
}

pub fn enable_image_deprecation(
    tx: &mut Tx,
    input: api::EnableImageDeprecationInput,
) -> Result<api::EnableImageDeprecationOutput> {
    change(tx, &input.image_id, |image| image.deprecation_time = text(input.deprecate_at))?;
    // AWS rounds the time to the nearest minute.
    admit!(
        tx,
        general_rules::PARAMETER_VALUE,
        input.deprecate_at + std::time::Duration::from_mins(1) >= tx.now(),
        code::INVALID_PARAMETER_VALUE,
        [DeprecateAt],
        "The deprecation time {} is in the past.",
        input.deprecate_at
    );
    Ok(api::EnableImageDeprecationOutput { r#return: Some(true) })
}

pub fn disable_image_deprecation(
    tx: &mut Tx,
    input: api::DisableImageDeprecationInput,
) -> Result<api::DisableImageDeprecationOutput> {
    change(tx, &input.image_id, |image| image.deprecation_time = None)?;
    Ok(api::DisableImageDeprecationOutput { r#return: Some(true) })
}

pub fn enable_image_deregistration_protection(
    tx: &mut Tx,
    input: api::EnableImageDeregistrationProtectionInput,
) -> Result<api::EnableImageDeregistrationProtectionOutput> {
    let state = if input.with_cooldown == Some(true) { "enabled-with-cooldown" } else { "enabled-without-cooldown" };
    change(tx, &input.image_id, |image| image.deregistration_protection = text(state))?;
    Ok(api::EnableImageDeregistrationProtectionOutput { r#return: text(state) })
}

pub fn disable_image_deregistration_protection(
    tx: &mut Tx,
    input: api::DisableImageDeregistrationProtectionInput,
) -> Result<api::DisableImageDeregistrationProtectionOutput> {
    let image = change(tx, &input.image_id, |image| image.deregistration_protection = text("disabled"))?;
    Ok(api::DisableImageDeregistrationProtectionOutput { r#return: image.details.deregistration_protection.clone() })
}
