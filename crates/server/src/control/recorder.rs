//! The routes under `/moto-api/recorder`.

use bytes::Bytes;
use mocklord_engine::recording::{self, Failure};
use mocklord_engine::sandbox::{ReplayError, Sandbox, Writer};
use mocklord_wire::protocol::Response;
use serde_json::json;

use super::{done, failure, reply};

pub fn answer(sandbox: &Sandbox, route: &str, body: &Bytes) -> Option<Response> {
    Some(match route {
        "start-recording" | "stop-recording" => {
            sandbox.control(|writer| writer.set_recording(route == "start-recording"));
            done()
        }
        "reset-recording" => sandbox.control(Writer::reset_recording).map_or_else(|error| failure(&error), |()| done()),
        "download-recording" => match sandbox.inspect(Writer::download) {
            Ok(bytes) => Response { status: 200, content_type: "text/plain; charset=utf-8", body: bytes.into() },
            Err(error) => failure(&error),
        },
        "upload-recording" => match recording::check(&sandbox.cloud, body) {
            Ok(lines) => {
                sandbox.control(|writer| writer.stage(body.clone()));
                reply(&json!({"status": "ok", "lines": lines}))
            }
            Err(failure) => failed_line(&failure),
        },
        "replay-recording" => match sandbox.control(Writer::replay) {
            Ok(report) => reply(&report),
            Err(ReplayError::Line(failure)) => failed_line(&failure),
            Err(ReplayError::File(error)) => failure(&error),
        },
        "status" => reply(&sandbox.inspect(|writer| {
            json!({"recording": writer.is_recording(), "staged": writer.has_staged(), "seed": writer.state().seed().to_string()})
        })),
        _ => return None,
    })
}

fn failed_line(failure: &Failure) -> Response {
    tracing::warn!("recording refused at {failure}");
    Response { status: 400, ..reply(&json!({"error": failure})) }
}
