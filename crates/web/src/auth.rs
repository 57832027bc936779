//! Who is calling, and whether they may.

use http::HeaderMap;
use recado_api::Access;
use recado_store_client::access::{self, UserRole};
use recado_store_client::rates;
use recado_types::common::Person;

use crate::{Problem, Result};

/// Who acts in a tenant. On public and operator routes it is nobody, with the least of the roles.
#[derive(Clone)]
pub struct Actor {
    /// A user's, a key's, or the operator's.
    pub id: String,
    pub name: Option<String>,
    pub role: UserRole,
    pub session_id: Option<String>,
}

impl Actor {
    pub fn person(&self) -> Person {
        Person { id: self.id.clone(), name: self.name.clone() }
    }

    /// The desk reads no prompt and no cost, and undoes nothing of a colleague's.
    pub fn is_desk(&self) -> bool {
        self.role == UserRole::Desk
    }

    pub fn is_operator(&self) -> bool {
        self.id == Person::OPERATOR
    }
}

impl Default for Actor {
    fn default() -> Self {
        Self { id: String::new(), name: None, role: UserRole::Desk, session_id: None }
    }
}

/// Empty for the operator and the public.
#[derive(Default)]
pub struct Caller {
    pub tenant: String,
    pub slug: String,
    pub actor: Actor,
    requests_per_minute: Option<u32>,
}

impl Caller {
    /// Counts the request against its key's or user's rate limit, if there is one.
    pub async fn admit(&self) -> Result<()> {
        let Some(limit) = self.requests_per_minute.filter(|_| !self.actor.is_operator()) else { return Ok(()) };
        let Some(wait_ms) = rates::admit(self.tenant.clone(), self.actor.id.clone(), limit).await? else {
            return Ok(());
        };
        let detail =
            |seconds: &str| format!("This key's limit of requests per minute is {limit}. Try again in {seconds} s.");
        Err(Problem::rate_limited(wait_ms, detail))
    }
}

pub async fn authenticate(needed: Access, headers: &HeaderMap) -> Result<Caller> {
    match needed {
        Access::Public => Ok(Caller::default()),
        Access::Admin => operator(headers).await,
        Access::Owner | Access::Full | Access::Inbox => tenant(needed, headers).await,
    }
}

async fn operator(headers: &HeaderMap) -> Result<Caller> {
    let key = credential(headers, "x-admin-key")
        .ok_or_else(|| Problem::unauthorized("Send the operator's key in X-Admin-Key, or as Authorization: Bearer."))?;
    let operator = access::authenticate_operator(key.to_owned()).await?;
    let operator =
        operator.ok_or_else(|| Problem::unauthorized("The operator's key is wrong, or the session has ended."))?;
    Ok(Caller { actor: Actor { session_id: operator.session_id, ..Actor::default() }, ..Caller::default() })
}

async fn tenant(needed: Access, headers: &HeaderMap) -> Result<Caller> {
    let key = credential(headers, "x-api-key")
        .ok_or_else(|| Problem::unauthorized("Send an API key in X-API-Key, or as Authorization: Bearer."))?;
    let caller = access::authenticate(key.to_owned()).await?;
    let caller =
        caller.ok_or_else(|| Problem::unauthorized("The API key is unknown or revoked, or the session has ended."))?;
    let refusal = match (needed, caller.role) {
        (Access::Owner, UserRole::Builder | UserRole::Desk) => "This route needs a full key or an owner.",
        (Access::Full, UserRole::Desk) => "This route needs a full key or a builder. The desk reaches only threads.",
        _ => {
            return Ok(Caller {
                tenant: caller.tenant,
                slug: caller.tenant_slug,
                actor: Actor {
                    id: caller.person.id,
                    name: caller.person.name,
                    role: caller.role,
                    session_id: caller.session_id,
                },
                requests_per_minute: caller.requests_per_minute,
            });
        }
    };
    Err(Problem::new(403, "forbidden", refusal))
}

/// A key or a session's token. A bearer token is all that some scrapers and timers can send.
pub fn credential<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    header(headers, name).or_else(|| bearer(headers))
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, key) = header(headers, "authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| key.trim())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim).filter(|value| !value.is_empty())
}
