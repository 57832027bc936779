//! Signing in and out. The cookie holds the key itself, so revoking the key ends the sign-in.

use askama::Template;
use http::HeaderMap;
use http::header::{ACCEPT_LANGUAGE, COOKIE, HeaderValue, SET_COOKIE};
use http::request::Parts;
use recado_api::keys::Role;
use recado_api::sessions::{GetMe, Me};

use crate::api::{Api, link};
use crate::input::Input;
use crate::lang::Lang;
use crate::view::{html, redirect};
use crate::{Response, Result, assets};

const KEY: &str = "recado_key";
const LANGUAGE: &str = "recado_language";
/// Lasts a day after the key's cookie was renewed.
const RENEWED: &str = "recado_renewed";
const DAY_SECONDS: u32 = 24 * 3600;

/// A request by someone who is signed in.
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
    pub fn is_builder(&self) -> bool {
        self.me.role == Role::Full
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines = headers.get_all(COOKIE).into_iter().filter_map(|line| std::str::from_utf8(line.as_bytes()).ok());
    lines.flat_map(|line| line.split(';')).find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

pub fn key(headers: &HeaderMap) -> Option<&str> {
    cookie(headers, KEY).filter(|key| fits_a_cookie(key))
}

fn fits_a_cookie(key: &str) -> bool {
    (1..=256).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_graphic() && !b"\",;\\".contains(&byte))
}

pub fn language(headers: &HeaderMap) -> Lang {
    let wishes = [cookie(headers, LANGUAGE), header(headers, ACCEPT_LANGUAGE.as_str())];
    wishes.into_iter().flatten().find_map(Lang::preferred).unwrap_or(Lang::En)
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

async fn with_cookie(mut response: Response, name: &str, value: &str) -> Response {
    let age = match (name, value) {
        (_, "") => 0,
        (RENEWED, _) => DAY_SECONDS,
        _ => 30 * DAY_SECONDS,
    };
    let secure = if public_url().await.starts_with("https:") { "; Secure" } else { "" };
    let cookie = format!("{name}={value}; Path=/portal; Max-Age={age}; HttpOnly; SameSite=Lax{secure}");
    response.headers_mut().extend(HeaderValue::try_from(cookie).map(|cookie| (SET_COOKIE, cookie)));
    response
}

/// A desk that is in use must not fall silent. Only once a day, or another tab's poll could undo a sign-out.
pub async fn renew(headers: &HeaderMap, response: Response) -> Response {
    match key(headers).filter(|_| cookie(headers, RENEWED).is_none()) {
        Some(key) => signed_in(response, key).await,
        None => response,
    }
}

async fn signed_in(response: Response, key: &str) -> Response {
    with_cookie(with_cookie(response, KEY, key).await, RENEWED, "1").await
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    l: Lang,
    /// The page that was asked for.
    next: &'a str,
    refused: bool,
}

/// An address from a link or a form is followed only if it is a page of the portal.
fn own_page(address: &str) -> Option<&str> {
    let path = address.split(['?', '#']).next()?.strip_prefix("/portal/")?;
    let is_plain = path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte));
    (is_plain && !path.contains("..") && address.bytes().all(|byte| byte.is_ascii_graphic())).then_some(address)
}

fn sign_in_address(next: &str) -> String {
    link("/portal/sign-in", &[("next", own_page(next).unwrap_or_default())])
}

pub fn sign_in_page(l: Lang, query: &Input) -> Result {
    html(200, &SignIn { l, next: query.get("next"), refused: false })
}

pub async fn sign_in(l: Lang, form: &Input) -> Result {
    let api = Api { key: form.get("key").trim().into(), idempotency_key: String::new() };
    let next = own_page(form.get("next")).unwrap_or("/portal");
    if fits_a_cookie(&api.key) {
        match api.get::<GetMe>(&[], &[]).await {
            Ok(_) => return Ok(signed_in(redirect(next), &api.key).await),
            Err(problem) if problem.status != 401 => return Err(problem),
            Err(_) => {}
        }
    }
    html(401, &SignIn { l, next, refused: true })
}

pub async fn sign_out(next: &str) -> Response {
    with_cookie(with_cookie(redirect(&sign_in_address(next)), KEY, "").await, RENEWED, "").await
}

pub async fn set_language(form: &Input) -> Response {
    let back = own_page(form.get("back")).unwrap_or("/portal");
    with_cookie(redirect(back), LANGUAGE, Lang::preferred(form.get("language")).unwrap_or(Lang::En).code()).await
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
