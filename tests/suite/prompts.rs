//! Every run shows the system prompt that it had, and the database holds that text once.

use recado_tests::*;

use crate::script::*;

const MARKER: &str = "MARK-OF-THE-PROMPT";

/// About 16 KB.
fn long_prompt() -> String {
    format!("{MARKER} {}The end.", "Be kind to every patient. ".repeat(630))
}

fn prompted() -> Setup {
    Clinic::with().version(json!({"system_prompt": long_prompt()}))
}

fn copies(server: &Server) -> usize {
    server.database().contents().iter().flat_map(|(_, rows)| rows).map(|row| row.matches(MARKER).count()).sum()
}

async fn assert_shown_in_full(customer: &Customer<'_>, turns: usize) {
    let runs = customer.runs().await;
    assert_eq!(column(&runs, "system_prompt").iter().filter(|shown| shown.contains(&long_prompt())).count(), turns);
}

#[tokio::test]
async fn twenty_turns_store_their_prompt_once() {
    let clinic = greeting(prompted().server(Server::private().await)).await;
    let (customers, in_the_version) = (crowd(&clinic, 4), copies(&clinic.server));

    for customer in customers.iter().cycle().take(20) {
        customer.asks("Hola").await;
    }

    let added = copies(&clinic.server) - in_the_version;
    assert!(added <= 1, "{added} copies");
    clinic.api.delete(&customers[0].thread_path().await).await.expect(204);
    for customer in &customers[1..] {
        assert_shown_in_full(customer, 5).await;
    }
}

#[tokio::test]
async fn a_run_keeps_its_prompt_when_the_reglas_change_and_its_version_is_deleted() {
    let clinic = greeting(prompted().binding(json!({"reglas": {"horario": "solo lunes"}}))).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    clinic.api.patch(&clinic.binding_path(), json!({"reglas": {"horario": "solo jueves"}})).await.expect(200);
    ana.asks("Hola").await;

    clinic.publish(json!({})).await;
    clinic.api.delete(&format!("/v1/agents/{}/versions/1", clinic.agent_id)).await.expect(204);
    ana.asks("Hola").await;

    assert_shown_in_full(&ana, 2).await;
    let has = |run: &Value| {
        [SYSTEM_PROMPT, "solo lunes", "solo jueves"].map(|part| run["system_prompt"].text().contains(part))
    };
    let newest_first = Vec::from_iter(ana.runs().await.iter().map(has));
    assert_eq!(newest_first, [[true, false, true], [false, false, true], [false, true, false]]);
}

#[tokio::test]
async fn a_prompt_goes_with_its_tenant_and_stays_for_another_that_has_the_same() {
    let server = Server::private().await;
    let (first, second) =
        (greeting(prompted().server(server.clone())).await, greeting(prompted().server(server.clone())).await);
    for clinic in [&first, &second] {
        clinic.ana().asks("Hola").await;
    }

    server.admin().delete(&format!("/v1/admin/tenants/{}", first.tenant_id)).await.ok();
    assert_shown_in_full(&second.ana(), 1).await;

    server.admin().delete(&format!("/v1/admin/tenants/{}", second.tenant_id)).await.ok();
    until("the prompt to go", async || copies(&server) == 0).await;
}

#[tokio::test]
async fn a_rendered_prompt_is_erased_with_the_last_run_that_used_it() {
    let clinic = greeting(Clinic::with()).await;
    let customers = crowd(&clinic, 2);
    let prompts = || clinic.server.database().count(&format!("prompts WHERE tenant_id = '{}'", clinic.tenant_id));
    for customer in &customers {
        customer.asks("Hola").await;
    }

    for (customer, left) in customers.iter().zip([1, 0]) {
        assert!(customer.runs().await[0]["system_prompt"].text().contains(SYSTEM_PROMPT));
        clinic.api.delete(&format!("/v1/agent-threads/{}", customer.thread().await["id"].text())).await.expect(204);
        assert_eq!(prompts(), left);
    }
}
