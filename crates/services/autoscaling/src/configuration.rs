//! Launch configurations.

use mocklord_core::paging::in_order;
use mocklord_core::prelude::*;
use mocklord_core::rules::{EC2_REFERENCE, IAM_REFERENCE};
use mocklord_core::text::given;
use mocklord_ec2 as ec2;

use super::{api, code, new_arn, paging, quota};

#[derive(Debug, Clone)]
pub struct Configuration {
    name: Id<Self>,
    pub settings: api::LaunchConfiguration,
}

impl Resource for Configuration {
    const KIND: &Kind = &Kind::new(
        "autoscaling:launchConfiguration",
        code::VALIDATION_ERROR,
        "Launch configuration name not found - Launch configuration {} not found",
    )
    .arn("autoscaling:{region}:{account}:launchConfiguration:*/{id}")
    .terraform(&["aws_launch_configuration"])
    .holds_no_data()
    .in_use(
        code::RESOURCE_IN_USE,
        "Cannot delete launch configuration {} because it is attached to an AutoScalingGroup",
    );

    type Description = api::LaunchConfiguration;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, _: &Snapshot) -> api::LaunchConfiguration {
        self.settings.clone()
    }
}

pub fn create_launch_configuration(tx: &mut Tx, input: api::CreateLaunchConfigurationInput) -> Result<()> {
    let name = input.launch_configuration_name;
    ensure!(
        tx.find::<Configuration>(&name).is_none(),
        code::ALREADY_EXISTS,
        [LaunchConfigurationName],
        "Launch Configuration by this name already exists - A launch configuration already exists with the name {name}"
    );
    tx.admit_quota(
        quota::CONFIGURATIONS,
        tx.count::<Configuration>() + 1,
        code::LIMIT_EXCEEDED,
        "The quota for the number of launch configurations has been reached",
    )?;
    let (Some(image), Some(instance_type)) = (input.image_id, input.instance_type) else {
        refuse!(
            code::VALIDATION_ERROR,
            [ImageId, InstanceType],
            "Valid requests must contain both the ImageId and InstanceType parameters."
        )
    };
    let key_name = given(input.key_name);
    ec2::admit_launchable(tx, &image, &instance_type, key_name.as_deref())
        .map_err(|error| error.with_code(code::VALIDATION_ERROR))?;
    for id in input.security_groups.iter().filter(|id| id.starts_with("sg-")) {
        admit!(
            tx,
            EC2_REFERENCE,
            ec2::find_security_group(tx, id).is_some(),
            code::VALIDATION_ERROR,
            [SecurityGroups, known::SECURITY_GROUP.missing(id)],
            "The security group '{id}' does not exist"
        );
    }
    if let Some(profile) = &input.iam_instance_profile {
        admit!(
            tx,
            IAM_REFERENCE,
            tx.view::<views::InstanceProfile>(profile).is_some(),
            code::VALIDATION_ERROR,
            [IamInstanceProfile, known::INSTANCE_PROFILE.missing(profile)],
            "Invalid IamInstanceProfile: {profile}"
        );
    }
    let settings = api::LaunchConfiguration {
        launch_configuration_arn: new_arn(tx, "launchConfiguration", format!("launchConfigurationName/{name}"))?,
        launch_configuration_name: Some(name.clone()),
        image_id: Some(image),
        instance_type: Some(instance_type),
        key_name,
        security_groups: input.security_groups,
        user_data: input.user_data,
        block_device_mappings: input.block_device_mappings,
        instance_monitoring: input.instance_monitoring.or(Some(api::InstanceMonitoring { enabled: Some(true) })),
        spot_price: input.spot_price,
        iam_instance_profile: input.iam_instance_profile,
        created_time: Some(tx.now()),
        ebs_optimized: input.ebs_optimized.or(Some(false)),
        associate_public_ip_address: input.associate_public_ip_address,
        placement_tenancy: input.placement_tenancy,
        metadata_options: input.metadata_options,
        ..Default::default()
    };
    tx.put(Configuration { name: Id::new(name), settings });
    Ok(())
}

pub fn describe_launch_configurations(
    cx: &Snapshot,
    input: api::DescribeLaunchConfigurationsInput,
) -> Result<api::DescribeLaunchConfigurationsOutput> {
    let paging = paging(input.max_records, input.next_token);
    let names = input.launch_configuration_names;
    let found = if names.is_empty() {
        paging.records(cx)
    } else {
        in_order(names.iter().filter_map(|name| cx.find::<Configuration>(name)))
    };
    let (launch_configurations, next_token) = paging.described(cx, found)?;
    Ok(api::DescribeLaunchConfigurationsOutput { launch_configurations, next_token })
}

pub fn delete_launch_configuration(tx: &mut Tx, input: api::DeleteLaunchConfigurationInput) -> Result<()> {
    tx.delete::<Configuration>(&input.launch_configuration_name)?;
    Ok(())
}
