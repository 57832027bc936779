//! Answers a caller who is waiting: runs the turn, and passes on its words as each is committed.
//!
//! The words are read from the transcript, so a repeated request hears them too, on any replica.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::channel::oneshot;
use futures::future::{Either, join, select};
use recado_channels::Kind;
use recado_channels::call::{Answer, Next};
use recado_store_client::visits::{self, View};
use recado_types::common::Language;
use recado_types::conversation::Contact;
use recado_web::{sleep, spawn};

use crate::{Result, Worker};

/// How often to look for what another request's worker has said.
const POLL: Duration = Duration::from_millis(100);
/// How often to ask for a turn that had no slot, or whose worker may have died.
const CLAIM_EVERY: Duration = Duration::from_secs(1);

// By request, since only a request's own worker can wake it.
thread_local!(static WAITING: RefCell<BTreeMap<String, UnboundedSender<()>>> = RefCell::default());

#[derive(Clone)]
pub struct Line {
    pub tenant: String,
    pub kind: Kind,
    pub channel_id: String,
    pub contact: Contact,
    /// The caller is still there when a request ends. Otherwise they have broken in or hung up.
    pub holds_on: bool,
}

pub enum Heard {
    /// There may be none, and more are coming. With the answer so far, and the caller's language.
    Words(Vec<String>, Answer, Option<Language>),
    /// `None` if the store failed.
    End(Option<Next>),
}

impl Line {
    async fn read(&self, after: u64) -> Result<View> {
        let Self { tenant, kind, channel_id, contact, .. } = self.clone();
        visits::read(tenant, kind.name().into(), channel_id, contact, Some(after)).await
    }
}

impl Worker {
    /// The turn goes on if the receiver is dropped, but starts no write unless the line holds on.
    pub async fn attend(self, line: Line, thread_id: String, answer: Answer) -> UnboundedReceiver<Heard> {
        let ((heard, receiver), (nudge, nudges), (listening, mut stopped)) =
            (unbounded(), unbounded(), oneshot::channel::<()>());
        WAITING.with_borrow_mut(|waiting| waiting.insert(self.request_id.to_string(), nudge));
        _ = heard.unbounded_send(Heard::Words(Vec::new(), answer, None));
        spawn(async move {
            let work = async {
                loop {
                    self.work(&line.tenant, &thread_id, 0).await;
                    self.nudge_caller();
                    if let Either::Left(_) = select(&mut stopped, pin!(sleep(CLAIM_EVERY))).await {
                        break;
                    }
                }
            };
            let listen = async {
                let next = listen(&line, &thread_id, answer, nudges, &heard).await;
                drop(listening);
                let next = next.map_err(|error| self.log_dropped("call", &thread_id, Err(error))).ok();
                // A host that stops work at the response must not get its end sooner.
                if !self.is_inline() {
                    _ = heard.unbounded_send(Heard::End(next));
                }
                next
            };
            _ = heard.unbounded_send(Heard::End(join(work, listen).await.1));
            WAITING.with_borrow_mut(|waiting| waiting.remove(&self.request_id.to_string()));
        })
        .await;
        receiver
    }

    /// For a caller who has heard part of the answer. `None` if the store failed.
    pub async fn attend_again(self, line: Line, answer: Answer) -> Option<UnboundedReceiver<Heard>> {
        let view = line.read(answer.seq).await.map_err(|error| self.log_dropped("call", "", Err(error))).ok()?;
        Some(self.attend(line, view.thread_id, answer).await)
    }

    pub(crate) fn nudge_caller(self) {
        WAITING
            .with_borrow(|waiting| _ = waiting.get(&self.request_id.to_string()).map(|nudge| nudge.unbounded_send(())));
    }
}

async fn listen(
    line: &Line,
    thread_id: &str,
    mut answer: Answer,
    mut nudges: UnboundedReceiver<()>,
    heard: &UnboundedSender<Heard>,
) -> Result<Next> {
    let mut has_broken_silence = false;
    loop {
        if !has_broken_silence {
            select(nudges.next(), pin!(sleep(POLL))).await;
        }
        let view = line.read(answer.seq).await?;
        let words = answer.take(&view.entries);
        let is_dropped = heard.unbounded_send(Heard::Words(words, answer, view.language)).is_err();
        match () {
            () if is_dropped && view.busy && !line.holds_on => {
                return visits::leave(line.tenant.clone(), thread_id.to_owned(), answer.asked_seq)
                    .await
                    .map(|()| Next::Listen);
            }
            () if is_dropped || answer.is_overtaken => return Ok(Next::Listen),
            () if view.busy && !answer.has_reply && !has_broken_silence => {}
            () if !answer.has_reply && !std::mem::replace(&mut has_broken_silence, true) => {
                visits::break_silence(line.tenant.clone(), thread_id.to_owned(), view.last_seq).await?;
            }
            () if view.transfers => return Ok(Next::Transfer),
            () => return Ok(if answer.hangs_up { Next::HangUp } else { Next::Listen }),
        }
    }
}
