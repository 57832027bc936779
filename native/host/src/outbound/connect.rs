//! Opens TCP connections. The block list is checked on the very addresses that are dialled.

use std::error::Error as _;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::BoxFuture;
use http::Uri;
use hyper_util::{client::legacy, rt::TokioIo};
use tokio::net::{TcpStream, lookup_host};
use wasmtime_wasi_http::Error;

use crate::BlockedNetworks;
use crate::allowed_hosts::usual_port;

tokio::task_local! {
    /// The pool tells its connector nothing about a request but the URI.
    pub static CONNECT_TIMEOUT: Duration;
}

#[derive(Clone)]
pub struct Connector(pub Arc<BlockedNetworks>);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the name does not resolve")]
    Unresolved,
    #[error("the address is blocked")]
    Blocked,
    #[error("connecting took too long")]
    TimedOut,
    #[error("the connection was refused")]
    Refused,
}

impl tower_service::Service<Uri> for Connector {
    type Response = TokioIo<TcpStream>;
    type Error = Failure;
    type Future = BoxFuture<'static, Result<Self::Response, Failure>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Failure>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let blocked = self.0.clone();
        let patience = CONNECT_TIMEOUT.try_get().unwrap_or(super::DEFAULT_TIMEOUT);
        Box::pin(async move {
            let port = uri.port_u16().or_else(|| usual_port(uri.scheme_str()?));
            let (host, port) = uri.host().zip(port).ok_or(Failure::Unresolved)?;
            let resolved = lookup_host(format!("{host}:{port}")).await.map_err(|_| Failure::Unresolved)?;
            let open: Vec<_> = resolved.filter(|address| !blocked.blocks(address.ip())).collect();
            if open.is_empty() {
                return Err(Failure::Blocked);
            }
            let stream = tokio::time::timeout(patience, TcpStream::connect(&*open)).await;
            let stream = stream.map_err(|_| Failure::TimedOut)?.map_err(|_| Failure::Refused)?;
            _ = stream.set_nodelay(true);
            Ok(TokioIo::new(stream))
        })
    }
}

/// The code that Spin gives for the same failure. Components tell by it whether a request may have been sent.
pub fn error_code(error: legacy::Error) -> Error {
    match error.source().and_then(|source| source.downcast_ref()) {
        Some(Failure::Unresolved) => {
            Error::DnsError { rcode: Some("address not available".into()), info_code: Some(0) }
        }
        Some(Failure::Blocked) => Error::DestinationIpProhibited,
        Some(Failure::TimedOut) => Error::ConnectionTimeout,
        Some(Failure::Refused) => Error::ConnectionRefused,
        None if error.is_connect() => Error::TlsProtocolError,
        None => Error::HttpProtocolError,
    }
}
