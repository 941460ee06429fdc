//! Which configurations of the AWS provider work in the usual account. Each other profile is an account of its own, unless
//! a state tells which it is.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use mocklord_terraform::hcl::{Expression, Form, Syntax};
use serde_json::json;

use super::Stack;
use crate::configuration::{Address, Configuration, Source};
use crate::run::relay::{ACCOUNT, MAIN_PROFILE};

impl Stack {
    /// The usual account is that of the first provider with a profile. A provider is told that profile in place of its
    /// secret key, so that the relay can compare the two once Terraform has evaluated them.
    pub(super) fn mark_main_profile(&mut self) -> Result<()> {
        let all = self.configuration.blocks("provider").filter(|(_, _, block)| block.label(0) == "aws");
        let with_profile = all.filter_map(|(address, source, block)| {
            let profile = block.body.value("profile")?;
            Some((address.module, block, profile, in_native_syntax(source, profile)))
        });
        let with_profile: Vec<_> = with_profile.collect();
        // Among the instances of one block, none is the first.
        let candidates =
            with_profile.iter().filter(|(_, _, profile, _)| profile.references().all(|it| it[0] != "each"));
        let first =
            candidates.min_by_key(|(module, block, ..)| (module.len(), block.body.attribute("alias").is_some()));
        let Some((main_module, _, main_profile, main)) = first else { return Ok(()) };

        for (module, block, _, own) in &with_profile {
            // In another module a name means something else, though one that is spelt alike most likely is the same.
            if module != main_module && main_profile.references().next().is_some() && own != main {
                continue;
            }
            let mut marked = json!({"secret_key": format!("{MAIN_PROFILE}${{jsonencode({main})}}")});
            if let Some(alias) = block.body.text("alias") {
                marked["alias"] = alias.into();
            }
            let folder = &self.configuration.modules[module].folder;
            self.editor.add_override(&self.copy, folder, json!({"provider": {"aws": marked}}))?;
        }
        Ok(())
    }

    /// Tells each provider with an alias, in the same way, the account in which its resources are deployed.
    pub(super) fn mark_deployed_accounts(&mut self) -> Result<()> {
        let Some(deployment) = &self.deployment else { return Ok(()) };
        let declared = self.configuration.root().blocks("provider").filter(|(_, block)| block.label(0) == "aws");
        let declared = Vec::from_iter(declared.filter_map(|(_, block)| block.body.text("alias")));
        let managed = deployment.instances().filter(|(it, _)| it.is_managed && it.is_of_aws() && !declared.is_empty());
        let accounts = BTreeMap::from_iter(managed.filter_map(|(instance, whereabouts)| {
            Some((alias_of(&self.configuration, &Address::of_instance(&instance.address))?, whereabouts.account?))
        }));
        for (alias, account) in accounts.into_iter().filter(|(alias, _)| declared.contains(alias)) {
            let marked = json!({"alias": alias, "secret_key": format!("{ACCOUNT}{account}")});
            self.editor.add_override(&self.copy, Path::new(""), json!({"provider": {"aws": marked}}))?;
        }
        Ok(())
    }
}

/// That of the root module's AWS provider which manages a resource.
fn alias_of<'a>(configuration: &'a Configuration, resource: &Address) -> Option<&'a str> {
    let written = |block: &Address, name: &str| configuration.declarations(block).first()?.1.body.value(name);
    let alias_in = |provider: &'a Expression| provider.references().next()?.get(1).map(String::as_str);
    let mut alias = written(resource, "provider").and_then(alias_in);
    let mut call = Address::call_of(&resource.module);
    while let Some(block) = call {
        if let Some(Form::Object(passed)) = written(&block, "providers").map(|it| &it.form) {
            let is_it = |key: &'a Expression| key.references().any(|path| path[0] == "aws") && alias_in(key) == alias;
            alias = passed.iter().find(|(key, _)| is_it(key)).map_or(alias, |(_, provider)| alias_in(provider));
        }
        call = Address::call_of(&block.module);
    }
    alias
}

/// A text in JSON is a template, whose interpolations have their quotes escaped.
fn in_native_syntax(source: &Source, expression: &Expression) -> String {
    let written = String::from_utf8_lossy(source.file.source(&expression.span));
    match (source.file.syntax, serde_json::from_str::<String>(&written)) {
        (Syntax::Json, Ok(text)) => format!("\"{text}\""),
        _ => written.into_owned(),
    }
}
