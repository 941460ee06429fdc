//! Real clients against a deployment, each set up by one of its outputs, and schemathesis against the API.

use std::fs;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Browser, Engine, Run, Sandbox, Server, Stack, root, test};

const ENDPOINT: &str = "/_deployments/job";

pub fn tests() -> Vec<Trial> {
    vec![
        test("deployments::schemathesis_finds_nothing", schemathesis_finds_nothing),
        test("deployments::terraform_follows_the_provider_block", terraform_follows_the_provider_block),
        test("deployments::the_cli_follows_the_variables", the_cli_follows_the_variables),
        test("deployments::boto3_follows_the_config_file", boto3_follows_the_config_file),
        test("deployments::each_has_its_own_dashboard", each_has_its_own_dashboard),
    ]
}

/// A server with the deployment `job`.
fn deployed(mut spec: Value) -> Result<Server> {
    let server = Server::start(&[])?;
    spec["type"] = "mocklord".into();
    server.post("/deployments/", &json!({"name": "job", "spec": spec}).to_string())?;
    Ok(server)
}

/// Saves an output of the deployment in the client's folder, under its own name.
fn save_output(server: &Server, name: &str, sandbox: &Sandbox) -> Result<()> {
    let output = server.get(&format!("/deployments/job/custom_output/{name}"))?;
    Ok(fs::write(sandbox.path().join(name), output)?)
}

/// The clients' `AWS_ENDPOINT_URL` is the root, so a call that did not follow the output has ended there.
fn ensure_root_was_not_called(server: &Server) -> Result<()> {
    let log: Value = serde_json::from_str(&server.get("/moto-api/calls.json")?)?;
    ensure!(log["calls"] == json!([]), "the root was called: {log}");
    Ok(())
}

fn terraform_follows_the_provider_block() -> Result<()> {
    let server = deployed(json!({}))?;
    let stack = Stack::new(&root().join("tests/real_clients/deployments"), Engine::TERRAFORM)?;
    save_output(&server, "provider.tf", &stack.sandbox)?;
    stack.apply(&server)?.succeeds()?;
    stack.plan(&server)?.succeeds()?;
    let state = server.get(&format!("{ENDPOINT}/moto-api/state.json"))?;
    ensure!(state.contains("10.7.0.0/16") && state.contains("deployments"), "the stack is missing from {state}");
    stack.destroy(&server)?.succeeds()?;
    ensure_root_was_not_called(&server)
}

fn the_cli_follows_the_variables() -> Result<()> {
    let server = deployed(json!({"account": "111122223333"}))?;
    let sandbox = Sandbox::new(Engine::TERRAFORM)?;
    save_output(&server, "env", &sandbox)?;
    let script = "set -e; . ./env
        aws sts get-caller-identity
        aws s3 mb s3://deployments
        echo round trip | aws s3 cp - s3://deployments/job
        aws s3 cp s3://deployments/job -";
    let outcome = sandbox.client("/bin/sh", &server)?.args(["-c", script]).run()?;
    outcome.succeeds()?.prints("111122223333")?.prints("round trip")?;
    ensure_root_was_not_called(&server)
}

fn boto3_follows_the_config_file() -> Result<()> {
    let server = deployed(json!({"recording": [{"action": "CreateBucket", "parameters": {"Bucket": "fixture"}}]}))?;
    let sandbox = Sandbox::new(Engine::TERRAFORM)?;
    save_output(&server, "aws-config", &sandbox)?;
    let mut python = sandbox.client("python", &server)?;
    python.env_remove("AWS_ENDPOINT_URL").env("AWS_CONFIG_FILE", "aws-config");
    python.args(["-c", "import boto3; print(boto3.client('s3').list_buckets()['Buckets'][0]['Name'])"]);
    python.run()?.succeeds()?.prints("fixture")?;
    ensure_root_was_not_called(&server)
}

fn each_has_its_own_dashboard() -> Result<()> {
    let server = deployed(json!({"faults": [{"kind": "throttle", "action": "DescribeVpcs"}]}))?;
    let endpoint = format!("{}{ENDPOINT}", server.url());
    let mut browser = Browser::start()?;
    browser.open(&format!("{endpoint}/moto-api"))?;
    browser.expect("#content", &format!("AWS_ENDPOINT_URL={endpoint}"))?;

    let call = |form: &str| server.get(&format!("{ENDPOINT}/?Version=2016-11-15&Action={form}"));
    call("CreateVpc&CidrBlock=10.7.0.0/16")?;
    browser.expect("#content", "10.7.0.0/16")?;
    call("DescribeVpcs").err().context("the call was not throttled")?;
    browser.evaluate("location.hash = 'view=calls'")?;
    browser.expect("#content", "injected throttle")?;

    let log = server.log();
    let is_marked = |line: &str| line.contains("job: ") && line.contains("[injected: throttle]");
    ensure!(log.lines().any(is_marked), "the fault is not marked in:\n{log}");
    Ok(())
}

fn schemathesis_finds_nothing() -> Result<()> {
    let server = deployed(json!({}))?;
    let sandbox = Sandbox::new(Engine::TERRAFORM)?;
    let mut schemathesis = sandbox.client("schemathesis", &server)?;
    schemathesis.arg("run").arg(format!("{}/openapi.json", server.url()));
    schemathesis.args(["--checks", "all", "--seed", "1", "--max-examples", "20"]).run()?.succeeds()?;
    Ok(())
}
