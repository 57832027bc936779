//! A record that can be patched has an `ETag`: its `revision`, or else the time of its last edit.

use http::HeaderMap;
use http::header::{ETAG, HeaderValue, IF_MATCH};
use recado_api::Time;
use serde::Deserialize;

use crate::Response;

/// Stands for a tag that Recado did not make.
const NO_VERSION: i64 = -1;

#[derive(Deserialize)]
struct Versioned {
    revision: Option<i64>,
    updated_at: Option<Time>,
    data: Option<Box<Versioned>>,
}

pub fn add(response: &mut Response) {
    let Ok(mut record) = serde_json::from_slice::<Versioned>(response.body()) else { return };
    let record = record.data.take().map_or(record, |wrapped| *wrapped);
    let version = record.revision.or(record.updated_at.map(|time| time.0));
    let tag = version.and_then(|version| HeaderValue::try_from(format!("\"{version}\"")).ok());
    response.headers_mut().extend(tag.map(|tag| (ETAG, tag)));
}

/// The versions that `If-Match` accepts. Empty for any. A proxy that compresses an answer makes its tag a weak one.
pub fn accepted(headers: &HeaderMap) -> Vec<i64> {
    let lines = headers.get_all(IF_MATCH).into_iter().map(|line| line.to_str().unwrap_or_default());
    let tags = lines.flat_map(|line| line.split(',')).map(str::trim).filter(|tag| *tag != "*");
    tags.map(|tag| tag.trim_start_matches("W/").trim_matches('"').parse().unwrap_or(NO_VERSION)).collect()
}
