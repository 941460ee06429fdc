//! With `--skip-rule ami`, any well-formed ID names an image. Terraform's provider describes an instance's image before
//! it launches it, so the image has to be there for a read too.

use mocklord_catalog::Platform;

use super::{Image, bootable};
use crate::prelude::*;
use crate::volume::PLACEHOLDER_SIZE;

/// An image that must stay gone, since clients wait for that. There are none while the rule is on.
#[derive(Debug, Clone)]
pub struct Deregistered(Id<Self>);

impl Resource for Deregistered {
    const KIND: &Kind = &Kind::new("ec2:deregistered-image", code::INVALID_AMIID_NOT_FOUND, "{}")
        .without_arn()
        .terraform(&[])
        .holds_no_data();
    type Description = ();

    fn id(&self) -> &Id<Self> {
        &self.0
    }

    fn describe(&self, _: &Snapshot) {}

    fn ownership(&self) -> Ownership {
        Ownership::Gone
    }
}

pub fn note_deregistered(tx: &mut Tx, image: &Id<Image>) {
    if tx.skips(rules::AMI) {
        tx.put(Deregistered(Id::new(image.as_str())));
    }
}

/// All that an instance inherits from an image that is not known.
pub fn details() -> api::Image {
    let root = api::EbsBlockDevice { volume_size: Some(PLACEHOLDER_SIZE), ..Default::default() };
    api::Image { architecture: None, ..bootable(Platform::Linux, "/dev/sda1", root) }
}

/// What stands for an ID that names no image, if the rule is off.
pub fn placeholder(cx: &Snapshot, id: &str) -> Option<Image> {
    let is_taken_on_trust =
        cx.skips(rules::AMI) && Image::KIND.is_well_formed(id) && cx.find::<Deregistered>(id).is_none();
    is_taken_on_trust.then(|| Image {
        id: Id::new(id),
        details: api::Image { name: Some(id.into()), ..details() },
        shared_with: Default::default(),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_unknown_image_is_described_and_a_deregistered_one_is_not() {
        let aws = Aws::with(Config::default().skip_rule("ami"));
        let unknown = json!({"ImageIds": ["ami-0a1b2c3d4e5f60718"]});
        assert_eq!(aws.ok("DescribeImages", unknown.clone())["Images"][0]["RootDeviceName"], "/dev/sda1");
        Aws::start().refused("DescribeImages", unknown, "InvalidAMIID.NotFound");

        let network = Network::on(aws.clone(), "10.0", "us-east-1a");
        let own =
            aws.ok("CreateImage", json!({"InstanceId": network.instance(json!({})), "Name": "own"}))["ImageId"].take();
        aws.ok("DeregisterImage", json!({"ImageId": own}));
        aws.refused("DescribeImages", json!({"ImageIds": [own]}), "InvalidAMIID.NotFound");
    }
}
