//! Finds the subnet that a block overlaps, without looking at every subnet of a large VPC.

use std::iter::successors;

use ipnet::IpNet;

use super::Subnet;
use crate::cidr;
use crate::prelude::*;
use crate::vpc::Vpc;

/// A VPC, and a subnet's own block.
const BLOCK: Alias<Subnet> = Alias::new("subnet-block");
/// A VPC, and each of the [`areas`] that a subnet lies in.
const AREA: Alias<Subnet> = Alias::new("subnet-area");

/// Up to this many subnets, a look at each is quicker than the index.
const FEW: usize = 32;

impl Subnet {
    pub(super) fn index_blocks(&self, links: &mut Links) {
        for block in self.cidrs() {
            links.alias(&BLOCK, format_args!("{} {block}", self.vpc));
            areas(block).for_each(|area| links.alias(&AREA, format_args!("{} {area}", self.vpc)));
        }
    }

    pub fn overlapping(cx: &Snapshot, vpc: &Id<Vpc>, block: IpNet) -> Option<Arc<Self>> {
        let overlaps = |subnet: &Arc<Self>| subnet.cidrs().any(|own| cidr::overlap(own, block));
        let Some(area) = areas(block).last().filter(|_| cx.count_linked::<Self, _>(vpc) > FEW) else {
            return cx.linked(vpc).find(overlaps);
        };
        let mut supernets = successors(Some(block.trunc()), IpNet::supernet);
        let around = supernets.find_map(|outer| cx.find_by(&BLOCK, format_args!("{vpc} {outer}")));
        around.or_else(|| cx.all_by(&AREA, &format_args!("{vpc} {area}")).find(overlaps))
    }
}

/// The blocks of a few fixed sizes that hold this one, largest first.
fn areas(block: IpNet) -> impl Iterator<Item = IpNet> {
    let lengths = if block.addr().is_ipv4() { [16, 24] } else { [56, 64] };
    let lengths = lengths.into_iter().filter(move |&length| length <= block.prefix_len());
    lengths.filter_map(move |length| Some(IpNet::new(block.addr(), length).ok()?.trunc()))
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_overlap_is_found_among_many_subnets() {
        let network = Network::start();
        for third in 100..140 {
            network.add_subnet(&format!("10.0.{third}.16/28"), "us-east-1a");
        }
        network.add_subnet("10.0.16.0/20", "us-east-1a");
        for block in
            ["10.0.100.16/28", "10.0.100.0/27", "10.0.139.0/24", "10.0.128.0/17", "10.0.17.32/28", "10.0.0.0/16"]
        {
            let request = json!({"VpcId": network.vpc, "CidrBlock": block});
            network.aws.refused("CreateSubnet", request, "InvalidSubnet.Conflict");
        }
        network.add_subnet("10.0.100.0/28", "us-east-1a");
        network.add_subnet("10.0.140.0/22", "us-east-1a");
    }
}
