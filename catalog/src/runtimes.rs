//! Lambda's runtimes.

use mocklord_wire::time::Timestamp;

use super::table::table;

table!(RUNTIMES = "lambda/runtimes.tsv");

/// The end of a runtime's life, as far as AWS has announced it.
#[derive(Debug, Clone, Copy)]
pub struct Runtime {
    pub no_creates_from: Option<Timestamp>,
    pub no_updates_from: Option<Timestamp>,
    pub successor: Option<&'static str>,
}

impl Runtime {
    pub fn named(name: &str) -> Option<Self> {
        let mut row = RUNTIMES.row(&[name])?;
        let mut day = || format!("{}T00:00:00Z", row.optional()?).parse().ok();
        Some(Self { no_creates_from: day(), no_updates_from: day(), successor: row.optional() })
    }
}
