//! The routes under `/moto-api`. Those that moto has keep its methods and statuses.

mod dashboard;
mod recorder;
mod state;
#[cfg(test)]
mod tests;

use bytes::Bytes;
use hyper::Method;
use serde_json::json;

use crate::engine::Engine;
use crate::error::Error;
use crate::protocol::{Query, Response};
use crate::recording::{Event, Timeline};

pub const PREFIX: &str = "/moto-api";
pub const UPLOAD: &str = "/recorder/upload-recording";

pub struct Request {
    pub method: Method,
    /// The path after the prefix.
    pub route: String,
    pub query: String,
    pub body: Bytes,
}

impl Request {
    fn parameter(&self, name: &str) -> Option<String> {
        Query::parse(&[self.query.as_bytes(), &self.body]).ok()?.get(name).map(str::to_owned)
    }
}

/// Whether a route only ever reads, whatever the method.
pub fn is_read_only(route: &str) -> bool {
    matches!(
        route,
        "" | "/" | "/health" | "/checkpoints" | "/checkpoints/" | "/recorder/download-recording" | "/recorder/status"
    ) || (!route.starts_with("/checkpoints") && [".json", ".js", ".css"].iter().any(|ending| route.ends_with(ending)))
}

/// Answers a request. This may block for as long as a replay takes.
pub fn answer(engine: &Engine, request: &Request) -> Response {
    let route = request.route.strip_suffix('/').unwrap_or(&request.route);
    match route.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["health"] => reply(&json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")})),
        ["reset"] if request.method == Method::POST => apply(engine, &Event::Reset {}),
        ["reset"] => refusal(400, "MethodNotAllowed", "A reset needs POST"),
        ["seed"] => match request.parameter("a").and_then(|text| text.parse().ok()) {
            Some(seed) => apply(engine, &Event::Seed { seed }),
            None => {
                refusal(400, "InvalidSeed", "The parameter a must be a whole number from 0 to 2^64 - 1, as in ?a=123")
            }
        },
        ["checkpoints"] => {
            reply(&engine.inspect(|writer| json!({"checkpoints": writer.checkpoints().collect::<Vec<_>>()})))
        }
        ["checkpoints", name] if request.method == Method::DELETE => {
            apply(engine, &Event::Forget { name: name.into() })
        }
        ["checkpoints", name] if matches!(request.method, Method::POST | Method::PUT) => {
            apply(engine, &Event::Checkpoint { name: name.into() })
        }
        ["checkpoints", name, "restore"] if request.method == Method::POST => {
            apply(engine, &Event::Restore { name: name.into() })
        }
        ["checkpoints", ..] => refusal(
            405,
            "MethodNotAllowed",
            "POST checkpoints/NAME saves, POST checkpoints/NAME/restore restores, and DELETE deletes",
        ),
        ["recorder", name] => recorder::answer(engine, name, &request.body).unwrap_or_else(|| not_found(request)),
        ["data.json"] => state::in_moto_layout(engine),
        ["resources.json"] => state::resources(engine),
        ["state.json"] => engine.stable_state().map_or_else(|error| failure(&error), |state| reply(&state)),
        ["calls.json"] => {
            state::calls(engine, request.parameter("after").and_then(|text| text.parse().ok()).unwrap_or(0))
        }
        _ => dashboard::asset(route).unwrap_or_else(|| not_found(request)),
    }
}

fn apply(engine: &Engine, event: &Event) -> Response {
    match engine.control(|writer| writer.apply(event)) {
        Ok(()) => done(),
        Err(error) => failure(&error),
    }
}

fn done() -> Response {
    reply(&json!({"status": "ok"}))
}

fn reply(body: &impl serde::Serialize) -> Response {
    Response { status: 200, content_type: "application/json", body: serde_json::to_vec(body).unwrap_or_default() }
}

pub fn refusal(status: u16, code: &str, message: &str) -> Response {
    Response { status, ..reply(&json!({"error": {"code": code, "message": message}})) }
}

fn failure(error: &Error) -> Response {
    let status = match error.code() {
        Timeline::NO_SUCH_CHECKPOINT => 404,
        Error::INTERNAL => 507,
        _ => 400,
    };
    refusal(status, error.code(), error.message())
}

fn not_found(request: &Request) -> Response {
    refusal(404, "NotFound", &format!("Mocklord has no route {PREFIX}{}", request.route))
}
