//! Joins network interfaces to instances.

use super::Interface;
use crate::cidr::Family;
use crate::instance::Instance;
use crate::prelude::*;

const ATTACHMENT: Alias<Interface> = Alias::new("network-interface-attachment");

#[derive(Debug, Clone)]
pub struct Attachment {
    pub id: String,
    pub instance: Id<Instance>,
    pub slot: Slot,
    pub goes_with_instance: bool,
    time: Timestamp,
}

/// Where in its instance an interface is. The default is that of the primary interface.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub card: i32,
    pub device: i32,
}

impl Attachment {
    pub(super) fn link(&self, links: &mut Links) {
        links.alias(&ATTACHMENT, &self.id);
        links.mentions(&self.instance);
    }

    pub(super) fn shown(&self, cx: &Snapshot) -> api::NetworkInterfaceAttachment {
        api::NetworkInterfaceAttachment {
            attachment_id: text(&self.id),
            instance_id: self.instance.shown(),
            instance_owner_id: cx.owner(),
            device_index: Some(self.slot.device),
            network_card_index: Some(self.slot.card),
            delete_on_termination: Some(self.goes_with_instance),
            attach_time: Some(self.time),
            status: Some(api::AttachmentStatus::Attached),
            ..Default::default()
        }
    }
}

impl Interface {
    pub fn slot(&self) -> Option<Slot> {
        self.attachment.as_ref().map(|attachment| attachment.slot)
    }

    /// Attaches it to a stored instance, and saves it.
    pub fn attach(
        mut self,
        tx: &mut Tx,
        instance: &Instance,
        slot: Slot,
        goes_with_instance: bool,
    ) -> Result<Arc<Self>> {
        ensure!(
            self.attachment.is_none() && self.requester.is_none(),
            code::INVALID_NETWORK_INTERFACE_IN_USE,
            [NetworkInterfaceId],
            "Interface: [{}] in use.",
            self.id
        );
        admit!(
            tx,
            rules::SAME_NETWORK,
            self.zone.name == instance.zone.name,
            code::INVALID_PARAMETER_COMBINATION,
            [NetworkInterfaceId, InstanceId, SubnetId, AvailabilityZone],
            "You may not attach a network interface to an instance if they are not in the same availability zone"
        );
        let others = instance.interfaces(tx);
        ensure!(
            slot.device >= 0 && slot.card >= 0,
            code::INVALID_PARAMETER_VALUE,
            [DeviceIndex, NetworkCardIndex],
            "Invalid device index '{}'.",
            slot.device
        );
        ensure!(
            others.iter().all(|other| other.slot() != Some(slot)),
            code::INVALID_PARAMETER_VALUE,
            [DeviceIndex, NetworkCardIndex, InstanceId],
            "Instance '{}' already has an interface attached at device index '{}'.",
            instance.id,
            slot.device
        );
        if let Some(facts) = instance.type_facts(tx) {
            admit!(
                tx,
                rules::INSTANCE_FEATURES,
                facts.efa || !self.kind.as_str().starts_with("efa"),
                code::INVALID_PARAMETER_VALUE,
                [InterfaceType, InstanceType, InstanceId],
                "EFA interfaces are not supported on {}",
                facts.name
            );
            admit!(
                tx,
                rules::INSTANCE_FEATURES,
                others.len() < facts.max_interfaces as usize,
                code::ATTACHMENT_LIMIT_EXCEEDED,
                [InstanceType, InstanceId],
                "Interface count {} exceeds the limit for {}",
                others.len() + 1,
                facts.name
            );
        }
        let id = tx.new_alias_id(&ATTACHMENT, "eni-attach")?;
        self.attachment =
            Some(Attachment { id, instance: instance.id.clone(), slot, goes_with_instance, time: tx.now() });
        admit_addresses(tx, &self)?;
        self.save(tx)
    }
}

/// An instance type allows each interface only so many addresses.
pub(super) fn admit_addresses(cx: &Snapshot, interface: &Interface) -> Result<()> {
    let instance = interface.attachment.as_ref().and_then(|attachment| cx.find::<Instance>(&attachment.instance));
    let Some(facts) = instance.and_then(|instance| instance.type_facts(cx)) else { return Ok(()) };
    for (family, most) in [(Family::V4, facts.ipv4_per_interface), (Family::V6, facts.ipv6_per_interface)] {
        let count = interface.held.iter().filter(|&&block| family.has(block)).count();
        admit!(
            cx,
            rules::INSTANCE_FEATURES,
            count <= most as usize,
            code::PRIVATE_IP_ADDRESS_LIMIT_EXCEEDED,
            [InstanceType, PrivateIpAddresses, SecondaryPrivateIpAddressCount, Ipv6AddressCount],
            "Number of private addresses will exceed limit: {} allows {most} {family} addresses for each interface.",
            facts.name
        );
    }
    Ok(())
}

pub(super) fn not_found(id: &str) -> Error {
    error!(code::INVALID_ATTACHMENT_ID_NOT_FOUND, [AttachmentId], "The attachment ID '{id}' does not exist")
}

pub fn attach_network_interface(
    tx: &mut Tx,
    input: api::AttachNetworkInterfaceInput,
) -> Result<api::AttachNetworkInterfaceOutput> {
    let instance = Instance::live(tx, &input.instance_id)?;
    tx.admit_settled(&instance.id, code::INCORRECT_STATE)?;
    let slot = Slot { card: input.network_card_index.unwrap_or(0), device: input.device_index };
    let interface = tx.edit::<Interface>(&input.network_interface_id)?.attach(tx, &instance, slot, false)?;
    Ok(api::AttachNetworkInterfaceOutput {
        attachment_id: interface.attachment.as_ref().and_then(|it| text(&it.id)),
        network_card_index: Some(slot.card),
    })
}

pub fn detach_network_interface(tx: &mut Tx, input: api::DetachNetworkInterfaceInput) -> Result<()> {
    let id = &input.attachment_id;
    ensure!(
        !id.starts_with("ela-attach-"),
        code::OPERATION_NOT_PERMITTED,
        [AttachmentId, Interface::KIND.conflict(&id.replacen("ela-attach", "eni", 1))],
        "You are not allowed to manage 'ela-attach' attachments."
    );
    let interface = tx.find_by(&ATTACHMENT, id).ok_or_else(|| not_found(id))?;
    ensure!(
        interface.slot() != Some(Slot::default()),
        code::OPERATION_NOT_PERMITTED,
        [AttachmentId],
        "The network interface at device index 0 and networkCard index 0 cannot be detached."
    );
    tx.update::<Interface>(&interface.id, |interface| interface.attachment = None)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_instance_takes_interfaces_of_its_zone_up_to_its_limit() {
        let network = Network::start();
        let (aws, instance) = (&network.aws, network.instance(json!({})));
        let attach = |subnet: &Json, index: i32| {
            let interface = &aws.ok(
                "CreateNetworkInterface",
                json!({
                    "SubnetId": subnet
                }),
            )["NetworkInterface"]["NetworkInterfaceId"];
            json!({"InstanceId": instance, "NetworkInterfaceId": interface, "DeviceIndex": index})
        };
        let elsewhere = network.add_subnet("10.0.2.0/24", "us-east-1b");
        aws.refused("AttachNetworkInterface", attach(&elsewhere, 1), "InvalidParameterCombination");
        aws.refused("AttachNetworkInterface", attach(&network.subnet, 0), "InvalidParameterValue");
        aws.ok("AttachNetworkInterface", attach(&network.subnet, 1));
        aws.refused("AttachNetworkInterface", attach(&network.subnet, 2), "AttachmentLimitExceeded");

        let primary = &network.shown(&instance)["NetworkInterfaces"][0];
        aws.refused(
            "DetachNetworkInterface",
            json!({"AttachmentId": primary["Attachment"]["AttachmentId"]}),
            "OperationNotPermitted",
        );
        let more = json!({"NetworkInterfaceId": primary["NetworkInterfaceId"], "SecondaryPrivateIpAddressCount": 2});
        aws.refused("AssignPrivateIpAddresses", more, "PrivateIpAddressLimitExceeded");
    }
}
