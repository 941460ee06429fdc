//! What an instance leaves when it boots. Nothing boots here, so its console output and UEFI data are empty.

use mocklord_core::ids::Entropy;

use super::Instance;
use crate::key_pair::KeyPair;
use crate::prelude::*;

const PASSWORD_CHARACTERS: &str = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789!%&*-=?";

pub fn get_console_output(cx: &Snapshot, input: api::GetConsoleOutputInput) -> Result<api::GetConsoleOutputOutput> {
    let instance = cx.get::<Instance>(&input.instance_id)?;
    Ok(api::GetConsoleOutputOutput {
        instance_id: instance.id.shown(),
        timestamp: Some(instance.launched),
        output: None,
    })
}

/// Terraform's `aws_ami` data source calls this with an image's ID, and passes over the refusal.
pub fn get_instance_uefi_data(
    cx: &Snapshot,
    input: api::GetInstanceUefiDataInput,
) -> Result<api::GetInstanceUefiDataOutput> {
    let instance = cx.get::<Instance>(&input.instance_id)?;
    Ok(api::GetInstanceUefiDataOutput { instance_id: instance.id.shown(), uefi_data: None })
}

/// A Windows instance has a password, encrypted with its key pair. For any other it is empty.
pub fn get_password_data(cx: &Snapshot, input: api::GetPasswordDataInput) -> Result<api::GetPasswordDataOutput> {
    let instance = cx.get::<Instance>(&input.instance_id)?;
    let pair = instance.key_name.as_ref().and_then(|name| KeyPair::named(cx, name).ok());
    let mut entropy = Entropy::keyed(&[b"password", instance.id.as_str().as_bytes()]);
    let password = entropy.text(PASSWORD_CHARACTERS, 32);
    let encrypted =
        pair.filter(|_| instance.source_image.platform.is_some()).and_then(|pair| pair.key.encrypt(&password, entropy));
    Ok(api::GetPasswordDataOutput {
        instance_id: instance.id.shown(),
        timestamp: Some(instance.launched),
        password_data: Some(encrypted.unwrap_or_default()),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_instance_has_no_output_and_an_image_is_not_an_instance() {
        let network = Network::start();
        let (aws, instance) = (&network.aws, network.instance(json!({})));
        let request = json!({"InstanceId": instance});
        let console = aws.ok("GetConsoleOutput", request.clone());
        assert_eq!([&console["InstanceId"], &console["Output"]], [&instance, &Json::Null]);
        assert_eq!(aws.ok("GetInstanceUefiData", request.clone()), request);
        let image = json!({"InstanceId": network.shown(&instance)["ImageId"]});
        aws.refused("GetInstanceUefiData", image, "InvalidInstanceID.Malformed");
    }
}
