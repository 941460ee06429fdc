use serde_json::json;

use super::*;
use crate::state::provider_source;

fn parse(document: &Json) -> Deployment {
    Deployment::parse("a", document.to_string().as_bytes()).unwrap()
}

#[test]
fn each_wrong_file_gets_its_cause_and_shows_nothing() {
    let files: [(&[u8], &str); 13] = [
        (b" \n", "it is empty"),
        (b"{\"version\": 4,\n\"lineage\": \"s3cret", "cut short at line 2"),
        (b"resource s3cret", "not JSON at line 1"),
        (b"PK\x03\x04s3cret", "a saved plan"),
        (b"\x00GITCRYPT\x00\xff\xfe\xd8", "may be encrypted"),
        (br#"{"encrypted_data": "s3cret", "lineage": "a"}"#, "it is encrypted"),
        (br#"{"version": 3, "backend": {"config": "s3cret"}}"#, "terraform state pull"),
        (br#"{"version": 3, "modules": []}"#, "version 3"),
        (b"{\"@level\": \"info\"}\n{\"@level\": \"s3cret\"}", "the log of a command"),
        (br#"{"format_version": "1.0", "provider_schemas": "s3cret"}"#, "neither a state nor a plan"),
        (br#"{"version": 4, "resources": [{"type": "s3cret"}]}"#, "resource number 1"),
        (
            br#"{"version": 4, "resources": [{"mode": "", "type": "", "name": "", "provider": "",
                "instances": [{"attributes": {}, "schema_version": "s3cret"}]}]}"#,
            "no whole number",
        ),
        (br#"{"version": 4, "resources": []} {"version": "s3cret"}"#, "more text follows"),
    ];
    for (bytes, cause) in files {
        let error = format!("{:#}", Deployment::parse("a", bytes).err().unwrap());
        assert!(error.contains(cause) && !error.contains("s3cret"), "{error}");
    }
}

#[test]
fn a_file_over_the_limit_is_not_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(513 << 20).unwrap();
    assert!(format!("{:#}", Deployment::read(file.path()).err().unwrap()).ends_with("it is larger than 512 MiB"));
}

#[test]
fn a_plan_has_its_prior_state_and_the_variables_that_were_given() {
    let resource = |name: &str, type_name: &str, values: Json| {
        json!({"mode": "managed", "type": type_name, "name": name, "index": "x", "provider_name": "a.io/hashicorp/aws", "values": values,
            "sensitive_values": {"secret": [true]}})
    };
    let table = |id: &str, region: &str| {
        resource(id, "aws_route_table", json!({"id": id, "arn": format!("arn:aws:ec2:{region}:111122223333:a/b")}))
    };
    let route = resource("out", "aws_route", json!({"route_table_id": "far", "secret": ["s3cret"]}));
    let child = json!({"address": "module.a[0]", "resources": [route]});
    let resources = [table("a", "eu-west-1"), table("b", "eu-west-1"), table("far", "us-west-2")];
    let plan = parse(&json!({
        "format_version": "1.2",
        "variables": {"given": {"value": 1}, "usual": {"value": 2}},
        "configuration": {"root_module": {"variables": {"given": {"sensitive": true}, "usual": {"default": 2}}}},
        "prior_state": {"values": {"root_module": {"resources": resources, "child_modules": [child]}}},
    }));
    assert_eq!(Json::from(plan.variables.clone()), json!({"given": 1}));
    assert!(plan.secrets.contains(&json!(1)) && plan.secrets.contains(&json!("s3cret")));
    assert_eq!(plan.home.region.as_deref(), Some("eu-west-1"));
    let (_, route) = plan.instances().find(|(it, _)| it.address == r#"module.a[0].aws_route.out["x"]"#).unwrap();
    assert_eq!(*route, Whereabouts { account: "111122223333".parse().ok(), region: Some("us-west-2".into()) });
}

#[test]
fn a_provider_is_known_in_each_spelling() {
    for name in [
        r#"module.a.provider["registry.opentofu.org/hashicorp/aws"].west"#,
        "provider.aws.west",
        r#"provider["a.io/-/aws"]"#,
    ] {
        assert_eq!(provider_source(name).unwrap(), "hashicorp/aws");
    }
    assert_eq!(provider_source(r#"provider["terraform.io/builtin/terraform"]"#), None);
}
