//! Fetching a customer's file: look its id up, then download from the short-lived URL in the answer.

use http::Request;
use recado_types::plan::ChannelAccess;
use url::Url;

use crate::Media;
use crate::meta::{graph, json};
use crate::whatsapp::errors;

const MEDIA_ORIGIN: &str = "https://lookaside.fbsbx.com";

pub fn lookup(access: &ChannelAccess, media_id: &str) -> Result<Request<Vec<u8>>, String> {
    let mut url = graph::url(access, &[media_id])?;
    url.query_pairs_mut().append_pair("phone_number_id", &access.external_id);
    graph::get(access, &url)
}

/// Reads the answer to [`lookup`].
pub fn location(body: &[u8]) -> Result<Media, String> {
    let answer = json::parse(body).map_err(|error| format!("the media lookup's answer is not JSON: {error}"))?;
    if answer["error"].is_object() {
        return Err(errors::read(&answer["error"], None).detail);
    }
    let url = json::text(&answer["url"]).ok_or("the media lookup's answer has no url")?;
    let mime = json::text(&answer["mime_type"]).and_then(|mime| mime.split(';').next());
    Ok(Media {
        url: url.to_owned(),
        mime: mime.unwrap_or("application/octet-stream").trim().to_ascii_lowercase(),
        size: json::integer(&answer["file_size"]),
    })
}

/// The download needs the access token, so it goes only to Meta's media host or the API's own origin.
pub fn download(access: &ChannelAccess, media: &Media) -> Result<Request<Vec<u8>>, String> {
    let url = Url::parse(&media.url).map_err(|error| format!("the media URL is not a URL: {error}"))?;
    if !matches!(url.scheme(), "http" | "https") || !url.username().is_empty() || url.password().is_some() {
        return Err("the media URL must be an HTTP URL with no user name or password".to_owned());
    }
    let origin = url.origin().ascii_serialization();
    if origin != MEDIA_ORIGIN && url.origin() != graph::url(access, &[])?.origin() {
        return Err(format!("the file is at {origin}, which is neither Meta's media host nor the API's origin"));
    }
    graph::get(access, &url)
}
