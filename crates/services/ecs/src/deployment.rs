//! The deployments of a service, each of which succeeds at once.

use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::api::ServiceDeploymentStatus as Status;
use super::cluster::Cluster;
use super::service::Service;
use super::{api, found_and_missing, paging};

const PREFIX: &str = "ecs-svc/";

#[derive(Debug, Clone)]
pub struct Deployment {
    pub id: String,
    pub created: Timestamp,
}

/// That of a deployment or a task set.
pub fn new_id(tx: &mut Tx) -> Result<String> {
    tx.generate("deployment", |entropy| format!("{PREFIX}{}", entropy.text("0123456789", 19)))
}

impl Deployment {
    pub fn new(tx: &mut Tx) -> Result<Self> {
        Ok(Self { id: new_id(tx)?, created: tx.now() })
    }

    fn number(&self) -> &str {
        self.id.trim_start_matches(PREFIX)
    }

    fn arn(&self, cx: &Snapshot, service: &Service) -> String {
        cx.scope().arn("ecs", format_args!("service-deployment/{}/{}", service.id, self.number()))
    }

    fn revision_arn(&self, cx: &Snapshot, service: &Service) -> String {
        cx.scope().arn("ecs", format_args!("service-revision/{}/{}", service.id, self.number()))
    }

    fn describe(&self, cx: &Snapshot, service: &Service) -> api::ServiceDeployment {
        let revision = api::ServiceRevisionSummary { arn: Some(self.revision_arn(cx, service)), ..Default::default() };
        api::ServiceDeployment {
            service_deployment_arn: Some(self.arn(cx, service)),
            service_arn: cx.arn(&service.id),
            cluster_arn: cx.arn(&service.cluster),
            status: Some(Status::Successful),
            created_at: Some(self.created),
            started_at: Some(self.created),
            updated_at: Some(self.created),
            finished_at: Some(self.created),
            target_service_revision: Some(revision),
            ..Default::default()
        }
    }
}

pub fn list_service_deployments(
    cx: &Snapshot,
    input: api::ListServiceDeploymentsInput,
) -> Result<api::ListServiceDeploymentsOutput> {
    let in_arn = Service::KIND.id_in(&input.service).and_then(|id| Some(id.split_once('/')?.0));
    let cluster = Cluster::named(cx, input.cluster.as_deref().or(in_arn))?;
    let service = cx.get::<Service>(&cluster.part::<Service>(cx, &input.service))?;
    let api::CreatedAt { after, before } = input.created_at.unwrap_or_default();
    let is_wanted = |deployment: &&Deployment| {
        let is_in_time =
            after.is_none_or(|it| deployment.created >= it) && before.is_none_or(|it| deployment.created <= it);
        is_in_time && (input.status.is_empty() || input.status.contains(&Status::Successful))
    };
    let newest_first = paging::sorted(service.deployments.iter().filter(is_wanted), |it| {
        paging::descending(it.created.millis()) + it.number()
    });
    let (page, next_token) =
        paging(input.max_results, input.next_token.clone()).default_size(20).by_key(newest_first)?;
    let brief = |it: &Deployment| api::ServiceDeploymentBrief {
        target_service_revision_arn: Some(it.revision_arn(cx, &service)),
        ..reshape(&it.describe(cx, &service))
    };
    Ok(api::ListServiceDeploymentsOutput { service_deployments: page.into_iter().map(brief).collect(), next_token })
}

pub fn describe_service_deployments(
    cx: &Snapshot,
    input: api::DescribeServiceDeploymentsInput,
) -> Result<api::DescribeServiceDeploymentsOutput> {
    let show = |arn: &str| {
        let (service, _) = arn.split_once(":service-deployment/")?.1.rsplit_once('/')?;
        let service = cx.find::<Service>(service)?;
        Some(service.deployments.iter().find(|it| it.arn(cx, &service) == arn)?.describe(cx, &service))
    };
    let (service_deployments, failures) =
        found_and_missing(&input.service_deployment_arns, show, |text| Some(text.into()));
    Ok(api::DescribeServiceDeploymentsOutput { service_deployments, failures })
}
