//! Functions and layers that a stack takes from outside, and the versions of those that are rebuilt from a state.

use mocklord_core::arn::Arn;
use mocklord_core::assume::{Answer, Assumer, Assumption, Finds, Json, LookUp, Wanted, WhenNamed, json};
use mocklord_core::prelude::*;

use super::name::{LATEST, Name, is_number};

const MOST_VERSIONS: u64 = 2000;

pub static FUNCTION: Assumption = Assumption::new(
    make_function,
    WhenNamed::Assume,
    &[LookUp::new("aws_lambda_function", "a function", Finds::Otherwise(look_up_function))],
);

pub static LAYER_VERSION: Assumption = Assumption::new(
    |assumer, name, _| {
        assumer.call("lambda:PublishLayerVersion", json!({"LayerName": name, "Content": {"ZipFile": ""}}))
    },
    WhenNamed::Refuse,
    &[LookUp::new("aws_lambda_layer_version", "a layer", Finds::Otherwise(look_up_layer))],
);

/// It has one version, admits anyone, and has a role of which nothing is known.
fn make_function(assumer: &mut dyn Assumer, name: &str, _: &Wanted) -> Result<()> {
    let function = json!({
        "FunctionName": name, "Role": "arn:aws:iam::000000000000:role/guessed", "Publish": true,
        "Runtime": "provided.al2023", "Handler": "bootstrap", "Code": {"ZipFile": ""},
    });
    assumer.call("lambda:CreateFunction", function)?;
    admit_anyone(assumer, name)
}

fn admit_anyone(assumer: &mut dyn Assumer, name: &str) -> Result<()> {
    let grant = json!({"FunctionName": name, "StatementId": "guessed", "Action": "lambda:*", "Principal": "*"});
    assumer.call("lambda:AddPermission", grant)
}

fn look_up_function(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    let name = Name::of(wanted.text("function_name")?).function;
    assumer.assume(known::FUNCTION.name, name, wanted);
    let Some(alias) = wanted.text("qualifier").filter(|it| *it != LATEST && !is_number(it)) else {
        return Some(Answer::ReadBy(json!({"function_name": name})));
    };
    // This fails if another look-up has had the alias made.
    let made = assumer.call("lambda:CreateAlias", json!({"FunctionName": name, "Name": alias, "FunctionVersion": "1"}));
    let _ = made.and_then(|()| admit_anyone(assumer, &format!("{name}:{alias}")));
    Some(Answer::ReadBy(json!({"function_name": name, "qualifier": alias})))
}

/// A layer that is named by its ARN may be anyone's, so only its ARNs are known.
fn look_up_layer(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    if let Some(arn) = wanted.text("layer_version_arn") {
        return Some(Answer::Known(json!({"arn": arn})));
    }
    let name = wanted.text("layer_name")?;
    if Arn::parse(name).is_some() {
        let version = wanted.arguments["version"].as_i64().unwrap_or(1);
        return Some(Answer::Known(json!({"arn": format!("{name}:{version}"), "layer_arn": name, "version": version})));
    }
    (LAYER_VERSION.make)(assumer, name, wanted).ok()?;
    Some(Answer::ReadBy(json!({"layer_name": name})))
}

fn last_number(attributes: &Json) -> u64 {
    attributes["version"].as_str().and_then(|number| number.parse().ok()).unwrap_or(0).min(MOST_VERSIONS)
}

/// Every version up to the state's has the latest settings.
pub fn restore_function(assumer: &mut dyn Assumer, attributes: &Json) -> Result<()> {
    let function = json!({"FunctionName": attributes["function_name"]});
    for number in 1..=last_number(attributes) {
        if number > 1 {
            assumer.call("lambda:UpdateFunctionConfiguration", function.clone())?;
        }
        assumer.call("lambda:PublishVersion", function.clone())?;
    }
    Ok(())
}

/// Only the state's version is left.
pub fn restore_layer(assumer: &mut dyn Assumer, attributes: &Json) -> Result<()> {
    let name = &attributes["layer_name"];
    let version = json!({
        "LayerName": name, "Description": attributes["description"], "LicenseInfo": attributes["license_info"],
        "CompatibleArchitectures": attributes["compatible_architectures"],
        "CompatibleRuntimes": attributes["compatible_runtimes"], "Content": {"ZipFile": ""},
    });
    for number in 1..last_number(attributes) {
        assumer.call("lambda:PublishLayerVersion", version.clone())?;
        assumer.call("lambda:DeleteLayerVersion", json!({"LayerName": name, "VersionNumber": number}))?;
    }
    Ok(())
}
