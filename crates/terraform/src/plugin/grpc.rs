//! gRPC calls as bytes. A relay passes most messages on unread, so it has no use for generated stubs.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use h2::RecvStream;
use h2::client::SendRequest;
use h2::server::SendResponse;
use http::{HeaderMap, HeaderValue};
use prost::Message;

use super::schema::Mode;

/// Wide enough that flow control never holds a schema up.
pub const WINDOW: u32 = 64 << 20;
const CONTENT_TYPE: (&str, &str) = ("content-type", "application/grpc");
const STATUS: &str = "grpc-status";
const MESSAGE: &str = "grpc-message";

/// The methods that a relay has to tell apart. Their messages are the same in both versions of the protocol.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Schema,
    IdentitySchemas,
    ValidateProvider,
    Configure,
    /// Of a resource, a data source or an ephemeral resource.
    Validate,
    UpgradeState,
    /// To a resource of another type.
    MoveState,
    Read,
    Plan,
    Apply,
    ReadDataSource,
    OpenEphemeral,
    CloseEphemeral,
    InvokeAction,
    /// The list of a provider's functions, or a call of one.
    Function,
    Stop,
    Other,
}

#[derive(Debug, Clone)]
pub struct Request {
    /// `/service/Method`.
    pub path: String,
    pub message: Bytes,
}

impl Request {
    pub fn method(&self) -> Method {
        match self.path.rsplit('/').next().unwrap_or_default() {
            "GetSchema" | "GetProviderSchema" => Method::Schema,
            "GetResourceIdentitySchemas" => Method::IdentitySchemas,
            "PrepareProviderConfig" | "ValidateProviderConfig" => Method::ValidateProvider,
            "Configure" | "ConfigureProvider" => Method::Configure,
            "UpgradeResourceState" => Method::UpgradeState,
            "MoveResourceState" => Method::MoveState,
            "ReadResource" => Method::Read,
            "PlanResourceChange" => Method::Plan,
            "ApplyResourceChange" => Method::Apply,
            "ReadDataSource" => Method::ReadDataSource,
            "OpenEphemeralResource" => Method::OpenEphemeral,
            "CloseEphemeralResource" => Method::CloseEphemeral,
            "InvokeAction" => Method::InvokeAction,
            "CallFunction" | "GetFunctions" => Method::Function,
            "Stop" | "StopProvider" => Method::Stop,
            name if name.starts_with("Validate") => Method::Validate,
            _ => Method::Other,
        }
    }

    /// What the type that it names is a type of.
    pub fn mode(&self) -> Mode {
        match () {
            () if self.path.contains("Data") => Mode::Data,
            () if self.path.contains("Ephemeral") => Mode::Ephemeral,
            () => Mode::Managed,
        }
    }

    pub fn decode<M: Message + Default>(&self) -> Result<M, Status> {
        Ok(M::decode(self.message.clone())?)
    }

    /// The same request, with the fields that are set in `changes` replaced. Fields that are not known here stay, since
    /// in protobuf the last value of a field wins.
    #[must_use]
    pub fn with(&self, changes: &impl Message) -> Self {
        Self { path: self.path.clone(), message: [&self.message[..], &changes.encode_to_vec()].concat().into() }
    }
}

/// The messages of a reply: one, unless the method streams.
#[derive(Debug, Clone, Default)]
pub struct Reply(Vec<Bytes>);

impl Reply {
    pub fn of(message: &impl Message) -> Self {
        Self(vec![message.encode_to_vec().into()])
    }

    /// A message without fields.
    pub fn empty() -> Self {
        Self::of(&())
    }

    pub fn message(&self) -> Bytes {
        self.0.first().cloned().unwrap_or_default()
    }

    pub fn decode<M: Message + Default>(&self) -> Result<M, Status> {
        Ok(M::decode(self.message())?)
    }

    /// The same reply with more fields, as in [`Request::with`].
    #[must_use]
    pub fn followed_by(&self, additions: &Self) -> Self {
        Self(vec![[self.message(), additions.message()].concat().into()])
    }
}

/// Why a call has no reply.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Status {
    code: u32,
    message: String,
}

impl Status {
    const UNIMPLEMENTED: u32 = 12;
    const INTERNAL: u32 = 13;

    pub fn unimplemented() -> Self {
        Self { code: Self::UNIMPLEMENTED, message: "not implemented".into() }
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self { code: Self::INTERNAL, message: format!("{cause:#}") }
    }

    fn check(headers: &HeaderMap) -> Result<(), Self> {
        let text = |name| headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
        match text(STATUS).and_then(|code| code.parse().ok()) {
            None | Some(0) => Ok(()),
            Some(code) => Err(Self { code, message: text(MESSAGE).unwrap_or_default().into() }),
        }
    }
}

impl From<h2::Error> for Status {
    fn from(error: h2::Error) -> Self {
        Self::internal(format_args!("the provider stopped answering: {error}"))
    }
}

impl From<prost::DecodeError> for Status {
    fn from(error: prost::DecodeError) -> Self {
        Self::internal(error)
    }
}

/// Sends a request, and returns the stream of its reply.
pub async fn open(client: SendRequest<Bytes>, request: &Request) -> Result<RecvStream, Status> {
    let head = http::Request::post(format!("http://plugin{}", request.path));
    let head =
        head.header(CONTENT_TYPE.0, CONTENT_TYPE.1).header("te", "trailers").body(()).map_err(Status::internal)?;
    let (response, mut body) = client.ready().await?.send_request(head, false)?;
    body.send_data(framed(&request.message), true)?;
    let response = response.await?;
    Status::check(response.headers())?;
    Ok(response.into_body())
}

pub async fn call(client: SendRequest<Bytes>, request: &Request) -> Result<Reply, Status> {
    let mut stream = open(client, request).await?;
    let reply = read(&mut stream).await?;
    Status::check(&stream.trailers().await?.unwrap_or_default())?;
    Ok(reply)
}

/// All messages of a stream.
pub async fn read(stream: &mut RecvStream) -> Result<Reply, Status> {
    let mut bytes = BytesMut::new();
    while let Some(chunk) = stream.data().await.transpose()? {
        stream.flow_control().release_capacity(chunk.len())?;
        bytes.put(chunk);
    }
    let mut messages = Vec::new();
    // Each has a byte that says whether it is compressed, which plugins never do, and then its length.
    while let (Ok(_), Ok(length)) = (bytes.try_get_u8(), bytes.try_get_u32()) {
        messages.push(bytes.split_to(bytes.len().min(length as usize)).freeze());
    }
    Ok(Reply(messages))
}

pub fn respond(mut responder: SendResponse<Bytes>, result: Result<Reply, Status>) -> Result<(), h2::Error> {
    let mut head = http::Response::new(());
    head.headers_mut().insert(CONTENT_TYPE.0, HeaderValue::from_static(CONTENT_TYPE.1));
    let mut stream = responder.send_response(head, false)?;
    let mut trailers = HeaderMap::new();
    match result {
        Ok(Reply(messages)) => {
            messages.iter().try_for_each(|message| stream.send_data(framed(message), false))?;
            trailers.insert(STATUS, 0.into());
        }
        Err(Status { code, message }) => {
            trailers.insert(STATUS, code.into());
            trailers.extend(
                message.escape_default().to_string().parse().map(|text| (http::HeaderName::from_static(MESSAGE), text)),
            );
        }
    }
    stream.send_trailers(trailers)
}

fn framed(message: &[u8]) -> Bytes {
    [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat().into()
}
