//! What stands in for the outside world, on loopback: a Chat Completions server, a shop's API that wants a key, and
//! the sample site.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::script::{self, Move};
use crate::shop;
use crate::site::Site;

const MAX_BODY_BYTES: usize = 4 << 20;

pub async fn serve(listener: TcpListener, site: Site) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let site = site.clone();
                let service = service_fn(move |request| respond(request, site.clone()));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
            // Such as running out of file descriptors, which passes.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn respond(request: Request<Incoming>, site: Site) -> Result<Response<Full<Bytes>>, Infallible> {
    let (status, body) = match (request.method().as_str(), request.uri().path()) {
        ("POST", "/v1/chat/completions") => complete(request.into_body()).await,
        ("GET", "/") => match site.page() {
            Some(page) => return Ok(response(StatusCode::OK, "text/html; charset=utf-8", page)),
            None => (StatusCode::SERVICE_UNAVAILABLE, json!({"error": "The demo is still being set up."})),
        },
        ("GET", "/v1/models") => (StatusCode::OK, json!({"object": "list", "data": []})),
        (_, path) if path.starts_with(shop::PREFIX) => shop::answer(&request),
        _ => (StatusCode::NOT_FOUND, json!({"error": "No such route."})),
    };
    Ok(response(status, "application/json", body.to_string()))
}

fn response(status: StatusCode, media_type: &'static str, body: String) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::from(body));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

async fn complete(body: Incoming) -> (StatusCode, Value) {
    let body = Limited::new(body, MAX_BODY_BYTES).collect().await.ok();
    let Some(request) = body.and_then(|body| serde_json::from_slice::<Value>(&body.to_bytes()).ok()) else {
        return (StatusCode::BAD_REQUEST, json!({"error": {"message": "The body must be JSON, of at most 4 MiB."}}));
    };
    let (message, finish_reason) = match script::next(&request) {
        Move::Say(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Move::Call(name, arguments) => {
            let id = format!("call_{}", request["messages"].as_array().map_or(0, Vec::len));
            let call =
                json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments.to_string()}});
            (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
        }
    };
    // About four bytes a token. With no count, a call is charged its worst case.
    let [input, output] = [&request, &message].map(|part| part.to_string().len().div_ceil(4));
    let completion = json!({
        "id": "scripted", "object": "chat.completion", "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output},
    });
    (StatusCode::OK, completion)
}
