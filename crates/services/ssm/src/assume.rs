//! How a parameter is made for a stack that looks one up.

use mocklord_core::assume::{Answer, Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::prelude::*;

pub static PARAMETER: Assumption = Assumption::new(
    make,
    WhenNamed::Refuse,
    &[LookUp::new("aws_ssm_parameter", "a parameter, with a made-up value", Finds::Otherwise(look_up))],
);

fn make(assumer: &mut dyn Assumer, name: &str, wanted: &Wanted) -> Result<()> {
    assumer.call("ssm:PutParameter", json!({"Name": name, "Value": wanted.text("value"), "Type": "String"}))
}

fn look_up(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    let name = wanted.text("name")?;
    let (path, last) = name.rsplit_once('/').unwrap_or(("", name));
    // Nearly all public parameters that stacks read name an image.
    let is_image = name.starts_with("/aws/service/") && !last.contains("version");
    let value = assumer.guess(&if is_image { ["ami", name] } else { [last, path] });
    let attributes = json!({"value": value, "insecure_value": value, "type": "String"});
    assumer.assume(known::PARAMETER.name, name, &Wanted { arguments: attributes.clone(), ..Wanted::default() });
    Some(Answer::Known(attributes))
}
