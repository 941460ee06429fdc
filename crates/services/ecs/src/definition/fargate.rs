//! What Fargate asks of a task definition.

use mocklord_core::image::Repository;
use mocklord_core::prelude::*;

use super::{Container, size};
use crate::api::{CPUArchitecture, LogDriver, NetworkMode, PidMode, ResourceType};
use crate::{api, code, text};

const GIB: i64 = 1024;

/// Whether Fargate has a task of this many CPU units and MiB. The sizes are those of cfn-lint 1.64.
fn is_size(cpu: i64, memory: i64) -> bool {
    let in_steps =
        |least: i64, most: i64, step: i64| (least * GIB..=most * GIB).contains(&memory) && memory % (step * GIB) == 0;
    match cpu {
        256 => memory == 512 || in_steps(1, 2, 1),
        512 => in_steps(1, 4, 1),
        1024 => in_steps(2, 8, 1),
        2048 => in_steps(4, 16, 1),
        4096 => in_steps(8, 30, 1),
        8192 => in_steps(16, 60, 4),
        16_384 => in_steps(32, 120, 8),
        32_768 => [60 * GIB, 120 * GIB, 244 * GIB].contains(&memory),
        _ => false,
    }
}

pub fn check(task: &api::TaskDefinition) -> Result<()> {
    ensure!(
        *task.mode() == NetworkMode::Awsvpc,
        code::CLIENT,
        [networkMode, requiresCompatibilities],
        "Fargate only supports network mode 'awsvpc'."
    );
    check_size(task)?;
    let host_paths = task.volumes.iter().filter_map(|volume| volume.host.as_ref());
    let lacking = [
        ("placementConstraints", !task.placement_constraints.is_empty()),
        ("ipcMode", task.ipc_mode.is_some()),
        ("pidMode", task.pid_mode == Some(PidMode::Host)),
        ("sourcePath", host_paths.into_iter().any(|host| !text(&host.source_path).is_empty())),
        ("dockerVolumeConfiguration", task.volumes.iter().any(|volume| volume.docker_volume_configuration.is_some())),
    ];
    if let Some((setting, _)) = lacking.into_iter().find(|(_, is_set)| *is_set) {
        refuse!(
            code::CLIENT,
            [About::parameter(setting), requiresCompatibilities],
            "Fargate compatible task definitions do not support {setting}"
        );
    }
    task.container_definitions.iter().try_for_each(|container| {
        let checked = check_container(task, container).and_then(|()| check_logs(task, container));
        checked.map_err(|error| error.also_about(About::parameter("containerDefinitions")))
    })
}

fn check_size(task: &api::TaskDefinition) -> Result<()> {
    let undefined = |name| {
        error!(
            code::CLIENT,
            [About::parameter(name), requiresCompatibilities],
            "Fargate requires that '{name}' be defined at the task level."
        )
    };
    let cpu = size::cpu(task)?.ok_or_else(|| undefined("cpu"))?;
    let memory = size::memory(task)?.ok_or_else(|| undefined("memory"))?;
    ensure!(
        is_size(cpu, memory),
        code::CLIENT,
        [cpu, memory],
        "No Fargate configuration exists for given values: {cpu} CPU, {memory} memory. See the Amazon ECS documentation for the valid values."
    );
    let is_arm = task.runtime_platform.iter().any(|platform| platform.cpu_architecture == Some(CPUArchitecture::Arm64));
    ensure!(
        !task.is_for_windows() || ((1024..=4096).contains(&cpu) && !is_arm),
        code::CLIENT,
        [cpu, operatingSystemFamily, cpuArchitecture],
        "No Fargate configuration exists for given values: Windows takes 1 to 4 vCPUs of X86_64."
    );
    Ok(())
}

fn check_container(task: &api::TaskDefinition, container: &Container) -> Result<()> {
    ensure!(
        container.privileged != Some(true),
        code::CLIENT,
        [privileged],
        "Fargate requires that the privileged setting be 'false' at the container level."
    );
    ensure!(
        task.has_execution_role() || Repository::of_image(text(&container.image)).is_none(),
        code::CLIENT,
        [executionRoleArn, image],
        "Fargate requires task definition to have execution role ARN to support ECR images."
    );
    ensure!(
        container.stop_timeout <= Some(120),
        code::CLIENT,
        [stopTimeout],
        "Tasks using the Fargate launch type must have a container stop timeout of less than 120 seconds."
    );
    let linux = container.linux_parameters.clone().unwrap_or_default();
    let mut added = linux.capabilities.iter().flat_map(|capabilities| capabilities.add.iter().flatten());
    if let Some(capability) = added.find(|capability| *capability != "SYS_PTRACE") {
        refuse!(code::CLIENT, [capabilities], "{capability} is not allowed on Fargate.");
    }
    let lacking = [
        ("devices", linux.devices.iter().flatten().next().is_some()),
        ("sharedMemorySize", linux.shared_memory_size > Some(0)),
        ("maxSwap", linux.max_swap > Some(0)),
        ("swappiness", linux.swappiness > Some(0)),
        ("dockerSecurityOptions", !container.docker_security_options.is_empty()),
        ("resourceRequirements", container.resource_requirements.iter().any(|it| it.r#type == Some(ResourceType::Gpu))),
    ];
    match lacking.into_iter().find(|(_, is_set)| *is_set) {
        Some((setting, _)) => refuse!(
            code::CLIENT,
            [About::parameter(setting)],
            "Fargate compatible task definitions do not support {setting}"
        ),
        None => Ok(()),
    }
}

fn check_logs(task: &api::TaskDefinition, container: &Container) -> Result<()> {
    let router_options = container.firelens_configuration.iter().flat_map(|router| &router.options);
    ensure!(
        router_options.filter_map(|options| options.get("config-file-type")).all(|kind| kind != "s3"),
        code::CLIENT,
        [firelensConfiguration],
        "Fargate launch type does not support FirelensConfiguration config file from 's3'"
    );
    let Some(logs @ api::LogConfiguration { log_driver: Some(driver), .. }) = &container.log_configuration else {
        return Ok(());
    };
    ensure!(
        matches!(driver, LogDriver::Awslogs | LogDriver::Splunk | LogDriver::Awsfirelens),
        code::CLIENT,
        [logDriver],
        "{driver} is not a valid log driver for Fargate. Must be one of [awslogs, splunk, awsfirelens]"
    );
    if *driver == LogDriver::Awslogs {
        ensure!(
            task.has_execution_role(),
            code::CLIENT,
            [executionRoleArn, logDriver],
            "Fargate requires task definition to have execution role ARN to support log driver awslogs."
        );
        ensure!(
            logs.has("awslogs-stream-prefix"),
            code::CLIENT,
            [options],
            "Fargate requires log configuration options to include awslogs-stream-prefix if log driver is 'awslogs'."
        );
    }
    Ok(())
}
