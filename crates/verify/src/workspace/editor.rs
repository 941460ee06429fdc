//! Changes to the copy's files. Each is made on the text as it was read, so every line keeps its number.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mocklord_terraform::hcl::{Edit, Span};
use serde_json::{Value as Json, json};

use super::copy::Copy;
use crate::configuration::Source;

/// Overrides are merged in the order of their names.
const OVERRIDE_FILE: &str = "zzzzzz_mocklord_override.tf.json";

#[derive(Default)]
pub struct Editor {
    edits: BTreeMap<PathBuf, Vec<Edit>>,
    /// The top-level blocks of each module's override file.
    overrides: BTreeMap<PathBuf, Vec<Json>>,
}

impl Editor {
    pub fn remove<'a>(
        &mut self,
        copy: &Copy,
        source: &Source,
        spans: impl IntoIterator<Item = &'a Span>,
    ) -> Result<()> {
        self.edit(copy, source, spans.into_iter().map(|span| source.file.removal(span)))
    }

    /// Of two edits of one span, the later is made.
    pub fn edit(&mut self, copy: &Copy, source: &Source, new: impl IntoIterator<Item = Edit>) -> Result<()> {
        let edits = self.edits.entry(source.name.clone()).or_default();
        let before = edits.len();
        edits.extend(new);
        if edits.len() == before { Ok(()) } else { copy.write(&source.name, source.file.edited(edits)) }
    }

    /// How often this very span has been edited.
    pub fn times_edited(&self, source: &Source, span: &Span) -> usize {
        self.edits.get(&source.name).into_iter().flatten().filter(|edit| edit.span == *span).count()
    }

    /// Has Terraform merge a block, in JSON syntax, into the module's block of that name.
    pub fn add_override(&mut self, copy: &Copy, module: &Path, block: Json) -> Result<()> {
        let blocks = self.overrides.entry(module.to_owned()).or_default();
        blocks.push(block);
        copy.write(module.join(OVERRIDE_FILE), json!(blocks).to_string())
    }
}
