//! Terraform's own errors. One that a missing file or a made-up value has caused is edited out of the copy, so that the
//! next try gets further.

use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use mocklord_core::assume::PUBLIC_KEY;
use mocklord_terraform::hcl::{Attribute, Block, Edit, Expression, Form, Syntax};
use mocklord_terraform::output::Diagnostic;
use serde_json::{Value as Json, json};

use super::doubt::Doubts;
use crate::guess;
use crate::report::{Place, Verdict};
use crate::stack::address::{Address, child_module};
use crate::stack::configuration::{Module, Source, name_of};
use crate::stack::{Guess, Stack, Subject, safety};

/// The starts of errors that are about how Terraform was called.
const ABOUT_THE_CALL: &[&str] = &[
    "Failed to load plugin schemas",
    "Failed to read variables file",
    "Inconsistent dependency lock file",
    "Invalid -var option",
    "No value for required variable",
    "Value for undeclared variable",
];
/// Of those about a provider's conduct, which may come from the mock or the relay.
const ABOUT_A_PROVIDER: &[&str] = &["Plugin ", "Provider produced", "Provider returned", "Request cancelled"];
/// Of those that no value can cause.
const STATIC: &[&str] = &[
    "Call to unknown function",
    "Duplicate",
    "Invalid data source",
    "Invalid resource type",
    "Missing required argument",
    "Reference to undeclared",
    "Unsupported argument",
    "Unsupported block type",
];
const CONDITIONS: &[&str] = &["postcondition", "precondition", "validation"];

pub enum Triage {
    /// The copy or its inputs have changed. What is no longer judged is named, with the reason.
    Repaired(Option<(Address, String)>),
    Stands(Verdict),
}

/// The innermost attribute at a line, and the blocks around it, outermost first.
struct Site<'a> {
    source: &'a Source,
    blocks: Vec<&'a Block>,
    attribute: Option<&'a Attribute>,
}

impl<'a> Site<'a> {
    fn at(source: &'a Source, line: usize) -> Self {
        let mut site = Self { source, blocks: Vec::new(), attribute: None };
        let mut body = &source.file.body;
        while let Some(block) = body.blocks.iter().find(|block| source.file.covers_line(&block.own_span, line)) {
            site.blocks.push(block);
            body = &block.body;
        }
        site.attribute = body.attributes.iter().find(|attribute| source.file.covers_line(&attribute.span, line));
        site
    }

    /// The top-level block, and its argument that holds the site.
    fn addresses(&self, module: &str) -> Option<(Address, Address)> {
        let block = Address::new(module, name_of(self.blocks.first()?));
        let nested = self.blocks.get(1).map(|inner| if inner.kind == "dynamic" { inner.label(0) } else { &inner.kind });
        let argument = block.argument(nested.or(self.attribute.map(|attribute| &*attribute.name))?);
        Some((block, argument))
    }
}

pub fn triage(stack: &mut Stack, error: &Diagnostic) -> Result<Triage> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| error.summary.starts_with(start));
    if starts_with(ABOUT_THE_CALL) {
        return Ok(Triage::Stands(Verdict::CouldNotRun));
    }
    if starts_with(ABOUT_A_PROVIDER) {
        return Ok(Triage::Stands(Verdict::CannotJudge));
    }
    let Some((file, line)) = position(error).filter(|_| !starts_with(STATIC)) else {
        return Ok(Triage::Stands(Verdict::Failed));
    };
    let modules: Vec<(String, Rc<Module>)> = stack.configuration.modules.clone().into_iter().collect();
    for (key, module) in &modules {
        let Some(source) = module.sources.iter().find(|source| source.name == Path::new(file)) else { continue };
        if let Some(triage) = repair(stack, key, &Site::at(source, line), error, line)? {
            return Ok(triage);
        }
    }
    Ok(Triage::Stands(Verdict::Failed))
}

/// For a variable that is not valid, that is the place of the rule.
fn position(error: &Diagnostic) -> Option<(&str, usize)> {
    let of_rule = error.detail.split_once("validation rule at ").and_then(|(_, rest)| {
        let (file, line) = rest.rsplit_once(',')?.0.rsplit_once(':')?;
        Some((file, line.parse().ok()?))
    });
    of_rule.or_else(|| error.range.as_ref().map(|range| (&*range.filename, range.start.line)))
}

/// None if nothing in doubt has a part in the error, in this call of the module.
fn repair(stack: &mut Stack, module: &str, site: &Site, error: &Diagnostic, line: usize) -> Result<Option<Triage>> {
    let Some((block, argument)) = site
        .addresses(module)
        .or_else(|| Some((Address::new(module, name_of(site.blocks.first()?)), Address::new(module, ""))))
    else {
        return Ok(None);
    };
    if let Some(call) = site.attribute.and_then(|attribute| missing_file(site, attribute, error, line)) {
        return guess_file(stack, site, call, argument).map(Some);
    }
    let doubts = Doubts::new(&stack.configuration, &stack.uncertain);
    let condition = site.blocks.iter().find(|block| CONDITIONS.contains(&&*block.kind));
    let is_in_doubt = match (condition, site.attribute) {
        (Some(condition), _) => condition.body.all_attributes().any(|it| doubts.has_expression(&block, &it.value)),
        (None, Some(attribute)) => doubts.has_expression(&block, &attribute.value),
        (None, None) => stack.uncertain.contains(&block) || !doubts.arguments_of(&block).is_empty(),
    };
    let has_remote_outputs = add_remote_output(stack, module, site, error)?;
    if has_remote_outputs {
        return Ok(Some(Triage::Repaired(None)));
    }
    if !is_in_doubt {
        return Ok(None);
    }
    let reason = format!("it was left out, since it failed on a made-up value: {}", error.summary);
    let edit = match (condition, site.attribute) {
        (Some(condition), _) => Some(site.source.file.removal(&condition.span))
            .filter(|_| stack.editor.times_edited(site.source, &condition.span) == 0),
        (None, Some(attribute)) => replacement(stack, module, site, attribute),
        (None, None) => None,
    };
    let Some(edit) = edit else { return Ok(Some(Triage::Stands(Verdict::CannotJudge))) };
    stack.editor.edit(&stack.copy, site.source, [edit])?;
    // A guessed variable is listed as it is.
    let is_listed = block.name.starts_with("var.");
    Ok(Some(Triage::Repaired((!is_listed).then_some((argument, reason)))))
}

/// First a guess by the attribute's name, and if that fails too, null.
fn replacement(stack: &mut Stack, module: &str, site: &Site, attribute: &Attribute) -> Option<Edit> {
    let is_output = site.blocks.first().is_some_and(|block| block.kind == "output");
    let name = if is_output { site.blocks[0].label(0) } else { &attribute.name };
    let value = match (name, stack.editor.times_edited(site.source, &attribute.value.span)) {
        ("count", 0) => json!(0),
        ("for_each", 0) => json!({}),
        (_, 0) => {
            let call = site.blocks.first().filter(|block| block.kind == "module");
            let variable = call.map(|call| Address::new(&child_module(module, call.label(0)), format!("var.{name}")));
            match variable.map(|variable| stack.configuration.declarations(&variable)).unwrap_or_default().first() {
                Some((_, variable)) => stack.guesser.variable(variable, &[]),
                None => stack.guesser.untyped(&[name]),
            }
        }
        (_, 1) => Json::Null,
        _ => return None,
    };
    stack.replacements.extend(guess::distinctive_texts(&value));
    Some(Edit { span: attribute.value.span.clone(), text: value.to_string() })
}

/// The call on this line that reads a file which is not there.
fn missing_file<'a>(site: &Site, attribute: &'a Attribute, error: &Diagnostic, line: usize) -> Option<&'a Expression> {
    let is_missing = ["no file exists at", "no such file or directory"].iter().any(|sign| error.detail.contains(sign));
    let reads_file = |it: &&Expression| matches!(&it.form, Form::Call { function, .. } if function.starts_with("file") || function == "templatefile");
    let mut calls = attribute.value.walk().into_iter().filter(reads_file);
    calls
        .find(|call| site.source.file.covers_line(&call.span, line))
        .filter(|_| is_missing && site.source.file.syntax == Syntax::Native)
}

fn guess_file(stack: &mut Stack, site: &Site, call: &Expression, argument: Address) -> Result<Triage> {
    if stack.editor.times_edited(site.source, &call.span) > 0 {
        return Ok(Triage::Stands(Verdict::CannotJudge));
    }
    let text = String::from_utf8_lossy(site.source.file.source(&call.span)).into_owned();
    let value = match () {
        () if text.starts_with("filebase64") => "Z3Vlc3NlZA==",
        () if text.contains("pub") || argument.name.contains("public_key") => PUBLIC_KEY,
        () => "{}",
    };
    stack.editor.edit(&stack.copy, site.source, [Edit { span: call.span.clone(), text: json!(value).to_string() }])?;
    let place: Place = site.source.place(&call.span, None);
    stack.add_guess(Guess {
        subject: Subject::File(argument),
        value: value.into(),
        reason: "made-up content".into(),
        place,
    });
    Ok(Triage::Repaired(None))
}

/// A remote state's outputs may be reached through a local value, so that only the error tells which are needed.
fn add_remote_output(stack: &mut Stack, module: &str, site: &Site, error: &Diagnostic) -> Result<bool> {
    let missing =
        error.detail.split_once("does not have an attribute named \"").and_then(|(_, rest)| rest.split('"').next());
    let (Some(output), Some(attribute), Some((within, _))) = (missing, site.attribute, site.addresses(module)) else {
        return Ok(false);
    };
    let mut has_added = false;
    for (key, module) in stack.configuration.modules.clone() {
        for (source, block) in module.blocks("data").filter(|(_, block)| safety::is_remote_state(block)) {
            let this_one = [Address::new(&key, name_of(block))].into();
            let reaches_it = Doubts::new(&stack.configuration, &this_one).has_expression(&within, &attribute.value);
            has_added |= reaches_it && stack.guess_output(&key, source, block, output, &[])?;
        }
    }
    Ok(has_added)
}
