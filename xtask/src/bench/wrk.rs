//! Request rates, measured by wrk with ten connections.

use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::client::{EC2_VERSION, FORM, authorization};
use super::contender::output_of;
use super::server::Server;

/// In a form, stands for a number that is new in each request.
pub const COUNTER: &str = "%d";

/// EC2 calls a second. Every one must succeed.
pub fn rate(server: &Server, form: &str) -> Result<f64> {
    let mut script = NamedTempFile::new()?;
    let authorization = authorization("ec2");
    write!(
        script,
        r#"
        wrk.headers["Content-Type"] = "{FORM}"
        wrk.headers["Authorization"] = "{authorization}"
        local count = 0
        function request()
          count = count + 1
          return wrk.format("POST", "/", nil, string.format("{form}&Version={EC2_VERSION}", count))
        end
        "#
    )?;
    let mut wrk = Command::new("wrk");
    wrk.args(["--threads=1", "--connections=10", "--duration=1s", "--timeout=10s", "--script"]).arg(script.path());
    let report = output_of(wrk.arg(format!("http://127.0.0.1:{}/", server.port)))?;
    ensure!(!report.contains("Non-2xx"), "some calls of {form} were refused:\n{report}");
    let rate = report.lines().find_map(|line| line.strip_prefix("Requests/sec:"));
    Ok(rate.with_context(|| format!("wrk gave no rate:\n{report}"))?.trim().parse()?)
}
