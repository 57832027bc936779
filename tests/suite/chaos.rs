//! Many contacts, redeliveries and `kill -9`s at once.
//!
//! The full run: `RECADO_CHAOS=full cargo test -p recado-tests chaos -- --nocapture`.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use futures::{StreamExt, stream};
use recado_tests::*;

use crate::script::*;

pub const MESSAGES_EACH: usize = 5;
const CONTACTS_AT_ONCE: usize = 20;

/// The tags of customers' messages, such as `zq007x2`, in a text.
fn tags(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.starts_with("zq")).map(String::from).collect()
}

/// Books once for each message that asks, as far as its history shows, then names the messages that it is answering.
pub fn receptionist(prompt: &Prompt) -> Reply {
    let replied = |said: &Said| matches!(said, Said::Assistant { text, .. } if text.starts_with("Eco"));
    let unanswered = &prompt.messages[prompt.messages.iter().rposition(replied).map_or(0, |at| at + 1)..];
    let written = unanswered.iter().filter(|said| matches!(said, Said::User(_)));
    let tags: Vec<String> = written.flat_map(|said| tags(said.text())).collect();
    let history = prompt.body.to_string();
    let mut wanted = tags.iter().filter(|tag| tag.ends_with(['1', '3'])).map(|tag| tag.replace("zq", "bk"));
    match wanted.find(|reason| !history.contains(reason)) {
        Some(reason) => calls("book_visit", json!({"start": TUESDAY, "reason": reason})),
        None => says(&format!("Eco {}", tags.join(" "))),
    }
}

/// Posts until the answer is 200, as Meta does.
async fn deliver(clinic: &Clinic, body: &Value) {
    let accepted = async || Response::attempt(clinic.webhook_request(body)).await.is_ok_and(|got| got.status == 200);
    until("a webhook to be acknowledged", accepted).await
}

fn tag(contact: usize, message: usize) -> String {
    format!("zq{contact:03}x{message}")
}

/// Each customer writes a few messages, and `acknowledged` counts them.
pub async fn converse(customers: &[Customer<'_>], acknowledged: &Cell<usize>, deliver: impl AsyncFn(&Value)) {
    let traffic = stream::iter(customers.iter().enumerate()).for_each_concurrent(CONTACTS_AT_ONCE, async |(n, who)| {
        let mut bodies = Vec::new();
        for message in 0..MESSAGES_EACH {
            bodies.push(who.text_message(&tag(n, message)));
            deliver(&bodies[message]).await;
            acknowledged.set(acknowledged.get() + 1);
            // One in five comes again, at once or after later messages.
            if message == (n % MESSAGES_EACH).max(n % 3) {
                deliver(&bodies[n % MESSAGES_EACH]).await;
            }
            // Uneven pauses put messages before, inside and after the turn of the one before.
            tokio::time::sleep(Duration::from_millis(((n * 131 + message * 277) % 600) as u64)).await;
        }
    });
    traffic.await
}

/// Nothing that [`converse`] sent to a [`receptionist`] was lost, repeated or reordered.
pub async fn assert_guarantees(clinic: &Clinic, customers: &[Customer<'_>], disruptions: &str) {
    let (contacts, total) = (customers.len(), customers.len() * MESSAGES_EACH);
    let mut answered_in_all = 0;
    for (n, customer) in customers.iter().enumerate() {
        let written: Vec<String> = (0..MESSAGES_EACH).map(|message| tag(n, message)).collect();
        let answered = tags(&customer.replies_once_idle().await.join(" "));
        assert_eq!(column(&customer.entries("CUSTOMER").await, "text"), written);
        assert!(answered.is_sorted_by(|a, b| a < b), "answered twice or out of order: {answered:?}");
        assert!(answered.iter().all(|tag| written.contains(tag)), "another's reply: {answered:?}");
        if answered != written {
            let what = format!("a flag on the thread whose answers were only {answered:?}");
            until(&what, async || customer.thread().await["needs_attention"] == true).await;
        }
        answered_in_all += answered.len();
    }
    let (sent, bookings) = (clinic.cloud.sent(), clinic.erp.requests());
    let entries: HashSet<&str> = sent.iter().map(|sent| sent.body["biz_opaque_callback_data"].text()).collect();
    assert_eq!(entries.len(), sent.len(), "a reply was sent twice");
    let reasons: HashSet<String> = bookings.iter().map(|booking| booking.json()["reason"].to_string()).collect();
    assert_eq!(reasons.len(), bookings.len(), "a write was repeated");
    // Flagging everything would satisfy the rest.
    assert!(answered_in_all * 2 > total && bookings.len() > contacts);
    println!(
        "{total} messages, {contacts} redelivered, {disruptions}: {answered_in_all} answered in {} replies and the rest \
         flagged; {} writes",
        sent.len(),
        bookings.len()
    );
    let mut flags = BTreeMap::<String, usize>::new();
    for reason in clinic.threads().await.iter().filter_map(|thread| thread["attention_reason"].as_str()) {
        *flags.entry(reason.into()).or_default() += 1;
    }
    println!("flagged threads: {flags:?}");
}

#[tokio::test]
async fn through_crashes_and_redeliveries_nothing_is_lost_repeated_or_reordered() {
    let (contacts, kills) =
        if std::env::var("RECADO_CHAOS").is_ok_and(|size| size == "full") { (200, 10) } else { (20, 2) };
    let clinic = Clinic::with().server(Server::private().await).open().await;
    clinic.model.thinks(receptionist);
    let customers = crowd(&clinic, contacts);
    let (total, acknowledged) = (contacts * MESSAGES_EACH, Cell::new(0));

    let traffic = converse(&customers, &acknowledged, async |body| deliver(&clinic, body).await);
    let crashes = async {
        for kill in 1..=kills {
            until("more traffic", async || acknowledged.get() >= total * kill / (kills + 1)).await;
            clinic.server.restart().await;
        }
    };
    tokio::join!(traffic, crashes);

    assert_guarantees(&clinic, &customers, &format!("{kills} kills")).await;
}
