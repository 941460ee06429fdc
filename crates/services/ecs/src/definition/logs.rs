//! Where a container's output goes.

use mocklord_core::prelude::*;

use crate::api::{LogConfiguration, LogDriver};
use crate::{api, code, text};

/// Those of Docker's driver, and ECS's prefix.
const AWSLOGS_OPTIONS: [&str; 13] = [
    "awslogs-create-group",
    "awslogs-create-stream",
    "awslogs-datetime-format",
    "awslogs-endpoint",
    "awslogs-force-flush-interval-seconds",
    "awslogs-format",
    "awslogs-group",
    "awslogs-max-buffered-events",
    "awslogs-multiline-pattern",
    "awslogs-region",
    "awslogs-stream-prefix",
    "max-buffer-size",
    "mode",
];

impl LogConfiguration {
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.as_ref()?.get(name).map(String::as_str)
    }

    pub fn secrets(&self) -> impl Iterator<Item = &api::Secret> {
        self.secret_options.iter().flatten()
    }

    /// Whether it sets the option, openly or as a secret.
    pub fn has(&self, name: &str) -> bool {
        self.option(name).is_some() || self.secrets().any(|secret| text(&secret.name) == name)
    }
}

pub fn check(task: &api::TaskDefinition, logs: &LogConfiguration) -> Result<()> {
    let Some(driver) = &logs.log_driver else { return Ok(()) };
    let required: &[&str] = match driver {
        LogDriver::Awslogs => &["awslogs-region", "awslogs-group"],
        LogDriver::Splunk => &["splunk-url", "splunk-token"],
        _ => &[],
    };
    let missing = Vec::from_iter(required.iter().copied().filter(|name| !logs.has(name)));
    ensure!(
        missing.is_empty(),
        code::CLIENT,
        [options],
        "Log driver {driver} requires options: {}",
        missing.join(", ")
    );
    ensure!(
        *driver != LogDriver::Awsfirelens
            || task.container_definitions.iter().any(|it| it.firelens_configuration.is_some()),
        code::CLIENT,
        [logDriver, firelensConfiguration],
        "When awsfirelens log driver is specified in log configuration, a firelens configuration object must be configured for one of the containers."
    );
    if *driver == LogDriver::Awslogs { check_awslogs(logs) } else { Ok(()) }
}

fn check_awslogs(logs: &LogConfiguration) -> Result<()> {
    let mut names = logs.options.iter().flat_map(|options| options.keys());
    if let Some(name) = names.find(|name| !AWSLOGS_OPTIONS.contains(&name.as_str())) {
        refuse!(code::CLIENT, [options], "Log driver awslogs disallows options: {name}");
    }
    for name in ["awslogs-group", "awslogs-region"] {
        ensure!(
            logs.option(name) != Some(""),
            code::CLIENT,
            [options],
            "Log driver awslogs option '{name}' should not be null or empty."
        );
    }
    ensure!(
        logs.option("awslogs-group").is_none_or(|group| mocklord_core::text::is_made_of(group, "_-/.#")),
        code::CLIENT,
        [options],
        "Log driver awslogs option 'awslogs-group' contains invalid characters."
    );
    ensure!(
        logs.option("awslogs-create-group") != Some("false"),
        code::CLIENT,
        [options],
        "Log driver awslogs option 'awslogs-create-group' should only be set to 'true', else omit option."
    );
    Ok(())
}
