//! What an import needs to know of a connection. It holds no credential.

use recado_config::connection::{Auth, Headers};
use recado_types::plan;

#[derive(Debug, Clone)]
pub struct Connection {
    pub(crate) id: String,
    pub(crate) base_url: String,
    pub(crate) has_auth: bool,
    headers: Vec<String>,
    query: Option<String>,
}

impl Connection {
    pub fn of(stored: &plan::Connection) -> Result<Self, &'static str> {
        let unreadable = |_| "the connection's auth or headers cannot be read";
        let auth: Auth = serde_json::from_str(&stored.auth).map_err(unreadable)?;
        let headers: Headers = serde_json::from_str(&stored.headers).map_err(unreadable)?;
        let has_auth = auth != Auth::None {};
        let (header, query) = match auth {
            Auth::None {} => (None, None),
            Auth::Header { name, .. } => (Some(name), None),
            Auth::Query { name, .. } => (None, Some(name)),
            _ => (Some("authorization".to_owned()), None),
        };
        let headers = headers.into_keys().chain(header).collect();
        Ok(Self { id: stored.id.clone(), base_url: stored.base_url.clone(), has_auth, headers, query })
    }

    /// Whether it sends this parameter itself. `place` is OpenAPI's `in`.
    pub(crate) fn sends(&self, place: &str, name: &str) -> bool {
        let has_header = |name: &str| self.headers.iter().any(|own| own.eq_ignore_ascii_case(name));
        match place {
            "header" => has_header(name),
            "query" => self.query.as_deref() == Some(name),
            _ => false,
        }
    }

    pub(crate) fn sends_cookies(&self) -> bool {
        self.sends("header", "cookie")
    }
}
