//! From an HTTP request to an AWS call, a control route or the deployments API, and back.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hyper::body::Incoming;
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use mocklord_core::limits;
use mocklord_core::text::is_made_of;
use mocklord_engine::cloud::{self, Routed};
use mocklord_engine::conditions::FaultKind;
use mocklord_engine::sandbox::activity::Effect;
use mocklord_engine::sandbox::hooks::Refused;
use mocklord_engine::sandbox::{Answer, Sandbox};
use mocklord_wire::content::Content;
use mocklord_wire::error::{Code, Error, Result};
use mocklord_wire::protocol::{Envelope, Response};

use super::idle::IdleTimer;
use super::transfer::{self, Intake, Outgoing};
use super::{browser, compression};
use crate::code;
use crate::control::{self, Route};
use crate::deployments::{self, Registry, api};

type HttpResponse = hyper::Response<Outgoing>;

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
    /// The one at the root.
    sandbox: Arc<Sandbox>,
    deployments: Arc<Registry>,
    /// The server's own, for a request that does not say how it has reached the server.
    url: String,
    is_pretty: bool,
    /// The two halves of a request ID: one for this process, and a count.
    request_ids: (u64, AtomicU64),
}

/// Who answers a request.
#[derive(Clone, Copy)]
enum Target<'a> {
    Aws,
    /// With what stands for the route's `*`.
    Control(&'static Route, &'a str),
    Deployments,
}

/// Where Lambda takes code.
const CODE_PATHS: [&str; 2] = ["/2015-03-31/functions", "/2018-10-31/layers"];

impl Routes {
    pub fn new(sandbox: Arc<Sandbox>, deployments: Arc<Registry>, url: String, is_pretty: bool) -> Self {
        Self { sandbox, deployments, url, is_pretty, request_ids: (RandomState::new().hash_one(0), AtomicU64::new(1)) }
    }

    pub async fn answer(&self, request: hyper::Request<Incoming>, timer: &IdleTimer) -> Result<HttpResponse, Dropped> {
        let (head, body) = request.into_parts();
        let (deployment, path) = deployments::split(head.uri.path());
        let target = match Route::find(control::PREFIX, &head.method, path) {
            Some((route, name)) => Target::Control(route, name),
            None if api::has_path(head.uri.path()) && !aws_request(&head, path, &Content::default()).is_for_aws() => {
                Target::Deployments
            }
            None => Target::Aws,
        };
        timer.reset();
        if head_size(&head) > limits::HEAD {
            let message = format!("The request's line and headers are over the limit of {} bytes", limits::HEAD);
            return Ok(http(control::refusal(431, code::REQUEST_HEADER_TOO_LARGE, &message)));
        }
        let (is_read_only, intake) = match target {
            Target::Control(route, _) => (route.is_read_only, route.intake),
            Target::Deployments => (head.method == Method::GET, Intake::Memory(limits::BODY)),
            Target::Aws => (false, intake_of(&aws_request(&head, path, &Content::default()))),
        };
        if let Err(reason) = browser::check(&head.headers, is_read_only) {
            return Ok(http(control::refusal(403, code::FORBIDDEN, reason)));
        }
        let body = transfer::receive(&head, body, intake, timer).await;
        timer.pause();
        let own = deployment.map(|name| self.deployments.sandbox(name)).transpose();
        let sandbox = own.as_ref().map(|own| own.as_ref().unwrap_or(&self.sandbox));
        let response = match (target, sandbox) {
            (Target::Aws, Ok(sandbox)) => self.aws(sandbox, &head, path, body).await,
            (Target::Aws, Err(error)) => Ok(self.aws_without_sandbox(&head, path, body, error)),
            (Target::Control(route, name), Ok(sandbox)) => Ok(Self::control(sandbox, &head, route, name, body).await),
            (Target::Control(..), Err(error)) => Ok(own_reply(control::refused(error))),
            (Target::Deployments, _) => Ok(self.deployments(&head, body).await),
        };
        timer.reset();
        response
    }

    async fn control(
        sandbox: &Arc<Sandbox>,
        head: &Parts,
        route: &'static Route,
        name: &str,
        body: Result<Content>,
    ) -> HttpResponse {
        let sandbox = Arc::clone(sandbox);
        let path = head.uri.path().to_owned();
        let name = name.to_owned();
        let query = head.uri.query().unwrap_or_default().to_owned();
        blocking(body, move |body| (route.handler)(&sandbox, &control::Request { path, name, query, body })).await
    }

    async fn deployments(&self, head: &Parts, body: Result<Content>) -> HttpResponse {
        let path = head.uri.path();
        let Some((operation, parameters)) = api::operations_on(path).find(|(it, _)| head.method == it.method) else {
            return no_such_operation(path);
        };
        let registry = Arc::clone(&self.deployments);
        let origin = self.origin(head);
        let answer = move |body: Content| {
            operation.answer(&registry, &api::Request { parameters, origin, body: body.load().unwrap_or_default() })
        };
        blocking(body, answer).await
    }

    /// The server as the client has reached it. That goes into scripts, so a host with any other character is not used.
    fn origin(&self, head: &Parts) -> String {
        let host = head.headers.get(header::HOST).and_then(|host| host.to_str().ok());
        let host = host.filter(|host| !host.is_empty() && is_made_of(host, "-_.:[]"));
        host.map_or_else(|| self.url.clone(), |host| format!("http://{host}"))
    }

    async fn aws(
        &self,
        sandbox: &Sandbox,
        head: &Parts,
        path: &str,
        body: Result<Content>,
    ) -> Result<HttpResponse, Dropped> {
        let nothing = Content::default();
        let request = aws_request(head, path, body.as_ref().unwrap_or(&nothing));
        let Routed { protocol, service, name, scope, call } = request.route(&sandbox.cloud);
        let call = body.and(call);
        let (result, faults) = match &call {
            Ok(call) => {
                let Answer { result, faults } = sandbox.answer(call).await;
                (result.map(|(output, changes)| (call.action.name, output, changes)), faults)
            }
            Err(error) => (Err(error.clone()), Vec::new()),
        };

        let mut buffer = uuid::Uuid::encode_buffer();
        let request_id = &*self.next_request_id().hyphenated().encode_lower(&mut buffer);
        let envelope =
            Envelope { protocol, model: service.map(|service| service.model), request_id, is_indented: self.is_pretty };
        if let (Some(on_refusal), Err(error)) = (sandbox.on_refusal.get(), &result) {
            on_refusal(Refused { request_id, call: call.as_ref().ok(), error });
        }
        let (mut response, effect) = match result {
            Ok((action, output, changes)) => (envelope.reply(action, &*output), Effect::of(changes)),
            Err(error) => (envelope.error(&error), Effect::refusal(&error, call.as_ref().ok())),
        };
        sandbox.activity.record(sandbox.clock.now(), name, scope, call.as_ref().ok(), effect, &faults);
        if faults.contains(&FaultKind::Drop) {
            return Err(Dropped);
        }
        compression::compress(head, &mut response);
        Ok(response.map(Outgoing::from))
    }

    /// A refusal in the call's own protocol. It is a 400, since a client would take a 404 for its resource's absence.
    fn aws_without_sandbox(&self, head: &Parts, path: &str, body: Result<Content>, error: &Error) -> HttpResponse {
        let protocol = aws_request(head, path, &body.unwrap_or_default()).route(&self.sandbox.cloud).protocol;
        let request_id = &self.next_request_id().to_string();
        let envelope = Envelope { protocol, model: None, request_id, is_indented: self.is_pretty };
        envelope.error(&error.clone().with_status(400)).map(Outgoing::from)
    }

    fn next_request_id(&self) -> uuid::Uuid {
        let bits =
            u128::from(self.request_ids.0) << 64 | u128::from(self.request_ids.1.fetch_add(1, Ordering::Relaxed));
        uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid()
    }
}

/// `path` starts at the sandbox's endpoint.
fn aws_request<'a>(head: &'a Parts, path: &'a str, body: &'a Content) -> cloud::Request<'a> {
    let query = head.uri.query().unwrap_or_default();
    cloud::Request { method: head.method.as_str(), host: head.uri.host(), path, query, headers: &head.headers, body }
}

fn intake_of(request: &cloud::Request) -> Intake {
    match request.method {
        _ if CODE_PATHS.iter().any(|start| request.path.starts_with(start)) => Intake::Memory(limits::CODE_BODY),
        _ if request.may_bring_object() => Intake::Spool(limits::OBJECT),
        "PUT" => Intake::Memory(limits::DOCUMENT),
        _ => Intake::Memory(limits::BODY),
    }
}

/// Answers one of the server's own routes, on a thread that may block.
async fn blocking(body: Result<Content>, handler: impl FnOnce(Content) -> Response + Send + 'static) -> HttpResponse {
    let response = match body {
        Err(error) => control::refused(&error),
        Ok(body) => {
            let answered = tokio::task::spawn_blocking(move || handler(body)).await;
            answered.unwrap_or_else(|_| control::refusal(500, Code::INTERNAL, "The request hit a bug in Mocklord"))
        }
    };
    own_reply(response)
}

fn no_such_operation(path: &str) -> HttpResponse {
    let methods = Vec::from_iter(api::operations_on(path).map(|(operation, _)| operation.method)).join(", ");
    if methods.is_empty() {
        return own_reply(control::refusal(404, code::NOT_FOUND, &format!("Mocklord has no route {path}")));
    }
    let mut response = own_reply(control::refusal(405, code::METHOD_NOT_ALLOWED, &format!("{path} takes {methods}")));
    response.headers_mut().extend(HeaderValue::try_from(methods).map(|methods| (header::ALLOW, methods)));
    response
}

fn own_reply(response: Response) -> HttpResponse {
    let mut response = http(response);
    response.headers_mut().extend(CONTROL_HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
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
