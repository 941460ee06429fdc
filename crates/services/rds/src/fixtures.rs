//! Databases for tests, in the default VPC.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[
    &mocklord_ec2::SERVICE,
    &crate::SERVICE,
    &mocklord_iam::SERVICE,
    &mocklord_kms::SERVICE,
    &mocklord_secretsmanager::SERVICE,
    &mocklord_elasticache::SERVICE,
    &mocklord_redshift::SERVICE,
]);

mocklord_testing::fixtures!(SERVICES);

/// A request for the PostgreSQL instance `app`, with these members added or replaced.
pub fn instance(more: Json) -> Json {
    let login = json!({"MasterUsername": "app", "MasterUserPassword": "long-enough"});
    let base = json!({"DBInstanceIdentifier": "app", "Engine": "postgres", "DBInstanceClass": "db.t3.micro", "AllocatedStorage": 20});
    with(with(base, login), more)
}

/// A request for the Aurora PostgreSQL cluster `main`, with these members added or replaced.
pub fn cluster(more: Json) -> Json {
    let base = json!({"DBClusterIdentifier": "main", "Engine": "aurora-postgresql", "MasterUsername": "app"});
    with(with(base, json!({"MasterUserPassword": "long-enough"})), more)
}

impl Aws {
    pub fn db_instance(&self, name: &str) -> Json {
        self.ok("DescribeDBInstances", json!({"DBInstanceIdentifier": name}))["DBInstances"][0].take()
    }

    pub fn db_cluster(&self, name: &str) -> Json {
        self.ok("DescribeDBClusters", json!({"DBClusterIdentifier": name}))["DBClusters"][0].take()
    }

    /// A request for the PostgreSQL proxy `pool`, with a new role.
    pub fn proxy_request(&self) -> Json {
        let (role, subnets) = (self.role("proxy", "rds.amazonaws.com"), self.default_subnet_ids());
        json!({"DBProxyName": "pool", "EngineFamily": "POSTGRESQL", "RoleArn": role, "VpcSubnetIds": subnets})
    }

    pub fn default_subnet_ids(&self) -> Vec<Json> {
        each(&self.ok("DescribeSubnets", json!({}))["Subnets"], "SubnetId")
    }
}
