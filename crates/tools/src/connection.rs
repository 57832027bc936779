//! What a connection adds to the requests that go through it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use recado_config::connection::{Auth, is_masked_header};
use recado_types::plan;
use serde_json::{Map, Value};

use crate::draft::is_credential;
use crate::request::url::encode_pairs;
use crate::template::text_of;

pub(crate) struct Connection<'a> {
    pub base_url: &'a str,
    pub headers: Vec<(String, String)>,
    /// The names of those that a tenant cannot read back, whether or not they look like a credential.
    pub masked_headers: Vec<String>,
    pub query: Vec<(String, String)>,
    pub oauth: Option<OauthClient>,
    pub secrets: Vec<String>,
}

impl<'a> Connection<'a> {
    pub fn read(stored: &'a plan::Connection) -> Result<Self, String> {
        // The parser's message could quote the credential.
        let unreadable = |_| "the connection's auth or headers cannot be read".to_owned();
        let headers: Map<String, Value> = serde_json::from_str(&stored.headers).map_err(unreadable)?;
        let masked_headers = headers.keys().filter(|name| is_masked_header(name)).cloned().collect();
        let mut headers: Vec<_> = headers.into_iter().map(|(name, value)| (name, text_of(&value))).collect();
        let credentials = headers.iter().filter(|(name, value)| is_credential(name, value));
        let mut secrets: Vec<_> = credentials.map(|(_, value)| value.clone()).collect();
        let (mut query, mut oauth) = (Vec::new(), None);
        match serde_json::from_str(&stored.auth).map_err(unreadable)? {
            Auth::None {} => {}
            Auth::Bearer { token } => {
                headers.push((AUTHORIZATION.to_string(), format!("Bearer {}", token.trim())));
                secrets.push(token);
            }
            Auth::Basic { username, password } => {
                let header = basic(&username, &password);
                headers.push((AUTHORIZATION.to_string(), header.clone()));
                // Some APIs take their key as the user name.
                secrets.extend([header, if password.len() > 1 { password } else { username }]);
            }
            Auth::Header { name, value } => {
                secrets.push(value.clone());
                headers.push((name, value));
            }
            Auth::Query { name, value } => {
                secrets.push(value.clone());
                query.push((name, value));
            }
            Auth::Oauth2ClientCredentials { token_url, client_id, client_secret, scope, audience, resource, extra } => {
                secrets.push(client_secret.clone());
                let mut form = extra.unwrap_or_default();
                form.entry("grant_type".into()).or_insert("client_credentials".into());
                let named = [("scope", scope), ("audience", audience), ("resource", resource)];
                form.extend(named.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
                oauth = Some(OauthClient { token_url, client_id, client_secret, form, implied_resource: None });
            }
        }
        Ok(Self { base_url: &stored.base_url, headers, masked_headers, query, oauth, secrets })
    }
}

fn basic(username: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}")))
}

/// The client-credentials grant of OAuth 2.
#[derive(Clone)]
pub struct OauthClient {
    pub token_url: String,
    pub client_id: String,
    pub client_secret: String,
    /// All of the token request but the client.
    pub form: BTreeMap<String, String>,
    /// An MCP server's address, which that protocol has a client name unless the tenant has.
    pub implied_resource: Option<String>,
}

/// Where a client proves itself. Servers must take the header, but many take only the body.
#[derive(Debug, Clone, Copy)]
pub enum ClientProof {
    Header,
    Body,
}

pub struct OauthToken {
    pub access_token: String,
    pub lifetime_seconds: u64,
}

impl OauthClient {
    pub fn ask_for_resource(&mut self, server: &http::Uri) {
        let (scheme, host) = (server.scheme_str().unwrap_or_default(), server.authority().map_or("", |it| it.as_str()));
        let path = Some(server.path()).filter(|path| *path != "/").unwrap_or_default();
        self.implied_resource = (!self.form.contains_key("resource")).then(|| format!("{scheme}://{host}{path}"));
    }

    pub fn token_request(&self, proof: ClientProof) -> Result<http::Request<Vec<u8>>, String> {
        let mut form: Vec<_> = self.form.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        form.extend(self.implied_resource.as_deref().map(|resource| ("resource", resource)));
        let mut request = http::Request::post(&self.token_url)
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        match proof {
            ClientProof::Header => request = request.header(AUTHORIZATION, basic(&self.client_id, &self.client_secret)),
            ClientProof::Body => {
                form.extend([("client_id", &*self.client_id), ("client_secret", &*self.client_secret)])
            }
        }
        request.body(encode_pairs(&form).into_bytes()).map_err(|_| "the connection's token_url is not valid".into())
    }
}

impl OauthToken {
    /// Assumed when the server does not say. A token that ends sooner earns a 401 and is replaced.
    const USUAL_LIFETIME_SECONDS: u64 = 3600;

    pub fn read(body: &[u8]) -> Option<Self> {
        let body = recado_json::parse(body).ok()?;
        let access_token = body.get("access_token")?.as_str().filter(|token| !token.is_empty())?.to_owned();
        let lifetime = body.get("expires_in").and_then(|seconds| text_of(seconds).parse::<f64>().ok());
        Some(Self {
            access_token,
            lifetime_seconds: lifetime.map_or(Self::USUAL_LIFETIME_SECONDS, |seconds| seconds as u64),
        })
    }
}
