//! Reading and indexing a document. Nothing here is durable: a job that is dropped comes due again, and starts over.

mod embedding;
mod index;
mod reading;
mod scan;
mod site;

use std::pin::pin;
use std::time::{Duration, Instant};

use futures::channel::oneshot;
use futures::future::{Either, select};
use recado_knowledge::cutting::tidy;
use recado_metered::{Payer, model_key};
use recado_outbound::Guard;
use recado_store_client::documents::Content;
use recado_store_client::indexing::{self, Batch, Failure, IndexJob, Indexed, Summary};
use recado_types::common::StoreError;
use recado_types::library::DocumentSource;
use recado_web::share::Pool;
use recado_web::variables::{self, TurnMode};
use recado_web::{log, sleep, spawn};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::parts::{self, Writer};

/// Content up to this size waits for no other.
pub const SMALL: usize = 64 << 10;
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
        let IndexJob { title, upload, text, embedding, .. } = self.claimed;
        let size = upload.or(*text).map_or(0, |content| content.size as usize);
        let room = if size > SMALL { CONTENTS.reserve(self.payer.tenant, size, Duration::MAX).await } else { None };
        let (markdown, warnings) = self.read().await?;
        let content = Sha256::new().chain_update(title).chain_update("\n").chain_update(&markdown);
        let digest = |model: &Option<String>| {
            hex::encode(content.clone().chain_update(model.as_deref().unwrap_or_default()).finalize())
        };
        let model = embedding.as_ref().map(model_key);
        if self.claimed.digest == Some(digest(&model)) {
            return Ok(Indexed { summary: None, warnings });
        }
        let (passages, terms) = self.index(&markdown).await?;
        // The rest waits for a model, and holds little.
        drop((markdown, room));
        let cause = match embedding {
            Some(choice) => self.embed(choice, passages).await?,
            None => None,
        };
        let embedded_by = model.filter(|_| cause.is_none());
        let unembedded = cause.map(|cause| format!("It is searched by its words alone, since {cause}"));
        let summary = Summary { digest: digest(&embedded_by), passages, terms, embedded_by, unembedded };
        Ok(Indexed { summary: Some(summary), warnings })
    }

    /// With its warnings, unless it is the text in use.
    async fn read(&self) -> Result<(String, Option<Vec<String>>)> {
        let IndexJob { source, upload, text, .. } = self.claimed;
        let read = match (source, *upload) {
            (DocumentSource::Site(site), _) => self.read_site(site).await?,
            (DocumentSource::File(name), Some(upload)) => self.read_file(name, self.bytes_of(upload).await?).await?,
            (_, Some(upload)) => Text { markdown: self.text_of(upload).await?, warnings: Vec::new() },
            (_, None) => {
                let text = text.ok_or_else(|| Stop::refused("Its content is missing. Send it again."))?;
                return Ok((self.text_of(text).await?, None));
            }
        };
        Ok((tidy(&read.markdown), Some(read.warnings)))
    }

    async fn bytes_of(&self, content: Content) -> Result<Vec<u8>> {
        let bytes = parts::read(self.payer.tenant, content, usize::MAX).await?;
        bytes.ok_or_else(|| Stop::for_now("Its content was replaced meanwhile."))
    }

    async fn text_of(&self, content: Content) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes_of(content).await?).into_owned())
    }
}
