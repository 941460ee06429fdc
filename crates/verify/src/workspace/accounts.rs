//! Which configurations of the AWS provider work in the usual account. Each other profile is an account of its own.

use anyhow::Result;
use mocklord_terraform::hcl::{Expression, Syntax};
use serde_json::json;

use super::Stack;
use crate::configuration::Source;
use crate::run::relay::MAIN_PROFILE;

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
}

/// A text in JSON is a template, whose interpolations have their quotes escaped.
fn in_native_syntax(source: &Source, expression: &Expression) -> String {
    let written = String::from_utf8_lossy(source.file.source(&expression.span));
    match (source.file.syntax, serde_json::from_str::<String>(&written)) {
        (Syntax::Json, Ok(text)) => format!("\"{text}\""),
        _ => written.into_owned(),
    }
}
