//! HTTP: connections and routing.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context;
use bytes::Bytes;
use http_body_util::{BodyExt, Full};

use crate::cloud::{Cloud, Request};
use crate::engine::Engine;
use crate::{Config, services};

pub struct Server(SocketAddr, #[expect(dead_code)] tokio::runtime::Runtime);

impl Server {
    pub fn start(config: Config) -> anyhow::Result<Self> {
        let mut policy = crate::store::Policy { is_lenient: config.is_lenient, ..Default::default() };
        for name in &config.skipped_rules {
            policy
                .skipped
                .insert(services::all_rules().iter().find(|it| it.name == name).context("no such rule")?.name);
        }
        for (name, limit) in &config.quotas {
            policy
                .quotas
                .insert(services::all_quotas().find(|it| it.name == name).context("no such quota")?.name, *limit);
        }
        let engine =
            Arc::new(Engine::new(Cloud::new(Default::default(), policy, Default::default()), config.seed.unwrap_or(0)));
        let runtime = tokio::runtime::Runtime::new()?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind((&*config.host, config.port)))?;
        let address = listener.local_addr()?;
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let engine = engine.clone();
                let service = hyper::service::service_fn(move |request| answer(engine.clone(), request));
                tokio::spawn(
                    hyper::server::conn::http1::Builder::new()
                        .serve_connection(hyper_util::rt::TokioIo::new(stream), service),
                );
            }
        });
        Ok(Self(address, runtime))
    }

    pub fn address(&self) -> SocketAddr {
        self.0
    }
}

async fn answer(
    engine: Arc<Engine>,
    request: hyper::Request<hyper::body::Incoming>,
) -> anyhow::Result<hyper::Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let body = &body.collect().await?.to_bytes();
    if head.uri.path() == "/moto-api/reset" {
        engine.state.store(Arc::new(engine.state.load().emptied()));
        return Ok(hyper::Response::default());
    }
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
    let (authorization, target, account) =
        (header("authorization"), header("x-amz-target"), header("x-moto-account-id"));
    let routed = Request { authorization, target, account, query: head.uri.query().unwrap_or(""), body }
        .route(Default::default());
    let model = routed.service.map(|service| service.model);
    let envelope = crate::protocol::Envelope { protocol: routed.protocol, model, request_id: "0", is_indented: false };
    let result = match routed.call {
        Ok(call) => engine.call(&call).await.map(|output| envelope.reply(call.action.name, &*output)),
        Err(error) => Err(error),
    };
    let reply = result.unwrap_or_else(|error| {
        tracing::warn!("{} {error} {}", routed.name, error.hint().unwrap_or_default());
        envelope.error(&error)
    });
    let builder = hyper::Response::builder().status(reply.status).header("content-type", reply.content_type);
    Ok(builder.header("x-amzn-requestid", "0").body(Full::from(reply.body))?)
}
