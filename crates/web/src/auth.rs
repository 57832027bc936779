//! Who is calling, and whether they may.

use http::HeaderMap;
use recado_api::Access;
use recado_store_client::access::{self, Role};
use recado_store_client::rates;

use crate::{Problem, Result};

/// Empty for the operator and the public.
#[derive(Default)]
pub struct Caller {
    pub tenant: String,
    pub slug: String,
    pub key_id: String,
    pub role: Option<Role>,
    requests_per_minute: Option<u32>,
}

impl Caller {
    /// Counts the request against its key's rate limit, if there is one.
    pub async fn admit(&self) -> Result<()> {
        let Some(limit) = self.requests_per_minute else { return Ok(()) };
        let Some(wait_ms) = rates::admit(self.tenant.clone(), self.key_id.clone(), limit).await? else { return Ok(()) };
        let detail =
            |seconds: &str| format!("This key's limit of requests per minute is {limit}. Try again in {seconds} s.");
        Err(Problem::rate_limited(wait_ms, detail))
    }
}

pub async fn authenticate(needed: Access, headers: &HeaderMap) -> Result<Caller> {
    match needed {
        Access::Public => Ok(Caller::default()),
        Access::Admin => operator(headers).await,
        Access::Full | Access::Inbox => tenant(needed, headers).await,
    }
}

async fn operator(headers: &HeaderMap) -> Result<Caller> {
    // A bearer token is all that some scrapers and timers can send.
    let key = header(headers, "x-admin-key")
        .or_else(|| bearer(headers))
        .ok_or_else(|| Problem::unauthorized("Send the operator's key in X-Admin-Key, or as Authorization: Bearer."))?;
    if access::is_admin_key(key.to_owned()).await? {
        Ok(Caller::default())
    } else {
        Err(Problem::unauthorized("The operator's key is wrong."))
    }
}

async fn tenant(needed: Access, headers: &HeaderMap) -> Result<Caller> {
    let key = header(headers, "x-api-key")
        .or_else(|| bearer(headers))
        .ok_or_else(|| Problem::unauthorized("Send an API key in X-API-Key, or as Authorization: Bearer."))?;
    let caller = access::authenticate(key.to_owned()).await?;
    let caller = caller.ok_or_else(|| Problem::unauthorized("The API key is unknown or revoked."))?;
    if needed == Access::Full && caller.role != Role::Full {
        return Err(Problem::new(403, "forbidden", "This route needs a full key. An inbox key reaches only threads."));
    }
    Ok(Caller {
        tenant: caller.tenant,
        slug: caller.tenant_slug,
        key_id: caller.key_id,
        role: Some(caller.role),
        requests_per_minute: caller.requests_per_minute,
    })
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, key) = header(headers, "authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| key.trim())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim).filter(|value| !value.is_empty())
}
