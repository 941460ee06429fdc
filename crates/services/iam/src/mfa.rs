//! Virtual MFA devices. None is ever enabled for a user.

use mocklord_core::prelude::*;
use mocklord_core::tagging::listed;
use mocklord_core::text::UPPER_BASE32;
use mocklord_wire::model::Blob;

use super::entity::{Entity, entity_tags, paging};
use super::user::User;
use super::{TAGS, api, code};

#[derive(Debug, Clone)]
pub struct Device {
    serial: Id<Self>,
}

impl Resource for Device {
    const KIND: &Kind =
        &Kind::new("iam:mfa", code::NO_SUCH_ENTITY, "VirtualMFADevice with serial number {} doesn't exist.")
            .arn("iam::{account}:mfa/*")
            .terraform(&["aws_iam_virtual_mfa_device"])
            .holds_no_data()
            .global();

    type Description = api::VirtualMFADevice;

    fn id(&self) -> &Id<Self> {
        &self.serial
    }

    fn describe(&self, cx: &Snapshot) -> api::VirtualMFADevice {
        api::VirtualMFADevice {
            serial_number: self.serial.shown(),
            tags: listed(&cx.tags(&self.serial)),
            ..Default::default()
        }
    }
}

pub fn create_virtual_mfa_device(
    tx: &mut Tx,
    input: api::CreateVirtualMFADeviceInput,
) -> Result<api::CreateVirtualMFADeviceOutput> {
    let serial =
        Id::new(Entity::arn::<Device>(tx, &input.virtual_mfa_device_name, input.path.as_deref().unwrap_or("/"))?);
    ensure!(
        tx.find::<Device>(&serial).is_none(),
        code::ENTITY_ALREADY_EXISTS,
        [VirtualMFADeviceName, Path],
        "MFADevice entity at the same path and name already exists."
    );
    let tags = TAGS.requested(tx, &input.tags)?;
    let seed = Blob(tx.secret_entropy("seed").text(UPPER_BASE32, 64).into_bytes());
    let device = tx.create(Device { serial }, tags).describe(tx);
    Ok(api::CreateVirtualMFADeviceOutput {
        virtual_mfa_device: Some(api::VirtualMFADevice { base32_string_seed: Some(seed), ..device }),
    })
}

pub fn list_virtual_mfa_devices(
    cx: &Snapshot,
    input: api::ListVirtualMFADevicesInput,
) -> Result<api::ListVirtualMFADevicesOutput> {
    let paging = paging(input.max_items, input.marker);
    let devices =
        paging.records::<Device>(cx).filter(|_| input.assignment_status != Some(api::AssignmentStatusType::Assigned));
    let (virtual_mfa_devices, marker) = paging.described(cx, devices)?;
    Ok(api::ListVirtualMFADevicesOutput { virtual_mfa_devices, is_truncated: Some(marker.is_some()), marker })
}

pub fn list_mfa_devices(cx: &Snapshot, input: api::ListMFADevicesInput) -> Result<api::ListMFADevicesOutput> {
    input.user_name.map(|name| cx.get::<User>(name)).transpose()?;
    Ok(api::ListMFADevicesOutput { is_truncated: Some(false), ..Default::default() })
}

pub fn delete_virtual_mfa_device(tx: &mut Tx, input: api::DeleteVirtualMFADeviceInput) -> Result<()> {
    tx.delete::<Device>(&input.serial_number)?;
    Ok(())
}

entity_tags! {
    Device.serial_number:
    tag_mfa_device(TagMFADeviceInput),
    untag_mfa_device(UntagMFADeviceInput),
    list_mfa_device_tags(ListMFADeviceTagsInput) -> ListMFADeviceTagsOutput,
}
