//! Who the deployer is.

use mocklord_core::policy::Actor;
use mocklord_core::scope::Scope;
use mocklord_core::views;
use serde_json::Value as Json;

use crate::checks::sequence::Site;
use crate::configuration::Address;
use crate::{Deployer, state};

/// An error says why there is none.
pub fn find(deployer: &Deployer, site: &Site, state: &Json, scope: Scope) -> Result<Actor, String> {
    let mut actor = match &deployer.principal {
        Some(name) => principal(name, site, state, scope).ok_or_else(|| {
            format!("'{name}' is no policy file, no policy of AWS's, and no role or user of the stack or its layers")
        })?,
        None => Actor::somebody(&scope, Vec::new()),
    };
    actor.identity.extend(deployer.policies.iter().cloned());
    if !deployer.boundary.is_empty() {
        actor.boundary.clone_from(&deployer.boundary);
    }
    Ok(Actor { controls: deployer.controls.clone(), ..actor })
}

/// By its address, its name or its ARN.
fn principal(name: &str, site: &Site, state: &Json, scope: Scope) -> Option<Actor> {
    let own = state::instances(state).filter(|it| it.is_managed).map(|it| (it.address, it.attributes));
    let neighbours = site.stack.trace.start.neighbours.iter().map(|(label, attributes)| (label.clone(), attributes));
    let cx = site.mock.sandbox().snapshot(scope);
    own.chain(neighbours).find_map(|(label, attributes)| {
        let address = label.split(" of ").next().unwrap_or_default();
        let names = [address, &label, &Address::of_instance(address).to_string()];
        let is_named = names.contains(&name) || attributes["name"] == name || attributes["arn"] == name;
        Some(cx.view::<views::Principal>(attributes["arn"].as_str().filter(|_| is_named)?)?.0)
    })
}
