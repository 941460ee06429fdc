//! The options of the instance metadata service, and the account's defaults for them.

use super::Instance;
use crate::account::Settings;
use crate::prelude::*;

const NO_PREFERENCE: &str = "no-preference";

/// The account's defaults come before those of the image.
pub(super) fn defaults(cx: &Snapshot, image: &api::Image) -> api::InstanceMetadataOptionsResponse {
    let account = Settings::of(cx).metadata.clone();
    let (tokens, hops) = if image.imds_support.is_some() {
        (api::HttpTokensState::Required, 2)
    } else {
        (api::HttpTokensState::Optional, 1)
    };
    api::InstanceMetadataOptionsResponse {
        http_endpoint: account.http_endpoint.or(Some(api::InstanceMetadataEndpointState::Enabled)),
        http_protocol_ipv6: Some(api::InstanceMetadataProtocolState::Disabled),
        http_put_response_hop_limit: account.http_put_response_hop_limit.or(Some(hops)),
        http_tokens: account.http_tokens.or(Some(tokens)),
        instance_metadata_tags: account.instance_metadata_tags.or(Some(api::InstanceMetadataTagsState::Disabled)),
        state: Some(api::InstanceMetadataOptionsState::Applied),
    }
}

pub(super) fn change(cx: &Snapshot, instance: &mut Instance, asked: api::InstanceMetadataOptionsRequest) -> Result<()> {
    asked.http_put_response_hop_limit.map(|hops| admit_hops(cx, hops)).transpose()?;
    let options = &mut instance.metadata;
    set(&mut options.http_endpoint, asked.http_endpoint.map(Some));
    set(&mut options.http_protocol_ipv6, asked.http_protocol_ipv6.map(Some));
    set(&mut options.http_put_response_hop_limit, asked.http_put_response_hop_limit.map(Some));
    set(&mut options.http_tokens, asked.http_tokens.map(Some));
    set(&mut options.instance_metadata_tags, asked.instance_metadata_tags.map(Some));
    Ok(())
}

fn admit_hops(cx: &Snapshot, hops: i32) -> Result<()> {
    admit!(
        cx,
        rules::METADATA_OPTIONS,
        (1..=64).contains(&hops),
        code::INVALID_PARAMETER_VALUE,
        [HttpPutResponseHopLimit],
        "Value ({hops}) for parameter HttpPutResponseHopLimit is invalid. It must be from 1 to 64."
    );
    Ok(())
}

/// Tags that the metadata service shows become paths, so their keys are more restricted than others.
pub fn admit_tag_keys(cx: &Snapshot, instance: &Instance) -> Result<()> {
    if instance.metadata.instance_metadata_tags != Some(api::InstanceMetadataTagsState::Enabled) {
        return Ok(());
    }
    for (key, _) in cx.tags(&instance.id).iter() {
        let is_path = key.chars().all(|c| c.is_ascii_alphanumeric() || "-_+=,.@:".contains(c))
            && ![".", "..", "_index"].contains(&key);
        admit!(
            cx,
            rules::METADATA_OPTIONS,
            is_path,
            code::INVALID_PARAMETER_VALUE,
            [Key, InstanceMetadataTags],
            "'{key}' is not a valid tag key. Tag keys must match pattern ([0-9a-zA-Z\\-_+=,.@:]{{1,255}}), and must \
             not \
             be a reserved name ('.', '..', '_index')"
        );
    }
    Ok(())
}

const OPTIONS: &str = "metadata-options";

pub(super) fn shown(cx: &Snapshot, instance: &Instance) -> Option<api::InstanceMetadataOptionsResponse> {
    let state = instance.metadata.state.clone().map(|settled| cx.state_of_part(&instance.id, OPTIONS, settled));
    Some(api::InstanceMetadataOptionsResponse { state, ..instance.metadata.clone() })
}

pub fn modify_instance_metadata_options(
    tx: &mut Tx,
    input: api::ModifyInstanceMetadataOptionsInput,
) -> Result<api::ModifyInstanceMetadataOptionsOutput> {
    let mut instance = Instance::live(tx, &input.instance_id)?;
    change(
        tx,
        &mut instance,
        api::InstanceMetadataOptionsRequest {
            http_endpoint: input.http_endpoint,
            http_protocol_ipv6: input.http_protocol_ipv6,
            http_put_response_hop_limit: input.http_put_response_hop_limit,
            http_tokens: input.http_tokens,
            instance_metadata_tags: input.instance_metadata_tags,
        },
    )?;
    admit_tag_keys(tx, &instance)?;
    let instance = tx.put(instance);
    tx.begin_part(&instance.id, OPTIONS, api::InstanceMetadataOptionsState::Pending);
    Ok(api::ModifyInstanceMetadataOptionsOutput {
        instance_id: Some(input.instance_id),
        instance_metadata_options: shown(tx, &instance),
    })
}

pub fn get_instance_metadata_defaults(
    cx: &Snapshot,
    _: api::GetInstanceMetadataDefaultsInput,
) -> Result<api::GetInstanceMetadataDefaultsOutput> {
    let defaults = api::InstanceMetadataDefaultsResponse {
        managed_by: Some(api::ManagedBy::Account),
        ..Settings::of(cx).metadata.clone()
    };
    Ok(api::GetInstanceMetadataDefaultsOutput { account_level: Some(defaults) })
}

pub fn modify_instance_metadata_defaults(
    tx: &mut Tx,
    input: api::ModifyInstanceMetadataDefaultsInput,
) -> Result<api::ModifyInstanceMetadataDefaultsOutput> {
    fn prefer<T: for<'a> From<&'a str>>(setting: &mut Option<T>, asked: Option<impl ToString>) {
        set(setting, asked.map(|it| it.to_string()).map(|it| (it != NO_PREFERENCE).then(|| it.as_str().into())));
    }
    let hops = input.http_put_response_hop_limit.map(|hops| Some(hops).filter(|&hops| hops != -1));
    hops.flatten().map(|hops| admit_hops(tx, hops)).transpose()?;
    Settings::change(tx, |Settings { metadata, .. }| {
        prefer(&mut metadata.http_endpoint, input.http_endpoint);
        prefer(&mut metadata.http_tokens, input.http_tokens);
        prefer(&mut metadata.http_tokens_enforced, input.http_tokens_enforced);
        prefer(&mut metadata.instance_metadata_tags, input.instance_metadata_tags);
        set(&mut metadata.http_put_response_hop_limit, hops);
    });
    Ok(api::ModifyInstanceMetadataDefaultsOutput { r#return: Some(true) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn tags_in_the_metadata_have_plain_keys() {
        let network = Network::start();
        let instance = network.instance(json!({"MetadataOptions": {"InstanceMetadataTags": "enabled"}}));
        let tag = |key: &str| json!({"Resources": [instance], "Tags": [{"Key": key, "Value": "a b"}]});
        network.aws.ok("ec2:CreateTags", tag("team:name"));
        network.aws.refused("ec2:CreateTags", tag("kubernetes.io/cluster"), "InvalidParameterValue");
    }
}
