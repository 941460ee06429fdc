//! Stops, starts and terminates instances.

use super::{Instance, State, compatibility, network};
use crate::capacity_reservation::CapacityReservation;
use crate::interface::Interface;
use crate::prelude::*;
use crate::spot::SpotRequest;
use crate::volume::Volume;

/// Brings each instance into the state, with `work` for those that are not in it yet.
fn change_state(
    tx: &mut Tx,
    ids: &[String],
    goal: State,
    work: impl Fn(&mut Tx, &mut Instance) -> Result<()>,
) -> Result<Vec<api::InstanceStateChange>> {
    ensure!(!ids.is_empty(), code::INVALID_PARAMETER_COMBINATION, [InstanceIds], "No instances specified");
    Instance::ensure_known(tx, ids)?;
    let changes = ids.iter().map(|id| {
        let mut instance = tx.edit::<Instance>(id)?;
        let previous_state = instance.shown_state(tx);
        if instance.state != goal {
            ensure!(
                instance.state != State::Terminated,
                code::INCORRECT_INSTANCE_STATE,
                [InstanceIds],
                "The instance '{id}' is not in a state from which it can be started or stopped."
            );
            if goal != State::Terminated {
                tx.admit_settled(&instance.id, code::INCORRECT_INSTANCE_STATE)?;
            }
            instance.capacity_reservation = None;
            work(tx, &mut instance)?;
            instance = Instance { state: goal, changed: tx.now(), ..instance };
            tx.put(instance.clone());
            tx.begin(&instance.id, goal.transitional());
            tx.announce(&instance.id)?;
        }
        Ok(api::InstanceStateChange { instance_id: text(id), previous_state, current_state: instance.shown_state(tx) })
    });
    changes.collect()
}

fn protected(instance: &Instance, verb: &str, attribute: &str) -> Error {
    error!(
        code::OPERATION_NOT_PERMITTED,
        [InstanceIds, About::parameter(attribute)],
        "The instance '{}' may not be {verb}. Modify its '{attribute}' instance attribute and try again.",
        instance.id
    )
}

pub fn start_instances(tx: &mut Tx, input: api::StartInstancesInput) -> Result<api::StartInstancesOutput> {
    let starting_instances = change_state(tx, &input.instance_ids, State::Running, |tx, instance| {
        let root = instance.source_image.root_device_name.as_deref().unwrap_or_default();
        admit!(
            tx,
            rules::INSTANCE_STATE,
            instance.volumes(tx).iter().any(|(_, it)| it.device == root),
            code::INVALID_PARAMETER_VALUE,
            [InstanceIds],
            "Invalid value '{}' for instanceId. Instance does not have a volume attached at root ({root})",
            instance.id
        );
        compatibility::admit(tx, instance)?;
        instance.ensure_capacity(tx)?;
        instance.launched = tx.now();
        instance.capacity_reservation = CapacityReservation::for_instance(tx, instance)?;
        network::give_public_address(tx, instance)
    })?;
    Ok(api::StartInstancesOutput { starting_instances })
}

pub fn stop_instances(tx: &mut Tx, input: api::StopInstancesInput) -> Result<api::StopInstancesOutput> {
    let stopping_instances = change_state(tx, &input.instance_ids, State::Stopped, |tx, instance| {
        if instance.is_stop_protected {
            return Err(protected(instance, "stopped", "disableApiStop"));
        }
        let id = &instance.id;
        let is_one_time = instance
            .spot_request
            .as_ref()
            .and_then(|id| tx.find::<SpotRequest>(id))
            .is_some_and(|request| !request.is_persistent());
        admit!(
            tx,
            rules::INSTANCE_STATE,
            !is_one_time,
            code::UNSUPPORTED_OPERATION,
            [InstanceIds, SpotInstanceType],
            "You can't stop the Spot Instance '{id}' because it is associated with a one-time Spot Instance request. \
             You can only stop Spot Instances associated with persistent Spot Instance requests."
        );
        admit!(
            tx,
            rules::INSTANCE_FEATURES,
            input.hibernate != Some(true) || instance.can_hibernate,
            code::UNSUPPORTED_HIBERNATION_CONFIGURATION,
            [Hibernate, HibernationOptions],
            "The instance '{id}' was not enabled for hibernation at launch."
        );
        if let Some(interface) = instance.primary_interface(tx) {
            tx.update::<Interface>(&interface.id, |interface| interface.public_address = None)?;
        }
        Ok(())
    })?;
    Ok(api::StopInstancesOutput { stopping_instances })
}

pub fn reboot_instances(tx: &mut Tx, input: api::RebootInstancesInput) -> Result<()> {
    for id in &input.instance_ids {
        let is_stopped = tx.get::<Instance>(id)?.state == State::Stopped;
        admit!(
            tx,
            rules::INSTANCE_STATE,
            !is_stopped,
            code::INCORRECT_STATE,
            [InstanceIds],
            "Cannot reboot instance {id} that is currently in stopped state."
        );
    }
    Ok(())
}

pub fn terminate_instances(tx: &mut Tx, input: api::TerminateInstancesInput) -> Result<api::TerminateInstancesOutput> {
    let terminating_instances = change_state(tx, &input.instance_ids, State::Terminated, |tx, instance| {
        if instance.is_termination_protected {
            return Err(protected(instance, "terminated", "disableApiTermination"));
        }
        if instance.is_stop_protected {
            return Err(protected(instance, "terminated", "disableApiStop"));
        }
        instance.profile = None;
        if let Some(request) = &instance.spot_request {
            SpotRequest::close_on_termination(tx, request)?;
        }
        release_parts(tx, instance)
    })?;
    Ok(api::TerminateInstancesOutput { terminating_instances })
}

/// Deletes the interfaces and volumes that go with an instance, and detaches the others.
fn release_parts(tx: &mut Tx, instance: &Instance) -> Result<()> {
    for interface in instance.interfaces(tx) {
        if interface.attachment.as_ref().is_some_and(|it| it.goes_with_instance) {
            Interface::remove(tx, &interface.id)?;
        } else {
            tx.update::<Interface>(&interface.id, |it| (it.attachment, it.public_address) = (None, None))?;
        }
    }
    for (volume, attachment) in instance.volumes(tx) {
        let volume =
            tx.update::<Volume>(&volume.id, |volume| volume.attachments.retain(|it| it.instance != instance.id))?;
        if attachment.goes_with_instance && volume.attachments.is_empty() {
            tx.delete::<Volume>(&volume.id)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_public_address_lasts_while_the_instance_runs() {
        let network = Network::start();
        let (aws, instance) = (&network.aws, network.instance(json!({"SubnetId": null})));
        let (ids, first) = (json!({"InstanceIds": [instance]}), network.shown(&instance)["PublicIpAddress"].take());
        assert_eq!(aws.ok("StopInstances", ids.clone())["StoppingInstances"][0]["CurrentState"]["Name"], "stopping");
        assert!(first.is_string() && network.shown(&instance)["PublicIpAddress"].is_null());
        aws.ok("StartInstances", ids.clone());
        let second = network.shown(&instance)["PublicIpAddress"].take();
        assert!(second.is_string() && second != first);
        aws.ok("TerminateInstances", ids.clone());
        aws.refused("StartInstances", ids, "IncorrectInstanceState");
    }

    #[test]
    fn an_instance_holds_its_subnet_until_it_is_terminated() {
        let network = Network::start();
        let (aws, instance) = (&network.aws, network.instance(json!({"DisableApiStop": true})));
        aws.refused("StopInstances", json!({"InstanceIds": [instance]}), "OperationNotPermitted");
        aws.refused("DeleteSubnet", json!({"SubnetId": network.subnet}), "DependencyViolation");
        aws.ok(
            "ModifyInstanceAttribute",
            json!({"InstanceId": instance, "Attribute": "disableApiStop", "Value": "false"}),
        );
        aws.ok("TerminateInstances", json!({"InstanceIds": [instance]}));
        aws.ok("DeleteSubnet", json!({"SubnetId": network.subnet}));
    }
}
