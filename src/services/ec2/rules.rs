//! EC2's admission rules and quotas.

crate::store::rules! {
    CIDR_RANGE = "cidr-range": "A VPC's and a subnet's blocks are of a size, and in a range, that AWS allows.";
}

pub mod quota {
    crate::store::quotas! {
        INTERNET_GATEWAYS = "internet-gateways-per-region": 5, "Internet gateways in a region.";
        VPCS = "vpcs-per-region": 5, "VPCs in a region.";
    }
}
