//! The HTTP server in front of the components.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::{Arc, atomic::Ordering};
use std::time::Duration;

use futures::future::BoxFuture;
use http::StatusCode;
use http::header::{CONNECTION, HOST};
use http_body_util::BodyExt;
use hyper::{body::Incoming, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::{conn::auto::Builder, graceful::GracefulShutdown};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use wasmtime_wasi_http::handler::Response;

use crate::app::{App, plain};
use crate::log;
use crate::routing::chained_component;

/// Marks the application as stopped, however the serving ends.
struct Serving(Arc<App>);

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.stopped.store(true, Ordering::Relaxed);
    }
}

/// Serves until `stop` is sent or dropped, then waits for requests and spawned work. Drop it to wait no longer.
pub fn serve(app: Arc<App>, listener: TcpListener, mut stop: oneshot::Receiver<()>) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        let _serving = Serving(app.clone());
        let connections = GracefulShutdown::new();
        let builder = Builder::new(TokioExecutor::new());
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                _ = &mut stop => break,
            };
            match accepted {
                Ok((stream, client)) => {
                    _ = stream.set_nodelay(true);
                    let app = app.clone();
                    let service = service_fn(move |request| answer(app.clone(), request, client));
                    let connection = builder.serve_connection(TokioIo::new(stream), service);
                    tokio::spawn(connections.watch(connection.into_owned()));
                }
                Err(error) => {
                    // Usually too many open files, which passes as connections close.
                    log::error("connection.refused", error);
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
        drop(listener);
        connections.shutdown().await;
        app.busy.closed().await;
    })
}

async fn answer(app: Arc<App>, request: http::Request<Incoming>, client: SocketAddr) -> Result<Response, Infallible> {
    let mut request = request.map(|body| body.map_err(Into::into).boxed_unsync());
    let headers = request.headers_mut();
    headers.remove(CONNECTION);
    // A component may trust that a `spin.internal` host came from another component.
    if headers.get(HOST).and_then(|host| chained_component(host.to_str().ok()?)).is_some() {
        headers.remove(HOST);
    }
    let matched = match request.uri().path().strip_prefix("/.well-known/spin/") {
        Some("health") => return Ok(plain(StatusCode::OK, "OK")),
        Some(_) => None,
        None => app.router.find(request.uri().path()),
    };
    let Some(matched) = matched else { return Ok(plain(StatusCode::NOT_FOUND, "")) };
    Ok(app.call(matched, request, client).await.unwrap_or_else(|error| {
        log::error("request.unserved", format_args!("{error:#}"));
        plain(StatusCode::INTERNAL_SERVER_ERROR, "")
    }))
}
