//! The portal's cookies. No script reads any of them.

use http::HeaderMap;
use http::header::{COOKIE, HeaderValue, SET_COOKIE};

use super::public_url;
use crate::Response;
use crate::api::is_token;

const DAY_SECONDS: u32 = 24 * 3600;
const TOKEN_PREFIX: &str = "rs_";

pub struct Cookie {
    name: &'static str,
    path: &'static str,
    /// With none, it lasts until the browser is closed.
    days: Option<u32>,
}

pub const SESSION: Cookie = Cookie { name: "recado_session", path: "/portal", days: Some(30) };
/// The operator's session in a tenant, which must not outlast the console's cookie.
pub const ENTERED: Cookie = Cookie { days: None, ..SESSION };
/// Lasts a day after the session's cookie was renewed.
pub const RENEWED: Cookie = Cookie { name: "recado_renewed", path: "/portal", days: Some(1) };
pub const CONSOLE: Cookie = Cookie { name: "recado_console", path: "/portal/admin", days: None };
/// Tells the pages outside the console, which never get its token, that this browser has one.
pub const CONSOLE_IS_OPEN: Cookie = Cookie { name: "recado_console_open", path: "/portal", days: None };
/// The device tokens of those who have signed in here, the latest first. It outlasts signing out.
pub const DEVICES: Cookie = Cookie { name: "recado_devices", path: "/portal", days: Some(365) };
pub const LANGUAGE: Cookie = Cookie { name: "recado_language", path: "/portal", days: Some(30) };
/// Earlier releases kept an API key in it. It is only ever removed.
pub const RAW_KEY: Cookie = Cookie { name: "recado_key", path: "/portal", days: None };

impl Cookie {
    pub fn read<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        let lines = headers.get_all(COOKIE).into_iter().filter_map(|line| std::str::from_utf8(line.as_bytes()).ok());
        lines.flat_map(|line| line.split(';')).find_map(|pair| pair.trim().strip_prefix(self.name)?.strip_prefix('='))
    }

    /// Never a key, although the API would take one in its place.
    pub fn token<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        self.read(headers).filter(|token| token.starts_with(TOKEN_PREFIX) && is_token(token))
    }

    pub async fn set(&self, mut response: Response, value: &str) -> Response {
        let Self { name, path, days } = self;
        let age = days.map(|days| format!("; Max-Age={}", days * DAY_SECONDS)).unwrap_or_default();
        let secure = if public_url().await.starts_with("https:") { "; Secure" } else { "" };
        let cookie = format!("{name}={value}; Path={path}{age}; HttpOnly; SameSite=Lax{secure}");
        response.headers_mut().extend(HeaderValue::try_from(cookie).map(|cookie| (SET_COOKIE, cookie)));
        response
    }

    pub async fn clear(&self, response: Response) -> Response {
        Self { days: Some(0), ..*self }.set(response, "").await
    }
}
