//! Assets, each with its file.

use anyhow::Result;
use recado_api::assets::ListAssets;
use recado_client::Client;
use serde_json::{Value, json};

use super::{Export, safe_stem};
use crate::records;

const FOLDER: &str = "assets";

impl Export {
    /// As `recado.yaml` declares them.
    pub(super) async fn assets(&mut self, client: &Client) -> Result<Value> {
        let mut all = Vec::new();
        for asset in client.call::<ListAssets>().all().await? {
            let content = records::file_of(client, &asset).await?;
            let (stem, extension) = asset.filename.rsplit_once('.').unwrap_or((&asset.filename, ""));
            let (path, mut fields) = (self.add(FOLDER, stem, &safe_stem(extension), content), json!(asset));
            fields["filename"] = json!((path != format!("{FOLDER}/{}", asset.filename)).then_some(&asset.filename));
            fields["file"] = path.into();
            all.push(fields);
        }
        Ok(all.into())
    }
}
