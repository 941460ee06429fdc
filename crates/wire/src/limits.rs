//! The bounds on one request's parameters. `docs/server.md` lists them.

/// The parameters of one query request.
pub const PARAMETERS: usize = 20_000;
/// One text, in characters, unless AWS's model allows its member more.
pub const TEXT: usize = 256 * 1024;
/// The highest index of a list item in a query request.
pub const LIST_INDEX: usize = 20_000;
