//! Fetches what a customer attached.

use std::time::Duration;

use futures::future::join_all;
use recado_models::Image;
use recado_outbound::Limits;
use recado_types::plan::ChannelAccess;
use recado_web::log;
use recado_whatsapp::media;
use serde_json::json;

use crate::Runtime;

const LOOKUP: Limits = Limits { timeout: Duration::from_secs(5), max_bytes: 64 << 10 };
const DOWNLOAD: Limits = Limits { timeout: Duration::from_secs(15), max_bytes: media::MAX_BYTES as usize };

pub struct File {
    pub mime: String,
    pub bytes: Vec<u8>,
}

impl Runtime {
    /// Those that could be fetched.
    pub(crate) async fn images(self, channel: &ChannelAccess, ids: Vec<&str>) -> Vec<Image> {
        let files = join_all(ids.iter().map(|id| self.download(channel, id))).await;
        let image = |(id, file): (&str, Option<File>)| {
            file.map(|File { mime, bytes }| Image { id: id.to_owned(), mime, bytes })
        };
        ids.into_iter().zip(files).filter_map(image).collect()
    }

    /// Tries twice, since a media URL lasts only minutes.
    pub(crate) async fn download(self, channel: &ChannelAccess, media_id: &str) -> Option<File> {
        for _ in 0..2 {
            match self.try_download(channel, media_id).await {
                Ok(file) => return Some(file),
                Err(cause) => {
                    let cause = cause.replace(&channel.access_token, "********");
                    log::warn("media.unavailable", json!({ "request_id": self.request_id, "cause": cause }));
                }
            }
        }
        None
    }

    async fn try_download(self, channel: &ChannelAccess, media_id: &str) -> Result<File, String> {
        let found = media::location(&self.get(media::lookup(channel, media_id)?, LOOKUP).await?)?;
        Ok(File { bytes: self.get(media::download(channel, &found)?, DOWNLOAD).await?, mime: found.mime })
    }

    async fn get(self, request: http::Request<Vec<u8>>, limits: Limits) -> Result<Vec<u8>, String> {
        let response = recado_outbound::send(&self.guard(), request, self.within_deadline(limits))
            .await
            .map_err(|error| error.to_string())?;
        if response.status().is_success() {
            Ok(response.into_body())
        } else {
            Err(format!("the channel answered {}", response.status()))
        }
    }
}
