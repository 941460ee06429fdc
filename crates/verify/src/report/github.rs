//! Reports as the workflow commands with which GitHub Actions annotates a pull request.

use std::path::Path;

use mocklord_engine::text::OneLine;

use super::Redacted;
use super::annotation::{self, Annotation, Level};

/// How many annotations of one level GitHub shows for a step. It drops the others without a word.
const SHOWN: usize = 10;
/// How many of the others the last one lists.
const LISTED: usize = 40;

pub fn render(reports: &[Redacted], root: &Path) -> String {
    annotation::open(reports, root).chunk_by(|one, other| one.level == other.level).map(of_one_level).collect()
}

fn of_one_level(annotations: &[Annotation]) -> String {
    if annotations.len() <= SHOWN {
        return annotations.iter().map(command).collect();
    }
    let (first, others) = annotations.split_at(SHOWN - 1);
    let line = |it: &Annotation| {
        let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", it.path.as_deref().unwrap_or(it.stack), it.message.lines().next().unwrap_or_default())
    };
    let unlisted = (others.len() > LISTED).then(|| format!("and {} more, in the log", others.len() - LISTED));
    let list: Vec<String> = others.iter().take(LISTED).map(line).chain(unlisted).collect();
    let title = property(&format!("Mocklord: {} more", others.len()));
    let last = format!("::{} title={title}::{}\n", name(others[0].level), data(&list.join("\n")));
    first.iter().map(command).chain([last]).collect()
}

fn command(annotation: &Annotation) -> String {
    let line = annotation.line.map(|line| format!("line={line},")).unwrap_or_default();
    let title = property(&format!("Mocklord: {} in {}", annotation.kind.id(), annotation.stack));
    let file = annotation.path.as_deref().map(|path| format!("file={},", property(path))).unwrap_or_default();
    format!("::{} {file}{line}title={title}::{}\n", name(annotation.level), data(&annotation.message))
}

fn name(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    }
}

fn data(text: &str) -> String {
    text.lines().map(|line| OneLine(line).to_string().replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
