//! Transcribes a voice note.

use std::time::Duration;

use recado_models::FailureKind;
use recado_models::transcription::{self, Transcript};
use recado_outbound::{Limits, SendError};
use recado_store_client::turns::{self, VoiceJob};
use recado_types::common::NanoUsd;
use recado_types::leasing::{Reservation, Transcription};
use recado_web::{log, now};
use serde_json::json;

use crate::media::ANY_FILE;
use crate::{Result, Worker, retry_while_busy, screen};

/// Long enough for a Whisper server with no GPU.
const TRANSCRIPTION: Limits = Limits { timeout: Duration::from_secs(90), max_bytes: 1 << 20 };
const TRIES: i64 = 3;

struct Unheard {
    cause: String,
    /// What the vendor billed, or may have, all the same.
    cost: NanoUsd,
}

impl From<String> for Unheard {
    fn from(cause: String) -> Self {
        Self { cause, cost: 0 }
    }
}

impl Worker {
    pub(crate) async fn transcribe(self, tenant: &str, job: VoiceJob) -> Result<()> {
        let (heard, cost) = match self.listen(tenant, &job).await {
            // What was taken for silence is screened too, since a mistake there must not hide an emergency.
            Ok(Transcript { text, filler, cost }) if text.is_empty() => {
                (Some(screen(tenant, filler).await).filter(|heard| heard.urgency.is_some()), cost)
            }
            Ok(Transcript { text, cost, .. }) => (Some(screen(tenant, text).await), cost),
            Err(Unheard { cause, cost }) => {
                let fields = json!({ "request_id": self.request_id, "thread_id": job.lease.thread_id, "cause": cause });
                log::warn("transcription.failed", fields);
                (None, cost)
            }
        };
        let transcription = Transcription { entry_id: job.entry_id, heard, cost };
        retry_while_busy(async || {
            turns::finish_transcription(tenant.to_owned(), job.lease.clone(), transcription.clone()).await
        })
        .await
    }

    /// The money reserved covers one billed call, so only a call that cost nothing is made again.
    async fn listen(self, tenant: &str, job: &VoiceJob) -> std::result::Result<Transcript, Unheard> {
        let (provider, model) = (job.model.provider.as_ref().map_err(String::clone)?, &job.model.model);
        let (mut files, _room) = self.download(tenant, &job.access, &[&job.media_id], &ANY_FILE).await;
        let audio = files.pop().ok_or_else(|| "the audio could not be fetched".to_owned())?;
        let (size, guard) = (audio.bytes.len(), self.model_guard(provider.platform_managed));
        self.reserve(tenant, job, transcription::worst_case(provider, model, size)).await?;
        let mut cause = "there was no time left".to_owned();
        for attempt in 0..TRIES {
            if !self.sleep_until(now() + attempt * 1000).await {
                break;
            }
            let request = transcription::request(provider, model, &audio.bytes, &audio.mime, job.language)?;
            let response = match recado_outbound::send(&guard, request, self.within_deadline(TRANSCRIPTION)).await {
                Ok(response) => response,
                Err(error @ (SendError::TimedOut | SendError::TooLarge { .. })) => {
                    let cost = transcription::usual_cost(provider, model, size);
                    return Err(Unheard { cause: error.to_string(), cost });
                }
                Err(error @ SendError::Refused(_)) => return Err(error.to_string().into()),
                Err(error) => {
                    cause = error.to_string();
                    continue;
                }
            };
            let failure = match transcription::answer(provider, model, &response, size) {
                Ok(transcript) => return Ok(transcript),
                Err(failure) => failure,
            };
            // The vendor's own words stay out of the log, since they may quote the customer's.
            cause = format!("the model answered {} ({:?})", response.status(), failure.kind);
            let cost = transcription::failure_cost(provider, model, &failure, size);
            if failure.kind != FailureKind::Outage || cost > 0 {
                return Err(Unheard { cause, cost });
            }
        }
        Err(cause.into())
    }

    async fn reserve(self, tenant: &str, job: &VoiceJob, amount: NanoUsd) -> std::result::Result<(), String> {
        loop {
            match turns::reserve_transcription(tenant.to_owned(), job.lease.clone(), amount).await {
                Ok(Reservation::Granted) => return Ok(()),
                Ok(Reservation::Wait) if self.sleep_until(now() + 1000).await => {}
                Ok(_) => return Err("the budget cannot take it".into()),
                Err(error) => return Err(format!("{error:?}")),
            }
        }
    }
}
