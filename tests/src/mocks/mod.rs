//! Stand-ins for outside services. All share one loopback listener, each under a path of its own.

pub mod cloud;
mod cloud_account;
mod cloud_rules;
pub mod endpoint;
mod exchange;
pub mod model;
mod other_origin;
pub mod send_api;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock, Mutex};

use bytes::Bytes;
pub use exchange::{Answer, Gate, Request};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
pub use other_origin::OtherOrigin;

use crate::unique;

type Handler = Arc<dyn Fn(Request) -> Answer + Send + Sync>;

static HANDLERS: LazyLock<Mutex<HashMap<String, Handler>>> = LazyLock::new(Mutex::default);

/// Serves a handler and returns its base URL. The handler sees paths without that base.
pub fn mount(kind: &str, handler: impl Fn(Request) -> Answer + Send + Sync + 'static) -> String {
    let name = unique(kind);
    HANDLERS.lock().unwrap().insert(name.clone(), Arc::new(handler));
    format!("http://{}/{name}", address())
}

/// All mocks are one site, so its rules hold for every test.
pub fn serve_robots(rules: &'static str) {
    HANDLERS.lock().unwrap().insert("robots.txt".into(), Arc::new(move |_| Answer::bytes(200, "text/plain", rules)));
}

/// The one private address that servers under test may reach.
pub fn address() -> SocketAddr {
    static ADDRESS: LazyLock<SocketAddr> = LazyLock::new(|| {
        let (sender, receiver) = std::sync::mpsc::channel();
        // Each test's runtime ends with the test, so the listener has its own.
        std::thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                let socket = tokio::net::TcpSocket::new_v4().unwrap();
                socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
                let listener = socket.listen(4096).unwrap();
                sender.send(listener.local_addr().unwrap()).unwrap();
                loop {
                    let Ok((stream, _)) = listener.accept().await else { continue };
                    let _ = stream.set_nodelay(true);
                    tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(serve)));
                }
            })
        });
        receiver.recv().unwrap()
    });
    *ADDRESS
}

/// An error closes the connection with no answer.
async fn serve(request: http::Request<Incoming>) -> Result<http::Response<Full<Bytes>>, String> {
    let (head, body) = request.into_parts();
    let body = body.collect().await.map_err(|error| error.to_string())?.to_bytes();
    let path = head.uri.path().trim_start_matches('/');
    let (name, path) = path.split_at(path.find('/').unwrap_or(path.len()));
    let handler = HANDLERS.lock().unwrap().get(name).cloned();
    let request = Request {
        method: head.method.to_string(),
        path: path.into(),
        query: head.uri.query().unwrap_or_default().into(),
        headers: head.headers,
        body,
    };
    handler.map_or_else(|| Answer::status(404), |handler| handler(request)).deliver().await
}
