//! Apply plus destroy of `examples/database`, with and without the AWS provider's sleeps.

use std::fs;

use anyhow::Result;
use serde_json::json;
use tempfile::TempDir;

use super::contender::{Contender, Name};
use super::report::Target::AtLeast;
use super::report::{heading, table, targets};
use super::server::Server;
use super::stack::{self, Stack, under_run};

/// Whether the provider sleeps before it polls for a resource's state.
#[derive(Clone, Copy, PartialEq)]
enum Sleeps {
    Kept,
    Removed,
}

pub fn run(contenders: &[Contender]) -> Result<()> {
    heading("Terraform");
    let tools = stack::tools()?;
    let times = |name, cycle: fn(&Stack, &Contender, Sleeps) -> Result<f64>| -> Result<Option<[f64; 2]>> {
        let Some(contender) = contenders.iter().find(|contender| contender.name == name) else { return Ok(None) };
        let time = |sleeps| cycle(&Stack::example(&tools)?.initialised()?, contender, sleeps);
        Ok(Some([time(Sleeps::Kept)?, time(Sleeps::Removed)?]))
    };
    let (mocklord, moto) = (times(Name::Mocklord, under_mocklord_run)?, times(Name::Moto, on_moto)?);

    let rows = [(Name::Mocklord, mocklord), (Name::Moto, moto)];
    let columns = ["apply and destroy, s", "without the provider's sleeps, s"];
    table(columns, rows.into_iter().filter_map(|(name, row)| Some((name.label(), row?))));
    if let (Some([_, ours]), Some([moto, moto_awake])) = (mocklord, moto) {
        let parts = [
            ("from removing the sleeps, which works on any mock".to_owned(), [moto / moto_awake]),
            ("from `mocklord run` and its server".to_owned(), [moto_awake / ours]),
        ];
        table(["speed-up"], parts);
        targets([("speed-up of `mocklord run` over moto", moto / ours, AtLeast(5.0))]);
    }
    Ok(())
}

fn under_mocklord_run(stack: &Stack, mocklord: &Contender, sleeps: Sleeps) -> Result<f64> {
    let cache = TempDir::new()?;
    let real_waits = (sleeps == Sleeps::Kept).then_some("--real-waits");
    stack.cycle(|command| under_run(command, &mocklord.program, cache.path(), real_waits.as_slice()))
}

/// moto is running before the clock starts, and is given the Ubuntu image that it lacks.
fn on_moto(stack: &Stack, moto: &Contender, sleeps: Sleeps) -> Result<f64> {
    let images = json!([{
        "ami_id": "ami-0123456789abcdef0",
        "name": "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260101",
        "description": "Ubuntu 24.04",
        "owner_id": "099720109477",
        "public": true,
        "state": "available",
        "architecture": "x86_64",
        "virtualization_type": "hvm",
        "root_device_type": "ebs",
        "root_device_name": "/dev/sda1",
    }]);
    let file = stack.folder.path().join("images.json");
    fs::write(&file, images.to_string())?;
    let server = Server::start_with(moto, |command| command.env("MOTO_AMIS_PATH", file))?;
    stack.cycle(|command| {
        command.env("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{}", server.port));
        if sleeps == Sleeps::Removed {
            command.env("VCR_MODE", "REPLAY_ONLY").env("VCR_PATH", stack.folder.path());
        }
    })
}
