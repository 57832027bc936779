//! Parses what tenants upload or link to. It is granted nothing, so a file that breaks a parser reaches nothing.

use bytes::Bytes;
use http_body_util::BodyExt;
use recado_api::internal::{COUNT_PAGES, ReadReport, ToRead};
use recado_readers::{Page, Refusal};
use spin_sdk::http::{FromRequest, FullBody, IntoResponse};
use spin_sdk::wasip3;
use wasip3::exports::http::handler::Guest;
use wasip3::http::types::{ErrorCode, Request, Response};

pub struct Component;

impl Guest for Component {
    async fn handle(request: Request) -> Result<Response, ErrorCode> {
        recado_runtime::accompanied(async {
            let (head, body) = spin_sdk::http::Request::from_request(request)?.into_parts();
            if head.uri.path() == COUNT_PAGES {
                let pages = match recado_readers::count_pdf_pages(&body.collect().await?.to_bytes()) {
                    Ok(pages) => pages.to_string(),
                    Err(Refusal::TooLarge(_)) => usize::MAX.to_string(),
                    Err(_) => String::new(),
                };
                return http::Response::new(FullBody::new(Bytes::from(pages))).into_response();
            }
            let asked = serde_urlencoded::from_str(head.uri.query().unwrap_or_default());
            let asked = asked.map_err(|_| ErrorCode::HttpRequestUriInvalid)?;
            let (report, text) = read(asked, body.collect().await?.to_bytes());
            let mut answer =
                serde_json::to_vec(&report).map_err(|error| ErrorCode::InternalError(Some(error.to_string())))?;
            answer.push(b'\n');
            answer.extend_from_slice(text.as_bytes());
            http::Response::new(FullBody::new(Bytes::from(answer))).into_response()
        })
        .await
    }
}

#[cfg(target_family = "wasm")]
wasip3::http::service::export!(Component);

fn read(ToRead { filename, url, content_type }: ToRead, bytes: Bytes) -> (ReadReport, String) {
    let page = match url.and_then(|url| url::Url::parse(&url).ok()) {
        Some(url) => recado_readers::read_page(&url, content_type.as_deref(), &bytes),
        None => recado_readers::read_file(&filename, &bytes).map(|reading| Page { reading, links: Vec::new() }),
    };
    match page {
        Ok(Page { reading, links }) => {
            let links = links.into_iter().map(String::from).collect();
            (
                ReadReport { title: reading.title, warnings: reading.warnings, links, ..ReadReport::default() },
                reading.text,
            )
        }
        Err(refusal) => {
            let scanned_pages = if let Refusal::Scan { pages } = refusal { Some(pages) } else { None };
            (ReadReport { refusal: Some(refusal.to_string()), scanned_pages, ..ReadReport::default() }, String::new())
        }
    }
}
