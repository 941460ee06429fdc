//! Facts about AWS that ship with the binary.
