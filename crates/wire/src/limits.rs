//! The bounds on one request's parameters. `docs/server.md` lists them.

/// The parameters of one query request.
pub const PARAMETERS: usize = 20_000;
/// The highest index of a list item in a query request.
pub const LIST_INDEX: usize = 20_000;
