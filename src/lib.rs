//! An AWS API mock server that refuses what AWS refuses.

pub mod catalog;
