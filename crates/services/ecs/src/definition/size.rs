//! The processor and the memory of a task, and its containers' shares of them.

use mocklord_core::prelude::*;

use super::Container;
use crate::{api, code, text};

/// In 1024ths of the unit, which a number without it counts already.
fn amount(text: &str, unit: &str) -> Option<i64> {
    let amount = match text.to_lowercase().strip_suffix(unit) {
        Some(units) => (units.trim().parse::<f64>().ok()? * 1024.0) as i64,
        None => text.parse().ok()?,
    };
    (1..=i32::MAX.into()).contains(&amount).then_some(amount)
}

/// In CPU units.
pub fn cpu(task: &api::TaskDefinition) -> Result<Option<i64>> {
    let units = |given: &str| amount(given, "vcpu").filter(|units| (128..=196_608).contains(units));
    let invalid = || error!(code::INVALID, [cpu], "Invalid 'cpu' setting for task: '{}'", text(&task.cpu));
    task.cpu.as_deref().map(|given| units(given).ok_or_else(invalid)).transpose()
}

/// In MiB.
pub fn memory(task: &api::TaskDefinition) -> Result<Option<i64>> {
    let invalid = || error!(code::INVALID, [memory], "Invalid 'memory' setting for task: '{}'", text(&task.memory));
    task.memory.as_deref().map(|given| amount(given, "gb").ok_or_else(invalid)).transpose()
}

pub fn check(task: &api::TaskDefinition) -> Result<()> {
    let (cpu, memory) = (cpu(task)?, memory(task)?);
    let total = |share: fn(&Container) -> Option<i32>| {
        task.container_definitions.iter().filter_map(share).map(i64::from).sum::<i64>()
    };
    task.container_definitions.iter().try_for_each(|container| check_memory(container, memory))?;
    ensure!(
        cpu.is_none_or(|cpu| total(|it| it.cpu) <= cpu),
        code::CLIENT,
        [cpu, containerDefinitions],
        "The sum of all container 'cpu' values cannot be greater than the value of the task 'cpu'."
    );
    ensure!(
        memory.is_none_or(|memory| total(|it| it.memory_reservation) <= memory),
        code::CLIENT,
        [memory, memoryReservation, containerDefinitions],
        "The sum of all container 'memoryReservation' values cannot be greater than the value of the task 'memory'."
    );
    Ok(())
}

fn check_memory(container: &Container, of_task: Option<i64>) -> Result<()> {
    let name = container.name();
    let [limit, reserved] =
        [container.memory, container.memory_reservation].map(|it| it.filter(|&it| it > 0).map(i64::from));
    ensure!(
        of_task.or(limit).or(reserved).is_some(),
        code::CLIENT,
        [memory, memoryReservation, containerDefinitions],
        "Invalid setting for container '{name}'. At least one of 'memory' or 'memoryReservation' must be specified."
    );
    ensure!(
        limit.is_none() || reserved <= limit,
        code::CLIENT,
        [memory, memoryReservation, containerDefinitions],
        "Invalid setting for container '{name}'. 'memory' must be greater than or equal to 'memoryReservation'."
    );
    ensure!(
        of_task.is_none() || limit <= of_task,
        code::CLIENT,
        [memory, containerDefinitions],
        "The 'memory' setting for container '{name}' is greater than for the task."
    );
    Ok(())
}
