//! What several commands read of a tenant in the same way.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use recado_api::assets::{Asset, DownloadAsset};
use recado_api::bindings::{Binding, ListBindings};
use recado_client::Client;
use sha2::{Digest, Sha256};

/// Starts the name of a binding that a test or a replay makes for itself.
pub const REHEARSAL_PREFIX: &str = "recado-rehearsal-";

/// Only for a binding that a rehearsal made. It counts from 1970.
pub fn rehearsed_at(binding: &Binding) -> Option<Duration> {
    let (millis, _) = binding.name.strip_prefix(REHEARSAL_PREFIX).filter(|_| !binding.active)?.split_once('-')?;
    millis.parse().ok().map(Duration::from_millis)
}

/// All but those that tests and replays make for themselves.
pub async fn bindings(client: &Client) -> Result<Vec<Binding>> {
    let mut all = client.call::<ListBindings>().all().await?;
    all.retain(|binding| rehearsed_at(binding).is_none());
    Ok(all)
}

/// Its `url` has the server's public address, which may not be the one that is reached from here.
pub async fn file_of(client: &Client, asset: &Asset) -> Result<Vec<u8>> {
    let download = async {
        let token = asset.url.rsplit('/').nth(1).context("its url is not that of a file")?;
        let content = client.call::<DownloadAsset>().at([token, &asset.filename]).bytes().await?;
        ensure!(sha256(&content) == asset.sha256, "the answer is not its file");
        Ok(content)
    };
    download.await.with_context(|| format!("the asset {} could not be downloaded", asset.name))
}

/// As the API shows a file's.
pub fn sha256(content: &[u8]) -> String {
    hex::encode(Sha256::digest(content))
}
