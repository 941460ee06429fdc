//! Console output and UEFI data. Nothing boots here, so both are empty, as on AWS before the first boot.

use super::Instance;
use crate::prelude::*;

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

/// Empty, as for an instance that has not made a password.
pub fn get_password_data(cx: &Snapshot, input: api::GetPasswordDataInput) -> Result<api::GetPasswordDataOutput> {
    let instance = cx.get::<Instance>(&input.instance_id)?;
    Ok(api::GetPasswordDataOutput {
        instance_id: instance.id.shown(),
        timestamp: Some(instance.launched),
        password_data: text(""),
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
