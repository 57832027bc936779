//! A customer's file, under the portal's cookie. The API decides how it is safe to serve, and that is passed on.

use http::header::{ACCEPT_RANGES, CONTENT_DISPOSITION, CONTENT_RANGE, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use recado_api::Operation;
use recado_api::messages::GetMedia;

use crate::session::Visit;
use crate::{Response, Result};

pub async fn serve(v: &Visit, thread: &str, message: &str) -> Result {
    let (head, bytes) = v.api.download(&GetMedia::ROUTE, &[thread, message], v.range.as_ref()).await?.into_parts();
    let mut response = Response::new(bytes);
    *response.status_mut() = head.status;
    for name in [CONTENT_TYPE, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, ACCEPT_RANGES, CONTENT_RANGE] {
        response.headers_mut().extend(head.headers.get(&name).map(|value| (name, value.clone())));
    }
    let in_place = head.headers.get(CONTENT_DISPOSITION).and_then(|value| value.to_str().ok()?.strip_prefix("inline"));
    if let Some(filename) = in_place.filter(|_| !v.query.get("download").is_empty())
        && let Ok(attachment) = format!("attachment{filename}").parse()
    {
        response.headers_mut().insert(CONTENT_DISPOSITION, attachment);
    }
    Ok(response)
}
