//! The current Amazon Linux and ECS images, and the public SSM parameters that name them.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::regions;
use super::table::Table;
use crate::files::Output;
use crate::sources::MOTO;

const ECS_PATH: &str = "/aws/service/ecs/optimized-ami";
const ECS_SYSTEMS: [&str; 2] = ["amazon-linux-2", "amazon-linux-2023"];

#[derive(Deserialize)]
struct Image {
    ami_id: String,
    name: String,
    owner_id: String,
    architecture: String,
    root_device_name: String,
    description: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Parameter {
    name: String,
    value: String,
    version: u32,
}

pub fn generate(output: Output) -> Result<()> {
    let mut images = Table::new([
        "region",
        "id",
        "name",
        "owner",
        "architecture",
        "created",
        "root device",
        "GiB",
        "volume type",
        "boot mode",
        "IMDSv2 only",
        "platform",
        "description",
    ]);
    let mut parameters = Table::new(["region", "name", "version", "image", "details"]);

    for region in &regions::surveyed()? {
        let mut current = read_images("latest_amis", region)?;
        let path = format!("moto/ssm/resources/ami-amazon-linux-latest/{region}.json.gz");
        for parameter in MOTO.json::<Vec<Parameter>>(&path)? {
            if let Some(image) = current.get(&parameter.value) {
                parameters.push([region, &parameter.name, &parameter.version.to_string(), &image.name, ""])?;
            }
        }

        let mut ecs = read_images("ecs/optimized_amis", region)?;
        for (name, mut details) in ecs_recommendations(region)? {
            if let Some(image) = details["image_id"].as_str().and_then(|id| ecs.remove(id)) {
                details.sort_all_objects();
                parameters.push([region, &name, "1", &image.name, &details.to_string()])?;
                current.insert(image.ami_id.clone(), image);
            }
        }

        for image in current.values() {
            images.push([
                region,
                &image.ami_id,
                &image.name,
                &image.owner_id,
                &image.architecture,
                &image.created()?,
                &image.root_device_name,
                image.size(),
                image.volume_type(),
                image.boot_mode(),
                &image.is_modern().to_string(),
                "Linux/UNIX",
                image.description.as_deref().unwrap_or_default(),
            ])?;
        }
    }
    images.put(
        output,
        "ec2/images.tsv",
        "moto. The columns from `created` to `platform` are inferred from the name",
    )?;
    parameters.put(output, "ec2/image-parameters.tsv", "moto")
}

fn read_images(folder: &str, region: &str) -> Result<BTreeMap<String, Image>> {
    let images: Vec<Image> = MOTO.json(&format!("moto/ec2/resources/{folder}/{region}.json.gz"))?;
    Ok(images.into_iter().map(|image| (image.ami_id.clone(), image)).collect())
}

/// The name and value of each `recommended` parameter.
fn ecs_recommendations(region: &str) -> Result<Vec<(String, Value)>> {
    let tree: Value = MOTO.json(&format!("moto/ssm/resources/ecs/optimized_amis/{region}.json.gz"))?;
    let paths = ECS_SYSTEMS.map(|system| format!("{ECS_PATH}/{system}"));
    let mut pending: Vec<_> = paths.into_iter().filter_map(|path| Some((tree.pointer(&path)?, path))).collect();
    let mut found = Vec::new();
    while let Some((node, path)) = pending.pop() {
        for (key, child) in node.as_object().into_iter().flatten() {
            match key.as_str() {
                "recommended" => found.push((format!("{path}/{key}"), child["Value"].clone())),
                _ => pending.push((child, format!("{path}/{key}"))),
            }
        }
    }
    Ok(found)
}

impl Image {
    /// Whether this is Amazon Linux 2023 or later.
    fn is_modern(&self) -> bool {
        self.name.starts_with("al20")
    }

    /// The date in the name. The time is chosen so that the most recent match of a loose pattern is unique,
    /// and is the standard image with the newest kernel.
    fn created(&self) -> Result<String> {
        let date = self.name.split(['-', '.']).find(|part| part.len() == 8 && part.parse::<u32>().is_ok());
        let date = date.with_context(|| format!("{} holds no date", self.name))?;
        let hour = u8::from(!self.name.contains("minimal")) * 2 + u8::from(!self.name.ends_with("-ebs"));
        let kernel = self.name.split_once("kernel-").and_then(|(_, rest)| rest.split('-').next()?.split_once('.'));
        let (major, minor) = kernel.unwrap_or(("0", "0"));
        Ok(format!("{}-{}-{}T{hour:02}:{major:0>2}:{minor:0>2}.000Z", &date[..4], &date[4..6], &date[6..]))
    }

    fn size(&self) -> &'static str {
        match &self.name {
            name if name.contains("-ecs-") => "30",
            name if name.contains("minimal") => "2",
            _ => "8",
        }
    }

    fn volume_type(&self) -> &'static str {
        match &self.name {
            _ if self.is_modern() => "gp3",
            name if name.ends_with("-ebs") && !name.contains("-ecs-") => "standard",
            _ => "gp2",
        }
    }

    fn boot_mode(&self) -> &'static str {
        match self.architecture.as_str() {
            "arm64" => "uefi",
            _ if self.is_modern() => "uefi-preferred",
            _ => "",
        }
    }
}
