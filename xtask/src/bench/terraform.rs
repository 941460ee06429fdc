//! Apply plus destroy of `examples/database`, with and without the AWS provider's sleeps.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use serde_json::json;
use tempfile::TempDir;

use super::contender::{Contender, Name, isolated, output_of};
use super::measure::seconds;
use super::report::Target::AtLeast;
use super::report::{heading, table, targets};
use super::server::Server;
use crate::files::root;

/// The provider retries some failures for most of an hour.
const TIME_LIMIT: &str = "15m";

/// Whether the provider sleeps before it polls for a resource's state.
#[derive(Clone, Copy, PartialEq)]
enum Sleeps {
    Kept,
    Removed,
}

pub fn run(contenders: &[Contender]) -> Result<()> {
    heading("Terraform");
    let tools = output_of(Command::new(root().join("tests/real_clients/install")).stderr(Stdio::inherit()))?;
    let times = |name, cycle: fn(&Stack, &Contender, Sleeps) -> Result<f64>| -> Result<Option<[f64; 2]>> {
        let Some(contender) = contenders.iter().find(|contender| contender.name == name) else { return Ok(None) };
        let time = |sleeps| cycle(&Stack::new(Path::new(tools.trim()))?, contender, sleeps);
        Ok(Some([time(Sleeps::Kept)?, time(Sleeps::Removed)?]))
    };
    let (mocklord, moto) = (times(Name::Mocklord, under_mocklord_run)?, times(Name::Moto, on_moto)?);

    let rows = [(Name::Mocklord, mocklord), (Name::Moto, moto)];
    let columns = ["apply and destroy, s", "without the provider's sleeps, s"];
    table(columns, rows.into_iter().filter_map(|(name, row)| Some((name.label(), row?))));
    if let (Some([_, ours]), Some([moto, moto_awake])) = (mocklord, moto) {
        let parts = [
            ("from removing the sleeps, which works on any mock".to_owned(), [moto / moto_awake]),
            ("from the server".to_owned(), [moto_awake / ours]),
        ];
        table(["speed-up"], parts);
        targets([("speed-up of `mocklord run` over moto", moto / ours, AtLeast(5.0))]);
    }
    Ok(())
}

fn under_mocklord_run(stack: &Stack, mocklord: &Contender, sleeps: Sleeps) -> Result<f64> {
    stack.cycle(|command| {
        command.arg(&mocklord.program).args(["run", "--recording", "cloud.jsonl", "--resume"]);
        command.args((sleeps == Sleeps::Kept).then_some("--real-waits")).arg("--");
    })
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

/// An initialised copy of the example.
struct Stack {
    folder: TempDir,
    terraform: PathBuf,
    config: PathBuf,
}

impl Stack {
    fn new(tools: &Path) -> Result<Self> {
        let folder = TempDir::new()?;
        for entry in fs::read_dir(root().join("examples/database"))? {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "tf") {
                fs::copy(entry.path(), folder.path().join(entry.file_name()))?;
            }
        }
        let stack = Self { folder, terraform: tools.join("bin/terraform"), config: tools.join("aws-6.tfrc") };
        stack.terraform(|_| (), &["init"])?;
        Ok(stack)
    }

    /// Seconds for an apply and a destroy.
    fn cycle(&self, wrap: impl Fn(&mut Command)) -> Result<f64> {
        let step = |verb| self.terraform(&wrap, &[verb, "-auto-approve"]);
        seconds(|| step("apply").and_then(|_| step("destroy")))
    }

    /// Runs Terraform. `wrap` may set its environment, or put another command in front of it.
    fn terraform(&self, wrap: impl Fn(&mut Command), arguments: &[&str]) -> Result<String> {
        let mut command = isolated(Path::new("timeout"), self.folder.path());
        wrap(command.args(["--kill-after=10s", TIME_LIMIT]).env("TF_CLI_CONFIG_FILE", &self.config));
        output_of(command.arg(&self.terraform).args(arguments).args(["-input=false", "-no-color"]))
    }
}
