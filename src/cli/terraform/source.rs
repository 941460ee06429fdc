//! Walks a configuration file, in HCL or JSON, and can leave parts out of it.
//!
//! Both syntaxes come down to paths. `resource "a" "b" { c = "d" }` is visited as `resource`, `resource a`,
//! `resource a b` and `resource a b c`, the last with the text `d`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Result, anyhow};
use hcl_edit::Span;
use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::{Body, Structure};
use mocklord_engine::text::count_line_breaks;
use serde_json::Value as Json;

pub struct Place<'a> {
    pub path: &'a [&'a str],
    /// The value, if it is plain text.
    pub text: Option<&'a str>,
    /// Not known in JSON.
    pub line: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Keep,
    Drop,
}

type Visitor<'v> = dyn FnMut(Place<'_>) -> Verdict + 'v;

/// The configuration files of a module.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|path| stem(path).is_some() && path.is_file());
    files.sort();
    Ok(files)
}

pub fn is_override(file: &Path) -> bool {
    stem(file).is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
}

fn stem(file: &Path) -> Option<&str> {
    let name = file.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
    let name = name.strip_suffix(".json").unwrap_or(name);
    name.strip_suffix(".tf").or_else(|| name.strip_suffix(".tofu"))
}

/// Returns the file's text without what the visitor dropped, if it dropped anything. In HCL, lines keep their numbers.
pub fn visit(file: &Path, visitor: &mut Visitor<'_>) -> Result<Option<String>> {
    let text = fs::read_to_string(file)?;
    let text = text.trim_start_matches('\u{feff}');
    if file.extension().is_some_and(|extension| extension == "json") {
        let mut json: Json = serde_json::from_str(text)?;
        return Ok(visit_json(&mut json, &[], visitor).then(|| format!("{json:#}")));
    }
    let body = hcl_edit::parser::parse_body(text)
        .map_err(|error| anyhow!("line {}: {}", error.location().line(), error.message()))?;
    let mut walk = Walk { text, visitor, dropped: Vec::new() };
    walk.body(&body, &[]);
    let is_dropped = |at: usize| walk.dropped.iter().any(|span| span.contains(&at));
    let blanked = text.char_indices().map(|(at, c)| if is_dropped(at) && c != '\n' { ' ' } else { c });
    Ok((!walk.dropped.is_empty()).then(|| blanked.collect()))
}

/// Returns whether anything was dropped.
fn visit_json(json: &mut Json, path: &[&str], visitor: &mut Visitor<'_>) -> bool {
    let mut has_dropped = false;
    match json {
        Json::Array(items) => items.iter_mut().for_each(|item| has_dropped |= visit_json(item, path, visitor)),
        Json::Object(members) => members.retain(|name, value| {
            let path = &[path, &[name]].concat();
            let text = value.as_str().filter(|text| !text.contains("${"));
            let is_kept = name == "//" || visitor(Place { path, text, line: None }) == Verdict::Keep;
            has_dropped |= !is_kept || visit_json(value, path, visitor);
            is_kept
        }),
        _ => {}
    }
    has_dropped
}

struct Walk<'a, 'v> {
    text: &'a str,
    visitor: &'a mut Visitor<'v>,
    dropped: Vec<Range<usize>>,
}

impl Walk<'_, '_> {
    fn body(&mut self, body: &Body, outer: &[&str]) {
        for structure in body {
            let span = structure.span().unwrap_or_default();
            match structure {
                Structure::Attribute(attribute) => {
                    self.value(&[outer, &[attribute.key.as_str()]].concat(), &attribute.value, &span);
                }
                Structure::Block(block) => {
                    let mut path = outer.to_vec();
                    let mut names =
                        [block.ident.as_str()].into_iter().chain(block.labels.iter().map(|label| label.as_str()));
                    if names.all(|name| {
                        path.push(name);
                        self.is_kept(&path, None, &span)
                    }) {
                        self.body(&block.body, &path);
                    }
                }
            }
        }
    }

    /// Dropping part of an attribute's value drops the attribute.
    fn value(&mut self, path: &[&str], value: &Expression, span: &Range<usize>) {
        if self.is_kept(path, value.as_str(), span) {
            for (key, value) in value.as_object().into_iter().flatten() {
                let name = match key {
                    ObjectKey::Ident(name) => Some(name.as_str()),
                    ObjectKey::Expression(name) => name.as_str(),
                };
                self.value(&[path, &[name.unwrap_or_default()]].concat(), value.expr(), span);
            }
        }
    }

    fn is_kept(&mut self, path: &[&str], text: Option<&str>, span: &Range<usize>) -> bool {
        let line = self.text.as_bytes().get(..span.start).map(|before| count_line_breaks(before) + 1);
        let is_kept = (self.visitor)(Place { path, text, line }) == Verdict::Keep;
        self.dropped.extend((!is_kept).then(|| span.clone()));
        is_kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The paths that end in text, and the file without its backend.
    fn walk(name: &str, text: &str) -> (Vec<String>, String) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), text).unwrap();
        let mut seen = Vec::new();
        let edited = visit(&files_in(folder.path()).unwrap()[0], &mut |place| {
            seen.extend(place.text.map(|text| format!("{}={text}", place.path.join(" "))));
            if place.path == ["terraform", "backend"] { Verdict::Drop } else { Verdict::Keep }
        });
        (seen, edited.unwrap().unwrap())
    }

    #[test]
    fn both_syntaxes_give_the_same_paths() {
        let hcl = "\u{feff}terraform {\r\n  backend \"s3\" {\r\n    key = \"é\"\r\n  }\r\n  required_providers {\r\n    aws = { source = \"x/y\" }\r\n  }\r\n}\r\n";
        let json =
            r#"{"terraform": [{"backend": {"s3": {"key": "é"}}, "required_providers": {"aws": {"source": "x/y"}}}]}"#;
        for (name, text) in [("main.tf", hcl), ("main.tofu.json", json)] {
            let (seen, edited) = walk(name, text);
            assert_eq!(seen, ["terraform required_providers aws source=x/y"]);
            assert!(!edited.contains("s3") && edited.contains("x/y"), "{edited}");
        }
        assert_eq!(walk("main.tf", hcl).1.lines().position(|line| line.contains("x/y")), Some(5));
    }
}
