//! Identifiers, ARNs and host names.

use mocklord_core::arn::Arn;
use mocklord_core::ids::Entropy;
use mocklord_core::text::{UPPER_BASE32, is_identifier};

use super::prelude::*;

/// The longest identifier of what has a host name, and of everything else.
pub const HOST_LABEL: usize = 63;
pub const LONG: usize = 255;

/// A new identifier, which RDS stores in lower case.
pub fn identifier<T>(cx: &Snapshot, parameter: &str, name: &str, longest: usize) -> Result<Id<T>> {
    ensure!(
        !name.is_empty(),
        code::INVALID_PARAMETER_VALUE,
        [About::parameter(parameter)],
        "The parameter {parameter} must be provided and must not be blank."
    );
    admit!(
        cx,
        NAME_FORMAT,
        name.len() <= longest,
        code::INVALID_PARAMETER_VALUE,
        [About::parameter(parameter)],
        "The parameter {parameter} is not a valid identifier because it is longer than {longest} characters."
    );
    admit!(
        cx,
        NAME_FORMAT,
        is_identifier(name),
        code::INVALID_PARAMETER_VALUE,
        [About::parameter(parameter)],
        "The parameter {parameter} is not a valid identifier. Identifiers must begin with a letter; must contain only ASCII letters, digits, and hyphens; and must not end with a hyphen or contain two consecutive hyphens."
    );
    Ok(Id::new(name.to_lowercase()))
}

/// A database's name with a suffix, cut so that the whole is still short enough.
pub fn suffixed<T>(name: &Id<T>, suffix: &str) -> String {
    let stem: String = name.as_str().chars().take(HOST_LABEL - suffix.len() - 1).collect();
    format!("{}-{suffix}", stem.trim_end_matches('-'))
}

pub fn starts_with_letter(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
}

pub fn admit_description(cx: &Snapshot, parameter: &str, text: &str) -> Result<()> {
    admit!(
        cx,
        PARAMETER_VALUE,
        !text.trim().is_empty(),
        code::INVALID_PARAMETER_VALUE,
        [About::parameter(parameter)],
        "The parameter {parameter} must be provided and must not be blank."
    );
    admit!(
        cx,
        PARAMETER_VALUE,
        text.is_ascii(),
        code::INVALID_PARAMETER_VALUE,
        [About::parameter(parameter)],
        "The parameter {parameter} must not contain non-printable control characters."
    );
    Ok(())
}

pub fn arn<T: Resource>(cx: &Snapshot, id: &Id<T>) -> String {
    cx.arn(id).unwrap_or_default()
}

/// What a name or an ARN stands for, and the view from its own account and region.
pub fn anywhere<T: Resource>(cx: &Snapshot, text: &str) -> Result<(Snapshot, Arc<T>)> {
    let home = Arn::parse(text).and_then(|arn| arn.scope()).map_or_else(|| cx.clone(), |scope| cx.at(scope));
    let record = home.get::<T>(home.id_or_arn(T::KIND, text))?;
    Ok((home, record))
}

/// A host name. Its middle label is the same for all that an account has in a region, behind a prefix such as `cluster-`.
pub fn host(cx: &Snapshot, name: impl std::fmt::Display, prefix: &str) -> String {
    let label = Entropy::keyed(&[cx.scope().arn("rds", "host").as_bytes()]).text(UPPER_BASE32, 11).to_lowercase();
    format!("{name}.{prefix}c{label}.{}.rds.amazonaws.com", cx.region())
}

/// The same for every account in a region, and made up where the catalog lacks it.
pub fn hosted_zone(cx: &Snapshot) -> Option<String> {
    if let Some(known) = cx.catalog().db_hosted_zone(cx.region()) {
        return Some(known.into());
    }
    Some(format!("Z{}", Entropy::keyed(&[cx.region().as_bytes()]).text(UPPER_BASE32, 13)))
}

/// An ID that never changes, such as `db-` and 26 characters.
pub fn resource_id(tx: &mut Tx, prefix: &str, is_unused: impl Fn(&Snapshot, &String) -> bool) -> Result<String> {
    let make = |entropy: &mut Entropy| format!("{prefix}-{}", entropy.text(UPPER_BASE32, 26));
    tx.generate_unused(&format!("{prefix}-resource-id"), make, is_unused)
}
