//! A user's images, in our format and in moto's.

use std::num::NonZeroU32;

use aws_smithy_types::DateTime;
use aws_smithy_types::date_time::Format;
use serde::Deserialize;

use super::Cause;
use crate::images::AddedImage;
use crate::{
    Architecture, BootMode, Catalog, Image, Platform, RootDeviceType, RootSnapshot, VirtualizationType, VolumeType,
};

const DEFAULT_OWNER: &str = "123456789012";
const DEFAULT_DATE: &str = "2026-01-01";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImageEntry {
    id: Option<String>,
    name: Option<String>,
    regions: Vec<String>,
    description: Option<String>,
    owner_id: Option<String>,
    owner_alias: Option<String>,
    public: Option<bool>,
    creation_date: Option<String>,
    architecture: Option<Architecture>,
    platform: Platform,
    virtualization_type: Option<VirtualizationType>,
    root_device_type: Option<RootDeviceType>,
    root_device_name: Option<String>,
    size_gib: Option<NonZeroU32>,
    volume_type: Option<VolumeType>,
    boot_mode: Option<BootMode>,
    ena_support: Option<bool>,
    imds_v2: bool,
}

/// moto's files have further keys, which say nothing that we use.
#[derive(Deserialize)]
pub struct MotoImage {
    ami_id: String,
    name: Option<String>,
    description: Option<String>,
    owner_id: Option<String>,
    public: Option<bool>,
    creation_date: Option<String>,
    architecture: Option<Architecture>,
    platform: Option<String>,
    virtualization_type: Option<VirtualizationType>,
    root_device_type: Option<String>,
    root_device_name: Option<String>,
    boot_mode: Option<BootMode>,
}

impl From<MotoImage> for ImageEntry {
    fn from(image: MotoImage) -> Self {
        let windows = image.platform.is_some_and(|platform| platform.eq_ignore_ascii_case("windows"));
        Self {
            id: Some(image.ami_id),
            name: image.name,
            description: image.description,
            owner_id: image.owner_id,
            // moto gives this alias to every image of the file, and look-ups written for it rely on that.
            owner_alias: Some("amazon".into()),
            public: image.public,
            creation_date: image.creation_date,
            architecture: image.architecture,
            platform: if windows { Platform::Windows } else { Platform::Linux },
            virtualization_type: image.virtualization_type,
            root_device_type: image.root_device_type.and_then(|name| name.parse().ok()),
            root_device_name: image.root_device_name,
            boot_mode: image.boot_mode,
            ..Self::default()
        }
    }
}

impl Catalog {
    pub(super) fn add_image(&mut self, entry: ImageEntry) -> Result<(), Cause> {
        self.require_regions(&entry.regions)?;
        if let Some(id) = entry.id.as_ref().filter(|id| !is_image_id(id)) {
            return Err(format!("`{id}` is no image ID: expected `ami-` and 8 or 17 hexadecimal digits"));
        }
        self.put_image(entry)
    }

    /// The ID goes unchecked, since moto's own file has ones such as `ami-ekswin`.
    pub(super) fn add_moto_image(&mut self, image: MotoImage) -> Result<(), Cause> {
        self.put_image(image.into())
    }

    fn put_image(&mut self, entry: ImageEntry) -> Result<(), Cause> {
        let owner_id = entry.owner_id.unwrap_or_else(|| DEFAULT_OWNER.into());
        if owner_id.len() != 12 || !owner_id.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(format!("`{owner_id}` is no account ID: expected 12 digits"));
        }
        let (device, size) = if entry.platform == Platform::Windows { ("/dev/sda1", 30) } else { ("/dev/xvda", 8) };
        let image = Image {
            name: entry.name.or_else(|| entry.id.clone()).ok_or("an image needs an `id` or a `name`")?,
            synthetic: entry.id.is_none(),
            id: entry.id.unwrap_or_default(),
            description: entry.description,
            owner_id,
            owner_alias: entry.owner_alias,
            public: entry.public.unwrap_or(true),
            creation_date: creation_date(entry.creation_date.as_deref().unwrap_or(DEFAULT_DATE))?,
            architecture: entry.architecture.unwrap_or(Architecture::X86_64),
            platform: entry.platform,
            virtualization_type: entry.virtualization_type.unwrap_or(VirtualizationType::Hvm),
            root_device_type: entry.root_device_type.unwrap_or(RootDeviceType::Ebs),
            root_device_name: entry.root_device_name.unwrap_or_else(|| device.into()),
            root_snapshot: RootSnapshot {
                id: String::new(),
                size_gib: entry.size_gib.map_or(size, NonZeroU32::get),
                volume_type: entry.volume_type.unwrap_or(VolumeType::Gp3),
            },
            boot_mode: entry.boot_mode,
            ena_support: entry.ena_support.unwrap_or(true),
            imds_v2: entry.imds_v2,
        };
        self.images.push(AddedImage { image, regions: entry.regions });
        Ok(())
    }
}

fn is_image_id(id: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    id.strip_prefix("ami-").is_some_and(|digits| matches!(digits.len(), 8 | 17) && is_hex(digits))
}

/// Brings a date, or a time with or without an offset, into the form that DescribeImages shows.
fn creation_date(text: &str) -> Result<String, Cause> {
    let joined = text.replacen(' ', "T", 1);
    let parse = |suffix| DateTime::from_str(&format!("{joined}{suffix}"), Format::DateTimeWithOffset).ok();
    ["", "Z", "T00:00:00Z"]
        .into_iter()
        .find_map(parse)
        .and_then(|time| DateTime::from_secs(time.secs()).fmt(Format::DateTime).ok())
        .map(|time| time.replace('Z', ".000Z"))
        .ok_or_else(|| format!("`{text}` is no date: expected 2026-01-31 or 2026-01-31T12:00:00Z"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extend::tests::{extended, refusal};

    #[test]
    fn an_image_exists_in_its_regions() {
        let catalog = extended(r#"{"images": [{"id": "ami-12345678", "regions": ["eu-west-1"]}, {"name": "base"}]}"#);
        assert!(catalog.image("eu-west-1", "ami-12345678").is_some());
        assert_eq!(catalog.image("us-east-1", "ami-12345678"), None);
        let base = catalog.images("us-east-1").into_iter().find(|image| image.name == "base").unwrap();
        assert_eq!(catalog.image("us-east-1", &base.id), Some(base));
    }

    #[test]
    fn a_date_may_have_a_space_before_its_time() {
        assert_eq!(creation_date("2026-03-04 05:06:07").unwrap(), "2026-03-04T05:06:07.000Z");
    }

    #[test]
    fn bad_values_are_refused() {
        assert!(refusal(r#"{"images": [{"id": "ami-xyz"}]}"#).contains("no image ID"));
        assert!(refusal(r#"{"images": [{"name": "a", "owner_id": "me"}]}"#).contains("no account ID"));
        assert!(refusal(r#"{"images": [{"name": "a", "creation_date": "2026-02-30"}]}"#).contains("no date"));
        assert!(refusal(r#"{"images": [{"name": "a", "regions": ["mars-1"]}]}"#).contains("unknown region"));
    }

    #[test]
    fn reads_the_format_of_moto() {
        let mut catalog = Catalog::default();
        let json = r#"[{"ami_id": "ami-03cf127a", "name": "old", "platform": "windows", "sriov": "simple",
            "description": null, "creation_date": "2017-10-13T02:00:00+02:00"}, {"ami_id": "ami-ekswin"}]"#;
        catalog.extend_with_moto_images(json).unwrap();
        let image = catalog.image("sa-east-1", "ami-03cf127a").unwrap();
        assert_eq!((image.platform, image.creation_date.as_str()), (Platform::Windows, "2017-10-13T00:00:00.000Z"));
    }
}
