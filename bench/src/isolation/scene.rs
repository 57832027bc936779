//! One server with a noisy tenant and a quiet one, each with mocks of its own.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use reqwest::{Client, Method, StatusCode};
use serde_json::Value;
use tokio::runtime::{Builder, Handle};
use tokio::time::sleep;

use super::quiet;
use crate::Options;
use crate::clinic::{Clinic, call};
use crate::database::Database;
use crate::load::{self, Webhook};
use crate::mocks::{Mocks, Script};
use crate::server::Server;

/// A thread and a runtime for each side, so that nothing in this program makes one wait for the other.
pub struct Threads {
    pub quiet: Handle,
    noisy_mocks: Handle,
}

impl Threads {
    pub fn start() -> Result<Self> {
        let start = || -> Result<Handle> {
            let runtime = Builder::new_current_thread().enable_all().build()?;
            let handle = runtime.handle().clone();
            std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
            Ok(handle)
        };
        Ok(Self { quiet: start()?, noisy_mocks: start()? })
    }
}

pub struct Scene {
    pub server: Arc<Server>,
    pub database: Database,
    pub client: Client,
    pub noisy: Clinic,
    pub noisy_mocks: Arc<Mocks>,
    pub quiet: Clinic,
    pub quiet_mocks: Arc<Mocks>,
    scale: u64,
}

impl Scene {
    pub async fn open(
        options: &Options,
        host: &str,
        dir: &Path,
        database: Database,
        threads: &Threads,
        script: Script,
        scale: u64,
    ) -> Result<Self> {
        let noisy_mocks = threads.noisy_mocks.spawn(async { Mocks::following(script) }).await??;
        let quiet_mocks = threads.quiet.spawn(async { Mocks::following(quiet::script()) }).await??;
        let server = Arc::new(Server::recado_on(options, host, dir, &[&noisy_mocks, &quiet_mocks], &database).await?);
        let client = load::client()?;
        // The noisy tenant comes first, because seeded rows go to the first.
        let noisy = Clinic::open(&client, &server, &noisy_mocks, "noisy").await?;
        let quiet = Clinic::open(&client, &server, &quiet_mocks, "quiet").await?;
        ensure!(
            quiet.equip(&client, &server, quiet::TOOL, quiet::tool(&quiet_mocks)).await?,
            "the booking was refused"
        );
        Ok(Self { server, database, client, noisy, noisy_mocks, quiet, quiet_mocks, scale })
    }

    pub fn size(&self, full: u64) -> u64 {
        full.div_ceil(self.scale)
    }

    pub async fn create(&self, clinic: &Clinic, path: &str, body: Value) -> Result<Value> {
        call(clinic.request(&self.client, &self.server, Method::POST, path).json(&body)).await
    }

    pub fn noisy_url(&self) -> String {
        format!("{}{}", self.server.url, self.noisy.webhook_path)
    }

    /// How many of the noisy tenant's rows the table has. More conditions may be appended.
    pub fn noisy_rows(&self, table: &str, more: &str) -> Result<u64> {
        self.database.count(&format!("{table} WHERE tenant_id = '{}' {more}", self.noisy.tenant_id))
    }

    /// Posts to the noisy tenant and, as Meta does, again for as long as the server cannot take it.
    pub async fn post(&self, webhook: &Webhook) -> StatusCode {
        loop {
            match webhook.to(&self.client, &self.noisy_url()).send().await.map(|response| response.status()) {
                Ok(status) if !status.is_server_error() && status != 429 => return status,
                _ => sleep(Duration::from_secs(1)).await,
            }
        }
    }

    /// Posts them all at once.
    pub async fn deliver(&self, webhooks: &[Webhook]) -> Result<()> {
        let deliver = async |webhook| {
            let status = self.post(webhook).await;
            ensure!(status == 200, "a webhook was answered {status}");
            Ok(())
        };
        try_join_all(webhooks.iter().map(deliver)).await.map(drop)
    }

    /// Posts them all at once, and waits for as many replies.
    pub async fn converse(&self, webhooks: &[Webhook]) -> Result<()> {
        let replies = &self.noisy_mocks.counts.replies;
        let wanted = replies.load(Relaxed) + webhooks.len() as u64;
        self.deliver(webhooks).await?;
        until(async || Ok(replies.load(Relaxed) >= wanted)).await
    }
}

pub async fn until(holds: impl AsyncFn() -> Result<bool>) -> Result<()> {
    while !holds().await? {
        sleep(Duration::from_millis(250)).await;
    }
    Ok(())
}
