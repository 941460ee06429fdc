use serde_json::Map;

use super::*;
use crate::configuration::{Address, Configuration};

/// For `var.x` of a root module, which may call the other text as the module `m`.
fn guess(root: &str, module: &str) -> Json {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("m")).unwrap();
    std::fs::write(folder.path().join("main.tf"), root.replace("; ", "\n")).unwrap();
    std::fs::write(folder.path().join("m/main.tf"), module.replace("; ", "\n")).unwrap();
    let configuration = Configuration::of_local_modules(folder.path()).unwrap();
    let address = Address::new("", "var.x");
    let uses = Uses::new(&configuration, &Map::new()).of(&address);
    Guesser::in_region("ap-northeast-1").value("x", Some(configuration.declarations(&address)[0].1), &uses)
}

#[test]
fn a_value_fits_its_type_and_the_names_in_that() {
    let variable =
        "variable x { type = object({ cidr = string, port = number, azs = list(string), a = optional(bool) }) }";
    let zones = ["ap-northeast-1a", "ap-northeast-1c", "ap-northeast-1d"];
    assert_eq!(guess(variable, ""), json!({"cidr": "10.0.0.0/16", "port": 443, "azs": zones}));
}

#[test]
fn a_validation_gives_a_value_that_it_allows() {
    assert_eq!(guess(r#"variable x {; validation { condition = contains(["dev"], var.x) }; }"#, ""), "dev");
}

#[test]
fn a_value_fits_the_argument_that_it_reaches_through_a_module() {
    let root = r#"variable x {}; locals { l = { a = var.x } }; module m {; source = "./m"; it = local.l; }"#;
    let reaching = |argument: &str| guess(root, &format!("variable it {{}}; {argument}"));
    assert_eq!(reaching("resource aws_instance i { instance_type = var.it.a }"), "t3.medium");
    assert_eq!(reaching("resource aws_lb_target_group t {; health_check { interval = var.it.a }; }"), "30");
    assert_eq!(reaching(r#"data aws_ami a {; filter {; name = "architecture"; values = [var.it.a]; }; }"#), "x86_64");
    let database = r#"resource aws_db_instance d {; engine = "postgres"; engine_version = var.it.a; }"#;
    assert_eq!(reaching(database), "17");
}

#[test]
fn subnets_lie_in_their_vpc() {
    let root = r#"variable x { type = list(string) }; variable v { default = "172.20.0.0/22" }
        resource aws_vpc v { cidr_block = var.v }; resource aws_subnet s { cidr_block = var.x[count.index] }"#;
    assert_eq!(guess(root, ""), json!(["172.20.3.224/27", "172.20.3.192/27", "172.20.3.160/27"]));
}

#[test]
fn a_map_has_the_keys_that_are_read() {
    let root = r#"variable x { type = map(string) }; variable stage { default = "dev" }
        resource aws_instance i {; instance_type = var.x[var.stage]; key_name = lookup(var.x, "key"); }"#;
    assert_eq!(guess(root, ""), json!({"dev": "t3.medium", "key": "guessed0"}));
}
