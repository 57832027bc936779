//! Who is asking. A cookie holds a session's token, and the API says whose it is at every request.

pub mod cookies;
pub mod seat;

use http::HeaderMap;
use http::header::{ACCEPT_LANGUAGE, HeaderValue};
use http::request::Parts;
use recado_api::sessions::{GetMe, MOST_DEVICE_TOKENS, Me, Session, SignOut};
use recado_api::users::UserRole;
use recado_types::common::Person;

use self::cookies::{CONSOLE_IS_OPEN, DEVICES, LANGUAGE, RENEWED, SESSION};
use crate::api::{Api, Problem, is_token};
use crate::input::Input;
use crate::lang::Lang;
use crate::view::redirect;
use crate::{Response, Result};

/// A request by someone who is signed in to a tenant.
pub struct Visit {
    pub api: Api,
    pub me: Me,
    pub l: Lang,
    pub path: String,
    /// The path with its query.
    pub address: String,
    pub query: Input,
    pub range: Option<HeaderValue>,
    /// Empty for a GET.
    pub form: Input,
    pub posted: bool,
}

impl Visit {
    pub async fn of(l: Lang, head: &Parts, form: Input) -> Result<Self> {
        let api = client(SESSION.token(&head.headers).ok_or_else(signed_out)?, form.get("once"));
        Ok(Self {
            me: api.get::<GetMe>(&[], &[]).await?,
            api,
            l,
            path: head.uri.path().into(),
            address: address(head),
            query: query(head),
            range: head.headers.get(http::header::RANGE).cloned(),
            form,
            posted: head.method == http::Method::POST,
        })
    }

    /// An owner is one too.
    pub fn is_builder(&self) -> bool {
        self.me.acts_as != UserRole::Desk
    }

    pub fn is_owner(&self) -> bool {
        self.me.acts_as == UserRole::Owner
    }

    /// Not a key, nor the operator.
    pub fn is_user(&self) -> bool {
        self.me.email.is_some()
    }

    pub fn is_operator(&self) -> bool {
        self.me.actor.id == Person::OPERATOR
    }
}

pub fn client(credential: &str, idempotency_key: &str) -> Api {
    Api { key: credential.into(), idempotency_key: idempotency_key.into() }
}

pub fn signed_out() -> Problem {
    Problem::new(401, "")
}

pub fn address(request: &Parts) -> String {
    request.uri.path_and_query().map(ToString::to_string).unwrap_or_default()
}

pub fn query(request: &Parts) -> Input {
    Input::parse(request.uri.query().unwrap_or_default().as_bytes())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

pub fn language(headers: &HeaderMap) -> Lang {
    let wishes = [LANGUAGE.read(headers), header(headers, ACCEPT_LANGUAGE.as_str())];
    wishes.into_iter().flatten().find_map(Lang::preferred).unwrap_or(Lang::En)
}

pub async fn set_language(form: &Input) -> Response {
    let back = own_page(form.get("back")).unwrap_or("/portal");
    LANGUAGE.set(redirect(back), Lang::preferred(form.get("language")).unwrap_or(Lang::En).code()).await
}

pub async fn public_url() -> String {
    spin_sdk::variables::get("public_url").await.unwrap_or_default().trim().to_lowercase()
}

/// The host and port that the request was sent to.
pub fn authority(request: &Parts) -> Option<&str> {
    request.uri.authority().map(|own| own.as_str()).or(header(&request.headers, "host"))
}

/// Browsers send `Sec-Fetch-Site` only to HTTPS and loopback addresses, and `Origin` with every post.
pub fn is_same_origin(request: &Parts, public_url: &str) -> bool {
    if let Some(site) = header(&request.headers, "sec-fetch-site") {
        return site == "same-origin";
    }
    let Some(origin) = header(&request.headers, "origin") else { return false };
    let Some((_, authority)) = origin.split_once("://") else { return false };
    self::authority(request) == Some(authority) || origin == public_url.trim_end_matches('/')
}

/// An address from a link or a form is followed only if it is a page of the portal.
pub fn own_page(address: &str) -> Option<&str> {
    let path = address.split(['?', '#']).next()?.strip_prefix("/portal/")?;
    let is_plain = path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte));
    (is_plain && !path.contains("..") && address.bytes().all(|byte| byte.is_ascii_graphic())).then_some(address)
}

/// To a tenant or to the console.
pub fn is_signed_in(headers: &HeaderMap) -> bool {
    SESSION.token(headers).is_some() || CONSOLE_IS_OPEN.read(headers).is_some()
}

/// The browser's earlier session ends, and with it the notifications of whoever was there before.
pub async fn begin(headers: &HeaderMap, new: &Session, next: &str) -> Response {
    // The new one is open, whatever becomes of that.
    end(SESSION.token(headers)).await.ok();
    let response = keep(redirect(next), &new.token).await;
    let Some(own) = new.device_token.as_deref() else { return response };
    let others = device_tokens(headers).filter(|other| *other != own).take(MOST_DEVICE_TOKENS - 1);
    DEVICES.set(response, &Vec::from_iter([own].into_iter().chain(others)).join(".")).await
}

/// Several, since colleagues share a desk's computer.
pub fn device_tokens(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    DEVICES.read(headers).unwrap_or_default().split('.').filter(|token| is_token(token)).take(MOST_DEVICE_TOKENS)
}

/// A desk that is in use must not fall silent. Only once a day, or another tab's poll could undo a sign-in.
pub async fn renew(v: &Visit, headers: &HeaderMap, response: Response) -> Response {
    match SESSION.token(headers).filter(|_| RENEWED.read(headers).is_none() && !v.is_operator()) {
        Some(token) => keep(response, token).await,
        None => response,
    }
}

async fn keep(response: Response, token: &str) -> Response {
    RENEWED.set(SESSION.set(response, token).await, "1").await
}

/// Ends it on the server.
pub async fn end(token: Option<&str>) -> Result<()> {
    let Some(token) = token else { return Ok(()) };
    match client(token, "").get::<SignOut>(&[], &[]).await {
        Err(problem) if problem.status != 401 => Err(problem),
        _ => Ok(()),
    }
}

pub async fn forget(response: Response) -> Response {
    RENEWED.clear(SESSION.clear(response).await).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_followed_only_within_the_portal() {
        assert!(own_page("/portal/inbox/thr_1?q=a%20b").is_some());
        for address in ["//a.example", "https://a.example/portal/", "/portal/../v1", "/portal/%2e%2e/", "/portal/\\a"] {
            assert_eq!(own_page(address), None);
        }
    }

    #[test]
    fn only_the_portal_s_own_pages_may_post() {
        for (name, value, allowed) in [
            ("sec-fetch-site", "same-origin", true),
            ("sec-fetch-site", "same-site", false),
            ("origin", "http://10.0.0.5:3000", true),
            ("origin", "https://recado.example", true),
            ("origin", "https://recado.example.org", false),
            ("origin", "http://10.0.0.5:3001", false),
            ("origin", "null", false),
            ("accept", "text/html", false),
        ] {
            let request = http::Request::post("http://10.0.0.5:3000/portal").header(name, value).body(()).unwrap();
            assert_eq!(is_same_origin(&request.into_parts().0, "https://recado.example/"), allowed, "{value}");
        }
    }
}
