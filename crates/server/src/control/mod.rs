//! The routes under `/moto-api`. Those that moto has keep its methods and statuses.

mod dashboard;
mod recorder;
mod state;

use bytes::Bytes;
use hyper::Method;
use mocklord_engine::recording::Event;
use mocklord_engine::sandbox::Sandbox;
use mocklord_wire::error::{Code, Error};
use mocklord_wire::protocol::{Query, Response};
use serde_json::json;

use crate::code;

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
pub fn answer(sandbox: &Sandbox, request: &Request) -> Response {
    let route = request.route.strip_suffix('/').unwrap_or(&request.route);
    match route.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["health"] => reply(&json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")})),
        ["reset"] if request.method == Method::POST => apply(sandbox, &Event::Reset {}),
        ["reset"] => refusal(400, code::METHOD_NOT_ALLOWED, "A reset needs POST"),
        ["seed"] => match request.parameter("a").and_then(|text| text.parse().ok()) {
            Some(seed) => apply(sandbox, &Event::Seed { seed }),
            None => refusal(
                400,
                code::INVALID_SEED,
                "The parameter a must be a whole number from 0 to 2^64 - 1, as in ?a=123",
            ),
        },
        ["checkpoints"] => {
            reply(&sandbox.inspect(|writer| json!({"checkpoints": writer.checkpoints().collect::<Vec<_>>()})))
        }
        ["checkpoints", name] if request.method == Method::DELETE => {
            apply(sandbox, &Event::Forget { name: name.into() })
        }
        ["checkpoints", name] if matches!(request.method, Method::POST | Method::PUT) => {
            apply(sandbox, &Event::Checkpoint { name: name.into() })
        }
        ["checkpoints", name, "restore"] if request.method == Method::POST => {
            apply(sandbox, &Event::Restore { name: name.into() })
        }
        ["checkpoints", ..] => refusal(
            405,
            code::METHOD_NOT_ALLOWED,
            "POST checkpoints/NAME saves, POST checkpoints/NAME/restore restores, and DELETE deletes",
        ),
        ["recorder", name] => recorder::answer(sandbox, name, &request.body).unwrap_or_else(|| not_found(request)),
        ["data.json"] => state::in_moto_layout(sandbox),
        ["resources.json"] => state::resources(sandbox),
        ["state.json"] => sandbox.stable_state().map_or_else(|error| failure(&error), |state| reply(&state)),
        ["calls.json"] => {
            state::calls(sandbox, request.parameter("after").and_then(|text| text.parse().ok()).unwrap_or(0))
        }
        _ => dashboard::asset(route).unwrap_or_else(|| not_found(request)),
    }
}

fn apply(sandbox: &Sandbox, event: &Event) -> Response {
    match sandbox.control(|writer| writer.apply(event)) {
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

pub fn refusal(status: u16, code: Code, message: &str) -> Response {
    Response { status, ..reply(&json!({"error": {"code": code, "message": message}})) }
}

fn failure(error: &Error) -> Response {
    let status = match error.code() {
        mocklord_engine::code::NO_SUCH_CHECKPOINT => 404,
        Code::INTERNAL => 507,
        _ => 400,
    };
    refusal(status, error.code(), error.message())
}

fn not_found(request: &Request) -> Response {
    refusal(404, code::NOT_FOUND, &format!("Mocklord has no route {PREFIX}{}", request.route))
}
