//! How a cluster, a task definition or a service is made for a stack that takes one from outside.

use mocklord_core::assume::{Answer, Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::prelude::*;
use mocklord_core::store::Values;

use super::cluster::Cluster;
use super::definition::{Definition, REVISION};
use super::service::Service;

pub static CLUSTER: Assumption = Assumption::new(
    |assumer, name, _| assumer.call("ecs:CreateCluster", json!({"clusterName": name})),
    WhenNamed::Assume,
    &[LookUp::new("aws_ecs_cluster", "a cluster", Finds::ByName("cluster_name"))],
);

pub static DEFINITION: Assumption = Assumption::new(
    make_definition,
    WhenNamed::Assume,
    &[LookUp::new("aws_ecs_task_definition", "a task definition", Finds::Otherwise(look_up_definition))],
);

pub static SERVICE: Assumption = Assumption::new(
    make_service,
    WhenNamed::Assume,
    &[LookUp::new("aws_ecs_service", "a service", Finds::Otherwise(look_up_service))],
);

fn make_definition(assumer: &mut dyn Assumer, id: &str, _: &Wanted) -> Result<()> {
    let (family, revision) = id.split_once(':').unwrap_or((id, "1"));
    let container = json!({"name": family, "image": "assumed"});
    let parameters = json!({"family": family, "networkMode": "awsvpc", "cpu": "256", "memory": "512", "containerDefinitions": [container]});
    assumer.call_with("ecs:RegisterTaskDefinition", parameters, Values::from([(REVISION.into(), revision.into())]))
}

fn look_up_definition(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    let reference = wanted.text("task_definition")?;
    let name = Definition::KIND.id_in(reference).unwrap_or(reference);
    let id = if name.contains(':') { name.into() } else { format!("{name}:1") };
    assumer.assume(Definition::KIND.name, &id, wanted);
    Some(Answer::ReadBy(json!({"task_definition": id})))
}

/// Only one with an external controller can do without a task definition.
fn make_service(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
    let (cluster, name) = id.split_once('/').unwrap_or((Cluster::DEFAULT, id));
    assumer.assume(Cluster::KIND.name, cluster, wanted);
    assumer.call(
        "ecs:CreateService",
        json!({"cluster": cluster, "serviceName": name, "deploymentController": {"type": "EXTERNAL"}}),
    )
}

fn look_up_service(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    let (cluster, name) = (wanted.text("cluster_arn")?, wanted.text("service_name")?);
    let cluster = Cluster::KIND.id_in(cluster).unwrap_or(cluster);
    let id = Id::<Service>::new(format!("{cluster}/{name}"));
    assumer.assume(Service::KIND.name, id.as_str(), wanted);
    Some(Answer::Known(json!({"arn": assumer.snapshot().arn(&id), "id": assumer.snapshot().arn(&id)})))
}
