//! Following redirects without leaking a credential or repeating a write.

use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use http::{Method, Request, Response, StatusCode, Uri};
use recado_address::Url;
use serde_json::Value;

use crate::exchange::exchange;
use crate::{Guard, Limits, SendError};

const MAX_REDIRECTS: usize = 5;
/// It serves nothing but what a script returned.
const APPS_SCRIPT_RESULTS: &str = "script.googleusercontent.com";

pub async fn follow(
    guard: &Guard,
    mut request: Request<Vec<u8>>,
    limits: Limits,
) -> Result<Response<Vec<u8>>, SendError> {
    let is_write = !request.method().is_safe();
    let mut response = exchange(guard, request.clone(), limits).await?;
    let mut is_result_in_doubt = false;
    for _ in 0..MAX_REDIRECTS {
        let Some(next) = next_request(&request, &response) else { break };
        is_result_in_doubt |= !request.method().is_safe() && response.status() == StatusCode::FOUND;
        request = next;
        response = exchange(guard, request.clone(), limits).await.map_err(|error| match error {
            // The write itself did reach the server, so the caller must not hear that nothing was sent.
            SendError::Refused(cause) | SendError::NotSent(cause) if is_write => {
                SendError::Broken(format!("its redirect could not be followed: {cause}"))
            }
            SendError::Refused(cause) => SendError::Refused(format!("after a redirect, {cause}")),
            other => other,
        })?;
    }
    if is_write && request.method().is_safe() && !response.status().is_success() {
        // This status is that of the page with the result, so it does not mean that the write failed.
        return Err(SendError::Broken(format!("its redirect answered {}", response.status().as_u16())));
    }
    if is_result_in_doubt && !is_result(request.uri(), response.body()) {
        return Err(SendError::Broken("it was redirected with 302 to something other than a result".into()));
    }
    response.extensions_mut().insert(request.uri().clone());
    Ok(response)
}

/// A sign-in or maintenance page answers 200 too, so a result must say how it went or name what was made.
fn is_result(from: &Uri, body: &[u8]) -> bool {
    if from.host() == Some(APPS_SCRIPT_RESULTS) {
        return !matches!(body.trim_ascii_start().first(), None | Some(b'<'));
    }
    let is_verdict = |word: &str| ["ok", "success", "error"].contains(&word.trim().to_lowercase().as_str());
    let tells = |(key, value): (&String, &Value)| match key.as_str() {
        "status" | "result" => value.as_str().is_some_and(is_verdict),
        key => is_verdict(key) || key == "id",
    };
    match recado_json::parse(body) {
        Ok(json) => json.as_object().is_some_and(|fields| fields.iter().any(tells)),
        Err(_) => is_verdict(&String::from_utf8_lossy(body)),
    }
}

fn next_request(request: &Request<Vec<u8>>, response: &Response<Vec<u8>>) -> Option<Request<Vec<u8>>> {
    let status = response.status();
    if !matches!(status.as_u16(), 301 | 302 | 303 | 307 | 308) {
        return None;
    }
    let from = Url::parse(&request.uri().to_string()).ok()?;
    let to = from.join(std::str::from_utf8(response.headers().get(LOCATION)?.as_bytes()).ok()?).ok()?;
    let same_origin = from.origin() == to.origin();

    let may_resend_write = same_origin && matches!(status.as_u16(), 307 | 308);
    // As Google Apps Script answers. The same path elsewhere is a site that has moved, and has not acted.
    let (old_path, new_path) = (from.path().trim_end_matches('/'), to.path().trim_end_matches('/'));
    let is_elsewhere = !same_origin && !new_path.is_empty() && (old_path.is_empty() || !new_path.ends_with(old_path));
    let holds_result = status == StatusCode::FOUND && request.method() == Method::POST && is_elsewhere;

    let mut next = request.clone();
    *next.uri_mut() = to.as_str().parse().ok()?;
    if status == StatusCode::SEE_OTHER || holds_result {
        *next.method_mut() = Method::GET;
        next.body_mut().clear();
        next.headers_mut().remove(CONTENT_TYPE);
    } else if !request.method().is_safe() && !may_resend_write {
        return None;
    }
    if !same_origin {
        // Any header may be a tenant's credential.
        *next.headers_mut() =
            request.headers().get(ACCEPT).map(|accept| (ACCEPT, accept.clone())).into_iter().collect();
        next.body_mut().clear();
    }
    Some(next)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(method: &str, status: u16, location: &str) -> Option<String> {
        let body = if method == "GET" { Vec::new() } else { b"{}".to_vec() };
        let request = Request::builder().method(method).uri("https://erp.example/a").header("x-key", "k").body(body);
        let response = Response::builder().status(status).header(LOCATION, location).body(Vec::new());
        let next = next_request(&request.unwrap(), &response.unwrap())?;
        Some(format!("{} {} headers={} body={}", next.method(), next.uri(), next.headers().len(), next.body().len()))
    }

    #[test]
    fn credentials_stay_on_their_origin() {
        assert_eq!(after("GET", 302, "/b").unwrap(), "GET https://erp.example/b headers=1 body=0");
        assert_eq!(after("GET", 307, "//cdn.example/b").unwrap(), "GET https://cdn.example/b headers=0 body=0");
        assert_eq!(
            after("POST", 303, "https://erp.example:444/").unwrap(),
            "GET https://erp.example:444/ headers=0 body=0"
        );
    }

    #[test]
    fn a_write_is_repeated_only_when_its_own_origin_asks() {
        assert_eq!(after("POST", 308, "/b").unwrap(), "POST https://erp.example/b headers=1 body=2");
        assert_eq!(after("POST", 307, "https://other.example/"), None);
        assert_eq!(after("POST", 301, "/b"), None);
        assert_eq!(after("POST", 302, "/login"), None);
        assert_eq!(after("POST", 302, "https://www.erp.example/a/"), None);
        assert_eq!(after("POST", 302, "https://cdn.example/b").unwrap(), "GET https://cdn.example/b headers=0 body=0");
        assert_eq!(after("POST", 302, "https://www.erp.example/api/a"), None);
        assert_eq!(after("DELETE", 302, "https://cdn.example/b"), None);
        assert_eq!(after("POST", 201, "/b"), None);
    }
}
