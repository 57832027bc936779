//! Drives turns, sends, alerts and event deliveries: the HTTP, storage and clock around the agent and the rules.
//!
//! Nothing here is durable. Every job is recorded in the store before it starts, so a job that is dropped, by a crash
//! or by a store error, comes due again and its timer takes it up.

mod actions;
mod alerts;
mod calls;
mod clock;
mod event_webhooks;
mod files;
mod media;
mod push;
mod scheduled;
mod sender;
mod templates;
mod timers;
mod turn;
mod voice;

use std::time::Duration;

pub use calls::{Heard, Line};
pub use clock::keep_clock;
pub use files::{LARGEST_FILE, Opened};
use recado_config::mask::MASK;
use recado_guardrails::consent::{self, Wish};
use recado_outbound::{Guard, Limits};
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::Consent;
use recado_types::incoming::Screening;
use recado_types::plan::ChannelAccess;
use recado_web::variables::{self, TurnMode};
use recado_web::{Problem, RequestId, log, now, share};
use serde_json::json;

/// How long a request may spend on turns when its host stops work at the response.
const INLINE_MS: Timestamp = 20_000;
/// Nobody waits for the tick.
const INLINE_TICK_MS: Timestamp = 25_000;
/// By then its sends are over too. Such hosts cut a request off at 30 s.
const INLINE_END_MS: Timestamp = 29_000;
/// With less time left, a job is left to a later request.
const USUAL_JOB: Duration = Duration::from_secs(10);
/// A longer wait is left to the tick, so that it does not keep an instance alive.
const LONGEST_SLEEP_MS: Timestamp = 65_000;

type Result<T> = std::result::Result<T, StoreError>;

/// What all the work that one request starts has in common.
#[derive(Clone, Copy)]
pub struct Worker {
    request_id: RequestId,
    allow_private_hosts: &'static str,
    /// Both are set in inline mode.
    deadline: Option<Timestamp>,
    end: Option<Timestamp>,
}

impl Worker {
    pub async fn new(request_id: RequestId) -> std::result::Result<Self, Problem> {
        Self::with_time(request_id, INLINE_MS).await
    }

    pub async fn for_tick(request_id: RequestId) -> std::result::Result<Self, Problem> {
        Self::with_time(request_id, INLINE_TICK_MS).await
    }

    async fn with_time(request_id: RequestId, inline_ms: Timestamp) -> std::result::Result<Self, Problem> {
        let began = (variables::turn_mode().await? == TurnMode::Inline).then(|| request_id.made_at());
        let [deadline, end] = [inline_ms, INLINE_END_MS].map(|ms| began.map(|began| began + ms));
        Ok(Self { request_id, allow_private_hosts: variables::allow_private_hosts().await?, deadline, end })
    }

    pub fn has_time_for_a_job(self) -> bool {
        time_until(self.deadline) > USUAL_JOB
    }

    pub fn is_inline(self) -> bool {
        self.deadline.is_some()
    }

    /// Runs `work` after the response, or before it in inline mode.
    pub async fn launch(self, work: impl Future<Output = ()> + 'static) {
        if self.is_inline() {
            work.await;
        } else {
            recado_web::spawn(work).await;
        }
    }

    fn within_deadline(self, limits: Limits) -> Limits {
        Limits { timeout: limits.timeout.min(time_until(self.deadline)), ..limits }
    }

    fn log_dropped(self, job: &str, thread_id: &str, outcome: Result<()>) {
        if let Err(error) = outcome {
            let (thread_id, cause) = (Some(thread_id).filter(|id| !id.is_empty()), format!("{error:?}"));
            let fields = json!({ "request_id": self.request_id, "job": job, "thread_id": thread_id, "cause": cause });
            log::error("job.dropped", fields);
        }
    }

    fn guard(self) -> Guard {
        Guard::new(self.allow_private_hosts)
    }

    fn model_guard(self, platform_managed: bool) -> Guard {
        if platform_managed { Guard::unrestricted() } else { self.guard() }
    }

    /// False, at once, if that is too long to wait.
    pub async fn sleep_until(self, at: Timestamp) -> bool {
        let wait = at - now();
        if wait > LONGEST_SLEEP_MS || self.deadline.is_some_and(|deadline| at >= deadline) {
            return false;
        }
        if wait > 0 {
            spin_sdk::time::sleep(Duration::from_millis(wait.unsigned_abs())).await;
        }
        true
    }
}

fn time_until(deadline: Option<Timestamp>) -> Duration {
    deadline.map_or(Duration::MAX, |deadline| Duration::from_millis((deadline - now()).max(1).unsigned_abs()))
}

/// Runs the built-in detectors on a person's own words.
pub async fn screen(tenant: &str, words: String) -> Screening {
    if words.is_empty() {
        return Screening { words, urgency: None, language: None, consent: None };
    }
    let detect = async || {
        let urgency = recado_guardrails::urgency::screen(&words).map(|category| category.name().to_owned());
        let consent =
            consent::read(&words).map(|asked| Consent { stops: asked.wish == Wish::Stop, is_all: asked.is_all });
        (urgency, recado_guardrails::language::detect(&words), consent)
    };
    let (urgency, language, consent) = share::compute(tenant, detect).await;
    Screening { words, urgency, language, consent }
}

/// A channel's error can quote the token that it was sent.
fn without_token(text: &str, access: &ChannelAccess) -> String {
    text.replace(&access.access_token, MASK)
}

/// For a result that exists nowhere else, such as a write's: a busy database gets a few more chances to take it.
async fn retry_while_busy<T>(save: impl AsyncFn() -> Result<T>) -> Result<T> {
    for _ in 0..3 {
        match save().await {
            Err(StoreError::Unavailable(_)) => spin_sdk::time::sleep(Duration::from_millis(500)).await,
            outcome => return outcome,
        }
    }
    save().await
}
