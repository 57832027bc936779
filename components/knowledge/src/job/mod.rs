//! Reading and indexing a document. Nothing here is durable: a job that is dropped comes due again, and starts over.

mod index;
mod reading;
mod scan;
mod site;

use std::pin::pin;
use std::time::{Duration, Instant};

use futures::channel::oneshot;
use futures::future::{Either, select};
use recado_knowledge::cutting::tidy;
use recado_metered::Payer;
use recado_outbound::Guard;
use recado_store_client::indexing::{self, Batch, Failure, IndexJob, Indexed};
use recado_types::common::StoreError;
use recado_types::library::DocumentSource;
use recado_web::share::Pool;
use recado_web::variables::{self, TurnMode};
use recado_web::{log, sleep, spawn};
use serde_json::json;

use crate::parts::{self, Writer};

/// A third of the lease.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// How long a request waits for its small text, which may have to be embedded.
const SHORT_WAIT: Duration = Duration::from_secs(2);
/// Where work ends with the response, no further document is begun after this.
const INLINE_TIME: Duration = Duration::from_secs(5);
/// There, a job goes on crawling or embedding for this long, and then makes do with what it has.
const INLINE_JOB: Duration = Duration::from_secs(12);
/// Of the content of the jobs under way. A job needs several times as much.
const CONTENTS: Pool = Pool { name: "documents", total: 32 << 20, share: 8 << 20 };

/// Why a job ended early.
enum Stop {
    Failed(Failure),
    Store(StoreError),
}

type Result<T> = std::result::Result<T, Stop>;

impl Stop {
    fn refused(cause: impl Into<String>) -> Self {
        Self::Failed(Failure { cause: cause.into(), is_transient: false })
    }

    fn for_now(cause: impl Into<String>) -> Self {
        Self::Failed(Failure { cause: cause.into(), is_transient: true })
    }
}

impl From<StoreError> for Stop {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

/// A document's text, and what its owner should know of how it was read.
#[derive(Default)]
struct Text {
    markdown: String,
    warnings: Vec<String>,
}

struct Job<'a> {
    claimed: &'a IndexJob,
    payer: Payer<'a>,
    writer: Writer<'a>,
    deadline: Option<Instant>,
}

/// Takes up the tenant's documents that are due, or only the small one named, which it briefly waits for.
pub async fn start(tenant: String, only: Option<String>) -> recado_web::Result<()> {
    let (guard, is_inline) = (variables::address_guard().await?, variables::turn_mode().await? == TurnMode::Inline);
    let (is_awaited, (done, ended)) = (only.is_some(), oneshot::channel::<()>());
    let work = async move {
        let (_done, began) = (done, Instant::now());
        while !is_inline || began.elapsed() < INLINE_TIME {
            match take_one(&tenant, only.clone(), &guard, is_inline).await {
                Ok(true) if only.is_none() => {}
                Err(StoreError::Conflict(_)) if only.is_none() => {}
                Ok(_) | Err(StoreError::Conflict(_)) => break,
                Err(error) => {
                    return log::error(
                        "job.dropped",
                        json!({ "job": "index", "tenant_id": tenant, "cause": format!("{error:?}") }),
                    );
                }
            }
        }
    };
    if is_inline {
        work.await;
    } else {
        spawn(work).await;
        if is_awaited {
            select(ended, pin!(sleep(SHORT_WAIT))).await;
        }
    }
    Ok(())
}

/// False if none was due.
async fn take_one(
    tenant: &str,
    only: Option<String>,
    guard: &Guard,
    is_inline: bool,
) -> std::result::Result<bool, StoreError> {
    let Some(claimed) = indexing::claim(tenant.to_owned(), only).await? else { return Ok(false) };
    let job = Job {
        claimed: &claimed,
        payer: Payer { tenant, guard },
        writer: Writer { tenant, edition: claimed.edition },
        deadline: is_inline.then(|| Instant::now() + INLINE_JOB),
    };
    let mut work = Box::pin(job.run());
    let outcome = loop {
        match select(work.as_mut(), pin!(sleep(HEARTBEAT))).await {
            Either::Left((outcome, _)) => break outcome,
            // A lease that is lost shows at the job's next write. Until then a paid call is left to end.
            Either::Right(_) => _ = job.writer.write(Batch::Nothing, None).await,
        }
    };
    let outcome = match outcome {
        Ok(indexed) => Ok(indexed),
        Err(Stop::Failed(failure)) => Err(failure),
        Err(Stop::Store(error)) => return Err(error),
    };
    indexing::finish(tenant.to_owned(), claimed.id.clone(), claimed.edition, outcome).await.map(|()| true)
}

impl Job<'_> {
    fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    async fn run(&self) -> Result<Indexed> {
        let IndexJob { source, upload, text, .. } = self.claimed;
        let size = upload.or(*text).map_or(0, |content| content.size as usize);
        let _room = CONTENTS.reserve(self.payer.tenant, size, Duration::MAX).await;
        let (Text { markdown, warnings }, is_new) = match (source, upload.or(*text)) {
            (DocumentSource::Site(site), _) => (self.read_site(site).await?, true),
            (_, None) => return Err(Stop::refused("Its content is missing. Send it again.")),
            (_, Some(content)) => {
                let bytes = parts::read(self.payer.tenant, content, usize::MAX).await?;
                let bytes = bytes.ok_or_else(|| Stop::for_now("Its content was replaced meanwhile."))?;
                let text = match source {
                    DocumentSource::File(name) if upload.is_some() => self.read_file(name, bytes).await?,
                    _ => Text { markdown: String::from_utf8_lossy(&bytes).into_owned(), warnings: Vec::new() },
                };
                (text, upload.is_some())
            }
        };
        let markdown = tidy(&{ markdown });
        Ok(Indexed { summary: self.index(&markdown).await?, warnings: is_new.then_some(warnings) })
    }
}
