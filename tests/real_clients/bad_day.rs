//! boto3 on a bad day: each test of `bad_day.py`, against a server with its own flags.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::support::{Engine, Run, Sandbox, Server, root, test};

const TESTS: [(&str, &[&str]); 4] = [
    ("retries_ride_out_throttling", &["--seed", "1", "--fault", "throttle,share=0.4"]),
    ("a_waiter_polls_a_slow_database", &["--slow", "rds:db=3reads"]),
    ("a_dropped_reply_makes_a_duplicate_without_a_client_token", &["--fault", "drop,count=1"]),
    ("a_dropped_reply_makes_no_duplicate_with_a_client_token", &["--fault", "drop,count=1"]),
];

pub fn tests() -> Vec<Trial> {
    TESTS.map(|(name, flags)| test(format!("bad_day::{name}"), move || passes_and_replays(name, flags))).into()
}

fn passes_and_replays(name: &str, flags: &[&str]) -> Result<()> {
    let server = Server::start(flags)?;
    let sandbox = Sandbox::new(Engine::TERRAFORM)?;
    let mut python = sandbox.client("python", &server)?;
    python.arg(root().join("tests/real_clients/bad_day.py")).arg(name).run()?.succeeds()?;

    let on_a_good_day = Server::start(&[])?;
    on_a_good_day.replay(&server.download_recording()?)?;
    let resources = "/moto-api/data.json";
    ensure!(on_a_good_day.get(resources)? == server.get(resources)?, "the replay has other resources");
    Ok(())
}
