//! The files in which the shims tell `mocklord run` what they have done.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use mocklord_engine::text::OneLine;
use mocklord_terraform::cache::digest;
use mocklord_verify::stand_in::Journal;
use serde_json::Value as Json;

use crate::cli::note;

/// It exists once the guard has refused a call.
const REFUSED: &str = "refused";
/// It has a line for each state file that was applied to.
const STATES: &str = "states";
/// A folder with each saved plan, as JSON.
const PLANS: &str = "plans";
/// A folder with the reason for each request that Mocklord could not serve, under the request's ID.
const SHORTCOMINGS: &str = "shortcomings";
/// It has a line for each time that a stand-in has answered.
const STAND_INS: &str = "stand-ins";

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
        self.append(STATES, &lines)
    }

    pub fn add_shortcoming(self, request_id: &str, reason: &str) -> io::Result<()> {
        fs::create_dir_all(self.0.join(SHORTCOMINGS))?;
        fs::write(self.0.join(SHORTCOMINGS).join(request_id), reason)
    }

    /// Each type that has had one, with the reason.
    pub fn stand_ins(self) -> BTreeSet<String> {
        fs::read_to_string(self.0.join(STAND_INS)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The local states that Terraform has applied to, as they are now.
    pub fn states(self) -> Vec<Json> {
        let list = fs::read_to_string(self.0.join(STATES)).unwrap_or_default();
        BTreeSet::from_iter(list.lines()).into_iter().filter_map(read_json).collect()
    }

    pub fn add_plan(self, json: &str) -> io::Result<()> {
        let folder = self.0.join(PLANS);
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(self.0)?;
        file.write_all(json.as_bytes())?;
        file.persist(folder.join(digest(json)))?;
        Ok(())
    }

    /// Each is read only when its turn comes.
    pub fn plans(self) -> impl Iterator<Item = io::Result<Json>> {
        let entries = fs::read_dir(self.0.join(PLANS)).into_iter().flatten();
        entries.map(|entry| Ok(serde_json::from_slice(&fs::read(entry?.path())?)?))
    }

    fn append(self, name: &str, lines: &str) -> io::Result<()> {
        fs::File::options().create(true).append(true).open(self.0.join(name))?.write_all(lines.as_bytes())
    }
}

/// The log in this folder, for a shim's relay.
pub struct SharedLog(pub PathBuf);

impl Journal for SharedLog {
    fn shortcoming(&self, request_id: &str) -> Option<String> {
        fs::read_to_string(self.0.join(SHORTCOMINGS).join(request_id)).ok()
    }

    fn add_stand_in(&self, type_name: &str, reason: &str) {
        let line = OneLine(format_args!("{type_name}: {reason}")).to_string();
        if Log(&self.0).append(STAND_INS, &format!("{line}\n")).is_err() {
            note(format_args!("a stand-in answers for {line}"));
        }
    }
}

pub fn read_json(file: impl AsRef<Path>) -> Option<Json> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}
