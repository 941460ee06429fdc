//! Views of Auto Scaling.

use super::View;

/// By its name or ARN.
pub struct ScalingGroup {
    pub arn: String,
    /// Whether its new instances are protected from scale-in.
    pub protects_new_instances: bool,
}

impl View for ScalingGroup {
    type Reference<'a> = &'a str;
}
