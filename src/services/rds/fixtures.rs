//! Databases for tests, in the default VPC.

use crate::testing::{Aws, Json, json};

fn merged(mut base: Json, more: Json) -> Json {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// A request for the PostgreSQL instance `app`, with these members added or replaced.
pub fn instance(more: Json) -> Json {
    let login = json!({"MasterUsername": "app", "MasterUserPassword": "long-enough"});
    let base = json!({"DBInstanceIdentifier": "app", "Engine": "postgres", "DBInstanceClass": "db.t3.micro", "AllocatedStorage": 20});
    merged(merged(base, login), more)
}

/// A request for the Aurora PostgreSQL cluster `main`, with these members added or replaced.
pub fn cluster(more: Json) -> Json {
    let base = json!({"DBClusterIdentifier": "main", "Engine": "aurora-postgresql", "MasterUsername": "app"});
    merged(merged(base, json!({"MasterUserPassword": "long-enough"})), more)
}

impl Aws {
    pub fn db_instance(&self, name: &str) -> Json {
        self.ok("DescribeDBInstances", json!({"DBInstanceIdentifier": name}))["DBInstances"][0].take()
    }

    pub fn db_cluster(&self, name: &str) -> Json {
        self.ok("DescribeDBClusters", json!({"DBClusterIdentifier": name}))["DBClusters"][0].take()
    }

    pub fn default_subnet_ids(&self) -> Vec<Json> {
        self.ok("DescribeSubnets", json!({}))["Subnets"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["SubnetId"].clone())
            .collect()
    }
}
