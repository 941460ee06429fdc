//! What calls did in the first release, for its recordings.

use std::sync::LazyLock;

use mocklord_core::migration::{Migration, Migrations, lacks_mark};
use mocklord_core::store::Values;

use super::prelude::*;
use super::spot::SpotRequest;
use super::{address, instance, spot};

pub static MIGRATIONS: Migrations = LazyLock::new(|| {
    vec![
        Migration::new(associate_address, |values| lacks_mark(values, "interface-wins", false)),
        Migration::new(request_spot_instances, lacks_price),
        Migration::new(run_instances, lacks_price),
    ]
});

/// An interface won over an instance that it did not belong to.
fn associate_address(tx: &mut Tx, mut input: api::AssociateAddressInput) -> Result<api::AssociateAddressOutput> {
    if given(&input.network_interface_id).is_some() {
        input.instance_id = None;
    }
    address::associate_address(tx, input)
}

fn lacks_price(values: &mut Values) -> bool {
    values.contains_key(SpotRequest::KIND.type_name()) && !values.contains_key("spot-price")
}

/// A spot request showed only a price that it was given.
fn forget_chosen_prices<'a>(tx: &mut Tx, requests: impl Iterator<Item = &'a String>) -> Result<()> {
    if tx.has_generated("spot-price") {
        for id in requests {
            tx.update::<SpotRequest>(id, |request| Arc::make_mut(&mut request.terms).spot_price = None)?;
        }
    }
    Ok(())
}

fn request_spot_instances(
    tx: &mut Tx,
    input: api::RequestSpotInstancesInput,
) -> Result<api::RequestSpotInstancesOutput> {
    let output = spot::request_spot_instances(tx, input)?;
    forget_chosen_prices(tx, output.spot_instance_requests.iter().flat_map(|it| &it.spot_instance_request_id))?;
    Ok(output)
}

fn run_instances(tx: &mut Tx, input: api::RunInstancesInput) -> Result<api::RunInstancesOutput> {
    let output = instance::launch::run_instances(tx, input)?;
    forget_chosen_prices(tx, output.instances.iter().flat_map(|it| &it.spot_instance_request_id))?;
    Ok(output)
}
