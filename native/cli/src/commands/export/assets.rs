//! Assets, each with its file.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use recado_api::assets::{Asset, ListAssets};
use recado_client::Client;
use reqwest::Url;
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use super::{Export, safe_stem};

const FOLDER: &str = "assets";
const FILES: &str = "/v1/files/";
const PATIENCE: Duration = Duration::from_secs(300);

impl Export {
    /// As `recado.yaml` declares them.
    pub(super) async fn assets(&mut self, client: &Client, server: &str) -> Result<Value> {
        let mut all = Vec::new();
        for asset in client.call::<ListAssets>().all().await? {
            let content = download(server, &asset).await;
            let content = content.with_context(|| format!("the asset {} could not be downloaded", asset.name))?;
            let (stem, extension) = asset.filename.rsplit_once('.').unwrap_or((&asset.filename, ""));
            let (path, mut fields) = (self.add(FOLDER, stem, &safe_stem(extension), content), json!(asset));
            fields["filename"] = json!((path != format!("{FOLDER}/{}", asset.filename)).then_some(&asset.filename));
            fields["file"] = path.into();
            all.push(fields);
        }
        Ok(all.into())
    }
}

/// Its `url` has the server's public address, which may not be the one that is reached from here.
async fn download(server: &str, asset: &Asset) -> Result<Vec<u8>> {
    let (_, file) = asset.url.rsplit_once(FILES).context("its url is not that of a file")?;
    let mut url = Url::parse(server)?;
    url.set_path(&format!("{}{FILES}{file}", url.path().trim_end_matches('/')));
    let mut http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE);
    if url.scheme() == "http" {
        // The machine may have no certificates to load.
        http = http.no_proxy().tls_certs_only([]);
    }
    let content = http.build()?.get(url).send().await?.error_for_status()?.bytes().await?;
    ensure!(hex::encode(digest(&SHA256, &content)) == asset.sha256, "the answer is not its file");
    Ok(content.into())
}
