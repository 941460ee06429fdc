//! Finds the values that the stack marks as sensitive, among those that a report may come to show.

use mocklord_terraform::hcl::Form;

use super::errors;
use super::parameters::Resource;
use crate::Secrets;
use crate::configuration::{Address, Configuration, Flow, Sources};
use crate::trace::Command;

const FUNCTIONS: &[&str] = &["sensitive"];

/// Those that are written out: as a default, as a module's argument, or within `sensitive()`.
pub fn in_files(configuration: &Configuration, secrets: &Secrets) {
    for address in configuration.sensitive() {
        let own = configuration.arguments(&address).into_iter().filter(|it| matches!(it.path[0], "default" | "value"));
        let call = address.name.strip_prefix("var.").zip(Address::call_of(&address.module));
        let given = call
            .iter()
            .flat_map(|(name, call)| configuration.arguments(call).into_iter().filter(|it| it.path[0] == *name));
        own.chain(given).filter_map(|argument| argument.value.to_json()).for_each(|value| secrets.add_value(&value));
    }
    let attributes = configuration.distinct_modules().flat_map(|module| module.attributes());
    for expression in attributes.flat_map(|attribute| attribute.value.walk()) {
        if let Form::Call { function, arguments } = &expression.form
            && FUNCTIONS.contains(&&**function)
        {
            arguments.iter().filter_map(|argument| argument.to_json()).for_each(|value| secrets.add_value(&value));
        }
    }
}

/// Those of the resources and expressions that went wrong in a command. `is_public` exempts what is no user's.
pub fn in_command(
    command: &Command,
    configuration: &Configuration,
    is_public: impl Fn(&str) -> bool,
    secrets: &Secrets,
) {
    if command.incidents.is_empty() && command.errors.is_empty() {
        return;
    }
    let results = configuration.blocks("ephemeral").map(|(address, ..)| address).collect();
    let sources = Sources { values: configuration.sensitive().collect(), results, functions: FUNCTIONS };
    let flow = Flow::new(configuration, sources);
    let known = secrets.redactor();
    for incident in &command.incidents {
        let (address, resource) = (incident.address(), Resource::new(&incident.values));
        for leaf in resource.leaves().iter().filter(|leaf| !leaf.path.is_empty()) {
            let Some(value) = leaf.value.as_deref().filter(|value| !is_public(value)) else { continue };
            let is_spelt = flow.arguments(&address).iter().any(|it| it.spells(&leaf.path, value));
            let is_marked = !is_spelt && flow.of_path(&address, &leaf.path).is_some();
            let parts =
                if is_marked { vec![value] } else { known.find(value).into_iter().map(|it| &value[it]).collect() };
            for secret in parts {
                secrets.add(secret);
                incident.message().into_iter().for_each(|message| secrets.add_quoted(message, secret));
            }
        }
    }
    // A function may quote its argument in any form.
    for error in command.errors.iter().filter(|error| error.summary.contains("function")) {
        let sites = errors::sites(error, configuration);
        if sites.iter().any(|site| site.expressions().iter().any(|it| flow.of_expression(&site.block(), it).is_some()))
        {
            secrets.add(&error.detail);
        }
    }
}
