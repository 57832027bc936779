//! A request whose body is already in memory, and its answer.

use std::pin::pin;

use futures::future::{Either, select};
use http::header::CONTENT_LENGTH;
use http::request::Parts;
use http::{HeaderMap, Method, StatusCode};
use spin_sdk::wasip3::http::client;
use spin_sdk::wasip3::http::types::{ErrorCode, Request, RequestOptions, Response, Trailers};
use spin_sdk::wasip3::wit_bindgen::{FutureReader, StreamReader, StreamResult};
use spin_sdk::wasip3::{wit_future, wit_stream};

const CHUNK: usize = 64 << 10;

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Body,
}

pub struct Body {
    stream: StreamReader<u8>,
    end: Option<FutureReader<Result<Option<Trailers>, ErrorCode>>>,
    /// Of its declared length.
    pub left: Option<usize>,
}

/// Hands over the head and the body with no wait between them, so that the host sends them as one write. Spin leaves
/// Nagle's algorithm on, which holds a second write until the server acknowledges the first, some 40 ms later.
pub async fn send(head: Parts, body: Vec<u8>, options: Option<RequestOptions>) -> Result<Answer, ErrorCode> {
    let headers = head.headers.try_into().map_err(|_| ErrorCode::HttpRequestHeaderSize(None))?;
    let (writer, contents) = (!body.is_empty()).then(wit_stream::new).unzip();
    let (no_trailers, trailers) = wit_future::new(|| Ok(None));
    let (request, _) = Request::new(headers, contents, trailers, options);
    request.set_method(&head.method.into()).map_err(|()| ErrorCode::HttpRequestMethodInvalid)?;
    (request.set_scheme(head.uri.scheme().map(Into::into).as_ref()))
        .and_then(|()| request.set_authority(head.uri.authority().map(|authority| authority.as_str())))
        .and_then(|()| request.set_path_with_query(head.uri.path_and_query().map(|path| path.as_str())))
        .map_err(|()| ErrorCode::HttpRequestUriInvalid)?;
    let write = async {
        if let Some(mut writer) = writer {
            writer.write_all(body).await;
        }
        drop(no_trailers);
    };
    match select(pin!(client::send(request)), pin!(write)).await {
        Either::Right(((), response)) => read_head(response.await?),
        Either::Left((response, write)) => {
            let answer = read_head(response?)?;
            // A server that refuses a request need not read the rest of it.
            if answer.status.is_success() {
                write.await;
            }
            Ok(answer)
        }
    }
}

/// A request to another component, which need not be routed from outside.
pub async fn ask(component: &str, method: Method, path: &str, body: Vec<u8>) -> Result<Answer, ErrorCode> {
    let request = http::Request::builder().method(method).uri(format!("http://{component}.spin.internal{path}"));
    let request = request.header(CONTENT_LENGTH, body.len()).body(()).map_err(|_| ErrorCode::HttpRequestUriInvalid)?;
    send(request.into_parts().0, body, None).await
}

fn read_head(response: Response) -> Result<Answer, ErrorCode> {
    let status = StatusCode::from_u16(response.get_status_code()).map_err(|_| ErrorCode::HttpProtocolError)?;
    let headers: HeaderMap = response.get_headers().try_into()?;
    let left = headers.get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let (_no_fault, fault) = wit_future::new(|| Ok(()));
    let (stream, end) = Response::consume_body(response, fault);
    Ok(Answer { status, headers, body: Body { stream, end: Some(end), left } })
}

impl Body {
    /// Appends what has come, and gives how much that was: 0 only at the end.
    pub async fn read_into(&mut self, bytes: &mut Vec<u8>) -> Result<usize, ErrorCode> {
        let before = bytes.len();
        while bytes.len() == before && self.end.is_some() {
            bytes.reserve(self.left.map_or(CHUNK / 4, |left| left.clamp(1, CHUNK)));
            let outcome;
            (outcome, *bytes) = self.stream.read(std::mem::take(bytes)).await;
            self.left = self.left.map(|left| left.saturating_sub(bytes.len() - before));
            if let Some(end) = self.end.take_if(|_| !matches!(outcome, StreamResult::Complete(_))) {
                end.await?;
            }
        }
        Ok(bytes.len() - before)
    }
}
