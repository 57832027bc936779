//! A connection's `auth` and `headers`, and which parts of them are secret.

use std::collections::{BTreeMap, BTreeSet};

use recado_types::common::FieldError;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::mask::{BLANK_FOR_STORED, MASK, Stored, has_text_beside_mask, is_mask};
use crate::{Findings, origin};

const MAX_HEADERS: usize = 50;
const MAX_EXTRA_FIELDS: usize = 20;
const OPTIONAL_FIELDS: [&str; 4] = ["scope", "audience", "resource", "extra"];
const SECRET_ENDINGS: [&str; 5] = ["secret", "password", "token", "assertion", "key"];
const MAX_VALUE_CHARS: usize = 8192;
/// Any other header might carry a credential.
const PUBLIC_HEADERS: [&str; 4] = ["accept", "accept-language", "content-type", "user-agent"];
/// Recado or its host sets these, or refuses to send them.
const TRANSPORT_HEADERS: &str = "host content-length connection keep-alive transfer-encoding te upgrade http2-settings
    proxy-connection proxy-authorization proxy-authenticate accept-encoding";

pub type Headers = BTreeMap<String, String>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Auth {
    None {},
    Bearer {
        token: String,
    },
    Basic {
        username: String,
        #[serde(default)]
        password: String,
    },
    Header {
        name: String,
        value: String,
    },
    Query {
        name: String,
        value: String,
    },
    Oauth2ClientCredentials {
        token_url: String,
        client_id: String,
        client_secret: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        scope: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        audience: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        resource: Option<String>,
        /// More fields for the token request's form.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        extra: Option<BTreeMap<String, String>>,
    },
}

impl Auth {
    pub fn token_url(&self) -> Option<&str> {
        if let Self::Oauth2ClientCredentials { token_url, .. } = self { Some(token_url) } else { None }
    }

    /// Which of its two fields is the secret depends on the password, so an edit of that can lose either.
    fn fault_of_basic(&self, stored: &Self) -> Option<FieldError> {
        let Self::Basic { username, password } = self else { return None };
        let had_a_password =
            matches!(stored, Self::Basic { username: same, password } if same == username && !password.is_empty());
        if password.is_empty() {
            had_a_password.then(|| FieldError::new("auth.password", BLANK_FOR_STORED))
        } else {
            let fault = "is masked, and beside a password it must be sent as it is";
            (is_mask(username) || has_text_beside_mask(username)).then(|| FieldError::new("auth.username", fault))
        }
    }

    /// The field that holds the secret, and the secret.
    fn secret_mut(&mut self) -> Option<(&'static str, &mut String)> {
        match self {
            Self::None {} => None,
            Self::Bearer { token } => Some(("auth.token", token)),
            // Some APIs take their key as the user name, with no password.
            Self::Basic { username, password } if password.is_empty() => Some(("auth.username", username)),
            Self::Basic { password, .. } => Some(("auth.password", password)),
            Self::Header { value, .. } | Self::Query { value, .. } => Some(("auth.value", value)),
            Self::Oauth2ClientCredentials { client_secret, .. } => Some(("auth.client_secret", client_secret)),
        }
    }
}

/// All that a connection adds to a request.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Credentials {
    pub auth: Auth,
    pub headers: Headers,
}

impl Credentials {
    pub fn none() -> Self {
        Self { auth: Auth::None {}, headers: Headers::new() }
    }

    pub fn masked(mut self) -> Self {
        let auth = self.auth.secret_mut().map(|(_, secret)| secret);
        let headers = self.headers.iter_mut().filter(|(name, _)| is_masked_header(name));
        for secret in auth.into_iter().chain(headers.map(|(_, value)| value)) {
            MASK.clone_into(secret);
        }
        self
    }

    /// Puts the `stored` secrets where these have masks. `same_origin` is about the `base_url`.
    pub fn unmasked(mut self, mut stored: Self, same_origin: bool) -> Result<Self, Vec<FieldError>> {
        let mut errors = Vec::from_iter(self.auth.fault_of_basic(&stored.auth));
        let mut resolve = |field: &str, sent: &mut String, kept: Stored| match kept.resolve(field, Some(sent)) {
            Ok(secret) => *sent = secret,
            Err(error) => errors.push(error),
        };
        let token_urls = self.auth.token_url().zip(stored.auth.token_url());
        let auth_stays = same_origin && token_urls.is_none_or(|(new, old)| origin::same(new, old));
        if let Some((field, sent)) = self.auth.secret_mut() {
            let kept = stored.auth.secret_mut().filter(|(stored_field, _)| *stored_field == field);
            resolve(field, sent, Stored::new(kept.map(|(_, secret)| secret.as_str()), auth_stays));
        }
        for (name, sent) in &mut self.headers {
            let kept = stored.headers.iter().find(|(stored_name, _)| stored_name.eq_ignore_ascii_case(name));
            resolve(&format!("headers.{name}"), sent, Stored::new(kept.map(|(_, value)| value.as_str()), same_origin));
        }
        if errors.is_empty() { Ok(self) } else { Err(errors) }
    }
}

/// No message quotes a value, since it may be a secret.
pub fn check_auth(auth: &Value) -> Findings {
    let mut findings = Findings::default();
    for (key, value) in findings.entries("auth", auth) {
        match value {
            Value::Null if OPTIONAL_FIELDS.contains(&key.as_str()) => {}
            _ if key == "extra" => check_extra(&mut findings, value),
            Value::String(text) => check_value(&mut findings, &format!("auth.{key}"), text),
            _ => findings.refuse(format!("auth.{key}"), "must be a string"),
        }
        if value.as_str().is_some_and(|text| text.trim().is_empty()) && !matches!(key.as_str(), "password" | "scope") {
            findings.refuse(format!("auth.{key}"), "must not be empty");
        }
    }
    if findings.errors.is_empty() {
        match findings.read("auth", auth) {
            Some(Auth::Header { name, .. }) => check_header_name(&mut findings, "auth.name", &name),
            Some(Auth::Basic { username, .. }) if username.contains(':') => {
                findings.refuse("auth.username", "must not contain a colon");
            }
            _ => {}
        }
    }
    findings
}

fn check_extra(findings: &mut Findings, extra: &Value) {
    for (name, value) in findings.entries("auth.extra", extra).take(MAX_EXTRA_FIELDS + 1) {
        let (field, lower) = (&format!("auth.extra.{name}"), name.to_ascii_lowercase());
        match value.as_str() {
            _ if SECRET_ENDINGS.iter().any(|ending| lower.ends_with(ending)) => {
                findings.refuse(field, "looks like a secret, and these fields read back as they are");
            }
            _ if name == "client_id" || OPTIONAL_FIELDS.contains(&name.as_str()) => {
                findings.refuse(field, format!("has a field of its own: use auth.{name}"));
            }
            Some(text) => check_value(findings, field, text),
            None => findings.refuse(field, "must be a string"),
        }
    }
    if extra.as_object().is_some_and(|fields| fields.len() > MAX_EXTRA_FIELDS) {
        findings.refuse("auth.extra", format!("must have at most {MAX_EXTRA_FIELDS} entries"));
    }
}

pub fn check_headers(headers: &Value) -> Findings {
    let mut findings = Findings::default();
    let mut names = BTreeSet::new();
    for (name, value) in findings.entries("headers", headers) {
        if names.len() == MAX_HEADERS {
            findings.refuse("headers", format!("must have at most {MAX_HEADERS} entries"));
            break;
        }
        let field = &format!("headers.{name}");
        check_header_name(&mut findings, field, name);
        match value.as_str() {
            Some(text) => check_value(&mut findings, field, text),
            None => findings.refuse(field, "must be a string"),
        }
        if !names.insert(name.to_ascii_lowercase()) {
            findings.refuse(field, "is given twice, in different letter case");
        }
    }
    findings
}

fn check_header_name(findings: &mut Findings, field: &str, name: &str) {
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte)) {
        findings.refuse(field, "is not a valid header name");
    } else if is_transport_header(name) {
        findings.refuse(field, "is a header that HTTP itself sets");
    }
}

fn check_value(findings: &mut Findings, field: &str, value: &str) {
    if value.chars().any(char::is_control) {
        findings.refuse(field, "must not contain line breaks or other control characters");
    } else if value.chars().count() > MAX_VALUE_CHARS {
        findings.refuse(field, format!("must be at most {MAX_VALUE_CHARS} characters"));
    }
}

/// Whether a connection's header of this name reads back as the mask.
pub fn is_masked_header(name: &str) -> bool {
    !PUBLIC_HEADERS.iter().any(|public| public.eq_ignore_ascii_case(name))
}

pub fn is_transport_header(name: &str) -> bool {
    TRANSPORT_HEADERS.split_whitespace().any(|own| own.eq_ignore_ascii_case(name))
}
