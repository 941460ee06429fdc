//! The custom endpoints of clusters.

use super::cluster::DbCluster;
use super::instance::DbInstance;
use super::prelude::*;

const BY_RESOURCE_ID: Alias<CustomEndpoint> = Alias::new("db-cluster-endpoint-resource-id");
const FILTERS: Filters<api::DBClusterEndpoint> = filters! {
    "db-cluster-endpoint-custom-type" => custom_endpoint_type,
    "db-cluster-endpoint-id" => db_cluster_endpoint_identifier,
    "db-cluster-endpoint-status" => status,
    "db-cluster-endpoint-type" => endpoint_type,
};

#[derive(Debug, Clone)]
pub struct CustomEndpoint {
    name: Id<Self>,
    pub cluster: Id<DbCluster>,
    resource_id: String,
    kind: String,
    included: Vec<String>,
    excluded: Vec<String>,
}

impl Resource for CustomEndpoint {
    const KIND: &Kind = &Kind::new(
        "rds:cluster-endpoint",
        code::DB_CLUSTER_ENDPOINT_NOT_FOUND_FAULT,
        "DBClusterEndpoint {} not found.",
    )
    .arn("rds:{region}:{account}:cluster-endpoint:{id}")
    .terraform(&["aws_rds_cluster_endpoint"])
    .holds_no_data()
    .takes_seconds(60)
    .ignoring_case();

    type Description = api::DBClusterEndpoint;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::DBClusterEndpoint {
        api::DBClusterEndpoint {
            db_cluster_endpoint_identifier: self.name.shown(),
            db_cluster_endpoint_resource_identifier: Some(self.resource_id.clone()),
            db_cluster_endpoint_arn: cx.arn(&self.name),
            custom_endpoint_type: Some(self.kind.clone()),
            status: cx.state_of(&self.name, "available".into()),
            static_members: self.included.clone(),
            excluded_members: self.excluded.clone(),
            ..endpoint(&self.cluster, "CUSTOM", names::host(cx, &self.name, "cluster-custom-"))
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.cluster);
        links.alias(&BY_RESOURCE_ID, &self.resource_id);
    }
}

fn endpoint(cluster: &Id<DbCluster>, kind: &str, host: String) -> api::DBClusterEndpoint {
    api::DBClusterEndpoint {
        db_cluster_identifier: cluster.shown(),
        endpoint: Some(host),
        status: Some("available".into()),
        endpoint_type: Some(kind.into()),
        ..Default::default()
    }
}

impl CustomEndpoint {
    fn save(
        mut self,
        tx: &mut Tx,
        kind: Option<String>,
        included: Vec<String>,
        excluded: Vec<String>,
    ) -> Result<api::DBClusterEndpoint> {
        self.kind = kind.map_or(self.kind, |kind| kind.to_uppercase());
        admit!(
            tx,
            rules::CLUSTER,
            ["READER", "WRITER", "ANY"].contains(&&*self.kind),
            code::INVALID_PARAMETER_VALUE,
            [EndpointType],
            "Invalid endpoint type: {}",
            self.kind
        );
        admit!(
            tx,
            rules::CLUSTER,
            included.is_empty() || excluded.is_empty(),
            code::INVALID_PARAMETER_COMBINATION,
            [StaticMembers, ExcludedMembers],
            "You can't specify both static members and excluded members."
        );
        for name in included.iter().chain(&excluded) {
            tx.admit(rules::CLUSTER, tx.get::<DbInstance>(name))?;
        }
        Ok(tx.put(Self { included, excluded, ..self }).describe(tx))
    }
}

pub fn create_db_cluster_endpoint(
    tx: &mut Tx,
    input: api::CreateDBClusterEndpointInput,
) -> Result<api::DBClusterEndpoint> {
    let cluster = tx.get::<DbCluster>(&input.db_cluster_identifier)?.name.clone();
    let name =
        names::identifier(tx, "DBClusterEndpointIdentifier", &input.db_cluster_endpoint_identifier, names::HOST_LABEL)?;
    ensure!(
        tx.find::<CustomEndpoint>(&name).is_none(),
        code::DB_CLUSTER_ENDPOINT_ALREADY_EXISTS_FAULT,
        [DBClusterEndpointIdentifier],
        "DBClusterEndpoint {name} already exists."
    );
    let total = tx.count_linked::<CustomEndpoint, _>(&cluster) + 1;
    tx.admit_quota(
        quota::CUSTOM_ENDPOINTS,
        total,
        code::DB_CLUSTER_ENDPOINT_QUOTA_EXCEEDED_FAULT,
        "The cluster already has the maximum number of custom endpoints.",
    )?;
    let endpoint = CustomEndpoint {
        name: name.clone(),
        cluster,
        resource_id: names::resource_id(tx, "cluster-endpoint", |cx, id| cx.find_by(&BY_RESOURCE_ID, id).is_none())?,
        kind: input.endpoint_type.clone(),
        included: Vec::new(),
        excluded: Vec::new(),
    };
    tx.begin(&name, "creating");
    let shown = endpoint.save(tx, Some(input.endpoint_type), input.static_members, input.excluded_members)?;
    TAGS.tag(tx, &name, &input.tags)?;
    Ok(shown)
}

pub fn modify_db_cluster_endpoint(
    tx: &mut Tx,
    input: api::ModifyDBClusterEndpointInput,
) -> Result<api::DBClusterEndpoint> {
    tx.edit::<CustomEndpoint>(&input.db_cluster_endpoint_identifier)?.save(
        tx,
        input.endpoint_type,
        input.static_members,
        input.excluded_members,
    )
}

pub fn delete_db_cluster_endpoint(
    tx: &mut Tx,
    input: api::DeleteDBClusterEndpointInput,
) -> Result<api::DBClusterEndpoint> {
    let endpoint = tx.delete::<CustomEndpoint>(&input.db_cluster_endpoint_identifier)?;
    Ok(tx.shown_as(&*endpoint, "deleting"))
}

/// An unknown endpoint gives an empty list, as on AWS.
pub fn describe_db_cluster_endpoints(
    cx: &Snapshot,
    input: api::DescribeDBClusterEndpointsInput,
) -> Result<api::DescribeDBClusterEndpointsOutput> {
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let of_cluster = |cluster: Arc<DbCluster>| {
        let name = paging::key_of(&*cluster);
        let own = [("0", "WRITER", "cluster-"), ("1", "READER", "cluster-ro-")].map(|(order, kind, prefix)| {
            (format!("{name} {order}"), endpoint(&cluster.name, kind, names::host(cx, &cluster.name, prefix)))
        });
        let custom = cx.linked::<CustomEndpoint, _>(&cluster.name);
        own.into_iter().chain(custom.map(move |it| (format!("{name} 2{}", paging::key_of(&*it)), it.describe(cx))))
    };
    let (db_cluster_endpoints, marker) =
        match (given(input.db_cluster_endpoint_identifier), given(input.db_cluster_identifier)) {
            (Some(name), _) => {
                listing.described(cx, &FILTERS, &input.filters, cx.find::<CustomEndpoint>(name).into_iter())?
            }
            (None, cluster @ Some(_)) => {
                listing.filtered(cx, &FILTERS, &input.filters, listing.named(cx, cluster)?.flat_map(of_cluster))?
            }
            (None, None) => {
                // The page before may have ended among a cluster's endpoints.
                let (resumed, _) = listing.0.after().and_then(|key| key.split_once(' ')).unzip();
                let clusters = cx.all_from(resumed);
                listing.filtered(cx, &FILTERS, &input.filters, clusters.flat_map(of_cluster))?
            }
        };
    Ok(api::DescribeDBClusterEndpointsOutput { db_cluster_endpoints, marker })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_custom_endpoint_is_listed_with_the_clusters_own_and_goes_with_it() {
        let aws = Aws::start();
        aws.ok("CreateDBCluster", cluster(json!({})));
        let (main, named) = (json!({"DBClusterIdentifier": "main"}), json!({"DBClusterEndpointIdentifier": "reports"}));
        let typed = |kind: &str| with(named.clone(), json!({"EndpointType": kind}));
        let request = with(main.clone(), typed("reader"));
        aws.refused(
            "CreateDBClusterEndpoint",
            with(request.clone(), json!({"StaticMembers": ["none"]})),
            "DBInstanceNotFound",
        );
        aws.ok("CreateDBClusterEndpoint", request.clone());
        aws.refused("CreateDBClusterEndpoint", request, "DBClusterEndpointAlreadyExistsFault");
        assert_eq!(aws.ok("ModifyDBClusterEndpoint", typed("any"))["CustomEndpointType"], "ANY");
        let all = aws.ok("DescribeDBClusterEndpoints", main.clone());
        assert_eq!(each(&all["DBClusterEndpoints"], "EndpointType"), ["WRITER", "READER", "CUSTOM"]);
        aws.ok("DeleteDBCluster", with(main, json!({"SkipFinalSnapshot": true})));
        assert_eq!(aws.ok("DescribeDBClusterEndpoints", named)["DBClusterEndpoints"], json!([]));
    }
}
