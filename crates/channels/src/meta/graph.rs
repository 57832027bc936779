//! What every request to the Graph API has in common.

use http::header::{AUTHORIZATION, CONTENT_TYPE, USER_AGENT};
use http::{HeaderValue, Method, Request, request::Builder};
use recado_types::plan::ChannelAccess;
use serde_json::Value;
use url::Url;

/// Meta's media host has refused clients that send none.
const AGENT: &str = concat!("recado/", env!("CARGO_PKG_VERSION"));

/// The API's base with these segments added. Each stays one segment, whatever it holds.
pub fn url(access: &ChannelAccess, segments: &[&str]) -> Result<Url, String> {
    if let Some(odd) = segments.iter().find(|id| id.trim_matches('.').is_empty() || id.contains(char::is_control)) {
        return Err(format!("{odd:?} is not one of Meta's ids"));
    }
    let mut url = Url::parse(&access.api_base_url).map_err(|error| format!("api_base_url is not a URL: {error}"))?;
    url.path_segments_mut().map_err(|()| "api_base_url is not an HTTP URL")?.pop_if_empty().extend(segments);
    Ok(url)
}

/// As `url`, below the number's account.
pub fn account_url(access: &ChannelAccess, edge: &str) -> Result<Url, String> {
    url(access, &[access.account_id.as_deref().ok_or("the number has no config.account_id")?, edge])
}

/// For the one call that is made before there is a token.
pub fn get_unauthorized(url: &Url) -> Result<Request<Vec<u8>>, String> {
    finish(Request::builder().uri(url.as_str()).header(USER_AGENT, AGENT), Vec::new())
}

pub fn get(access: &ChannelAccess, url: &Url) -> Result<Request<Vec<u8>>, String> {
    finish(authorized(access, Method::GET, url)?, Vec::new())
}

pub fn post(access: &ChannelAccess, url: &Url, body: &Value) -> Result<Request<Vec<u8>>, String> {
    finish(authorized(access, Method::POST, url)?.header(CONTENT_TYPE, "application/json"), body.to_string().into())
}

fn authorized(access: &ChannelAccess, method: Method, url: &Url) -> Result<Builder, String> {
    let mut bearer = HeaderValue::try_from(format!("Bearer {}", access.access_token.trim()))
        .map_err(|_| "access_token has a character that a header cannot carry")?;
    bearer.set_sensitive(true);
    Ok(Request::builder().method(method).uri(url.as_str()).header(AUTHORIZATION, bearer).header(USER_AGENT, AGENT))
}

fn finish(request: Builder, body: Vec<u8>) -> Result<Request<Vec<u8>>, String> {
    request.body(body).map_err(|error| format!("the request to Meta cannot be built: {error}"))
}
