//! The desk is a client's receptionist, and the prompt, `reglas` and costs are the agency's.

use std::collections::BTreeSet;

use recado_tests::*;

use super::Door;
use super::callers::{Caller, Need, Role, Standing, new_key, sign_in};
use super::portal::targets;
use super::portal_routes::Page;
use crate::api::routes::{Records, Route};
use crate::people::join;
use crate::script::{GREETING, NOTHING, greeting, issue_key};

const RULE: &str = "Nunca menciones a la competencia";
const THE_DESKS: Need = Need::AtLeast(Role::Desk);

#[tokio::test]
async fn nothing_that_the_desk_or_an_inbox_key_gets_holds_the_prompt_reglas_or_a_cost() {
    let records = with_reglas().await;
    let (clinic, server) = (&records.clinic, &records.clinic.server);
    let inbox_key = new_key(clinic, "inbox").await;
    let builder =
        Caller::new(server, "a builder", Standing::User(Role::Builder), &join(clinic, "builder").await.token).await;
    let desk = Caller::new(server, "the desk", Standing::User(Role::Desk), &join(clinic, "desk").await.token).await;
    let session = sign_in(server, &inbox_key).await;
    let session = Caller::new(server, "an inbox key's session", Standing::KeySession(Role::Desk), &session).await;
    let key = Caller::new(server, "an inbox key", Standing::Key(Role::Desk), &inbox_key).await;
    let mut routes = Route::all(server).await;
    routes.retain(|route| route.need() == THE_DESKS);
    // Other actions on a thread end its approvals and questions.
    routes.sort_by_key(|route| {
        (route.method == "DELETE", !route.is_read(), !matches!(&*route.name, "AnswerQuestions" | "Approve"))
    });
    let reads = routes.iter().filter(|route| route.is_read()).count();

    // The same places show all three to a builder, so they are there to be found.
    for shown in [in_the_portal(&records, &builder).await, in_the_api(&records, &builder, &routes[..reads]).await] {
        let kinds = BTreeSet::from_iter(shown.iter().map(|(kind, _)| *kind));
        assert_eq!(kinds, ["a cost", "reglas", "the prompt"].into());
    }
    for caller in [&desk, &session] {
        assert_eq!(in_the_portal(&records, caller).await, [], "{}", caller.name);
    }
    for routes in [&routes[..reads], &routes[reads..]] {
        for caller in [&desk, &key, &session] {
            assert_eq!(in_the_api(&records, caller, routes).await, [], "{}", caller.name);
        }
    }
}

#[tokio::test]
async fn the_desk_is_not_given_the_answer_that_was_kept_for_a_builders_retry() {
    let clinic = greeting(Clinic::with()).await;
    clinic.ana().asks("Hola").await;
    let path = format!("{}/mute", clinic.ana().thread_path().await);
    let mute = async |api: &Api| api.with_header("idempotency-key", "mute-1").post(&path, json!({})).await;

    assert_eq!(secrets(&mute(&clinic.api).await), ["a cost"]);
    assert_eq!(secrets(&mute(&issue_key(&clinic, "inbox").await.1).await), NOTHING);
}

/// Each of the two threads has a run that was given `reglas`.
async fn with_reglas() -> Records {
    let mut records = Records::create().await;
    let clinic = &records.clinic;
    clinic.api.patch(&clinic.binding_path(), json!({"reglas": {"trato": RULE}})).await.expect(200);
    clinic.model.always(says(GREETING));
    clinic.ana().asks("Hola").await;
    records.ids["runs"] = clinic.chat("ana", "Hola").await["run"]["id"].take();
    records
}

/// What was found, and where.
async fn in_the_api(records: &Records, caller: &Caller, routes: &[Route]) -> Vec<(&'static str, String)> {
    let mut found = Vec::new();
    for route in routes {
        let answer = route.call(&caller.api(&records.clinic.server), &records.fill(route), &records.body(route)).await;
        // What can be done once has been done by the time of the second caller.
        assert!(answer.status == 200 || !route.is_read() && answer.status < 500, "{route}: {answer:?}");
        found.extend(secrets(&answer).into_iter().map(|kind| (kind, route.to_string())));
    }
    found
}

/// The desk's pages, all of those that they link to, and what the inbox polls for.
async fn in_the_portal(records: &Records, caller: &Caller) -> Vec<(&'static str, String)> {
    let mut pages = Page::all();
    pages.retain(|page| page.is_read() && page.need() == THE_DESKS);
    let mut due: Vec<_> = pages.iter().map(|page| page.fill(records)).collect();
    due.push(format!("/portal/inbox/{}?live=1", records.ids["agent-threads"].text()));
    let (mut seen, mut found) = (BTreeSet::from_iter(due.clone()), Vec::new());
    while let Some(address) = due.pop() {
        let page = caller.browser(&records.clinic.server).get(&address).await;
        assert!(matches!(page.status, 200 | 303), "{page:?}");
        found.extend(secrets(&page).into_iter().map(|kind| (kind, address.clone())));
        for (posted, link) in targets(&page.text) {
            let path = link.split('?').next().unwrap();
            if pages.iter().any(|page| page.serves(posted, path)) && seen.insert(path.to_owned()) {
                due.push(link);
            }
        }
    }
    found
}

fn secrets(answer: &Response) -> Vec<&'static str> {
    let has_dollars = answer.text.split('$').skip(1).any(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
    let held = [
        ("the prompt", answer.text.contains(SYSTEM_PROMPT)),
        ("reglas", answer.text.contains(RULE)),
        ("a cost", has_dollars || has_cost(&answer.json)),
    ];
    held.into_iter().filter_map(|(kind, is_held)| is_held.then_some(kind)).collect()
}

/// A tenant's limits are no cost.
fn has_cost(value: &Value) -> bool {
    let is_money = |name: &str| name.contains("cost") || name.ends_with("_usd");
    match value {
        Value::Array(items) => items.iter().any(has_cost),
        Value::Object(fields) => {
            let mut fields = fields.iter().filter(|(name, value)| *name != "limits" && !value.is_null());
            fields.any(|(name, value)| is_money(name) || has_cost(value))
        }
        _ => false,
    }
}
