//! A channel that strangers reach by its id alone.

use recado_channels::Kind;
use recado_channels::settings::Config;
use recado_store_client::visits::{self, Admission, OpenChannel, Visit};
use recado_web::{Problem, Result, share};
use recado_worker::screen;

pub struct Door {
    pub kind: Kind,
    pub channel: OpenChannel,
    pub config: Config,
}

impl Door {
    pub async fn open(kind: Kind, id: &str) -> Result<Self> {
        let channel =
            share::compute(&share_of(id), async || visits::open(kind.name().into(), id.to_owned()).await).await?;
        Ok(Self { kind, config: serde_json::from_str(&channel.config).unwrap_or_default(), channel })
    }

    /// An unknown channel is refused as wrong credentials are.
    pub async fn open_or(kind: Kind, id: &str, refusal: impl FnOnce() -> Problem) -> Result<Self> {
        Self::open(kind, id).await.map_err(|problem| if problem.status == 404 { refusal() } else { problem })
    }

    pub async fn accept(&self, mut visit: Visit) -> Result<Admission> {
        let OpenChannel { tenant, id, .. } = &self.channel;
        visit.arrival.screening = screen(&share_of(id), std::mem::take(&mut visit.arrival.screening.words)).await;
        Ok(visits::accept(tenant.clone(), self.kind.name().into(), id.clone(), visit).await?)
    }
}

/// What strangers make the processor do is counted apart from the tenant's own work.
pub fn share_of(channel_id: &str) -> String {
    format!("strangers/{channel_id:.40}")
}
