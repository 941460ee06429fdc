//! Terraform's own errors. One that a missing file or a made-up value has caused is edited out of the copy, so that the
//! next try gets further.

use std::collections::BTreeMap;

use anyhow::Result;
use mocklord_core::assume::PUBLIC_KEY;
use mocklord_terraform::hcl::{Attribute, Block, Edit, Expression, Form, Syntax};
use serde_json::{Value as Json, json};

use crate::configuration::{Address, Configuration, Flow, Site, Sources, child_module};
use crate::guess::Uses;
use crate::text::scalars;
use crate::trace::{Cause, Failure, Repair};
use crate::verdict::Doubts;
use crate::verdict::errors::{self, Blame};
use crate::workspace::{Guess, Stack, Subject, safety};

/// Sets the repair of each error that has one.
pub fn errors(stack: &mut Stack, errors: &mut [Failure]) -> Result<()> {
    let configuration = stack.configuration.clone();
    let doubts = Doubts::new(&stack.trace, &configuration);
    // Several instances may fail at one place, which is edited once.
    let mut done: BTreeMap<_, Option<Repair>> = BTreeMap::new();
    for error in errors.iter_mut().filter(|error| !error.needs_earlier_apply()) {
        let sites = errors::sites(error, &configuration);
        let key =
            sites.first().map(|site| (site.source.name.clone(), site.attribute.map_or(site.line, |it| it.span.start)));
        if add_remote_output(stack, &configuration, &sites, error)? {
            done.insert(key.clone(), Some(Repair::Input));
        }
        if let Some(repair) = done.get(&key) {
            error.repair.clone_from(repair);
            continue;
        }
        let missing = sites.iter().find_map(|site| Some((site, missing_file(site, error)?)));
        error.repair = match (missing, errors::blame(error, &configuration, &doubts)) {
            (Some((site, call)), _) => guess_file(stack, site, call)?,
            (None, Blame::MadeUp(site)) => leave_out(stack, &site)?,
            (None, Blame::Stack | Blame::Other(_)) => continue,
        };
        done.insert(key, error.repair.clone());
    }
    Ok(())
}

/// Gives each guess that a provider has refused in the latest command the value that the provider would take.
pub fn improve_guesses(stack: &mut Stack) -> Result<()> {
    let configuration = stack.configuration.clone();
    let incidents = stack.trace.commands.last().map(|command| command.incidents.clone()).unwrap_or_default();
    for incident in &incidents {
        let Cause::Unsuitable { path, refused, better } = &incident.cause else { continue };
        let path = Vec::from_iter(path.iter().map(String::as_str));
        stack.improve_guesses(refused, better, |guess| {
            let flow = Flow::new(&configuration, Sources { values: [guess.clone()].into(), ..Sources::default() });
            flow.of_path(&incident.address(), &path).is_some()
        })?;
    }
    Ok(())
}

fn leave_out(stack: &mut Stack, site: &Site) -> Result<Option<Repair>> {
    let edit = match (site.condition(), site.attribute) {
        (Some(condition), _) => without_condition(stack, site, condition),
        (None, Some(attribute)) => replacement(stack, site, attribute),
        (None, None) => None,
    };
    let Some(edit) = edit else { return Ok(None) };
    stack.editor.edit(&stack.copy, site.source, [edit])?;
    Ok(Some(match &*site.blocks[0].kind {
        // A guessed variable is listed as it is.
        "variable" => Repair::Input,
        "check" => Repair::LeftOut(site.block()),
        _ => Repair::LeftOut(site.argument()),
    }))
}

/// A `check` block needs an assertion, so it keeps one that reads the same values and always holds.
fn without_condition(stack: &Stack, site: &Site, condition: &Block) -> Option<Edit> {
    let file = &site.source.file;
    let edit = match (&*condition.kind, file.syntax) {
        ("assert", Syntax::Native) => {
            let references = condition.body.all_attributes().flat_map(|attribute| attribute.value.references());
            let reads =
                references.filter_map(|path| Some(path.get(..if path[0] == "data" { 3 } else { 2 })?.join(".")));
            let module = &stack.configuration.modules[site.module];
            let declared = Vec::from_iter(reads.filter(|name| module.declarations(name).next().is_some())).join(", ");
            let text = format!("assert {{\n condition = length([{declared}]) > 0\n error_message = \"Unjudged.\"\n}}");
            Edit { span: condition.span.clone(), text }
        }
        ("assert", Syntax::Json) => file.removal(&site.blocks[0].span),
        _ => file.removal(&condition.span),
    };
    (stack.editor.times_edited(site.source, &edit.span) == 0).then_some(edit)
}

/// First a guess by the attribute's name, and if that fails too, null.
fn replacement(stack: &mut Stack, site: &Site, attribute: &Attribute) -> Option<Edit> {
    let block = site.blocks[0];
    let name = if block.kind == "output" { block.label(0) } else { &attribute.name };
    let value = match (name, stack.editor.times_edited(site.source, &attribute.value.span)) {
        ("count", 0) => json!(0),
        ("for_each", 0) => json!({}),
        (_, 0) => {
            let configuration = &stack.configuration;
            let subject = match &*block.kind {
                "module" => Address::new(&child_module(site.module, block.label(0)), format!("var.{name}")),
                _ => site.block(),
            };
            let variable = configuration.declarations(&subject).first().map(|(_, block)| *block);
            let uses = match &*block.kind {
                "module" | "locals" => Uses::new(configuration, &stack.variables.known).of(&subject),
                _ => Uses::at(site),
            };
            stack.guesser.value(name, variable.filter(|block| block.kind == "variable"), &uses)
        }
        (_, 1) => Json::Null,
        _ => return None,
    };
    stack.replacements.extend(scalars(&value));
    Some(Edit { span: attribute.value.span.clone(), text: value.to_string() })
}

/// The call on this line that reads a file which is not there.
fn missing_file<'a>(site: &Site<'a>, error: &Failure) -> Option<&'a Expression> {
    let is_missing = ["no file exists at", "no such file or directory"].iter().any(|sign| error.detail.contains(sign));
    let reads_file = |it: &&Expression| matches!(&it.form, Form::Call { function, .. } if function.starts_with("file") || function == "templatefile");
    let mut calls = site.attribute?.value.walk().into_iter().filter(reads_file);
    calls
        .find(|call| site.source.file.covers_line(&call.span, site.line))
        .filter(|_| is_missing && site.source.file.syntax == Syntax::Native)
}

fn guess_file(stack: &mut Stack, site: &Site, call: &Expression) -> Result<Option<Repair>> {
    if stack.editor.times_edited(site.source, &call.span) > 0 {
        return Ok(None);
    }
    let argument = site.argument();
    let text = String::from_utf8_lossy(site.source.file.source(&call.span)).into_owned();
    let value = match () {
        () if text.starts_with("filebase64") => "Z3Vlc3NlZA==",
        () if text.contains("pub") || argument.name.contains("public_key") => PUBLIC_KEY,
        () => "{}",
    };
    stack.editor.edit(&stack.copy, site.source, [Edit { span: call.span.clone(), text: json!(value).to_string() }])?;
    let place = site.source.place(&call.span, None);
    stack.add_guess(Guess { subject: Subject::File(argument), value: value.into(), example: None, place });
    Ok(Some(Repair::Input))
}

/// A remote state's outputs may be reached through a local value, so that only the error tells which are needed.
fn add_remote_output(
    stack: &mut Stack,
    configuration: &Configuration,
    sites: &[Site],
    error: &Failure,
) -> Result<bool> {
    let Some(output) = errors::missing_attribute(error) else { return Ok(false) };
    let mut has_added = false;
    for (address, source, block) in configuration.blocks("data").filter(|(_, _, block)| safety::is_remote_state(block))
    {
        let flow = Flow::new(configuration, Sources { values: [address.clone()].into(), ..Sources::default() });
        let reads_it =
            |site: &Site| site.expressions().iter().any(|it| flow.of_expression(&site.block(), it).is_some());
        has_added |= sites.iter().any(reads_it) && stack.guess_output(&address, source, block, output)?;
    }
    Ok(has_added)
}
