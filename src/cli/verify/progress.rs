//! Progress on standard error. On a terminal it is one line that is kept up to date, and erased at the end.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};

use mocklord_engine::text::OneLine;
use mocklord_verify::Progress;

const WIDTH: usize = 78;

pub struct ProgressLine {
    is_live: bool,
    stacks: usize,
    finished: Cell<usize>,
}

/// How far one stack is.
#[derive(Default)]
pub struct Position {
    step: RefCell<String>,
    done: Cell<usize>,
}

impl ProgressLine {
    pub fn new(stacks: usize) -> Self {
        Self { is_live: io::stderr().is_terminal(), stacks, finished: Cell::new(0) }
    }

    pub fn show(&self, stack: &str, position: &Position, progress: Progress) {
        let lead = match self.stacks {
            1 => String::new(),
            all => format!("[{}/{all}] {}: ", self.finished.get(), OneLine(stack)),
        };
        match progress {
            Progress::Step(step) if !self.is_live => crate::cli::note(format_args!("{lead}{}...", OneLine(step))),
            Progress::Step(step) => {
                position.step.replace(OneLine(step).to_string());
                position.done.set(0);
                self.overwrite(&format!("{lead}{}...", OneLine(step)));
            }
            Progress::Applied(_) => {}
            Progress::Resource(address) => {
                position.done.update(|done| done + 1);
                let (step, done) = (position.step.borrow(), position.done.get());
                self.overwrite(&format!("{lead}{step}... {done} done, {}", OneLine(address)));
            }
        }
    }

    /// It clears the line, for the stack's report.
    pub fn finish_stack(&self) {
        self.finished.update(|finished| finished + 1);
        self.overwrite("");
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
