//! How a hosted zone is made for a stack that looks one up.

use mocklord_core::assume::{Answer, Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::prelude::*;

use crate::zone::Zone;

/// It is made from its domain, which its ID does not tell.
pub static ZONE: Assumption = Assumption::new(
    |assumer, name, _| assumer.call("route53:CreateHostedZone", json!({"Name": name, "CallerReference": name})),
    WhenNamed::Refuse,
    &[LookUp::new("aws_route53_zone", "a public hosted zone", Finds::Otherwise(look_up))],
);

fn look_up(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    wanted.text("name").filter(|_| wanted.arguments["private_zone"] != true)?;
    assumer.answer(Zone::KIND, &Finds::ByName("name"), wanted)
}
