//! `docker-compose.yml`, as Docker Compose reads it. This needs no engine, and starts no container.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Engine, Run, Sandbox, root, test};

pub fn tests() -> Vec<Trial> {
    vec![test("compose::publishes_on_loopback_only", publishes_on_loopback_only)]
}

fn publishes_on_loopback_only() -> Result<()> {
    let sandbox = Sandbox::new(Engine::TERRAFORM)?;
    let mut compose = sandbox.command("docker-compose")?;
    compose.arg("--file").arg(root().join("docker-compose.yml")).args(["config", "--format", "json"]);
    let config: Value = serde_json::from_str(&compose.run()?.succeeds()?.stdout)?;

    let service = &config["services"]["mocklord"];
    let port =
        json!({"mode": "ingress", "host_ip": "127.0.0.1", "published": "8000", "target": 8000, "protocol": "tcp"});
    ensure!(service["ports"] == json!([port]), "the ports are {}", service["ports"]);
    ensure!(service["build"]["context"].as_str() == root().to_str(), "the image is built from {}", service["build"]);
    ensure!(service["command"].is_null(), "the image's own command is replaced by {}", service["command"]);
    Ok(())
}
