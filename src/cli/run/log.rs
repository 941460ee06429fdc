//! The files in which the shims tell `mocklord run` what they have done.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value as Json;

/// It exists once the guard has refused a call.
const REFUSED: &str = "refused";
/// It has a line for each state file that was applied to.
const STATES: &str = "states";
/// The latest saved plan, as JSON.
const PLAN: &str = "plan.json";

#[derive(Clone, Copy)]
pub struct Log<'a>(pub &'a Path);

impl Log<'_> {
    pub fn add_refusal(self) -> io::Result<()> {
        fs::write(self.0.join(REFUSED), "")
    }

    pub fn has_refusal(self) -> bool {
        self.0.join(REFUSED).exists()
    }

    pub fn add_states(self, files: &[PathBuf]) -> io::Result<()> {
        let lines: String = files.iter().flat_map(fs::canonicalize).map(|it| format!("{}\n", it.display())).collect();
        fs::File::options().create(true).append(true).open(self.0.join(STATES))?.write_all(lines.as_bytes())
    }

    /// The local states that Terraform has applied to, as they are now.
    pub fn states(self) -> Vec<Json> {
        let list = fs::read_to_string(self.0.join(STATES)).unwrap_or_default();
        BTreeSet::from_iter(list.lines()).into_iter().filter_map(read_json).collect()
    }

    pub fn set_plan(self, json: &str) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(self.0)?;
        file.write_all(json.as_bytes())?;
        file.persist(self.0.join(PLAN))?;
        Ok(())
    }

    pub fn plan(self) -> Option<Json> {
        read_json(self.0.join(PLAN))
    }
}

fn read_json(file: impl AsRef<Path>) -> Option<Json> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}
