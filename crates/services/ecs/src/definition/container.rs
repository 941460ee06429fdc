//! The rules for each container of a task definition.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::text::is_made_of;

use super::{Container, logs};
use crate::api::ContainerCondition as Condition;
use crate::{api, code, is_name, repeated, text};

impl Container {
    /// Those of its environment and of its log driver.
    pub fn all_secrets(&self) -> impl Iterator<Item = &api::Secret> {
        self.secrets.iter().chain(self.log_configuration.iter().flat_map(|logs| logs.secrets()))
    }

    /// The names of the containers that have to start before it.
    pub fn predecessors(&self) -> impl Iterator<Item = &str> {
        let linked = self.links.iter().filter_map(|link| link.split(':').next());
        let lenders = self.volumes_from.iter().map(|from| text(&from.source_container));
        self.depends_on.iter().map(|it| text(&it.container_name)).chain(linked).chain(lenders)
    }
}

pub fn check(task: &api::TaskDefinition, container: &Container) -> Result<()> {
    let name = container.name();
    ensure!(!name.is_empty(), code::CLIENT, [name], "Container.name should not be null or empty.");
    ensure!(
        is_name(name),
        code::CLIENT,
        [name, About::value(name)],
        "Container.name contains invalid characters: '{name}'"
    );
    check_image(text(&container.image))?;
    check_environment(container)?;
    check_secrets(task, container)?;
    check_references(task, container)?;
    check_bounds(container)?;
    container.log_configuration.iter().try_for_each(|it| logs::check(task, it))
}

fn check_image(image: &str) -> Result<()> {
    ensure!(!image.is_empty(), code::CLIENT, [image], "Container.image should not be null or empty.");
    ensure!(
        !image.starts_with([':', '@']),
        code::CLIENT,
        [image],
        "Container.image repository should not be null or empty."
    );
    ensure!(
        is_made_of(image, "-_:./#@+"),
        code::CLIENT,
        [image],
        "Container.image contains invalid characters: '{image}'"
    );
    let name = image.split('@').next().unwrap_or_default();
    ensure!(name.len() <= 255, code::CLIENT, [image], "Container.image repository should be 255 characters or less.");
    Ok(())
}

fn check_environment(container: &Container) -> Result<()> {
    let variables = || container.environment.iter().map(|variable| text(&variable.name));
    let secrets = || container.secrets.iter().map(|secret| text(&secret.name));
    ensure!(
        variables().all(|name| !name.trim().is_empty()),
        code::CLIENT,
        [environment],
        "Environment variable name cannot be null or blank."
    );
    if let Some(name) = repeated(secrets()) {
        refuse!(code::CLIENT, [secrets], "Duplicate secret names found: {name}. Each secret name must be unique.");
    }
    if let Some(name) = secrets().find(|name| variables().any(|variable| variable == *name)) {
        refuse!(
            code::CLIENT,
            [secrets, environment],
            "The secret name must be unique and not shared with any new or existing environment variables set on the container, such as '{name}'."
        );
    }
    ensure!(
        container.environment_files.len() <= 10,
        code::CLIENT,
        [environmentFiles],
        "A container can have up to 10 environment files."
    );
    for file in container.environment_files.iter().map(|file| text(&file.value)) {
        let is_object = Arn::parse(file).is_some_and(|arn| arn.service == "s3" && arn.resource.contains('/'));
        ensure!(is_object, code::CLIENT, [environmentFiles], "Invalid arn syntax for the environment file '{file}'.");
        ensure!(
            file.ends_with(".env"),
            code::CLIENT,
            [environmentFiles],
            "The environment file '{file}' must have a .env file extension."
        );
    }
    Ok(())
}

fn check_secrets(task: &api::TaskDefinition, container: &Container) -> Result<()> {
    for secret in container.all_secrets() {
        let (name, source) = (text(&secret.name), text(&secret.value_from));
        ensure!(!name.is_empty(), code::CLIENT, [secrets], "The secret name cannot be null or blank.");
        let is_source = match Arn::parse(source) {
            Some(arn) => matches!(arn.service, "ssm" | "secretsmanager"),
            // A parameter's name may end in a version or a label.
            None => (1..=2048).contains(&source.len()) && is_made_of(source, "_.-/:"),
        };
        // What stands there in place of a name may well be the secret itself.
        ensure!(
            is_source,
            code::CLIENT,
            [valueFrom],
            "The Systems Manager parameter name specified for secret {name} is invalid. The parameter name can be up to 2048 characters and include the following letters and symbols: a-zA-Z0-9_.-"
        );
    }
    let fetched = [
        ("container secrets", container.all_secrets().next().is_some()),
        ("repository credentials", container.repository_credentials.is_some()),
    ];
    match fetched.into_iter().find(|(_, is_set)| *is_set && !task.has_execution_role()) {
        Some((what, _)) => refuse!(
            code::CLIENT,
            [executionRoleArn],
            "When you are specifying {what}, you must also specify a value for 'executionRoleArn'."
        ),
        None => Ok(()),
    }
}

fn check_references(task: &api::TaskDefinition, container: &Container) -> Result<()> {
    for name in container.mount_points.iter().map(|point| text(&point.source_volume)) {
        let exists = task.volumes.iter().any(|volume| text(&volume.name) == name);
        ensure!(exists, code::CLIENT, [sourceVolume, volumes], "Unknown volume '{name}'.");
    }
    if let Some(name) = container.predecessors().find(|name| task.container(name).is_none()) {
        refuse!(
            code::CLIENT,
            [dependsOn, links, volumesFrom],
            "Cannot depend on container '{name}' because it does not exist."
        );
    }
    for dependency in &container.depends_on {
        let Some(other) = task.container(text(&dependency.container_name)) else { continue };
        match dependency.condition {
            Some(Condition::Complete | Condition::Success) => ensure!(
                other.essential == Some(false),
                code::CLIENT,
                [dependsOn, essential],
                "A dependency container with SUCCESS or COMPLETE condition cannot be an essential container."
            ),
            Some(Condition::Healthy) => ensure!(
                other.health_check.is_some(),
                code::CLIENT,
                [dependsOn, healthCheck],
                "A dependency container with HEALTHY condition must have health check configured."
            ),
            _ => {}
        }
    }
    Ok(())
}

fn check_bounds(container: &Container) -> Result<()> {
    let name = container.name();
    let health = container.health_check.as_ref();
    ensure!(
        health.is_none_or(|check| !check.command.is_empty()),
        code::CLIENT,
        [healthCheck],
        "You must specify a health check command for container '{name}'"
    );
    let bounded = [
        ("cpu", container.cpu, 0..=196_608),
        ("interval", health.and_then(|check| check.interval), 5..=300),
        ("timeout", health.and_then(|check| check.timeout), 2..=120),
        ("retries", health.and_then(|check| check.retries), 1..=10),
        ("startPeriod", health.and_then(|check| check.start_period), 0..=300),
        ("restartAttemptPeriod", container.restart_policy.as_ref().and_then(|it| it.restart_attempt_period), 60..=1800),
        ("swappiness", container.linux_parameters.as_ref().and_then(|linux| linux.swappiness), 0..=100),
    ];
    for (setting, value, bounds) in bounded {
        ensure!(
            value.is_none_or(|value| bounds.contains(&value)),
            code::CLIENT,
            [About::parameter(setting)],
            "Invalid '{setting}' setting for container '{name}'. It must be between {} and {}.",
            bounds.start(),
            bounds.end()
        );
    }
    Ok(())
}
