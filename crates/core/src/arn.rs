//! Amazon Resource Names: their parts, and the form that those of one kind have.

use crate::scope::Scope;

/// The parts of `arn:partition:service:region:account:resource`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Arn<'a> {
    pub partition: &'a str,
    pub service: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    pub resource: &'a str,
}

impl<'a> Arn<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (partition, rest) = text.strip_prefix("arn:")?.split_once(':')?;
        Self::within(partition, rest)
    }

    /// The scope that it names, if it has both an account and a region.
    pub fn scope(&self) -> Option<Scope> {
        let account = self.account.parse().ok()?;
        Scope::is_region_name(self.region).then(|| Scope::new(account, self.region))
    }

    fn within(partition: &'a str, rest: &'a str) -> Option<Self> {
        let mut parts = rest.splitn(4, ':');
        let [service, region, account, resource] = [parts.next()?, parts.next()?, parts.next()?, parts.next()?];
        Some(Self { partition, service, region, account, resource })
    }
}

/// The ARNs of a kind from their service on, such as `iam::{account}:role*/{id}`. A `*` stands for what only the
/// resource knows, such as a role's path. A form without `{id}` does not lead back to its resource.
#[derive(Debug, Clone, Copy)]
pub struct ArnTemplate(pub &'static str);

const ID: &str = "{id}";

impl ArnTemplate {
    /// The ARN of a resource that was created in this scope, if its ID is all that it takes.
    pub fn fill(self, scope: &Scope, id: &str) -> Option<String> {
        let Arn { service, region, account, resource, .. } = self.parts();
        let (before, after) = resource.split_once(ID).filter(|_| !resource.contains('*'))?;
        let region = if region.is_empty() { "" } else { &scope.region };
        let account = if account.is_empty() { String::new() } else { scope.account.to_string() };
        Some(["arn:", scope.partition(), ":", service, ":", region, ":", &account, ":", before, id, after].concat())
    }

    /// Whether an ARN has the partition, the region and the account that this form gives one in a scope.
    pub fn lies_in(self, arn: &Arn, scope: &Scope) -> bool {
        let own = self.parts();
        let region = if own.region.is_empty() { "" } else { &scope.region };
        let has_account = match own.account {
            "" => arn.account.is_empty(),
            _ => arn.account.parse().is_ok_and(|account| scope.account == account),
        };
        arn.partition == scope.partition() && arn.region == region && has_account
    }

    /// Whether an ARN has this form, wherever it lies.
    pub fn fits(self, arn: &Arn) -> bool {
        let own = self.parts();
        arn.service == own.service && crate::glob::matches(&own.resource.replace(ID, "?*"), arn.resource)
    }

    /// The ID in an ARN of this form, wherever it lies.
    pub fn id_in<'a>(self, arn: &Arn<'a>) -> Option<&'a str> {
        self.fits(arn).then(|| self.likely_id_in(arn.resource))?
    }

    /// The part of any text that stands where an ARN of this form has its ID.
    pub fn likely_id_in(self, text: &str) -> Option<&str> {
        let (before, after) = self.parts().resource.split_once(ID)?;
        let rest = match before.rsplit_once('*') {
            Some((_, mark)) => text.rsplit_once(mark)?.1,
            None => text.split_once(before)?.1,
        };
        match after.split_once('*') {
            Some((mark, _)) => Some(rest.rsplit_once(mark)?.0),
            None => rest.strip_suffix(after),
        }
    }

    fn parts(self) -> Arn<'static> {
        Arn::within("", self.0).unwrap_or(Arn { partition: "", service: self.0, region: "", account: "", resource: "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_finds_the_id_in_its_own_arns_alone() {
        for (template, text, id) in [
            ("iam::{account}:role*/{id}", "arn:aws:iam::1:role/a/b/deploy", Some("deploy")),
            ("iam::{account}:role*/{id}", "arn:aws:iam::1:user/role/deploy", None),
            ("wafv2:{region}:{account}:*/ipset/*/{id}", "arn:aws:wafv2:r:1:global/ipset/a/b", Some("b")),
            ("s3:::{id}", "arn:aws:s3:::logs", Some("logs")),
            ("s3:::{id}", "arn:aws:sns:eu-west-1:1:logs", None),
            (
                "secretsmanager:{region}:{account}:secret:{id}-*",
                "arn:aws:secretsmanager:r:1:secret:a-b-XyZ",
                Some("a-b"),
            ),
            ("cloudwatch:{region}:{account}:alarm:{id}", "arn:aws:cloudwatch:r:1:alarm:a:alarm:b", Some("a:alarm:b")),
            ("cloudwatch:{region}:{account}:alarm:{id}", "arn:aws:cloudwatch:r:1:alarm:", None),
        ] {
            assert_eq!(Arn::parse(text).and_then(|arn| ArnTemplate(template).id_in(&arn)), id, "{text}");
        }
    }

    #[test]
    fn a_template_is_filled_unless_it_needs_more_than_an_id() {
        let scope = Scope::new(Default::default(), "cn-north-1");
        let fill = |template| ArnTemplate(template).fill(&scope, "a");
        assert_eq!(fill("sns:{region}:{account}:{id}").as_deref(), Some("arn:aws-cn:sns:cn-north-1:123456789012:a"));
        assert_eq!(fill("route53:::hostedzone/{id}").as_deref(), Some("arn:aws-cn:route53:::hostedzone/a"));
        assert_eq!(fill("iam::{account}:role*/{id}"), None);
    }
}
