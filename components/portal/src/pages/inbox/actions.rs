//! What staff do to a thread. Each action names the revision that they saw, so none acts on what they have not.

use recado_api::approvals::{Approve, Reject};
use recado_api::messages::{RetryMessage, SendHumanReply};
use recado_api::notes::{CreateNote, DeleteNote};
use recado_api::opt_outs::{CreateOptOut, DeleteOptOut};
use recado_api::scheduled::DeleteScheduled;
use recado_api::threads::*;
use recado_types::Named;
use recado_types::conversation::Attention;
use serde_json::{Value, json};

use super::conversation::{ASKED_OF_STAFF, contact_key, window_has_closed};
use super::filter::Filter;
use crate::api::Problem;
use crate::medium::Medium;
use crate::routes::no_such_page;
use crate::session::Visit;
use crate::view::{redirect, respond};
use crate::{Result, words};

const SOURCE: &str = "HUMAN_PORTAL";
const REASON: &str = "portal";

pub async fn act(v: &Visit, id: &str) -> Result {
    // A form that names no revision has seen nothing.
    let action = Action { v, id, seen: v.form.get("seen_revision").parse().unwrap_or(0) };
    // A button posts one value, which for a colleague is their id.
    let verb = if v.form.get("assignee").is_empty() { v.form.get("do") } else { "assign" };
    match (action.run(verb).await, verb) {
        (done, "read") => done.map(|()| respond(204, "text/plain", "")),
        (Ok(()), "erase") => Ok(redirect("/portal/inbox")),
        (Ok(()), _) => Ok(redirect(&Filter(&v.query).address(id, &[]))),
        (Err(problem), _) => super::render(v, Some(id), Some(problem.in_place()?)).await,
    }
}

/// `said` has the text or the template.
pub async fn reply(v: &Visit, id: &str, seen: u64, mut said: Value) -> Result<()> {
    (said["source"], said["seen_revision"]) = (json!(SOURCE), json!(seen));
    v.api.send::<SendHumanReply>(&[id], &said).await?;
    // The reply has gone, so a flag that stays must not make it look as if it had not.
    Action { v, id, seen }.clear(|reason| reason == Attention::Handoff, None).await.or(Ok(()))
}

struct Action<'a> {
    v: &'a Visit,
    id: &'a str,
    seen: u64,
}

impl Action<'_> {
    async fn run(&self, verb: &str) -> Result<()> {
        let (api, form, ids, seen) = (&self.v.api, &self.v.form, &[self.id], self.seen);
        let (subject, reason) = (form.get("subject"), &json!({"reason": REASON, "seen_revision": seen}));
        match verb {
            "reply" => {
                let sent = reply(self.v, self.id, seen, json!({"text": form.get("text")})).await;
                self.explain_send(
                    sent,
                    self.v
                        .l
                        .t("It was not sent. What you typed is kept.", "No se envió. Lo que escribiste se conserva."),
                )
                .await
            }
            "read" => api.send::<UpdateThread>(ids, &json!({"read": true, "seen_revision": seen})).await.map(drop),
            "assign" | "unassign" => {
                let assignee = (verb == "assign").then(|| form.get("assignee"));
                api.send::<UpdateThread>(ids, &json!({"assignee_id": assignee, "seen_revision": seen})).await.map(drop)
            }
            "note" => api.send::<CreateNote>(ids, &json!({"text": form.get("note")})).await.map(drop),
            "delete_note" => api.get::<DeleteNote>(&[self.id, subject], &[]).await,
            "mute" => api.send::<MuteThread>(ids, reason).await.map(drop),
            "reactivate" => self.reactivate(None).await,
            "reactivate_and_answer" => self.reactivate(Some(true)).await,
            "reactivate_unanswered" => self.reactivate(Some(false)).await,
            "reset" => api.send::<ResetMessages>(ids, reason).await.map(drop),
            "seen" => self.clear(|reason| !ASKED_OF_STAFF.contains(&reason), Some(seen)).await,
            "dismiss" => self.clear(|reason| reason == Attention::Question, Some(seen)).await,
            "answer" => {
                let answer = json!({"text": form.get("answer"), "source": SOURCE, "seen_revision": seen});
                api.send::<AnswerQuestions>(ids, &answer).await.map(drop)
            }
            "approve" | "reject" => self.decide(subject, verb == "approve").await,
            "retry" => {
                let sent = api.get::<RetryMessage>(&[self.id, subject], &[]).await.map(drop);
                self.explain_send(sent, self.v.l.t("It was not sent again.", "No se volvió a enviar.")).await
            }
            "unschedule" => api.get::<DeleteScheduled>(&[subject], &[]).await,
            "opt_out" => {
                api.send::<CreateOptOut>(&[], &json!({"contact": contact_key(&self.thread().await?)})).await.map(drop)
            }
            "opt_in" => api.get::<DeleteOptOut>(&[subject], &[]).await,
            "happened" | "did_not_happen" => {
                api.send::<SettleWrite>(&[self.id, subject], &json!({"happened": verb == "happened"})).await.map(drop)
            }
            "erase" => api.get::<DeleteThread>(ids, &[("seen_revision", &seen.to_string())]).await,
            _ => Err(no_such_page(self.v.l)),
        }
    }

    /// The API refuses a closed window with the same code as a bad text. The composer says that it has closed.
    async fn explain_send(&self, sent: Result<()>, unsent: &str) -> Result<()> {
        match sent {
            Err(problem) if problem.status == 422 && window_has_closed(&self.thread().await?) => {
                Err(Problem::new(422, unsent))
            }
            sent => sent,
        }
    }

    async fn clear(&self, ends: impl Fn(Attention) -> bool, seen: Option<u64>) -> Result<()> {
        let except: Vec<_> = Attention::ALL.iter().filter(|reason| !ends(**reason)).collect();
        let patch = json!({"needs_attention": false, "except": except, "seen_revision": seen});
        self.v.api.send::<UpdateThread>(&[self.id], &patch).await.map(drop)
    }

    /// `answers` is what staff chose for a message that waits, if they were asked.
    async fn reactivate(&self, answers: Option<bool>) -> Result<()> {
        let (l, thread) = (self.v.l, self.seen_thread().await?);
        let obstacle = match answers {
            None if thread.awaits_answer => l.t(
                "The customer is waiting. Press Reactivate again, and choose whether the agent answers.",
                "El cliente espera. Pulsa Reactivar de nuevo y elige si el agente le responde.",
            ),
            Some(true) if !thread.awaits_answer || thread.muted_reason.is_none() => {
                l.t("There is nothing to answer, so nothing was done.", "No hay nada que responder: no se hizo nada.")
            }
            Some(true) if window_has_closed(&thread) => words::window_closed(&l, &Medium::of(&thread)),
            _ => {
                let body = json!({"reason": REASON, "answer_pending": answers, "seen_revision": self.seen});
                return self.v.api.send::<ReactivateThread>(&[self.id], &body).await.map(drop);
            }
        };
        Err(Problem::new(409, obstacle))
    }

    async fn decide(&self, approval: &str, approves: bool) -> Result<()> {
        let (api, seen) = (&self.v.api, self.seen);
        // The revision is this thread's, so it says nothing of another's approval.
        if self.thread().await?.approvals.iter().all(|open| open.id != approval) {
            return Err(Problem::coded(409, "already_decided"));
        }
        match approves {
            true => api.send::<Approve>(&[approval], &json!({"seen_revision": seen})).await.map(drop),
            false => {
                let rejection = json!({"reason": self.v.form.get("reason"), "seen_revision": seen});
                api.send::<Reject>(&[approval], &rejection).await.map(drop)
            }
        }
    }

    async fn thread(&self) -> Result<Thread> {
        self.v.api.get::<GetThread>(&[self.id], &[]).await
    }

    async fn seen_thread(&self) -> Result<Thread> {
        let thread = self.thread().await?;
        if thread.revision == self.seen { Ok(thread) } else { Err(Problem::coded(409, "stale")) }
    }
}
