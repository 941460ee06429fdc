//! `--from` with a folder.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use super::{VPC, edit, mocklord, sandbox_with, scenario};
use crate::support::{Outcome, Sandbox, test};

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::upgrades::reports_an_upgrade", reports_an_upgrade),
        test("verify::upgrades::stops_when_stuck", stops_when_stuck),
        test("verify::upgrades::a_loss_shows_in_every_form_until_it_is_accepted", a_loss_shows_in_every_form),
        test("verify::upgrades::gives_the_moved_block", gives_the_moved_block),
        test("verify::upgrades::lists_outages", lists_outages),
        test("verify::upgrades::names_the_holder_and_the_remedy", names_the_holder_and_the_remedy),
        test("verify::upgrades::a_deployed_fault_is_a_note", a_deployed_fault_is_a_note),
        test("verify::upgrades::a_change_may_mend_the_old_version", a_change_may_mend_the_old_version),
        test("verify::upgrades::a_guess_is_no_change", a_guess_is_no_change),
        test("verify::upgrades::the_old_version_may_be_out_of_date", the_old_version_may_be_out_of_date),
        test(
            "verify::upgrades::one_more_order_is_compared_with_a_new_deployment",
            one_more_order_is_compared_with_a_new_deployment,
        ),
    ]
}

/// Has this stack in the folders `old` and `new`, with these texts replaced in the new one.
fn changed(old: &str, edits: &[(&str, &str)]) -> Result<Sandbox> {
    let sandbox = sandbox_with(&[("old/main.tf", old), ("new/main.tf", old)])?;
    edits.iter().try_for_each(|(old, new)| edit(&sandbox, "new/main.tf", old, new))?;
    Ok(sandbox)
}

fn verify(sandbox: &Sandbox, options: &[&str]) -> Result<Outcome> {
    mocklord(sandbox, &[&["verify", "new", "--from", "old"], options].concat())
}

fn a_loss_shows_in_every_form() -> Result<()> {
    let sandbox = changed(&scenario("deployed.tf")?, &[("username  ", "storage_encrypted = true\n  username")])?;
    let loss = "aws_db_instance.main would be replaced because of storage_encrypted, and its data lost; the final snapshot \
                orders-last is kept";
    let outcome = verify(&sandbox, &["--markdown=md", "--sarif=sarif", "--junit=junit", "--annotations"])?;
    let outcome =
        outcome.exits_with(1)?.prints("FAIL upgrades creates 0, updates 0, replaces 1")?.prints("pass applies")?;
    outcome.prints(&format!("::error file=main.tf,line=46,title=Mocklord%3A data-loss in new::{loss}"))?;
    for form in ["md", "sarif", "junit"] {
        let report = fs::read_to_string(sandbox.path().join(form))?;
        ensure!(report.contains(loss) && report.contains("replaces 1"), "{report}");
    }
    let known = "[[known-fault]]\naddress = 'aws_db_instance.main'\nerror = 'data-loss'\nreason = 'It is restored.'";
    sandbox.write("new/mocklord.toml", known)?;
    verify(&sandbox, &[])?.succeeds()?.prints("It is restored.")?.prints("aws_db_instance.main would be replaced")?;
    mocklord(&sandbox, &["verify", "new", "--from", "new"])?.succeeds()?.prints("matches nothing any more").map(drop)
}

fn gives_the_moved_block() -> Result<()> {
    let bucket = "resource \"aws_s3_bucket\" \"logs\" {\n  bucket = \"logs\"\n}\n";
    let sandbox = changed(bucket, &[("\"aws_s3_bucket\" \"logs\"", "\"aws_s3_bucket\" \"audit\"")])?;
    let printed = verify(&sandbox, &[])?.exits_with(1)?.stdout;
    let block = Vec::from_iter(printed.lines().skip_while(|line| line.trim() != "moved {").take(4));
    sandbox.write("new/moved.tf", &block.join("\n"))?;
    verify(&sandbox, &[])?.succeeds()?.prints("pass upgrades nothing changes").map(drop)
}

fn lists_outages() -> Result<()> {
    let edits = [
        ("db.t4g.micro\"", "db.t4g.small\"\napply_immediately = true\nallow_major_version_upgrade = true"),
        ("\"16\"", "\"17\""),
    ];
    let outcome = verify(&changed(&scenario("deployed.tf")?, &edits)?, &[])?.succeeds()?;
    outcome
        .prints("outage: it is down during a major upgrade; outage: it is down while it moves to the new class")
        .map(drop)
}

fn names_the_holder_and_the_remedy() -> Result<()> {
    let old = scenario("deployed.tf")?;
    let cases: [(&[_], _); 3] = [
        (
            &[("The shop", "The store")],
            "aws_lb.shop still uses it; give this one create_before_destroy = true and name_prefix in place of name",
        ),
        (
            &[("\"The shop\"", "\"The store\"\nlifecycle { create_before_destroy = true }")],
            "give the new one name_prefix in place of name",
        ),
        (&[("10.0.${count.index}.0", "10.0.${count.index + 10}.0")], "aws_db_instance.main still uses it"),
    ];
    for (edits, remedy) in cases {
        verify(&changed(&old, edits)?, &[])?.exits_with(1)?.prints("FAIL upgrades")?.prints(remedy)?;
    }
    Ok(())
}

fn a_deployed_fault_is_a_note() -> Result<()> {
    let rules = r#"
        resource "aws_security_group" "both" {
          vpc_id  = aws_vpc.main.id
          ingress = []
        }
        resource "aws_vpc_security_group_ingress_rule" "undone" {
          security_group_id = aws_security_group.both.id
          ip_protocol       = "-1"
          cidr_ipv4         = "10.0.0.0/8"
        }"#;
    let old = scenario("deployed.tf")?.replace("\"16\"", "\"14.1\"") + rules;
    let sandbox = changed(&old, &[("/shop/address", "/shop/host")])?;
    sandbox.write("new/mocklord.toml", "must-connect = [{from = 'internet', to = 'aws_db_instance.main'}]")?;
    let outcome =
        verify(&sandbox, &[])?.succeeds()?.prints("aws_db_instance.main: deployed already, and left alone")?;
    outcome.prints("14.1")?.prints("left alone: internet cannot connect")?.prints("as it would without this change")?;
    edit(&sandbox, "new/main.tf", "= \"orders\"\n  engine", "= \"copy\"\n  storage_encrypted = true\n  engine")?;
    verify(&sandbox, &[])?.exits_with(1)?.prints("FAIL applies")?.prints("14.1").map(drop)
}

fn a_change_may_mend_the_old_version() -> Result<()> {
    let stack = scenario("deployed.tf")?;
    let mends = [
        ("local.absent", "aws_lb.shop.dns_name", "not checked: what the change replaces or destroys"),
        ("10.0.${count.index}.1/34", "10.0.${count.index}.0/24", "pass applies"),
        ("\"orders_db\"\n  engine", "\"orders\"\n  engine", "pass applies"),
    ];
    for (wrong, right, says) in mends {
        let sandbox = changed(&stack.replace(right, wrong), &[(wrong, right)])?;
        verify(&sandbox, &[])?.succeeds()?.prints(says)?;
    }
    Ok(())
}

fn a_guess_is_no_change() -> Result<()> {
    let old = "variable \"name\" {}\nresource \"aws_s3_bucket\" \"a\" { bucket = var.name }\n";
    let another = "variable \"a_name\" {}\nresource \"aws_s3_bucket\" \"b\" { bucket = var.a_name }\nvariable";
    verify(&changed(old, &[("variable", another)])?, &["--guess"])?
        .exits_with(3)?
        .prints("creates 1, updates 0, replaces 0")?;
    let sandbox = changed(&old.replace("var.name", "\"logs\""), &[("\"logs\"", "var.name")])?;
    verify(&sandbox, &["--guess"])?.exits_with(3)?.prints("so this may not happen").map(drop)
}

fn reports_an_upgrade() -> Result<()> {
    let old = format!("{VPC}resource \"aws_internet_gateway\" \"old\" {{}}\n");
    let new = VPC.replace("\"10.0.0.0/16\"", "var.block") + "variable \"block\" {}\nvariable \"added\" {}\n";
    let sandbox =
        sandbox_with(&[("old/main.tf", &old), ("new/main.tf", &new), ("values.tfvars", "block = \"10.1.0.0/16\"")])?;
    let options = [
        "--var-file",
        "values.tfvars",
        "-var",
        "added=1",
        "--json",
        "--junit",
        "junit.xml",
        "--expect",
        "state.json",
        "--update",
    ];
    let outcome =
        mocklord(&sandbox, &[&["verify", "new", "--from", "old", "--binary", "tofu"], &options[..]].concat())?
            .succeeds()?;

    let report: Value = serde_json::from_str(&outcome.stdout)?;
    let losses = json!(["aws_internet_gateway.old would be destroyed", "aws_vpc.main would be replaced: cidr_block"]);
    ensure!(report["verdict"] == "passed" && report["checks"][0]["details"] == losses, "the report is {report:#}");
    let junit = fs::read_to_string(sandbox.path().join("junit.xml"))?;
    ensure!(
        roxmltree::Document::parse(&junit)?.descendants().filter(|node| node.has_tag_name("testcase")).count() == 5,
        "{junit}"
    );
    ensure!(fs::read_to_string(sandbox.path().join("state.json"))?.contains("10.1.0.0/16"));
    Ok(())
}

/// Terraform forgets the subnet, and then cannot delete the VPC.
fn stops_when_stuck() -> Result<()> {
    let old = format!(
        "{VPC}resource \"aws_subnet\" \"a\" {{\n  vpc_id = aws_vpc.main.id\n  cidr_block = \"10.0.0.0/24\"\n}}\n"
    );
    let new = format!("{VPC}removed {{\n  from = aws_subnet.a\n  lifecycle {{\n    destroy = false\n  }}\n}}\n");
    let sandbox = sandbox_with(&[("old/main.tf", &old), ("new/main.tf", &new)])?;
    let ends = [(&[][..], "FAIL destroys"), (&["--real-waits", "--patience", "2"], "FAIL destroys stopped")];
    for (options, line) in ends {
        let outcome = mocklord(&sandbox, &[&["verify", "new", "--from", "old"], options].concat())?.exits_with(1)?;
        outcome.prints(line)?.prints("DependencyViolation")?.prints("still uses it")?;
    }
    Ok(())
}

fn the_old_version_may_be_out_of_date() -> Result<()> {
    let old = r#"
        resource "random_pet" "name" {}
        resource "aws_internet_gateway" "kept" {}
        resource "aws_db_instance" "retired" {
          engine              = "postgres"
          engine_version      = "14.1"
          instance_class      = "db.t3.micro"
          allocated_storage   = 20
          username            = "app"
          password            = "long-enough"
          skip_final_snapshot = true
        }"#;
    let new =
        format!("{VPC}removed {{\n  from = aws_internet_gateway.kept\n  lifecycle {{\n    destroy = false\n  }}\n}}\n");
    let sandbox = sandbox_with(&[("old/main.tf", old), ("new/main.tf", &new)])?;
    let accepted = "[[known-fault]]\naddress = '*'\nerror = 'data-loss'\nreason = 'It is empty.'";
    sandbox.write("new/mocklord.toml", accepted)?;
    let outcome = verify(&sandbox, &[])?.succeeds()?;
    outcome.prints("random_pet.name would be destroyed")?.prints("nothing is left behind")?;
    Ok(())
}

/// No two applies reach the same state, which a comparison of one state with itself would miss.
fn one_more_order_is_compared_with_a_new_deployment() -> Result<()> {
    let new = r#"
        resource "aws_vpc" "main" {
          cidr_block = "10.0.0.0/16"
          tags       = { Made = sha1(uuid()) }
          lifecycle {
            ignore_changes = [tags, tags_all]
          }
        }"#;
    let sandbox = sandbox_with(&[("old/main.tf", VPC), ("new/main.tf", new)])?;
    mocklord(&sandbox, &["verify", "new", "--from", "old", "--orders", "1"])?
        .exits_with(1)?
        .prints("it reaches another state")?;
    Ok(())
}
