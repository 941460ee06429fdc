//! Links the command at a fixed address on Linux.
//!
//! Most of the services' tables are pointers. A position-independent program has them all rewritten at every start,
//! and so pays in time and memory for each service, used or not. At a fixed address they stay in the file until read.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let config = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    let is_static = config("FEATURE").split(',').any(|feature| feature == "crt-static");
    if config("OS") == "linux" && config("ENV") == "gnu" && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
