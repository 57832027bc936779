//! Keeps the store's copy of a number's templates as the channel has them.

use std::time::Duration;

use recado_channels::Request;
use recado_channels::whatsapp::account;
use recado_channels::whatsapp::template::catalogue;
use recado_outbound::Limits;
use recado_store_client::templates::{self, Catalogue};
use recado_types::conversation::{Refusal, Remedy};
use recado_types::plan::ChannelAccess;
use recado_web::now;
use serde_json::Value;

use crate::{Result, Worker, without_token};

const LIMITS: Limits = Limits { timeout: Duration::from_secs(10), max_bytes: 2 << 20 };
/// Of one page that are stored. The channel is asked for no more.
const LONGEST_PAGE: usize = 250;

impl Worker {
    /// Those of one name, or else all. The inner error says why the channel did not give them.
    pub async fn read_templates(
        self,
        tenant: &str,
        of: &Catalogue,
        name: Option<&str>,
    ) -> Result<std::result::Result<(), String>> {
        let (began_at, mut after) = (now(), None);
        for _ in 0..catalogue::MOST_PAGES {
            let answer = self.ask_channel(&of.access, catalogue::list(&of.access, name, after.as_deref())).await;
            let mut found;
            (found, after) = match answer.map(|answer| catalogue::page(&answer)) {
                Ok(Some(page)) => page,
                Ok(None) => return Ok(Err("WhatsApp's answer is not a list of templates".into())),
                Err(refusal) => return Ok(Err(refusal.detail)),
            };
            found.truncate(LONGEST_PAGE);
            templates::save(tenant.to_owned(), of.number_id.clone(), found).await?;
            if after.is_none() {
                break;
            }
        }
        templates::prune(tenant.to_owned(), of.number_id.clone(), name.map(str::to_owned), began_at).await.map(Ok)
    }

    pub async fn ask_channel(
        self,
        access: &ChannelAccess,
        request: std::result::Result<Request, String>,
    ) -> std::result::Result<Value, Refusal> {
        let failed = |detail: String| Refusal { code: None, detail, remedy: Remedy::Fail };
        let response =
            recado_outbound::send(&self.guard(), request.map_err(failed)?, self.within_deadline(LIMITS)).await;
        let response = response.map_err(|error| failed(error.to_string()))?;
        account::answer(response.status().as_u16(), response.body())
            .map_err(|refusal| Refusal { detail: without_token(&refusal.detail, access), ..refusal })
    }
}
