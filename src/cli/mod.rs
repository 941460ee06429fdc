//! The `mocklord` command.

mod allowances;
mod client;
mod environment;
mod init;
mod logging;
mod options;
mod reach;
mod reference;
mod run;
mod serve;
mod signals;
mod state;
mod verify;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// The exit status of a command that could not do its work. clap uses it for bad arguments too.
const COULD_NOT_RUN: u8 = 2;

/// An AWS API mock that refuses what AWS refuses. Without a command, it serves.
#[derive(Parser)]
#[command(name = "mocklord", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:
  mocklord verify infra/               Would AWS accept this stack?
  mocklord init && mocklord verify     The same for every stack of a repository
  mocklord run -- terraform test       Run any command against a private mock
  mocklord                             Serve on http://127.0.0.1:8000, with a dashboard at /moto-api
  eval \"$(mocklord env)\"               Point this shell at that server")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: options::Options,
}

#[derive(Subcommand)]
enum Command {
    Verify(Box<verify::Verify>),
    Init(init::Init),
    Run(run::Run),
    Serve(serve::Serve),
    Env(environment::Env),
    State(state::State),
    Reach(reach::Reach),
    Health(client::Health),
    /// List the admission rules and the quotas
    Rules,
    /// Print a script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(mocklord completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let result = if run::shim::is_called(&arguments) { run::shim::run(&arguments) } else { run_command(arguments) };
    logging::flush();
    result.unwrap_or_else(|error| {
        note(format_args!("{error:#}"));
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn run_command(arguments: Vec<OsString>) -> Result<ExitCode> {
    let cli = Cli::parse_from(with_terraform_flags(arguments));
    match cli.command.unwrap_or(Command::Serve(serve::Serve { options: cli.options })) {
        Command::Verify(verify) => verify.run(),
        Command::Init(init) => init.run(),
        Command::Run(run) => run.run(),
        Command::Serve(serve) => serve.run(),
        Command::Env(env) => env.run(),
        Command::State(state) => state.run(),
        Command::Reach(reach) => reach.run(),
        Command::Health(health) => Ok(health.run()),
        Command::Rules => print(reference::rules()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mocklord", &mut script);
            print(script)
        }
    }
}

/// `verify` also takes `-var` and `-var-file` as Terraform spells them.
fn with_terraform_flags(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_some_and(|command| command == "verify") {
        for argument in &mut arguments {
            if let Some(flag) =
                argument.to_str().filter(|text| matches!(text.split('=').next(), Some("-var" | "-var-file")))
            {
                *argument = format!("-{flag}").into();
            }
        }
    }
    arguments
}

/// Writes a command's result. A reader that has seen enough, such as `head`, is no failure.
fn print(text: impl AsRef<[u8]>) -> Result<ExitCode> {
    match io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Tells the user something on standard error, if that can be written.
fn note(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "mocklord: {text}");
}

/// Rows with their columns lined up.
fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let rows: Vec<[String; N]> =
        rows.iter().map(|row| row.each_ref().map(|cell| mocklord_engine::text::OneLine(cell).to_string())).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
