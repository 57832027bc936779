//! The server never shows a secret, so the project's `.recado-sent` folder keeps a fingerprint of those last sent.
//! Each is an HMAC under the tenant's API key, and losing it only means that the secrets are sent again.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ring::hmac;
use serde_json::{Value, json};

pub struct SentSecrets {
    folder: PathBuf,
    key: hmac::Key,
}

impl SentSecrets {
    pub fn new(project: &Path, key: &str) -> Self {
        Self { folder: project.join(".recado-sent"), key: hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()) }
    }

    /// A line for the diff, unless these secrets were sent from here and the record has not changed since.
    pub fn unconfirmed(&self, record: &Value, secrets: &[(String, String)]) -> Option<String> {
        let paths: Vec<_> = secrets.iter().map(|(path, _)| path.as_str()).collect();
        let is_known = secrets.is_empty() || self.last(record) == Some(self.fingerprint(record, secrets));
        (!is_known).then(|| format!("+ {}: sent again from the environment", paths.join(", ")))
    }

    pub fn knows(&self, record: &Value) -> bool {
        self.last(record).is_some()
    }

    pub fn note(&self, record: &Value, secrets: &[(String, String)]) -> Result<()> {
        if secrets.is_empty() {
            return Ok(());
        }
        let write = || {
            std::fs::create_dir_all(&self.folder)?;
            std::fs::write(self.folder.join(".gitignore"), "*\n")?;
            std::fs::write(self.file(record), self.fingerprint(record, secrets))
        };
        write().with_context(|| format!("{} cannot be written", self.folder.display()))
    }

    fn last(&self, record: &Value) -> Option<String> {
        std::fs::read_to_string(self.file(record)).ok()
    }

    fn file(&self, record: &Value) -> PathBuf {
        self.folder.join(self.sign(&record["id"]))
    }

    fn fingerprint(&self, record: &Value, secrets: &[(String, String)]) -> String {
        self.sign(&json!([record["updated_at"], secrets]))
    }

    fn sign(&self, value: &Value) -> String {
        hex::encode(hmac::sign(&self.key, value.to_string().as_bytes()))
    }
}
