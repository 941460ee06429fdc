//! The `mocklord` binary under real clients: Terraform, OpenTofu, the AWS CLI and boto3.
//!
//! Run it with `tests/real_clients/run [FILTER]`, which installs the clients. Each module lists its tests in a
//! `tests` function instead of marking them `#[test]`, since many are discovered from folders.

mod cases;
mod compose;
mod examples;
mod failing;
mod install;
mod recordings;
mod seeds;
mod support;

use std::process::ExitCode;

use anyhow::Result;
use libtest_mimic::Arguments;

fn main() -> Result<ExitCode> {
    // The slowest come first, so that no core idles at the end.
    let tests = [
        install::tests(),
        examples::tests()?,
        failing::tests()?,
        seeds::tests(),
        recordings::tests(),
        cases::tests()?,
        compose::tests(),
    ];
    Ok(libtest_mimic::run(&Arguments::from_args(), tests.into_iter().flatten().collect()).exit_code())
}
