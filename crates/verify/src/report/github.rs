//! Reports as the workflow commands with which GitHub Actions annotates a pull request.

use std::path::Path;

use mocklord_engine::text::OneLine;

use super::Report;
use super::annotation::{self, Annotation, Level};

pub fn render(reports: &[Report], root: &Path) -> String {
    annotation::all(reports, root).iter().filter(|it| it.accepted.is_none()).map(command).collect()
}

fn command(annotation: &Annotation) -> String {
    let name = match annotation.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let file = annotation.path.as_deref().map(|path| format!("file={},", property(path))).unwrap_or_default();
    let line = annotation.line.map(|line| format!("line={line},")).unwrap_or_default();
    let title = property(&format!("Mocklord: {} in {}", annotation.rule, annotation.stack));
    format!("::{name} {file}{line}title={title}::{}\n", data(&annotation.message))
}

fn data(text: &str) -> String {
    text.lines().map(|line| OneLine(line).to_string().replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
