//! The names of container images.

/// A repository of a private registry of ECR.
#[derive(Debug, Clone, Copy)]
pub struct Repository<'a> {
    pub account: &'a str,
    pub region: &'a str,
    pub name: &'a str,
}

impl<'a> Repository<'a> {
    /// That of an image such as `123456789012.dkr.ecr.us-east-1.amazonaws.com/app:1`.
    pub fn of_image(uri: &'a str) -> Option<Self> {
        let (host, name) = without_version(uri).split_once('/')?;
        match Vec::from_iter(host.split('.'))[..] {
            [account, "dkr", "ecr" | "ecr-fips", region, _, ..]
            | [account, "dkr-ecr" | "dkr-ecr-fips", region, _, ..] => Some(Self { account, region, name }),
            _ => None,
        }
    }
}

/// An image's name without its tag or digest.
pub fn without_version(uri: &str) -> &str {
    uri.split([':', '@']).next().unwrap_or(uri)
}
