//! Progress on standard error. On a terminal it is one line that is kept up to date, and erased at the end.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};

use mocklord_engine::text::OneLine;
use mocklord_verify::Progress;

const WIDTH: usize = 78;

pub struct ProgressLine {
    is_live: bool,
    step: RefCell<String>,
    done: Cell<usize>,
}

impl ProgressLine {
    pub fn new() -> Self {
        Self { is_live: io::stderr().is_terminal(), step: RefCell::default(), done: Cell::new(0) }
    }

    pub fn show(&self, progress: Progress) {
        match progress {
            Progress::Step(step) if !self.is_live => crate::cli::note(format_args!("{step}...")),
            Progress::Step(step) => {
                self.step.replace(step.to_owned());
                self.done.set(0);
                self.overwrite(&format!("{step}..."));
            }
            Progress::Resource(address) => {
                self.done.update(|done| done + 1);
                self.overwrite(&format!("{}... {} done, {}", self.step.borrow(), self.done.get(), OneLine(address)));
            }
        }
    }

    fn overwrite(&self, text: &str) {
        if self.is_live {
            let _ = write!(io::stderr(), "\r\x1b[K{text:.WIDTH$}");
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.overwrite("");
    }
}
