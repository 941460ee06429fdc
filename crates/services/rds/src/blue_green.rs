//! Blue/green deployments of DB instances. The green instance is a copy, which is ready at once.

use super::database::{Settings, rename};
use super::instance::DbInstance;
use super::prelude::*;

const AVAILABLE: &str = "AVAILABLE";
const SWITCHED: &str = "SWITCHOVER_COMPLETED";
const NAME: Alias<Deployment> = Alias::new("blue-green-deployment-name");
const LOWER_CASE: &str = "abcdefghijklmnopqrstuvwxyz";

#[derive(Debug, Clone)]
pub struct Deployment {
    id: Id<Self>,
    name: String,
    blue: Id<DbInstance>,
    green: Id<DbInstance>,
    is_switched: bool,
    created: Timestamp,
}

impl Resource for Deployment {
    const KIND: &Kind =
        &Kind::new("rds:deployment", code::BLUE_GREEN_DEPLOYMENT_NOT_FOUND_FAULT, "BlueGreenDeployment {} not found.")
            .named_by("BlueGreenDeploymentName");

    type Description = api::BlueGreenDeployment;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::BlueGreenDeployment {
        let status = cx.state_of(&self.id, if self.is_switched { SWITCHED } else { AVAILABLE }.to_owned());
        let source = Some(names::arn(cx, &self.blue));
        let target = Some(names::arn(cx, &self.green));
        let task = api::BlueGreenDeploymentTask {
            name: Some("CREATING_READ_REPLICA_OF_SOURCE".into()),
            status: Some("COMPLETED".into()),
        };
        api::BlueGreenDeployment {
            blue_green_deployment_identifier: self.id.shown(),
            blue_green_deployment_name: Some(self.name.clone()),
            switchover_details: vec![api::SwitchoverDetail {
                source_member: source.clone(),
                target_member: target.clone(),
                status: status.clone(),
            }],
            tasks: vec![task],
            create_time: Some(self.created),
            tag_list: tags::shown(cx, &self.id),
            source,
            target,
            status,
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.alias(&NAME, &self.name);
    }
}

/// A name with a suffix, cut so that the whole is still short enough for an instance.
fn suffixed(name: &Id<DbInstance>, suffix: &str) -> String {
    let stem: String = name.as_str().chars().take(names::HOST_LABEL - suffix.len() - 1).collect();
    format!("{}-{suffix}", stem.trim_end_matches('-'))
}

pub fn create_blue_green_deployment(
    tx: &mut Tx,
    input: api::CreateBlueGreenDeploymentInput,
) -> Result<api::CreateBlueGreenDeploymentOutput> {
    ensure!(
        !input.source.contains(":cluster:"),
        Code::NOT_IMPLEMENTED,
        "Mocklord has no blue/green deployments of DB clusters."
    );
    let name = input.blue_green_deployment_name;
    ensure!(
        tx.find_by(&NAME, &name).is_none(),
        code::BLUE_GREEN_DEPLOYMENT_ALREADY_EXISTS_FAULT,
        "A blue/green deployment named {name} already exists."
    );
    let blue = tx.get::<DbInstance>(names::local::<DbInstance>(tx, &input.source))?;
    Database::ensure_available(tx, &*blue)?;
    let is_supported =
        !matches!(blue.db.engine.kind(), Some(EngineKind::Oracle | EngineKind::SqlServer | EngineKind::Db2));
    ensure!(
        blue.cluster.is_none(),
        code::SOURCE_DATABASE_NOT_SUPPORTED_FAULT,
        "{} is a member of a DB cluster.",
        blue.name
    );
    admit!(
        tx,
        rules::REPLICA,
        is_supported,
        code::SOURCE_DATABASE_NOT_SUPPORTED_FAULT,
        "Blue/green deployments do not support the engine {}.",
        blue.db.engine.name
    );
    admit!(
        tx,
        rules::REPLICA,
        blue.db.backup_days > 0,
        code::SOURCE_DATABASE_NOT_SUPPORTED_FAULT,
        "Blue/green deployments require automated backups, which {} does not have.",
        blue.name
    );
    let settings = Settings {
        engine: blue.db.engine.upgraded(tx, input.target_engine_version, Some(true))?,
        db_parameter_group_name: given(input.target_db_parameter_group_name),
        db_instance_class: given(input.target_db_instance_class),
        storage_type: given(input.target_storage_type),
        allocated_storage: input.target_allocated_storage,
        iops: input.target_iops,
        storage_throughput: input.target_storage_throughput,
        ..Settings::default()
    };
    let letters: String = tx.generate("green", |entropy| entropy.text(LOWER_CASE, 6))?;
    let green = blue.duplicate(tx, &suffixed(&blue.name, &format!("green-{letters}")), &settings)?;
    let id: String = tx.generate("deployment", |entropy| format!("bgd-{}", entropy.text(LOWER_CASE, 16)))?;
    let tags = TAGS.requested(tx, &input.tags)?;
    let deployment = Deployment {
        id: Id::new(id),
        name,
        blue: blue.name.clone(),
        green: green.name.clone(),
        is_switched: false,
        created: tx.now(),
    };
    let deployment = tx.create(deployment, tags);
    Ok(api::CreateBlueGreenDeploymentOutput { blue_green_deployment: Some(tx.shown_as(&*deployment, "PROVISIONING")) })
}

pub fn describe_blue_green_deployments(
    cx: &Snapshot,
    input: api::DescribeBlueGreenDeploymentsInput,
) -> Result<api::DescribeBlueGreenDeploymentsOutput> {
    const FILTERS: Filters<api::BlueGreenDeployment> = filters! {
        "blue-green-deployment-identifier" => blue_green_deployment_identifier, "blue-green-deployment-name" => blue_green_deployment_name,
        "source" => source, "target" => target,
    };
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let deployments = listing.named::<Deployment>(cx, input.blue_green_deployment_identifier)?;
    let (blue_green_deployments, marker) = listing.described(cx, &FILTERS, &input.filters, deployments)?;
    Ok(api::DescribeBlueGreenDeploymentsOutput { blue_green_deployments, marker })
}

/// The green instance takes the blue one's name, and the blue one's gets `-old1`.
pub fn switchover_blue_green_deployment(
    tx: &mut Tx,
    input: api::SwitchoverBlueGreenDeploymentInput,
) -> Result<api::SwitchoverBlueGreenDeploymentOutput> {
    let deployment = tx.edit::<Deployment>(&input.blue_green_deployment_identifier)?;
    ensure!(
        !deployment.is_switched,
        code::INVALID_BLUE_GREEN_DEPLOYMENT_STATE_FAULT,
        "{} has already been switched over.",
        deployment.id
    );
    let mut old_names = (1..).map(|number| suffixed(&deployment.blue, &format!("old{number}")));
    let old_name = old_names.find(|name| tx.find::<DbInstance>(name).is_none()).unwrap_or_default();
    tx.admit_settled(&deployment.id, code::INVALID_BLUE_GREEN_DEPLOYMENT_STATE_FAULT)?;
    let blue = rename(tx, &deployment.blue, &old_name, |_, _| {})?.name.clone();
    let green = rename(tx, &deployment.green, deployment.blue.as_str(), |_, _| {})?.name.clone();
    let deployment = tx.put(Deployment { blue, green, is_switched: true, ..deployment });
    Ok(api::SwitchoverBlueGreenDeploymentOutput {
        blue_green_deployment: Some(tx.shown_as(&*deployment, "SWITCHOVER_IN_PROGRESS")),
    })
}

pub fn delete_blue_green_deployment(
    tx: &mut Tx,
    input: api::DeleteBlueGreenDeploymentInput,
) -> Result<api::DeleteBlueGreenDeploymentOutput> {
    let deployment = tx.delete::<Deployment>(&input.blue_green_deployment_identifier)?;
    if input.delete_target == Some(true) {
        ensure!(
            !deployment.is_switched,
            code::INVALID_BLUE_GREEN_DEPLOYMENT_STATE_FAULT,
            "The target of {} cannot be deleted after the switchover.",
            deployment.id
        );
        if let Some(green) = tx.find::<DbInstance>(&deployment.green) {
            green.remove(tx, false)?;
        }
    }
    Ok(api::DeleteBlueGreenDeploymentOutput { blue_green_deployment: Some(tx.shown_as(&*deployment, "DELETING")) })
}
