//! The small stacks in `crates/verify/tests/cases`. The `case.yaml` of each says how to run it, and what is right.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use mocklord_verify::report::text::{self, Detail};
use mocklord_verify::{Progress, Settings};
use serde::Deserialize;
use serde_json::Value as Json;
use walkdir::WalkDir;

use crate::support::{Engine, Run as _, Sandbox, Server, copy_stack, entries, name_of, root, test};

const FORMS: [&str; 3] = ["junit", "sarif", "markdown"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    why: String,
    /// The AWS provider that it is offered, if not the newest.
    provider: Option<u8>,
    runs: Vec<Run>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Run {
    verify: Vec<String>,
    env: BTreeMap<String, String>,
    /// The status, or a list of them.
    exit: Json,
    applies: bool,
    /// The start of an address that has a fault.
    fault_at: Option<String>,
    /// What the JSON report holds, in any letter case.
    says: Vec<String>,
    /// What no form of the report, no log and no settings file holds.
    never: Vec<String>,
}

pub fn tests() -> Result<Vec<Trial>> {
    let mut trials = Vec::new();
    for folder in entries(&root().join("crates/verify/tests/cases"))? {
        let name = name_of(&folder);
        if folder.join("expected.txt").exists() {
            let folder = folder.clone();
            trials.push(test(format!("verify::traces::{name}"), move || a_new_trace_gets_the_same_report(&folder)));
        }
        trials.push(test(format!("verify::cases::{name}"), move || {
            let case = read(&folder)?;
            case.runs.iter().try_for_each(|run| check(&folder, &case, run)).context(case.why.clone())
        }));
    }
    Ok(trials)
}

fn read(folder: &Path) -> Result<Case> {
    Ok(serde_saphyr::from_str(&fs::read_to_string(folder.join("case.yaml"))?)?)
}

fn check(folder: &Path, case: &Case, run: &Run) -> Result<()> {
    let sandbox = Sandbox::new(match case.provider {
        Some(3) => Engine::TERRAFORM_AWS_3,
        Some(4) => Engine::TERRAFORM_AWS_4,
        _ => Engine::TERRAFORM,
    })?;
    let copy = sandbox.path().join("case");
    copy_stack(folder, &copy)?;
    let verify = |flags: &[String]| {
        let mut command = sandbox.command(Server::binary())?;
        command.current_dir(&copy).envs(&run.env).arg("verify").args(&run.verify).args(flags).run()
    };
    let outcome = verify(&["--json".into()])?;
    let status = Json::from(outcome.code);
    ensure!(run.exit == status || run.exit.as_array().is_some_and(|all| all.contains(&status)), "{outcome}");
    let report: Json = outcome.stdout.parse()?;
    let items = |list: &Json| list.as_array().cloned().unwrap_or_default();
    let applies = items(&report["checks"]).iter().any(|it| it["name"] == "applies" && it["verdict"] == "passed");
    ensure!(applies || !run.applies, "it does not apply: {outcome}");
    let mut places = items(&report["faults"]).into_iter().flat_map(|fault| items(&fault["places"]));
    if let Some(address) = &run.fault_at {
        ensure!(places.any(|it| it["address"].as_str().is_some_and(|it| it.starts_with(address))), "{outcome}");
    }
    for text in &run.says {
        ensure!(outcome.stdout.to_lowercase().contains(&text.to_lowercase()), "expected {text:?} of {outcome}");
    }
    if run.never.is_empty() {
        return Ok(());
    }
    let others =
        verify(&[&FORMS.map(|form| format!("--{form}=report.{form}"))[..], &["--annotations".into()]].concat())?;
    let files = WalkDir::new(&copy).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let written = files.filter(|file| name_of(file) == "mocklord.toml" || name_of(file).starts_with("report."));
    let shown = [outcome.stdout, outcome.stderr, others.stdout, others.stderr];
    let shown: String = shown.into_iter().chain(written.flat_map(fs::read_to_string)).collect();
    let leaked = run.never.iter().find(|text| shown.contains(*text));
    ensure!(leaked.is_none(), "{leaked:?} is shown in\n{shown}");
    Ok(())
}

fn a_new_trace_gets_the_same_report(folder: &Path) -> Result<()> {
    let sandbox = Sandbox::new(Engine::TERRAFORM)?;
    let command = sandbox.command("terraform")?;
    let environment = || command.get_envs().filter_map(|(name, value)| Some((name, value?))).collect();
    let accepted = toml_edit::de::from_str(&fs::read_to_string(folder.join("mocklord.toml")).unwrap_or_default())?;
    let usual = || Settings::new(folder.to_owned(), mocklord_services::SERVICES, environment());

    let saved = Rc::new(RefCell::new(String::new()));
    let slot = Rc::clone(&saved);
    let save = move |progress: Progress| {
        if let Progress::Applied(trace) = progress {
            slot.replace(serde_json::to_string(trace).unwrap_or_default());
        }
    };
    let settings = Settings { may_guess: true, on_progress: Rc::new(save), ..usual() };
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(mocklord_verify::verify(settings));

    let trace = saved.take();
    let report = mocklord_verify::judge_saved(&serde_json::from_str(&trace)?, Settings { accepted, ..usual() })?;
    let shown = text::render(&report, Detail { lists_all: true, ..Detail::default() });
    let shown = anstream::adapter::strip_str(&shown).to_string();
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(folder.join("trace.json"), trace + "\n")?;
        fs::write(folder.join("expected.txt"), &shown)?;
    }
    ensure!(shown == fs::read_to_string(folder.join("expected.txt"))?, "the report is\n{shown}");
    Ok(())
}
