//! The public SSM parameters that name the latest images, of machines and of AWS's log router.

use std::collections::BTreeMap;

use aws_smithy_types::DateTime;
use aws_smithy_types::date_time::Format;
use serde_json::{Map, Value};

use super::table::{Row, table};
use super::{Catalog, Region, images};

table!(PARAMETERS = "ec2/image-parameters.tsv");
table!(SYNTHETIC_PARAMETERS = "ec2/synthetic-image-parameters.tsv");

/// When a parameter that names no machine's image was last modified: the start of 2026.
const ADDED_AT: i64 = 1_767_225_600;

/// The tags of AWS for Fluent Bit that have a parameter, and the account whose registry has the image.
const FLUENT_BIT_TAGS: [&str; 3] = ["init-latest", "latest", "stable"];
const FLUENT_BIT_OWNER: &str = "906394416424";

/// A parameter of type `String`.
#[derive(Clone, Debug, PartialEq)]
pub struct PublicParameter {
    pub name: String,
    pub value: String,
    pub version: u32,
    pub last_modified: DateTime,
}

/// The value of a user's parameter.
#[derive(Clone, Debug)]
pub(super) enum AddedValue {
    Text(String),
    /// The ID that the image of this name has in the region.
    Image(String),
}

impl Catalog {
    pub fn public_parameter(&self, region: &str, name: &str) -> Option<PublicParameter> {
        self.public_parameters(region, name).into_iter().find(|parameter| parameter.name == name)
    }

    /// The parameters whose name begins with `prefix`, by name.
    pub fn public_parameters(&self, region: &str, prefix: &str) -> Vec<PublicParameter> {
        let Some(region) = self.region(region) else { return Vec::new() };
        let by_name: BTreeMap<String, PublicParameter> = PARAMETERS
            .rows(&[images::source_region(&region.name)])
            .chain(SYNTHETIC_PARAMETERS.all())
            .filter(|row| {
                let name = row.clone().text();
                name.starts_with(prefix) || prefix.starts_with(name)
            })
            .filter_map(|row| read(&region, row))
            .flatten()
            .chain(FLUENT_BIT_TAGS.map(|tag| fluent_bit(&region, tag)))
            .chain(self.parameters.iter().filter_map(|(name, value)| self.added_parameter(&region, name, value)))
            .filter(|parameter| parameter.name.starts_with(prefix))
            .map(|parameter| (parameter.name.clone(), parameter))
            .collect();
        by_name.into_values().collect()
    }

    fn added_parameter(&self, region: &Region, name: &str, value: &AddedValue) -> Option<PublicParameter> {
        let value = match value {
            AddedValue::Text(text) => text.clone(),
            AddedValue::Image(name) => self.images(&region.name).into_iter().find(|image| image.name == *name)?.id,
        };
        Some(PublicParameter { name: name.into(), value, version: 1, last_modified: DateTime::from_secs(ADDED_AT) })
    }
}

fn fluent_bit(region: &Region, tag: &str) -> PublicParameter {
    PublicParameter {
        name: format!("/aws/service/aws-for-fluent-bit/{tag}"),
        value: format!("{FLUENT_BIT_OWNER}.dkr.ecr.{}.amazonaws.com/aws-for-fluent-bit:{tag}", region.name),
        version: 1,
        last_modified: DateTime::from_secs(ADDED_AT),
    }
}

/// A plain row is one parameter that holds an image's ID. A row with details, as ECS publishes them, is one that
/// holds them all as JSON, and beneath it one for each.
fn read(region: &Region, mut row: Row) -> Option<Vec<PublicParameter>> {
    let (name, version, image_name) = (row.text(), row.parse()?, row.text());
    let image = images::built_in(region, |name, _| name == image_name).next()?;
    let last_modified = DateTime::from_str(&image.creation_date, Format::DateTime).ok()?;
    let parameter = |name, value| PublicParameter { name, value, version, last_modified };

    let Some(mut details) = row.json::<Map<String, Value>>() else {
        return Some(vec![parameter(name.into(), image.id)]);
    };
    details.insert("image_id".into(), image.id.into());
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let mut parameters: Vec<_> =
        details.iter().map(|(key, value)| parameter(format!("{name}/{key}"), text(value))).collect();
    parameters.push(parameter(name.into(), Value::Object(details).to_string()));
    Some(parameters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_paths_name_an_image_in_every_region() {
        let catalog = Catalog::default();
        for Region { name: region, .. } in catalog.regions() {
            for path in [
                "ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64",
                "ami-amazon-linux-latest/amzn2-ami-hvm-x86_64-gp2",
                "ecs/optimized-ami/amazon-linux-2023/recommended/image_id",
                "canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id",
                "eks/optimized-ami/1.33/amazon-linux-2023/x86_64/standard/recommended/image_id",
                "bottlerocket/aws-ecs-2/arm64/latest/image_id",
                "canonical/ubuntu/server-minimal/noble/stable/current/arm64/hvm/ebs-gp3/ami-id",
                "suse/sles/15-sp7/x86_64/latest",
                "debian/release/bookworm/latest/arm64",
                "ami-windows-latest/Windows_Server-2025-English-Full-Base",
            ] {
                let parameter = catalog.public_parameter(&region, &format!("/aws/service/{path}"));
                let image = parameter.and_then(|parameter| catalog.image(&region, &parameter.value));
                assert!(image.is_some(), "{region}: {path}");
            }
        }
    }

    #[test]
    fn every_row_names_an_image() {
        let region = Catalog::default().region("eu-west-1").unwrap();
        for row in PARAMETERS.rows(&["eu-west-1"]).chain(SYNTHETIC_PARAMETERS.all()) {
            assert!(read(&region, row.clone()).is_some(), "{}", row.clone().text());
        }
    }

    #[test]
    fn an_ecs_recommendation_is_json_about_the_local_image() {
        let catalog = Catalog::default();
        let name = "/aws/service/ecs/optimized-ami/amazon-linux-2/recommended";
        let details: Value = catalog.public_parameter("mx-central-1", name).unwrap().value.parse().unwrap();
        let image = catalog.image("mx-central-1", details["image_id"].as_str().unwrap()).unwrap();
        assert_eq!(details["image_name"], image.name);
    }

    #[test]
    fn a_path_is_no_parameter() {
        let catalog = Catalog::default();
        assert_eq!(catalog.public_parameters("us-east-1", "/aws/service/debian/release/12/").len(), 2);
        assert_eq!(catalog.public_parameter("us-east-1", "/aws/service/debian/release/12"), None);
        let router = catalog.public_parameter("eu-west-1", "/aws/service/aws-for-fluent-bit/stable").unwrap();
        assert!(router.value.ends_with(".dkr.ecr.eu-west-1.amazonaws.com/aws-for-fluent-bit:stable"));
    }
}
