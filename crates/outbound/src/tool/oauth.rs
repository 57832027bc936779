//! OAuth tokens for a connection, cached in the key-value store. If the store fails, each call fetches its own.
//!
//! Only `store` has the encryption key, so an entry is sealed with a key derived from the client secret: whoever can
//! open it could have fetched the token anyway.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::SendError;
use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use recado_tools::connection::{ClientProof, OauthClient, OauthToken};
use serde_json::json;
use sha2::{Digest, Sha256};
use spin_sdk::key_value::Store;

use super::attempts::{Sender, Sent};

const NONCE_BYTES: usize = 24;
/// A token is replaced this long before it ends, or halfway through a shorter life.
const MARGIN_SECONDS: u64 = 60;

pub struct TokenSource<'a> {
    sender: &'a Sender<'a>,
    client: &'a OauthClient,
    store: Option<Store>,
    entry: Entry,
}

impl<'a> TokenSource<'a> {
    pub async fn open(sender: &'a Sender<'a>, client: &'a OauthClient) -> Self {
        Self { sender, client, store: Store::open_default().await.ok(), entry: Entry::new(sender.tenant, client) }
    }

    pub async fn cached(&self) -> Option<String> {
        self.entry.open(&self.store.as_ref()?.get(&self.entry.key).await.ok()??, now())
    }

    /// No error leaves doubt about the tool's own request, which has not been sent.
    pub async fn fresh(&self) -> Result<String, SendError> {
        let mut response = self.ask_either_way(self.client).await?;
        // Some servers, such as Microsoft's, refuse a resource that they were not set up with.
        if is_turned_down(&response) && self.client.implied_resource.is_some() {
            response = self.ask_either_way(&OauthClient { implied_resource: None, ..self.client.clone() }).await?;
        }
        let status = response.status();
        let token = OauthToken::read(response.body()).filter(|_| status.is_success()).ok_or_else(|| {
            let cause = format!("the connection's token_url answered {} without an access token", status.as_u16());
            if status.is_server_error() { SendError::NotSent(cause) } else { SendError::Refused(cause) }
        })?;
        if let (Some(store), Some(sealed)) = (&self.store, self.entry.seal(&token, now())) {
            store.set(&self.entry.key, sealed).await.ok();
        }
        Ok(token.access_token)
    }

    async fn ask_either_way(&self, client: &OauthClient) -> Sent {
        let response = self.ask(client, ClientProof::Header).await?;
        if is_turned_down(&response) { self.ask(client, ClientProof::Body).await } else { Ok(response) }
    }

    async fn ask(&self, client: &OauthClient, proof: ClientProof) -> Sent {
        let request = client.token_request(proof).map_err(SendError::Refused)?;
        let sent = crate::send(self.sender.guard, request, self.sender.limits()?).await;
        sent.map_err(|error| match error {
            SendError::Refused(cause) => SendError::Refused(format!("at the connection's token_url, {cause}")),
            other => SendError::NotSent(format!("at the connection's token_url, {other}")),
        })
    }
}

fn is_turned_down(response: &http::Response<Vec<u8>>) -> bool {
    matches!(response.status().as_u16(), 400 | 401 | 403)
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

struct Entry {
    key: String,
    cipher: XChaCha20Poly1305,
}

impl Entry {
    fn new(tenant: &str, client: &OauthClient) -> Self {
        let grant = json!([tenant, client.token_url, client.client_id, client.form, client.implied_resource]);
        let key = format!("oauth/{tenant}/{}", hex::encode(Sha256::digest(grant.to_string())));
        let secret = Sha256::digest(json!([grant, client.client_secret]).to_string());
        Self { key, cipher: XChaCha20Poly1305::new(&secret.0.into()) }
    }

    fn seal(&self, token: &OauthToken, now: u64) -> Option<Vec<u8>> {
        let lifetime = token.lifetime_seconds;
        let good_until = now.saturating_add(lifetime - MARGIN_SECONDS.min(lifetime / 2));
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce).ok()?;
        let plain = [&good_until.to_be_bytes(), token.access_token.as_bytes()].concat();
        Some([nonce.as_slice(), &self.cipher.encrypt(&nonce.into(), plain.as_slice()).ok()?].concat())
    }

    fn open(&self, sealed: &[u8], now: u64) -> Option<String> {
        let (nonce, sealed) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        let plain = self.cipher.decrypt(&XNonce::from(*nonce), sealed).ok()?;
        let (good_until, token) = plain.split_first_chunk()?;
        String::from_utf8(token.to_vec()).ok().filter(|_| now < u64::from_be_bytes(*good_until))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(tenant: &str, secret: &str) -> Entry {
        let token_url = "https://erp.example/token".into();
        Entry::new(
            tenant,
            &OauthClient {
                token_url,
                client_id: "app".into(),
                client_secret: secret.into(),
                form: Default::default(),
                implied_resource: None,
            },
        )
    }

    #[test]
    fn a_cached_token_opens_only_in_time_and_with_its_tenants_secret() {
        let token = OauthToken { access_token: "access-123".into(), lifetime_seconds: 3600 };
        let sealed = entry("ten_a", "s3cret").seal(&token, 1000).unwrap();

        assert!(!String::from_utf8_lossy(&sealed).contains("access-123"));
        assert_eq!(entry("ten_a", "s3cret").open(&sealed, 4539).as_deref(), Some("access-123"));
        assert_eq!(entry("ten_a", "s3cret").open(&sealed, 4540), None);
        assert_eq!(entry("ten_a", "rotated").open(&sealed, 1000), None);
        assert_eq!(entry("ten_b", "s3cret").open(&sealed, 1000), None);
    }
}
