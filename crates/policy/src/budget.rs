//! Bounds the time, memory and stack of a piece of work. Values count themselves, so any allocator will do.

use std::cell::Cell;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::value::Value;

pub const MIB: usize = 1 << 20;
/// In bytes. With it, no function of strings takes long or much.
const LONGEST_STRING: usize = 16 * MIB;
/// How deep a value or a policy's text may nest. Code that follows either needs no other guard.
pub const DEEPEST_NESTING: usize = 200;
/// How many expressions, loops and calls may be under way at once.
const DEEPEST_WORK: usize = 2000;
/// Enough for any recursion that `DEEPEST_NESTING` bounds.
const SPARE_STACK: usize = MIB;

thread_local! {
    /// The bytes that this thread has leased. It wraps, since only differences matter.
    static LEASED: Cell<isize> = const { Cell::new(0) };
}

/// Memory that counts against the budget of its thread until it is dropped.
#[derive(Default)]
pub struct Lease(usize);

impl Lease {
    pub fn new(bytes: usize) -> Self {
        let mut lease = Self::default();
        lease.grow(bytes);
        lease
    }

    fn grow(&mut self, bytes: usize) {
        self.0 += bytes;
        LEASED.set(LEASED.get().wrapping_add_unsigned(bytes));
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        LEASED.set(LEASED.get().wrapping_sub_unsigned(self.0));
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// In bytes.
    pub memory: usize,
}

impl Limits {
    /// Does the work on this thread. A panic in it is an error.
    pub fn impose<T>(self, work: impl FnOnce(&Budget) -> Result<T>) -> Result<T> {
        let deadline = Instant::now() + self.time;
        let budget =
            Budget { limits: self, deadline, leased_before: LEASED.get(), spent: Cell::new(0), depth: Cell::new(0) };
        let outcome = catch_unwind(AssertUnwindSafe(|| budget.descend(|| work(&budget))));
        outcome.unwrap_or_else(|_| Err(Error::new("the policy has hit a bug in Mocklord")))
    }
}

pub struct Budget {
    limits: Limits,
    deadline: Instant,
    leased_before: isize,
    spent: Cell<usize>,
    depth: Cell<usize>,
}

impl Budget {
    /// To be called in every loop whose length a policy controls.
    pub fn check(&self) -> Result<()> {
        if Instant::now() > self.deadline {
            let seconds = self.limits.time.as_secs();
            return Err(Error::new(format_args!("the policy ran past the limit of {seconds} s")));
        }
        self.ensure_room(0)
    }

    /// Fails unless this many more bytes fit.
    pub fn ensure_room(&self, bytes: usize) -> Result<()> {
        self.ensure_within_memory(self.held().saturating_add(bytes))
    }

    /// Counts memory that is no value, and that stays until the work is done.
    pub fn spend(&self, bytes: usize) -> Result<()> {
        self.spent.update(|spent| spent.saturating_add(bytes));
        self.check()
    }

    /// Whether there is memory to spare for what only saves time.
    pub fn is_ample(&self) -> bool {
        self.held() < self.limits.memory / 4
    }

    /// Passes a new value. Shared parts count as often as they occur, since comparing or printing visits each.
    pub fn admit(&self, value: Value) -> Result<Value> {
        if let Value::String(text) = &value {
            ensure_length(text.len())?;
        }
        if value.extent().depth > DEEPEST_NESTING {
            return Err(Error::new(format_args!("a value is nested more than {DEEPEST_NESTING} deep")));
        }
        self.ensure_within_memory(value.extent().size)?;
        self.ensure_room(0)?;
        Ok(value)
    }

    /// Does work that may recur, on more stack if that is needed.
    pub fn descend<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let depth = self.depth.get();
        if depth == DEEPEST_WORK {
            return Err(Error::new(format_args!("the policy goes more than {DEEPEST_WORK} steps deep")).into());
        }
        self.depth.set(depth + 1);
        let outcome = stacker::maybe_grow(SPARE_STACK, 4 * SPARE_STACK, work);
        self.depth.set(depth);
        outcome
    }

    pub fn tally(&self) -> Tally<'_> {
        Tally { budget: self, lease: Lease::default(), size: 0 }
    }

    /// Stops as soon as the items are too many.
    pub fn collect(&self, items: impl IntoIterator<Item = impl Into<Value>>) -> Result<Vec<Value>> {
        let mut tally = self.tally();
        items.into_iter().map(|item| tally.count(item.into())).collect()
    }

    fn held(&self) -> usize {
        let leased = LEASED.get().wrapping_sub(self.leased_before);
        self.spent.get().saturating_add(leased.try_into().unwrap_or(0))
    }

    fn ensure_within_memory(&self, bytes: usize) -> Result<()> {
        if bytes > self.limits.memory {
            let limit = self.limits.memory / MIB;
            return Err(Error::new(format_args!("the policy needs more than the limit of {limit} MiB")));
        }
        Ok(())
    }
}

/// Counts the items of a collection that is still being gathered.
pub struct Tally<'a> {
    budget: &'a Budget,
    lease: Lease,
    size: usize,
}

impl Tally<'_> {
    pub fn count(&mut self, item: Value) -> Result<Value> {
        // A growing vector or tree is about half empty.
        self.count_bytes(2 * size_of::<Value>());
        self.size = self.size.saturating_add(item.extent().size);
        self.budget.ensure_within_memory(self.size)?;
        self.budget.check()?;
        Ok(item)
    }

    pub fn count_bytes(&mut self, bytes: usize) {
        self.lease.grow(bytes);
    }
}

pub fn ensure_length(bytes: usize) -> Result<()> {
    if bytes > LONGEST_STRING { Err(too_long()) } else { Ok(()) }
}

pub fn too_long() -> Error {
    Error::new(format_args!("a string is over the limit of {} MiB", LONGEST_STRING / MIB))
}

/// A string that cannot grow past the limit.
#[derive(Default)]
pub struct Text(String);

impl Text {
    pub fn of(shown: impl fmt::Display) -> Result<String> {
        let mut text = Self::default();
        text.push(shown)?;
        Ok(text.0)
    }

    pub fn push(&mut self, shown: impl fmt::Display) -> Result<()> {
        write!(self, "{shown}").map_err(|_| too_long())
    }
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        ensure_length(self.0.len() + text.len()).map_err(|_| fmt::Error)?;
        self.0.write_str(text)
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        text.0.into()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
