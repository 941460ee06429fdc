//! The groups that another service keeps for its nodes. They take tags, policies and schedules, and launch nothing.

use mocklord_core::prelude::*;
use mocklord_ec2::SubnetFacts;

use super::group::Group;

#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    pub min: i32,
    pub max: i32,
    pub desired: i32,
}

/// Creates the group, or resizes it.
pub fn put_managed_group(tx: &mut Tx, name: &str, subnets: &[SubnetFacts], sizes: Sizes) -> Result<()> {
    let mut group = match tx.find::<Group>(name) {
        Some(group) => Group::clone(&group),
        None => Group { subnets: subnets.to_vec(), is_managed: true, ..Group::new(tx, name)? },
    };
    group.resize(sizes);
    tx.put(group);
    Ok(())
}

/// Its user may have deleted it already.
pub fn delete_managed_group(tx: &mut Tx, name: &str) -> Result<()> {
    if tx.find::<Group>(name).is_some() {
        tx.delete::<Group>(name)?;
    }
    Ok(())
}
