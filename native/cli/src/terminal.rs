//! What the command line gives a pass: progress bars, and a memory of the secrets that it sent.
//!
//! The server never shows a secret, so the project's `.recado-sent` folder keeps a fingerprint of those last sent.
//! Each is an HMAC under the tenant's API key, and losing it only means that the secrets are sent again.

use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use ring::hmac;
use serde_json::{Value, json};

use crate::apply::{Account, Host, Progress, Secrets};
use crate::output;
use crate::project::Project;

pub struct Terminal {
    folder: PathBuf,
    key: hmac::Key,
}

struct Bar(ProgressBar);

impl Progress for Bar {
    fn tell(&self, steps_done: usize, doing: &str) {
        self.0.set_position(steps_done as u64);
        output::tell(&self.0, doing);
    }
}

impl Host for Terminal {
    fn progress(&self, steps: usize, doing: &'static str) -> Box<dyn Progress> {
        Box::new(Bar(output::progress(steps, doing)))
    }

    fn has_sent(&self, record: &Value, secrets: &Secrets) -> Option<bool> {
        Some(std::fs::read_to_string(self.file(record)).ok()? == self.fingerprint(record, secrets))
    }

    fn note_sent(&self, record: &Value, secrets: &Secrets) -> Result<()> {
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
}

impl Terminal {
    pub fn new(project: &Project, account: &Account) -> Self {
        let key = hmac::Key::new(hmac::HMAC_SHA256, account.client.key().as_bytes());
        Self { folder: project.folder.join(".recado-sent"), key }
    }

    fn file(&self, record: &Value) -> PathBuf {
        self.folder.join(self.sign(&record["id"]))
    }

    fn fingerprint(&self, record: &Value, secrets: &Secrets) -> String {
        self.sign(&json!([record["updated_at"], secrets]))
    }

    fn sign(&self, value: &Value) -> String {
        hex::encode(hmac::sign(&self.key, value.to_string().as_bytes()))
    }
}
