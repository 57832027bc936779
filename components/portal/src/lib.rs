//! The browser interface. It renders what the public API answers, and holds no rule or record of its own.

mod api;
mod assets;
mod building;
mod facts;
mod form;
mod frame;
mod input;
mod lang;
mod medium;
mod pages;
mod push;
mod resources;
mod routes;
mod session;
mod view;
mod words;

use bytes::Bytes;
use http::HeaderValue;
use http::header::{self, HeaderName};
use spin_sdk::http::{FromRequest, FullBody, IntoResponse};
use spin_sdk::wasip3::exports::http::handler::Guest;
use spin_sdk::wasip3::http::types;

type Response = http::Response<Bytes>;
type Result<T = Response> = std::result::Result<T, api::Problem>;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
                      media-src 'self'; manifest-src 'self'; connect-src 'self'; form-action 'self'; \
                      base-uri 'none'; frame-ancestors 'none'";

const DEFAULT_HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Portal;

impl Guest for Portal {
    async fn handle(request: types::Request) -> std::result::Result<types::Response, types::ErrorCode> {
        let mut response = routes::answer(FromRequest::from_request(request)?).await;
        for (name, value) in DEFAULT_HEADERS {
            response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
        }
        recado_runtime::clock::wake().await;
        response.map(FullBody::new).into_response()
    }
}

#[cfg(target_family = "wasm")]
spin_sdk::wasip3::http::service::export!(Portal);
