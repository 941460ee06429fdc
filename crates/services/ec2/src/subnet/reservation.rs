//! Blocks within a subnet whose addresses are assigned only when a request names them.

use ipnet::IpNet;

use super::Subnet;
use crate::cidr::{self, Family};
use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct Reservation {
    id: Id<Self>,
    subnet: Id<Subnet>,
    cidr: IpNet,
    kind: api::SubnetCidrReservationType,
    description: Option<String>,
}

impl Resource for Reservation {
    const KIND: &Kind = &Kind::new(
        "ec2:subnet-cidr-reservation",
        code::INVALID_SUBNET_CIDR_RESERVATION_ID_NOT_FOUND,
        "The subnet-cidr-reservation ID '{}' does not exist",
    )
    .without_arn()
    .terraform(&["aws_ec2_subnet_cidr_reservation"])
    .holds_no_data()
    .prefix("scr");

    id_and_description!(api::SubnetCidrReservation);

    fn describe(&self, cx: &Snapshot) -> api::SubnetCidrReservation {
        api::SubnetCidrReservation {
            subnet_cidr_reservation_id: self.id.shown(),
            subnet_id: self.subnet.shown(),
            cidr: text(self.cidr),
            reservation_type: Some(self.kind.clone()),
            description: self.description.clone(),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.subnet);
    }
}

impl Filterable for Reservation {
    const FILTERS: Filters<api::SubnetCidrReservation> =
        filters! { tags: tags; "reservation-type" => reservation_type, "subnet-id" => subnet_id };
}

impl Reservation {
    /// Whether a reservation keeps an address or a prefix from being assigned automatically.
    pub fn reserves(cx: &Snapshot, subnet: &Id<Subnet>, block: IpNet) -> bool {
        let is_prefix = block.prefix_len() < block.max_prefix_len();
        let is_for_it = |reservation: &Self| is_prefix && reservation.kind == api::SubnetCidrReservationType::Prefix;
        cx.linked::<Self, _>(subnet)
            .any(|reservation| cidr::overlap(reservation.cidr, block) && !is_for_it(&reservation))
    }
}

pub fn create_subnet_cidr_reservation(
    tx: &mut Tx,
    input: api::CreateSubnetCidrReservationInput,
) -> Result<api::CreateSubnetCidrReservationOutput> {
    let (subnet, cidr) = (tx.get::<Subnet>(&input.subnet_id)?, cidr::parse(&input.cidr, "cidr")?);
    admit!(
        tx,
        rules::CIDR_RANGE,
        subnet.cidrs().any(|own| own.contains(&cidr)),
        code::INVALID_PARAMETER_VALUE,
        [Cidr, SubnetId, CidrBlock],
        "The CIDR {cidr} is not within the subnet {}",
        subnet.id
    );
    let is_free = tx.linked::<Reservation, _>(&subnet.id).all(|other| !cidr::overlap(other.cidr, cidr));
    ensure!(
        is_free,
        code::INVALID_PARAMETER_VALUE,
        [Cidr],
        "Reservation CIDR {cidr} has overlap with existing reserved CIDR block"
    );
    let (tags, id) = (tags::requested::<Reservation>(tx, &input.tag_specifications)?, tx.new_id()?);
    let reservation = Reservation {
        id,
        subnet: subnet.id.clone(),
        cidr,
        kind: input.reservation_type,
        description: input.description,
    };
    Ok(api::CreateSubnetCidrReservationOutput {
        subnet_cidr_reservation: Some(tx.create(reservation, tags).describe(tx)),
    })
}

pub fn get_subnet_cidr_reservations(
    cx: &Snapshot,
    input: api::GetSubnetCidrReservationsInput,
) -> Result<api::GetSubnetCidrReservationsOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let all = paging.linked::<Reservation, _>(cx, &cx.get::<Subnet>(&input.subnet_id)?.id);
    let (page, next_token) = describe_these(cx, all, &input.filters, paging)?;
    let is_ipv4 = |shown: &api::SubnetCidrReservation| {
        shown.cidr.as_ref().is_some_and(|cidr| Family::V4.parse(cidr, "cidr").is_ok())
    };
    let (subnet_ipv4_cidr_reservations, subnet_ipv6_cidr_reservations) = page.into_iter().partition(is_ipv4);
    Ok(api::GetSubnetCidrReservationsOutput {
        subnet_ipv4_cidr_reservations,
        subnet_ipv6_cidr_reservations,
        next_token,
    })
}

pub fn delete_subnet_cidr_reservation(
    tx: &mut Tx,
    input: api::DeleteSubnetCidrReservationInput,
) -> Result<api::DeleteSubnetCidrReservationOutput> {
    let reservation = tx.delete::<Reservation>(&input.subnet_cidr_reservation_id)?;
    Ok(api::DeleteSubnetCidrReservationOutput { deleted_subnet_cidr_reservation: Some(reservation.describe(tx)) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn no_address_is_drawn_from_a_reserved_block() {
        let Network { aws, subnet, .. } = Network::start();
        aws.ok(
            "CreateSubnetCidrReservation",
            json!({"SubnetId": subnet, "Cidr": "10.0.1.0/24", "ReservationType": "explicit"}),
        );
        aws.refused("CreateNetworkInterface", json!({"SubnetId": subnet}), "InsufficientFreeAddressesInSubnet");
        aws.ok("CreateNetworkInterface", json!({"SubnetId": subnet, "PrivateIpAddress": "10.0.1.9"}));
    }
}
