//! Rollouts, `recado promote` and `recado rollback`.

use futures::{StreamExt, stream};
use sha2::{Digest, Sha256};

use super::*;

/// With v2 bound, and an edit that will be v3.
async fn with_an_edit() -> (Clinic, Desk) {
    let clinic = Clinic::open().await;
    clinic.model.thinks(|prompt| says(if prompt.system.contains("candidate") { "nueva" } else { "vieja" }));
    let desk = Desk::exported(&clinic).await;
    desk.apply("").await;
    desk.write("prompts/reception.md", "You are the candidate.");
    (clinic, desk)
}

/// Which of these contacts the candidate answers.
async fn on_candidate(clinic: &Clinic, contacts: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let asks = async |contact| {
        let reply = clinic.chat(&format!("+3460000{contact:04}"), "Hola").await;
        (reply["replies"] == json!(["nueva"])).then_some(contact)
    };
    stream::iter(contacts).map(asks).buffered(4).collect::<Vec<_>>().await.into_iter().flatten().collect()
}

/// The rule whose share of 2,000 contacts `recado-config` tests. A binding's id is random, so a share counted here
/// would now and then fall out of any range.
fn by_the_rule(clinic: &Clinic, percent: u32) -> Vec<u32> {
    let bucket = |contact: &u32| {
        let digest = Sha256::digest(format!("{}/3460000{contact:04}", clinic.binding_id));
        digest.iter().fold(0, |rest, byte| (rest * 256 + u32::from(*byte)) % 100)
    };
    (0..60).filter(|contact| bucket(contact) < percent).collect()
}

#[tokio::test]
async fn a_rollout_keeps_its_contacts_as_it_grows_and_is_compared_by_version() {
    let (clinic, desk) = with_an_edit().await;
    desk.run("apply --rollout 30").await.ok().says("v3 to 30% of contacts");
    let first = on_candidate(&clinic, 0..60).await;
    assert_eq!(first, by_the_rule(&clinic, 30));
    let outcomes = desk.json("rollout").await[0]["outcomes"].take();
    let conversations = |at: usize| (outcomes[at]["version"].number(), outcomes[at]["usage"]["conversations"].number());
    assert_eq!([conversations(0), conversations(1)], [(2.0, 60.0 - first.len() as f64), (3.0, first.len() as f64)]);

    desk.run("apply").await.ok().says("Nothing to change").says("recado promote");
    desk.run("rollout --percent 80").await.ok().says("v2 to 20% of contacts, and v3 to 80%").says("HANDOFFS");
    let second = on_candidate(&clinic, 0..60).await;
    assert_eq!(second, by_the_rule(&clinic, 80));
    assert!(first.iter().all(|contact| second.contains(contact)));
}

#[tokio::test]
async fn promote_and_rollback_move_every_contact() {
    let (clinic, desk) = with_an_edit().await;
    let candidates = async || on_candidate(&clinic, 0..8).await.len();
    desk.run("promote").await.exits(2).says("no rollout is under way");
    assert_eq!(desk.apply("--stage").await, ["create version Reception v3"]);
    assert_eq!(candidates().await, 0);

    desk.run("rollout --version 3 --percent 90").await.ok();
    desk.run("rollback").await.ok().says("serves v2 to every contact");
    assert_eq!(candidates().await, 0);
    desk.run("rollout --version v3 --percent 10").await.ok();
    desk.run("promote").await.ok().says("serves v3 to every contact");
    assert_eq!(candidates().await, 8);
    desk.run("rollback").await.ok();
    desk.run("rollback").await.exits(2).says("already rolled back from v3 to v2");
    desk.run("promote --version 3").await.ok();
    desk.run("rollback --version 1").await.ok().says("serves v1 to every contact");
    desk.run("rollback").await.exits(2).says("already rolled back from v3 to v1");
    assert_eq!(candidates().await, 0);
}
