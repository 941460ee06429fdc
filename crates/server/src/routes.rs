//! From an HTTP request to an AWS call or a control route, and back.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use mocklord_core::limits;
use mocklord_engine::cloud::{self, Routed};
use mocklord_engine::conditions::FaultKind;
use mocklord_engine::sandbox::activity::Effect;
use mocklord_engine::sandbox::{Answer, Sandbox};
use mocklord_wire::error;
use mocklord_wire::error::{Code, Result};
use mocklord_wire::protocol::{Envelope, Response};

use super::browser;
use super::idle::IdleTimer;
use crate::code;
use crate::control::{self, Route};

type HttpResponse = hyper::Response<Full<Bytes>>;

/// How long a body that is too large is read and thrown away, so that its sender gets to see the refusal.
const DRAINING: Duration = Duration::from_secs(1);

const CONTROL_HEADERS: [(HeaderName, &str); 3] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::CONTENT_SECURITY_POLICY, "default-src 'self'; img-src data:; frame-ancestors 'none'"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

/// In place of a reply: the connection is to be closed.
#[derive(Debug, thiserror::Error)]
#[error("the reply was dropped on purpose")]
pub struct Dropped;

pub struct Routes {
    sandbox: Arc<Sandbox>,
    is_pretty: bool,
    /// The two halves of a request ID: one for this process, and a count.
    request_ids: (u64, AtomicU64),
}

impl Routes {
    pub fn new(sandbox: Arc<Sandbox>, is_pretty: bool) -> Self {
        Self { sandbox, is_pretty, request_ids: (RandomState::new().hash_one(0), AtomicU64::new(1)) }
    }

    pub async fn answer(&self, request: hyper::Request<Incoming>, timer: &IdleTimer) -> Result<HttpResponse, Dropped> {
        let (head, body) = request.into_parts();
        let route = Route::find(control::PREFIX, &head.method, head.uri.path());
        timer.reset();
        if head_size(&head) > limits::HEAD {
            let message = format!("The request's line and headers are over the limit of {} bytes", limits::HEAD);
            return Ok(http(control::refusal(431, code::REQUEST_HEADER_TOO_LARGE, &message)));
        }
        if let Err(reason) = browser::check(&head.headers, route.is_some_and(|(route, _)| route.is_read_only)) {
            return Ok(http(control::refusal(403, code::FORBIDDEN, reason)));
        }
        let limit = match route {
            Some((route, _)) => route.body_limit,
            None if head.method == hyper::Method::PUT => limits::PUT_BODY,
            None => limits::BODY,
        };
        let body = read(&head, body, limit, timer).await;
        timer.pause();
        let response = match route {
            Some((route, name)) => Ok(self.control(&head, route, name, body).await),
            None => self.aws(&head, body).await,
        };
        timer.reset();
        response
    }

    async fn control(&self, head: &Parts, route: &'static Route, name: &str, body: Result<Bytes>) -> HttpResponse {
        let response = match body {
            Err(error) => control::refusal(error.status().unwrap_or(400), error.code(), error.message()),
            Ok(body) => {
                let sandbox = Arc::clone(&self.sandbox);
                let query = head.uri.query().unwrap_or_default().to_owned();
                let request = control::Request { path: head.uri.path().to_owned(), name: name.to_owned(), query, body };
                let answered = tokio::task::spawn_blocking(move || (route.handler)(&sandbox, &request)).await;
                answered.unwrap_or_else(|_| control::refusal(500, Code::INTERNAL, "The request hit a bug in Mocklord"))
            }
        };
        let mut response = http(response);
        response.headers_mut().extend(CONTROL_HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }

    async fn aws(&self, head: &Parts, body: Result<Bytes>) -> Result<HttpResponse, Dropped> {
        let request = cloud::Request {
            method: head.method.as_str(),
            host: head.uri.host(),
            path: head.uri.path(),
            query: head.uri.query().unwrap_or_default(),
            headers: &head.headers,
            body: body.as_deref().unwrap_or_default(),
        };
        let Routed { protocol, service, name, scope, call } = request.route(&self.sandbox.cloud);
        let call = body.and(call);
        let (result, faults) = match &call {
            Ok(call) => {
                let Answer { result, faults } = self.sandbox.answer(call).await;
                (result.map(|(output, changes)| (call.action.name, output, changes)), faults)
            }
            Err(error) => (Err(error.clone()), Vec::new()),
        };

        let mut buffer = uuid::Uuid::encode_buffer();
        let request_id = &*self.next_request_id().hyphenated().encode_lower(&mut buffer);
        let envelope =
            Envelope { protocol, model: service.map(|service| service.model), request_id, is_indented: self.is_pretty };
        let (response, effect) = match result {
            Ok((action, output, changes)) => (envelope.reply(action, &*output), Effect::of(Ok(changes))),
            Err(error) => (envelope.error(&error), Effect::of(Err(&error))),
        };
        self.sandbox.activity.record(self.sandbox.clock.now(), name, scope, call.as_ref().ok(), effect, &faults);
        if faults.contains(&FaultKind::Drop) { Err(Dropped) } else { Ok(response.map(Full::from)) }
    }

    fn next_request_id(&self) -> uuid::Uuid {
        let bits =
            u128::from(self.request_ids.0) << 64 | u128::from(self.request_ids.1.fetch_add(1, Ordering::Relaxed));
        uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid()
    }
}

fn http(response: Response) -> HttpResponse {
    let mut http = HttpResponse::new(response.body.into());
    *http.status_mut() = StatusCode::from_u16(response.status).unwrap_or(StatusCode::BAD_REQUEST);
    http.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(response.content_type));
    http
}

/// The bytes of the request line and the headers. hyper stops reading a head only some way past its limit.
fn head_size(head: &Parts) -> usize {
    let target = head.uri.path_and_query().map_or(0, |target| target.as_str().len());
    let headers: usize =
        head.headers.iter().map(|(name, value)| name.as_str().len() + value.len() + ": \r\n".len()).sum();
    head.method.as_str().len() + target + "  HTTP/1.1\r\n\r\n".len() + headers
}

/// The whole body. Memory is taken as it arrives, never on the word of a header.
async fn read(head: &Parts, mut body: Incoming, limit: usize, timer: &IdleTimer) -> Result<Bytes> {
    let too_large = || {
        error!(code::REQUEST_ENTITY_TOO_LARGE, "The request's body is over the limit of {limit} bytes").with_status(413)
    };
    if body.size_hint().lower() > limit as u64 && head.headers.contains_key(header::EXPECT) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    while body.size_hint().lower() <= (limit - bytes.len()) as u64 {
        let Some(frame) = body.frame().await else { return Ok(bytes.into()) };
        let frame =
            frame.map_err(|cause| error!(code::INCOMPLETE_BODY, "The request's body cannot be read: {cause}"))?;
        let data = frame.into_data().unwrap_or_default();
        if bytes.len() + data.len() > limit {
            break;
        }
        if bytes.is_empty() && body.is_end_stream() {
            return Ok(data);
        }
        bytes.extend_from_slice(&data);
        timer.reset();
    }
    drop(bytes);
    let _ = tokio::time::timeout(DRAINING, async { while let Some(Ok(_)) = body.frame().await {} }).await;
    Err(too_large())
}
