//! Recordings: the file format, the live file, and replay. `docs/recording.md` describes the format.

mod journal;
mod line;
mod migration;
mod moto;
mod reader;
mod replay;
mod timeline;
mod torn;

pub use journal::{Existing, Journal};
pub use line::{Event, Lines};
pub use reader::Failure;
pub use replay::{Replayed, Report, Start, check, generated_values, replay};
pub use timeline::Timeline;
pub use torn::without_torn_line_of_recorder;
