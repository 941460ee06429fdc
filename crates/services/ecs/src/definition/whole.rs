//! The rules for a task definition as a whole, wherever it is to run.

use std::collections::BTreeSet;

use mocklord_core::prelude::*;
use mocklord_core::text::is_made_of;

use super::{container, ports, size};
use crate::api::{
    Compatibility, EFSAuthorizationConfigIAM as Iam, EFSTransitEncryption as Encryption, NetworkMode, Scope,
};
use crate::{api, code, encoded, is_name, repeated, text};

const MOST_CONTAINERS: usize = 10;
const MOST_BYTES: usize = 64 * 1024;

pub fn check(task: &api::TaskDefinition) -> Result<()> {
    check_roles(task)?;
    check_volumes(task)?;
    check_containers(task).map_err(|error| error.also_about(About::parameter("containerDefinitions")))?;
    size::check(task)?;
    let storage = task.ephemeral_storage.as_ref().and_then(|storage| storage.size_in_gi_b);
    ensure!(
        storage.is_none_or(|size| (21..=200).contains(&size)),
        code::INVALID,
        [sizeInGiB],
        "EphemeralStorage size should be at least 21 and at most 200"
    );
    ensure!(
        *task.mode() != NetworkMode::Awsvpc || !task.requires_compatibilities.contains(&Compatibility::External),
        code::CLIENT,
        [networkMode, requiresCompatibilities],
        "Tasks using the EXTERNAL launch type do not support the awsvpc network mode."
    );
    if let Some(proxy) = &task.proxy_configuration {
        let name = text(&proxy.container_name);
        ensure!(
            task.container(name).is_some(),
            code::CLIENT,
            [proxyConfiguration, containerDefinitions],
            "The proxy container '{name}' is not in the task definition."
        );
    }
    Ok(())
}

/// ECS does not look for them before a task starts.
fn check_roles(task: &api::TaskDefinition) -> Result<()> {
    for (parameter, role) in
        [("executionRoleArn", text(&task.execution_role_arn)), ("taskRoleArn", text(&task.task_role_arn))]
    {
        let is_role = known::ROLE.id_in(role).is_some() || is_made_of(role, "+=,.@_-/");
        ensure!(is_role, code::CLIENT, [About::parameter(parameter)], "Role is not valid: {role}");
    }
    Ok(())
}

fn check_containers(task: &api::TaskDefinition) -> Result<()> {
    let containers = &task.container_definitions;
    ensure!(!containers.is_empty(), code::CLIENT, [containerDefinitions], "Container list cannot be empty.");
    ensure!(
        containers.len() <= MOST_CONTAINERS,
        code::CLIENT,
        [containerDefinitions],
        "Too many containers. A task has up to {MOST_CONTAINERS}."
    );
    let length = encoded(containers).len();
    ensure!(
        length <= MOST_BYTES,
        code::CLIENT,
        [containerDefinitions],
        "Actual length: '{length}'. Max allowed length is '{MOST_BYTES}' bytes."
    );
    containers.iter().try_for_each(|it| container::check(task, it))?;
    if let Some(name) = repeated(containers.iter().map(|it| it.name())) {
        refuse!(code::CLIENT, [name], "Container names must be unique, and '{name}' is not.");
    }
    ensure!(
        containers.iter().any(|it| it.essential == Some(true)),
        code::CLIENT,
        [essential],
        "Task definition doesn't have any essential container."
    );
    ensure!(can_start(task), code::CLIENT, [dependsOn], "The container dependencies contain a cycle.");
    ports::check(task)
}

/// Whether there is an order in which no container waits for a later one.
fn can_start(task: &api::TaskDefinition) -> bool {
    let mut started = BTreeSet::new();
    let is_next = |started: &BTreeSet<&str>, it: &super::Container| {
        !started.contains(it.name()) && it.predecessors().all(|name| started.contains(name))
    };
    while let Some(next) = task.container_definitions.iter().find(|it| is_next(&started, it)) {
        started.insert(next.name());
    }
    started.len() == task.container_definitions.len()
}

fn check_volumes(task: &api::TaskDefinition) -> Result<()> {
    if let Some(name) = repeated(task.volumes.iter().map(|volume| text(&volume.name))) {
        refuse!(code::CLIENT, [volumes], "Duplicate volume name '{name}'.");
    }
    for volume in &task.volumes {
        let name = text(&volume.name);
        ensure!(
            is_name(name),
            code::CLIENT,
            [volumes, About::value(name)],
            "Volume.name contains invalid characters: '{name}'"
        );
        let sources = [
            volume.host.iter().any(|host| !text(&host.source_path).is_empty()),
            volume.docker_volume_configuration.is_some(),
            volume.efs_volume_configuration.is_some(),
            volume.fsx_windows_file_server_volume_configuration.is_some(),
            volume.configured_at_launch == Some(true),
        ];
        ensure!(
            sources.into_iter().filter(|&is_set| is_set).count() <= 1,
            code::CLIENT,
            [volumes],
            "The volume '{name}' can have only one type of volume configuration."
        );
        ensure!(
            volume
                .docker_volume_configuration
                .iter()
                .all(|it| it.autoprovision != Some(true) || it.scope == Some(Scope::Shared)),
            code::CLIENT,
            [autoprovision, scope],
            "The volume '{name}' can be provisioned automatically only if its scope is shared."
        );
        volume.efs_volume_configuration.iter().try_for_each(check_file_system)?;
    }
    Ok(())
}

fn check_file_system(volume: &api::EFSVolumeConfiguration) -> Result<()> {
    let authorization = volume.authorization_config.clone().unwrap_or_default();
    let has_access_point = !text(&authorization.access_point_id).is_empty();
    ensure!(
        volume.transit_encryption == Some(Encryption::Enabled)
            || (!has_access_point && authorization.iam != Some(Iam::Enabled)),
        code::CLIENT,
        [transitEncryption, authorizationConfig],
        "EFS IAM authorization and access points require TransitEncryption to be enabled."
    );
    ensure!(
        !has_access_point || matches!(text(&volume.root_directory), "" | "/"),
        code::CLIENT,
        [rootDirectory, accessPointId],
        "When using an EFS access point, the root directory must either be set to \"/\" or be omitted."
    );
    Ok(())
}
