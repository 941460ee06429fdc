//! The error codes: those of AWS's model, and the health issue with which a node group fails.

pub use super::api::code::*;

mocklord_wire::codes! {
    EC2_SUBNET_INVALID_CONFIGURATION = "Ec2SubnetInvalidConfiguration";
}
