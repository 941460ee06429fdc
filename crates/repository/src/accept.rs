//! `--accept`: adds a report's open entries to `mocklord.toml`, and leaves the rest of the file as it is.
//!
//! Only names are written, and never a value or a message, either of which could hold a secret.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use mocklord_verify::Redacted;
use mocklord_verify::report::{Category, Entry};
use toml_edit::{Array, DocumentMut, Item, Value};

use crate::file;

/// Returns how many lines it added, and the report then has them as accepted. None if the run has stopped early, since
/// nobody could tell from its report what they would accept.
pub fn write(folder: &Path, report: &mut Redacted) -> Result<Option<usize>> {
    if report.has_stopped_early() {
        return Ok(None);
    }
    let open: Vec<(Category, &Entry)> = report.open_entries().collect();
    if open.is_empty() {
        return Ok(Some(0));
    }
    let path = folder.join(file::NAME);
    let text = file::read_text(folder)?;
    let mut document: DocumentMut = text.parse()?;
    for (category, entry) in &open {
        add(&mut document, if entry.is_held_by_account { Category::Assumed } else { *category }, &entry.name);
    }
    let written = document.to_string();
    let written = if text.contains("\r\n") { written.replace("\r\n", "\n").replace('\n', "\r\n") } else { written };
    replace(&path, &written).with_context(|| format!("cannot write {}", path.display()))?;
    let count = open.len();
    report.accept_all();
    Ok(Some(count))
}

fn add(document: &mut DocumentMut, category: Category, name: &str) {
    let (key, heading) = match category {
        Category::Guessed => ("guessed", "Inputs that are made up."),
        Category::Assumed => ("exists", "What the account holds, and the stack does not create."),
        Category::Unjudged => ("unjudged", "What may go unjudged."),
    };
    if !document.contains_key(key) {
        let gap = if document.iter().any(|(_, item)| item.is_value()) { "\n" } else { "" };
        document[key] = Item::Value(Array::new().into());
        if let Some(mut key) = document.key_mut(key) {
            key.leaf_decor_mut().set_prefix(format!("{gap}# {heading}\n"));
        }
    }
    let Some(list) = document[key].as_array_mut() else { return };
    if list.iter().any(|item| item.as_str() == Some(name)) {
        return;
    }
    // A comment after the last item belongs to that item, and so goes before the new one.
    let after_last = list.iter().last().and_then(|last| last.decor().suffix()?.as_str()).unwrap_or_default();
    let comment = format!("{after_last}{}", list.trailing().as_str().unwrap_or_default());
    list.iter_mut().last().into_iter().for_each(|last| last.decor_mut().set_suffix(""));
    list.push_formatted(Value::from(name).decorated(format!("{}\n  ", comment.trim_end()), ""));
    list.set_trailing("\n");
    list.set_trailing_comma(true);
}

/// Whole or not at all, and never through a link, which could lead anywhere.
fn replace(path: &Path, text: &str) -> Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut new = builder.tempfile_in(path.parent().unwrap_or(path))?;
    new.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(path) {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_tables_stay_where_they_are() {
        let text = "# Ours.\nunjudged = [\n  \"a.b\" # Reviewed.\n]\n\n[variables]\nsize = 1 # Small.\n";
        let mut document: DocumentMut = text.parse().unwrap();
        add(&mut document, Category::Unjudged, "c.d");
        add(&mut document, Category::Assumed, "key-pair o\"ps");
        assert_eq!(
            document.to_string(),
            "# Ours.\nunjudged = [\n  \"a.b\", # Reviewed.\n  \"c.d\",\n]\n\n# What the account holds, and the stack does not create.\n\
             exists = [\n  'key-pair o\"ps',\n]\n\n[variables]\nsize = 1 # Small.\n"
        );
    }
}
