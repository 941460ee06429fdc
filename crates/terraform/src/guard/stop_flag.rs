//! A flag that Terraform does not know. While the environment adds it to every call, only a call that a shim has cleaned
//! gets past reading its arguments.

use crate::environment::Environment;

/// Terraform's complaint quotes it, so it is all that the user is told.
const FLAG: &str = "-mocklord-guard-stops-this-call--use-terraform-or-tofu-from-the-PATH";
const VARIABLE: &str = "TF_CLI_ARGS";
/// Those that can do harm get the flag a second time, since a script may set `TF_CLI_ARGS` for its own ends.
const SUBCOMMANDS: &[&str] = &[
    "apply",
    "destroy",
    "force_unlock",
    "import",
    "init",
    "plan",
    "query",
    "refresh",
    "state_mv",
    "state_push",
    "state_replace_provider",
    "state_rm",
    "taint",
    "test",
    "untaint",
    "workspace_delete",
    "workspace_new",
];

/// It comes first, since Terraform reads no flag after another kind of word.
pub fn add(environment: Environment) -> Environment {
    let flagged = |name: String| {
        let value = format!("{FLAG} {}", environment.text(&name).unwrap_or_default());
        (name, value.trim_end().to_owned())
    };
    let names = SUBCOMMANDS.iter().map(|subcommand| format!("{VARIABLE}_{subcommand}")).chain([VARIABLE.into()]);
    let variables: Vec<_> = names.map(flagged).collect();
    environment.with(variables)
}

pub fn remove(mut environment: Environment) -> Environment {
    let names: Vec<String> = environment.names().filter(|name| name.starts_with(VARIABLE)).map(str::to_owned).collect();
    for name in names {
        let Some(value) = environment.text(&name).filter(|value| value.contains(FLAG)) else { continue };
        environment = match value.replace(FLAG, "").trim() {
            "" => environment.without(|other| other == name),
            rest => environment.with([(name, rest)]),
        };
    }
    environment
}
