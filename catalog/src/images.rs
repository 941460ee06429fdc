//! Public machine images.

use std::collections::HashSet;

use serde::Deserialize;

use super::table::{Row, table};
use super::{Architecture, BootMode, Catalog, Region, RootDeviceType, VirtualizationType, VolumeType, ids};

table!(IMAGES = "ec2/images.tsv");
table!(SYNTHETIC_IMAGES = "ec2/synthetic-images.tsv");
table!(OWNERS = "ec2/image-owners.tsv");

/// The region whose Amazon images are imitated in those of which we have none.
const MODEL_REGION: &str = "us-east-1";
/// The accounts of fck-nat, AlmaLinux and Rocky Linux, whose images have no owner alias.
const COMMUNITY: &[&str] = &["568608671756", "764336703387", "792107900819"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub owner_id: String,
    pub owner_alias: Option<String>,
    pub public: bool,
    /// As DescribeImages shows it: `2026-12-04T03:06:18.000Z`.
    pub creation_date: String,
    pub architecture: Architecture,
    pub platform: Platform,
    pub virtualization_type: VirtualizationType,
    pub root_device_type: RootDeviceType,
    pub root_device_name: String,
    pub root_snapshot: RootSnapshot,
    pub boot_mode: Option<BootMode>,
    pub ena_support: bool,
    /// Whether `ImdsSupport` is `v2.0`, so that instances require tokens by default.
    pub imds_v2: bool,
    /// Whether the ID was derived here, so that AWS would not know it.
    pub synthetic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootSnapshot {
    pub id: String,
    pub size_gib: u32,
    pub volume_type: VolumeType,
}

/// The operating system, as far as billing tells them apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Platform {
    #[default]
    Linux,
    Rhel,
    Suse,
    UbuntuPro,
    Windows,
}

impl Platform {
    /// The value of `PlatformDetails`.
    pub fn details(self) -> &'static str {
        match self {
            Self::Linux => "Linux/UNIX",
            Self::Rhel => "Red Hat Enterprise Linux",
            Self::Suse => "SUSE Linux",
            Self::UbuntuPro => "Ubuntu Pro Linux",
            Self::Windows => "Windows",
        }
    }

    /// The value of `UsageOperation`.
    pub fn usage_operation(self) -> &'static str {
        match self {
            Self::Linux => "RunInstances",
            Self::Rhel => "RunInstances:0010",
            Self::Suse => "RunInstances:000g",
            Self::UbuntuPro => "RunInstances:0g00",
            Self::Windows => "RunInstances:0002",
        }
    }

    fn from_details(details: &str) -> Option<Self> {
        [Self::Linux, Self::Rhel, Self::Suse, Self::UbuntuPro, Self::Windows]
            .into_iter()
            .find(|platform| platform.details() == details)
    }
}

impl Image {
    /// The value of `ImageLocation`.
    pub fn location(&self) -> String {
        format!("{}/{}", self.owner_alias.as_ref().unwrap_or(&self.owner_id), self.name)
    }

    /// Reads the rest of a row, after its name. An image without a real `id` is synthetic.
    fn read(region: &Region, id: Option<&str>, mut row: Row) -> Option<Self> {
        let (name, owner) = (row.text(), row.text());
        Some(Self {
            id: id.map_or_else(|| ids::derive("ami", &region.name, name), String::from),
            name: name.into(),
            owner_id: OWNERS.row(&[owner, &region.partition]).map_or(owner, |mut row| row.text()).into(),
            // AWS shows this alias for verified publishers as well as for itself.
            owner_alias: (!COMMUNITY.contains(&owner)).then(|| "amazon".into()),
            public: true,
            architecture: row.parse()?,
            creation_date: row.text().into(),
            virtualization_type: VirtualizationType::Hvm,
            root_device_type: RootDeviceType::Ebs,
            root_device_name: row.text().into(),
            root_snapshot: RootSnapshot {
                id: ids::derive("snap", &region.name, name),
                size_gib: row.parse()?,
                volume_type: row.parse()?,
            },
            boot_mode: row.parse(),
            ena_support: true,
            imds_v2: row.parse()?,
            platform: Platform::from_details(row.text())?,
            description: row.optional().map(String::from),
            synthetic: id.is_none(),
        })
    }
}

/// A user's image. Its snapshot's ID is still to be derived for a region, and so is its own if it is synthetic.
#[derive(Clone, Debug)]
pub(super) struct AddedImage {
    pub image: Image,
    /// Empty means all.
    pub regions: Vec<String>,
}

impl AddedImage {
    fn in_region(&self, region: &str) -> Option<Image> {
        if !self.regions.is_empty() && !self.regions.iter().any(|name| name == region) {
            return None;
        }
        let mut image = self.image.clone();
        if image.synthetic {
            image.id = ids::derive("ami", region, &image.name);
        }
        image.root_snapshot.id = ids::derive("snap", region, &image.id);
        Some(image)
    }
}

/// The region whose rows stand for `region` in the tables of Amazon's images.
pub(super) fn source_region(region: &str) -> &str {
    if IMAGES.row(&[region]).is_some() { region } else { MODEL_REGION }
}

/// The built-in images of a region whose name and real ID, if any, are `wanted`. Only those are parsed.
pub(super) fn built_in(region: &Region, wanted: impl Fn(&str, Option<&str>) -> bool) -> impl Iterator<Item = Image> {
    let source = source_region(&region.name);
    let real = source == region.name;
    let amazon = IMAGES.rows(&[source]).map(move |mut row| (row.optional().filter(|_| real), row));
    amazon
        .chain(SYNTHETIC_IMAGES.all().map(|row| (None, row)))
        .filter(move |(id, row)| wanted(row.clone().text(), *id))
        .filter_map(|(id, row)| Image::read(region, id, row))
}

impl Catalog {
    pub fn image(&self, region: &str, id: &str) -> Option<Image> {
        let found = self.region(region)?;
        let has_id = |name: &str, real: Option<&str>| match real {
            Some(real) => real == id,
            None => ids::derive("ami", region, name) == id,
        };
        self.added_images(region).find(|image| image.id == id).or_else(|| built_in(&found, has_id).next())
    }

    pub fn images(&self, region: &str) -> Vec<Image> {
        let Some(found) = self.region(region) else { return Vec::new() };
        let mut seen = HashSet::new();
        let images = self.added_images(region).chain(built_in(&found, |_, _| true));
        images.filter(|image| seen.insert(image.id.clone())).collect()
    }

    /// The latest addition comes first, so that it wins.
    fn added_images(&self, region: &str) -> impl Iterator<Item = Image> {
        self.images.iter().rev().filter_map(move |added| added.in_region(region))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(region: &str, start: &str) -> Image {
        let images = Catalog::default().images(region);
        images.into_iter().find(|image| image.name.starts_with(start)).unwrap_or_else(|| panic!("{region}: {start}"))
    }

    #[test]
    fn every_region_answers_the_usual_look_ups() {
        let catalog = Catalog::default();
        for Region { name: region, .. } in catalog.regions() {
            let images = catalog.images(&region);
            let rows = IMAGES.rows(&[source_region(&region)]).chain(SYNTHETIC_IMAGES.all());
            assert_eq!(images.len(), rows.count(), "{region}");
            for start in [
                "al2023-ami-2023.",
                "al2023-ami-ecs-hvm-",
                "amzn2-ami-hvm-",
                "ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-amd64-server-",
                "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-arm64-server-",
                "debian-12-amd64-",
                "RHEL-9.",
                "AlmaLinux OS 9",
                "Rocky-9-EC2-Base-",
                "amazon-eks-node-al2023-x86_64-standard-",
                "bottlerocket-aws-ecs-2-x86_64-",
                "fck-nat-al2023-",
                "suse-sles-15-sp",
                "ubuntu-pro-server/images/hvm-ssd-gp3/ubuntu-noble-",
                "Windows_Server-2022-English-Full-Base-",
            ] {
                let image = images.iter().find(|image| image.name.starts_with(start));
                let image = image.unwrap_or_else(|| panic!("{region} lacks {start}"));
                assert_eq!(catalog.image(&region, &image.id).as_ref(), Some(image));
            }
        }
    }

    #[test]
    fn an_image_belongs_to_one_region() {
        for start in ["al2023-ami-2023.", "debian-12"] {
            let id = find("us-east-1", start).id;
            assert_eq!(Catalog::default().image("eu-west-1", &id), None);
            assert_eq!(Catalog::default().image("cn-north-1", &id), None);
        }
    }

    #[test]
    fn only_real_ids_are_not_synthetic() {
        assert!(!find("us-east-1", "al2023").synthetic);
        assert!(find("mx-central-1", "al2023").synthetic);
        assert!(find("us-east-1", "ubuntu/").synthetic);
    }

    #[test]
    fn derived_ids_never_change() {
        assert_eq!(find("us-east-1", "debian-12-amd64").id, "ami-0b076f3a642ff44d4");
    }

    #[test]
    fn publishers_have_their_account_in_each_partition() {
        assert_eq!(find("eu-west-1", "ubuntu/").owner_id, "099720109477");
        assert_eq!(find("us-gov-west-1", "ubuntu/").owner_id, "513442679011");
    }
}
