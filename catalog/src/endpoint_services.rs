//! The AWS services that a VPC endpoint can reach.

use super::table::{Row, table};
use super::{Catalog, Lookup, ids};

table!(SERVICES = "ec2/endpoint-services.tsv");

/// How the names of services begin, AWS's own and those of other accounts.
const NAMESPACES: [&str; 5] = ["com.amazonaws.", "cn.com.amazonaws.", "eu.amazonaws.", "aws.", "io."];

/// From the SES developer guide.
const ZONES_WITHOUT_SMTP: [&str; 8] =
    ["use1-az2", "use1-az3", "use1-az5", "usw1-az2", "usw2-az4", "apne2-az4", "cac1-az3", "cac1-az4"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EndpointService {
    /// Such as `com.amazonaws.eu-west-1.ecr.api`.
    pub name: String,
    /// Such as `ecr.api`.
    pub short_name: &'static str,
    /// Synthetic.
    pub id: String,
    /// Whether it takes gateway endpoints. Every service takes interface endpoints.
    pub gateway: bool,
}

impl EndpointService {
    fn read(region: &str, mut row: Row) -> Self {
        let short_name = row.text();
        Self {
            name: format!("com.amazonaws.{region}.{short_name}"),
            short_name,
            id: ids::derive("vpce-svc", region, short_name),
            gateway: row.parse() == Some(true),
        }
    }
}

/// Whether a name that the list lacks is a listed one with other punctuation, or one that people expect in vain.
fn is_misnamed(short_name: &str) -> bool {
    const EXPECTED: [&str; 7] = ["cloudwatch", "cloudwatch-logs", "ecr", "efs", "kinesis", "sagemaker", "ses"];
    let bare = |name: &str| name.replace(['.', '-', '_'], "").to_lowercase();
    EXPECTED.contains(&short_name) || SERVICES.all().any(|mut row| bare(row.text()) == bare(short_name))
}

impl Catalog {
    /// A name is wrong if it belongs to another region, misspells a listed one, or has not the form of a service name.
    pub fn endpoint_service(&self, region: &str, name: &str) -> Lookup<EndpointService> {
        if let Some(short_name) = name.strip_prefix(&format!("com.amazonaws.{region}.")) {
            let row = SERVICES.rows_starting(&[], short_name).next().filter(|row| row.clone().text() == short_name);
            return match row {
                Some(row) => Lookup::Known(EndpointService::read(region, row)),
                None if is_misnamed(short_name) => Lookup::Wrong,
                None => Lookup::Unknown,
            };
        }
        let is_elsewhere = name.split('.').any(|label| label != region && self.has_region(label));
        let is_well_formed = NAMESPACES.iter().any(|namespace| name.starts_with(namespace));
        if is_well_formed && !is_elsewhere { Lookup::Unknown } else { Lookup::Wrong }
    }

    /// Whether a service is in the zone with this ID. Few are known to lack one.
    pub fn endpoint_service_is_in(&self, name: &str, zone_id: &str) -> bool {
        !name.ends_with(".email-smtp") || !ZONES_WITHOUT_SMTP.contains(&zone_id)
    }

    pub fn endpoint_services(&self, region: &str) -> Vec<EndpointService> {
        SERVICES.all().map(|row| EndpointService::read(region, row)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(name: &str) -> Lookup<EndpointService> {
        Catalog::default().endpoint_service("eu-west-1", name)
    }

    #[test]
    fn few_services_take_gateways() {
        assert!(find("com.amazonaws.eu-west-1.s3").known().unwrap().gateway);
        assert!(!find("com.amazonaws.eu-west-1.ecr.dkr").known().unwrap().gateway);
    }

    #[test]
    fn tells_wrong_from_unknown() {
        assert_eq!(find("com.amazonaws.us-east-1.s3"), Lookup::Wrong);
        assert_eq!(find("s3"), Lookup::Wrong);
        assert_eq!(find("com.amazonaws.eu-west-1.dsql"), Lookup::Unknown);
        assert_eq!(find("aws.sagemaker.eu-west-1.notebook"), Lookup::Unknown);
    }
}
