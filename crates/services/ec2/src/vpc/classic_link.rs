//! ClassicLink ended with EC2-Classic, so it is off for every VPC. Versions 3 and 4 of Terraform's provider still ask.

use super::Vpc;
use crate::prelude::*;

pub fn describe_vpc_classic_link(
    cx: &Snapshot,
    input: api::DescribeVpcClassicLinkInput,
) -> Result<api::DescribeVpcClassicLinkOutput> {
    let (vpcs, _) = describe_usable::<Vpc>(cx, &input.vpc_ids, &[], Paging::new(None, None))?;
    let link =
        |vpc: api::Vpc| api::VpcClassicLink { classic_link_enabled: Some(false), tags: vpc.tags, vpc_id: vpc.vpc_id };
    Ok(api::DescribeVpcClassicLinkOutput { vpcs: vpcs.into_iter().map(link).collect() })
}

pub fn describe_vpc_classic_link_dns_support(
    cx: &Snapshot,
    input: api::DescribeVpcClassicLinkDnsSupportInput,
) -> Result<api::DescribeVpcClassicLinkDnsSupportOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let (vpcs, next_token) = describe_usable::<Vpc>(cx, &input.vpc_ids, &[], paging)?;
    let support =
        |vpc: api::Vpc| api::ClassicLinkDnsSupport { classic_link_dns_supported: Some(false), vpc_id: vpc.vpc_id };
    Ok(api::DescribeVpcClassicLinkDnsSupportOutput { vpcs: vpcs.into_iter().map(support).collect(), next_token })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn it_is_off_for_a_vpc_that_exists() {
        let Network { aws, vpc, .. } = Network::start();
        let link = aws.ok("DescribeVpcClassicLink", json!({"VpcIds": [vpc]}));
        assert_eq!(link["Vpcs"][0]["ClassicLinkEnabled"], false);
        let support = aws.ok("DescribeVpcClassicLinkDnsSupport", json!({"VpcIds": [vpc]}));
        assert_eq!(support["Vpcs"], json!([{"ClassicLinkDnsSupported": false, "VpcId": vpc}]));
    }
}
