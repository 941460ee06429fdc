//! EC2's admission rules and quotas.

crate::store::rules! {
    ACL_ENTRY = "acl-entry": "A network ACL entry has a rule number, ports and ICMP values that suit its protocol.";
    CIDR_RANGE = "cidr-range": "A VPC's and a subnet's blocks are of a size, and in a range, that AWS allows.";
    COMBINATION = "parameter-combination": "An EC2 request has no parameters that exclude each other, and has those that its others need.";
    DHCP_OPTIONS = "dhcp-options": "A DHCP option has a value of the form that its key needs.";
    PRIVATE_ADDRESS = "private-address": "A private address lies in its subnet, and is not one of the five that AWS reserves.";
    SAME_NETWORK = "same-network": "Resources that are joined are in the same VPC, and where AWS needs it in the same zone.";
    SECURITY_GROUP_TEXT = "security-group-text": "The names and descriptions of security groups and their rules keep to AWS's characters and lengths.";
    SUBNET_OPTIONS = "subnet-options": "A subnet's options suit the address families that it has.";
    ZONE = "zone": "An availability zone is one of the region's." using catalog;
}

pub mod quota {
    crate::store::quotas! {
        ACL_ENTRIES = "rules-per-network-acl": 20, "Rules of a network ACL, in each direction and address family.";
        ACLS = "network-acls-per-vpc": 200, "Network ACLs in a VPC.";
        GROUPS_PER_INTERFACE = "security-groups-per-interface": 5, "Security groups of a network interface.";
        INTERFACES = "network-interfaces-per-zone": 5000, "Network interfaces in an availability zone.";
        INTERNET_GATEWAYS = "internet-gateways-per-region": 5, "Internet gateways in a region.";
        IPV4_BLOCKS = "ipv4-blocks-per-vpc": 5, "IPv4 blocks of a VPC, the primary one included.";
        IPV6_BLOCKS = "ipv6-blocks-per-vpc": 5, "IPv6 blocks of a VPC.";
        ROUTE_TABLES = "route-tables-per-vpc": 200, "Route tables in a VPC, the main one included.";
        SECURITY_GROUPS = "security-groups-per-region": 2500, "Security groups in a region.";
        SUBNETS = "subnets-per-vpc": 200, "Subnets in a VPC.";
        VPCS = "vpcs-per-region": 5, "VPCs in a region.";
    }
}
