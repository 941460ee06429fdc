//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};
use mocklord_core::prelude::*;

use super::cluster::Cluster;
use super::definition::Definition;
use super::{PRINCIPAL, TASKS_PRINCIPAL};

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    if let Some(cluster) = needs.text("cluster").and_then(|it| needs.cx.arn(&Cluster::id_of(needs.cx, Some(&it)))) {
        needs.amend(|own| own.with("ecs:cluster", cluster));
    }
    match needs.operation {
        "CreateCluster" => needs.linked_role = Some(PRINCIPAL),
        "RegisterTaskDefinition" => passes_task_roles(needs),
        "CreateService" | "UpdateService" | "CreateTaskSet" | "RunTask" => launches(needs),
        "CreateCapacityProvider" | "UpdateCapacityProvider" => needs.passes("infrastructureRoleArn", PRINCIPAL),
        _ => {}
    }
}

fn passes_task_roles(needs: &mut Needs) {
    needs.passes("executionRoleArn", TASKS_PRINCIPAL);
    needs.passes("taskRoleArn", TASKS_PRINCIPAL);
}

/// Whoever starts tasks hands their roles over anew.
fn launches(needs: &mut Needs) {
    needs.passes("roleArn", PRINCIPAL);
    passes_task_roles(needs);
    let Some(definition) = needs.text("taskDefinition").and_then(|it| Definition::named(needs.cx, &it).ok()) else {
        return;
    };
    definition.roles().for_each(|role| needs.passes_role(role, TASKS_PRINCIPAL));
    if let Some(arn) = needs.cx.arn(definition.id()) {
        needs.amend(|own| own.with("ecs:task-definition", arn));
    }
}
