//! Whose resources, and where: an account and a region.

use std::fmt::{self, Write};
use std::str::FromStr;

use smol_str::SmolStr;

/// The user that a caller is taken to be, unless their key is known. It is not stored.
pub const DEFAULT_CALLER: &str = "mocklord";

/// The twelve digits of an AWS account.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AccountId(u64);

impl Default for AccountId {
    fn default() -> Self {
        Self(123_456_789_012)
    }
}

impl fmt::Display for AccountId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The leading 1 keeps the zeros, more cheaply than a width does.
        f.write_str(&itoa::Buffer::new().format(1_000_000_000_000 + self.0)[1..])
    }
}

#[derive(Debug, thiserror::Error)]
#[error("an account ID is 12 digits")]
pub struct NotAnAccountId;

impl FromStr for AccountId {
    type Err = NotAnAccountId;

    fn from_str(text: &str) -> Result<Self, NotAnAccountId> {
        let is_twelve_digits = text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit());
        text.parse().ok().filter(|_| is_twelve_digits).map(Self).ok_or(NotAnAccountId)
    }
}

/// One account's share of one region. Nothing is seen across scopes unless a handler asks for it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    pub account: AccountId,
    pub region: SmolStr,
}

impl Scope {
    pub const DEFAULT_REGION: &str = "us-east-1";
    /// Where the certificates, web ACLs and functions lie that serve at the edge.
    pub const EDGE_REGION: &str = "us-east-1";
    /// What listings show in place of a region, for a resource that has none.
    pub const NO_REGION: &str = "global";

    pub fn new(account: AccountId, region: &str) -> Self {
        Self { account, region: region.into() }
    }

    /// Whether the text has the form of a region's name, be it a real one or not.
    pub fn is_region_name(name: &str) -> bool {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        (1..=64).contains(&name.len()) && name.bytes().all(is_allowed) && name != Self::NO_REGION
    }

    pub fn partition(&self) -> &'static str {
        [("cn-", "aws-cn"), ("us-gov-", "aws-us-gov"), ("eusc-", "aws-eusc")]
            .into_iter()
            .find_map(|(prefix, partition)| self.region.starts_with(prefix).then_some(partition))
            .unwrap_or("aws")
    }

    /// The ARN of a resource in this scope.
    pub fn arn(&self, service: &str, resource: impl fmt::Display) -> String {
        self.arn_in(&self.region, service, &resource)
    }

    /// The ARN of whoever calls with a key that IAM and STS have not given out.
    pub fn default_caller(&self) -> String {
        self.global_arn("iam", format_args!("user/{DEFAULT_CALLER}"))
    }

    /// The ARN of a resource of this account that belongs to no region.
    pub fn global_arn(&self, service: &str, resource: impl fmt::Display) -> String {
        self.arn_in("", service, &resource)
    }

    fn arn_in(&self, region: &str, service: &str, resource: &dyn fmt::Display) -> String {
        let mut arn = String::with_capacity(128);
        arn.extend(["arn:", self.partition(), ":", service, ":", region, ":"]);
        write!(arn, "{}:{resource}", self.account).expect("an ARN can be written to memory");
        arn
    }
}

impl Default for Scope {
    fn default() -> Self {
        Self::new(AccountId::default(), Self::DEFAULT_REGION)
    }
}

/// How widely the names of a kind of resource are unique.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Regional,
    /// Within an account, whatever the region, as IAM's roles are.
    Global,
    /// Among all accounts, as S3's buckets are.
    Shared,
}

impl Level {
    /// Where a caller in this scope finds the resources of this level.
    pub fn home(self, scope: &Scope) -> Home {
        match self {
            Self::Regional => Home::Regional(scope.clone()),
            Self::Global => Home::Global(scope.account),
            Self::Shared => Home::Shared,
        }
    }
}

/// Where a resource is stored.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    Regional(Scope),
    Global(AccountId),
    Shared,
}

impl Home {
    /// A scope from which it is seen, as like this one as can be.
    pub fn scope_near(&self, scope: &Scope) -> Scope {
        match self {
            Self::Regional(own) => own.clone(),
            Self::Global(account) => Scope::new(*account, &scope.region),
            Self::Shared => scope.clone(),
        }
    }
}
