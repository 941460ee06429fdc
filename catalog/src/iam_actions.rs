//! The actions that policies can name, with their resource types and condition keys.

use mocklord_core::glob;

use super::table::table;

table!(ACTIONS = "iam/actions.tsv");
table!(RESOURCE_TYPES = "iam/resource-types.tsv");

/// Without targets, it is on no one resource.
#[derive(Clone, Debug, Default)]
pub struct IamAction {
    keys: &'static str,
    pub targets: Vec<IamTarget>,
}

/// A type of resource that an action can be on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IamTarget {
    /// The form of its ARNs, with `*` for each part that varies.
    pub arn: &'static str,
    /// Whether the action cannot do without one.
    pub is_required: bool,
    /// Those of the type with this action, and those of the type with any.
    keys: [&'static str; 2],
}

impl IamAction {
    /// By its exact name, such as `s3:PutObject`.
    pub fn find(action: &str) -> Option<Self> {
        let (service, name) = action.split_once(':')?;
        let mut row = ACTIONS.row(&[service, name])?;
        let keys = row.text();
        let targets = row.list().flat_map(|target| {
            let (name, keys) = target.split_once('=').unwrap_or((target, ""));
            let forms = RESOURCE_TYPES.rows(&[service, name.trim_end_matches('*')]);
            let is_required = name.ends_with('*');
            forms.map(move |mut row| IamTarget { arn: row.text(), is_required, keys: [keys, row.text()] })
        });
        Some(Self { keys, targets: targets.collect() })
    }

    /// The names of the actions of the service with this prefix.
    pub fn names(service: &str) -> impl Iterator<Item = &'static str> + use<> {
        ACTIONS.rows(&[service]).map(|mut row| row.text())
    }

    /// The prefixes of all services.
    pub fn services() -> Vec<&'static str> {
        let mut services = Vec::from_iter(ACTIONS.all().map(|mut row| row.text()));
        services.dedup();
        services
    }

    /// The type of an ARN: of the forms that fit it, the one that says most.
    pub fn target_of(&self, arn: &str) -> Option<&IamTarget> {
        self.targets.iter().filter(|target| glob::matches(target.arn, arn)).max_by_key(|target| target.arn.len())
    }

    /// The condition keys that AWS documents for it on such a resource. A family of keys is given by its start.
    pub fn keys(&self, target: Option<&IamTarget>) -> impl Iterator<Item = &'static str> + use<> {
        let lists = target.map_or([""; 2], |target| target.keys).into_iter().chain([self.keys]);
        lists.flat_map(|keys| keys.split_terminator(','))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_depend_on_the_type_of_resource() {
        let action = IamAction::find("ec2:RunInstances").unwrap();
        let has_type = |arn| action.keys(action.target_of(arn)).any(|key| key == "ec2:InstanceType");
        assert!(has_type("arn:aws:ec2:eu-west-1:123456789012:instance/i-1"));
        assert!(!has_type("arn:aws:ec2:eu-west-1:123456789012:subnet/subnet-1"));
        assert!(action.target_of("arn:aws:s3:::logs").is_none());
    }

    #[test]
    fn an_action_may_be_on_no_resource() {
        assert_eq!(IamAction::find("ec2:DescribeVpcs").unwrap().targets, []);
        assert!(IamAction::find("ec2:DescribeVpc").is_none());
    }
}
