//! Landlock's part: which paths may be written, and which ports and processes reached.

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, NetPort, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use super::{Confinement, Network, Role, Support};

/// Of what this version adds to the required ones, a kernel enforces as much as it has.
const NEWEST: ABI = ABI::V10;

pub fn restrict(confinement: &Confinement) -> Result<(), RulesetError> {
    let Confinement { support, ref folder, network, role } = *confinement;
    let limits_network = support == Support::FilesAndNetwork && network != Network::Open;
    let mut writing = AccessFs::from_write(NEWEST);
    let mut scopes = Scope::from_all(NEWEST);
    if network == Network::Open {
        // The resolver may be a local service.
        writing.remove(AccessFs::ResolveUnix);
    }
    if role == Role::Terraform {
        scopes.remove(Scope::Signal);
    }

    let mut ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset = ruleset.handle_access(AccessFs::from_write(ABI::V3))?;
    if limits_network {
        ruleset = ruleset.handle_access(AccessNet::ConnectTcp)?;
    }
    ruleset = ruleset.set_compatibility(CompatLevel::BestEffort).handle_access(writing)?.scope(scopes)?;
    if limits_network {
        ruleset = ruleset.handle_access(BitFlags::<AccessNet>::all())?;
    }

    let mut ruleset =
        ruleset.create()?.add_rules(path_beneath_rules([folder.as_path(), "/dev/null".as_ref()], writing))?;
    if let (true, Network::Port(port)) = (limits_network, network) {
        ruleset = ruleset.add_rule(NetPort::new(port, AccessNet::ConnectTcp))?;
    }
    ruleset.restrict_self().map(drop)
}
