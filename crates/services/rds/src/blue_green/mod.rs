//! Blue/green deployments of DB instances and Aurora clusters. The green side is a copy, which is ready at once.

mod green;

use self::green::Sides;
use super::cluster::DbCluster;
use super::database::rename;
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
    sides: Sides,
    is_switched: bool,
    created: Timestamp,
}

/// A database and its copy.
#[derive(Debug, Clone)]
struct Pair<T> {
    blue: Id<T>,
    green: Id<T>,
}

impl Resource for Deployment {
    const KIND: &Kind =
        &Kind::new("rds:deployment", code::BLUE_GREEN_DEPLOYMENT_NOT_FOUND_FAULT, "BlueGreenDeployment {} not found.")
            .arn("rds:{region}:{account}:deployment:{id}")
            .terraform(&[])
            .holds_no_data()
            .takes_seconds(900)
            .named_by("BlueGreenDeploymentName");

    type Description = api::BlueGreenDeployment;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::BlueGreenDeployment {
        let status = cx.state_of(&self.id, if self.is_switched { SWITCHED } else { AVAILABLE }.to_owned());
        let cluster = self.sides.cluster.iter().map(|pair| pair.shown(cx, &status));
        let instances = self.sides.instances.iter().map(|pair| pair.shown(cx, &status));
        let switchover_details: Vec<_> = cluster.chain(instances).collect();
        let first = switchover_details.first().cloned().unwrap_or_default();
        let task = api::BlueGreenDeploymentTask {
            name: Some("CREATING_READ_REPLICA_OF_SOURCE".into()),
            status: Some("COMPLETED".into()),
        };
        api::BlueGreenDeployment {
            blue_green_deployment_identifier: self.id.shown(),
            blue_green_deployment_name: Some(self.name.clone()),
            source: first.source_member,
            target: first.target_member,
            tasks: vec![task],
            create_time: Some(self.created),
            tag_list: tags::shown(cx, &self.id),
            switchover_details,
            status,
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.alias(&NAME, &self.name);
    }
}

impl<T: Db> Pair<T> {
    fn shown(&self, cx: &Snapshot, status: &Option<String>) -> api::SwitchoverDetail {
        api::SwitchoverDetail {
            source_member: cx.arn(&self.blue),
            target_member: cx.arn(&self.green),
            status: status.clone(),
        }
    }

    /// The green database takes the blue one's name, and the blue one's gets `-old1`.
    fn switch(&mut self, tx: &mut Tx, rename: impl Fn(&mut Tx, &Id<T>, &str) -> Result<Arc<T>>) -> Result<()> {
        let name = self.blue.clone();
        let mut old_names = (1..).map(|number| names::suffixed(&name, &format!("old{number}")));
        let old_name = old_names.find(|name| tx.find::<T>(name).is_none()).unwrap_or_default();
        self.blue = rename(tx, &name, &old_name)?.id().clone();
        self.green = rename(tx, &self.green, name.as_str())?.id().clone();
        Ok(())
    }
}

pub fn create_blue_green_deployment(
    tx: &mut Tx,
    input: api::CreateBlueGreenDeploymentInput,
) -> Result<api::CreateBlueGreenDeploymentOutput> {
    let name = input.blue_green_deployment_name.clone();
    ensure!(
        tx.find_by(&NAME, &name).is_none(),
        code::BLUE_GREEN_DEPLOYMENT_ALREADY_EXISTS_FAULT,
        [BlueGreenDeploymentName],
        "A blue/green deployment named {name} already exists."
    );
    let tags = TAGS.requested(tx, &input.tags)?;
    let sides =
        if input.source.contains(":cluster:") { Sides::of_cluster(tx, input) } else { Sides::of_instance(tx, input) }?;
    let id: String = tx.generate("deployment", |entropy| format!("bgd-{}", entropy.text(LOWER_CASE, 16)))?;
    let deployment = Deployment { id: Id::new(id), name, sides, is_switched: false, created: tx.now() };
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

pub fn switchover_blue_green_deployment(
    tx: &mut Tx,
    input: api::SwitchoverBlueGreenDeploymentInput,
) -> Result<api::SwitchoverBlueGreenDeploymentOutput> {
    let mut deployment = tx.edit::<Deployment>(&input.blue_green_deployment_identifier)?;
    ensure!(
        !deployment.is_switched,
        code::INVALID_BLUE_GREEN_DEPLOYMENT_STATE_FAULT,
        [BlueGreenDeploymentIdentifier],
        "{} has already been switched over.",
        deployment.id
    );
    tx.admit_settled(&deployment.id, code::INVALID_BLUE_GREEN_DEPLOYMENT_STATE_FAULT)?;
    let Sides { cluster, instances } = &mut deployment.sides;
    if let Some(pair) = cluster {
        tx.update(&pair.green, |green: &mut DbCluster| green.source = None)?;
        pair.switch(tx, DbCluster::rename)?;
    } else if let Some(pair) = instances.first() {
        let mut green = tx.edit::<DbInstance>(&pair.green)?;
        green.stop_replicating(tx);
        green.source = None;
        tx.put(green);
    }
    for pair in instances {
        pair.switch(tx, |tx, old, name| rename(tx, old, name, |_, _| {}))?;
    }
    let deployment = tx.put(Deployment { is_switched: true, ..deployment });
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
            [DeleteTarget],
            "The target of {} cannot be deleted after the switchover.",
            deployment.id
        );
        deployment.sides.remove_green(tx)?;
    }
    Ok(api::DeleteBlueGreenDeploymentOutput { blue_green_deployment: Some(tx.shown_as(&*deployment, "DELETING")) })
}
