//! Views of networks, of their names, and of who shares them.

use std::collections::BTreeSet;

use super::View;
use crate::scope::Scope;

/// One of the account's own, by its ID.
pub struct Subnet {
    pub is_default: bool,
}

/// That a resource is in a share of RAM, by the resource's ID.
pub struct Share {
    /// Where the resource is, if another account shares it with the caller.
    pub lender: Option<Scope>,
}

/// The IDs of the resources that other accounts share with the caller, each with where it is.
pub struct SharedWithCaller(pub BTreeSet<(String, Scope)>);

impl View for SharedWithCaller {
    type Reference<'a> = ();
}

/// That a public zone of any account has a CNAME record, by its name and value.
pub struct PublicCname;

impl View for PublicCname {
    type Reference<'a> = (&'a str, &'a str);
}
