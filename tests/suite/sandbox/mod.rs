//! The example tools, as the API shows them and as an agent uses them.

mod endpoints;

use std::collections::BTreeSet;

use futures::future::join_all;
use recado_tests::*;

const ANA: &str = "ana";
const BEA: &str = "bea";

async fn catalogue(api: &Api) -> Vec<Value> {
    api.list("/v1/agent-tools?source=sandbox&limit=5").await
}

async fn guide(api: &Api, id: &str) -> Value {
    api.get(&format!("/v1/agent-tools/{id}/guide")).await.expect(200)
}

/// A day with free slots.
async fn open_day(api: &Api) -> String {
    guide(api, "sandbox.agenda.find_slots").await["example"]["args"]["date"].text().into()
}

/// What the model would see, for a contact with no phone.
async fn try_as(api: &Api, contact: &str, tool: &str, args: Value) -> Value {
    let path = format!("/v1/agent-tools/sandbox.{}/test", tool.trim_start_matches("sandbox."));
    api.post(&path, json!({"args": args, "contact": {"id": contact}})).await.expect(200)["model_sees"].take()
}

async fn empty_tenant() -> Api {
    let server = Server::shared().await;
    let tenant = server.admin().create("/v1/admin/tenants", json!({"name": "New", "slug": unique("new-")})).await;
    server.with_key(tenant["api_key"].text())
}

#[tokio::test]
async fn there_are_22_read_only_tools_in_six_areas_and_only_writes_confirm() {
    let api = empty_tenant().await;
    let tools = catalogue(&api).await;

    assert_eq!(tools.iter().map(|tool| tool["slug"].text()).collect::<BTreeSet<_>>().len(), 22);
    let areas: BTreeSet<_> = tools.iter().map(|tool| tool["slug"].text().split('.').nth(1).unwrap()).collect();
    assert_eq!(areas, ["agenda", "callbacks", "contacts", "orders", "stock", "tables"].into());
    for tool in &tools {
        let path = format!("/v1/agent-tools/{}", tool["id"].text());
        assert_eq!(&api.get(&path).await.expect(200), tool);
        assert_eq!(tool["confirms"] == json!([]), tool["method"] == "GET", "{tool}");
        assert_eq!(api.patch(&path, json!({"description": "Mine now."})).await.expect(405)["code"], "read_only");
        api.delete(&path).await.expect(405);
    }
    assert!(api.list("/v1/agent-tools").await.is_empty());
    assert_eq!(api.list("/v1/agent-tools?source=sandbox&slug=sandbox.stock.check").await.len(), 1);
    api.get("/v1/agent-tools?source=sandbox&cursor=nonsense").await.expect(422);
    api.get("/v1/agent-tools/sandbox.agenda.fly").await.expect(404);
}

#[tokio::test]
async fn every_guides_example_gives_its_result_before_the_tenant_has_any_agent() {
    let api = empty_tenant().await;
    for tool in catalogue(&api).await {
        api.post("/v1/sandbox/reset", json!({})).await.expect(204);
        let example = guide(&api, tool["id"].text()).await["example"].take();
        for step in example["before"].items() {
            assert_eq!(try_as(&api, ANA, step["tool"].text(), step["args"].clone()).await["success"], true);
        }
        let result = try_as(&api, ANA, tool["slug"].text(), example["args"].clone()).await;
        assert_eq!((&result["success"], &result), (&json!(true), &example["result"]), "{}", tool["slug"]);
    }
}

#[tokio::test]
async fn a_tenants_own_tool_has_a_guide_whose_arguments_it_accepts() {
    let clinic = Clinic::open().await;
    clinic.erp.on("POST /quotes", Answer::ok(json!({"price": 3})));
    let input = json!({"required": ["size"], "properties": {
        "size": {"type": "string", "enum": ["S", "M"], "description": "The size"},
        "units": {"type": ["null", "integer"], "minimum": 5, "description": "How many"},
    }});
    let request = json!({"method": "POST", "url": format!("{}/quotes", clinic.erp.url), "body": {"order": "{{args}}"}});
    let tool = clinic.add_tool("quote", json!({"input": input, "request": request})).await;

    let guide = guide(&clinic.api, tool["id"].text()).await;

    let size = json!({"name": "size", "type": "string", "required": true, "description": "The size"});
    let units = json!({"name": "units", "type": "integer", "required": false, "description": "How many"});
    assert_eq!(guide["parameters"], json!([size, units]));
    assert_eq!(guide["example"], json!({"before": [], "args": {"size": "S", "units": 5}, "result": null}));
    let trial = json!({"args": guide["example"]["args"]});
    let tried = clinic.api.post(&format!("/v1/agent-tools/{}/test", tool["id"].text()), trial).await.expect(200);
    assert_eq!(tried["outcome"], "succeeded");
}

#[tokio::test]
async fn tenants_are_separate_and_a_reset_empties_only_ones_own() {
    let (one, other) = (empty_tenant().await, empty_tenant().await);
    let slot = json!({"start": format!("{} 10:00", open_day(&one).await)});
    for api in [&one, &other] {
        assert_eq!(try_as(api, ANA, "agenda.book", slot.clone()).await["reference"], "A-1001");
    }

    one.post("/v1/sandbox/reset", json!({})).await.expect(204);

    assert_eq!(try_as(&one, ANA, "agenda.list_bookings", json!({})).await["bookings"], json!([]));
    assert_eq!(try_as(&one, BEA, "agenda.book", slot.clone()).await["success"], true);
    assert_eq!(try_as(&other, BEA, "agenda.book", slot).await["error"], "That slot is taken. Offer another.");
}

#[tokio::test]
async fn customers_racing_for_one_slot_get_one_booking_and_only_one_is_told_so() {
    let clinic = Clinic::with().version(json!({"tools": ["sandbox.agenda.book"]})).open().await;
    let start = format!("{} 10:00", open_day(&clinic.api).await);
    let booked = format!("Your appointment is booked for {start}.");
    let (gate, claim) = (Gate::new(), booked.clone());
    let held = gate.clone();
    clinic.model.thinks(move |prompt| match prompt.results().is_empty() {
        true => calls("sandbox__agenda__book", json!({"start": start})).after(&held),
        false => says(&claim),
    });

    let turns = join_all([ANA, BEA, "+34 600 000 003", "dora"].map(|contact| clinic.chat(contact, "Ten, please")));
    let (answers, ()) = tokio::join!(turns, async {
        gate.reached_by(4).await;
        gate.open();
    });

    let statuses: Vec<_> = answers.iter().map(|answer| answer["run"]["tool_calls"][0]["status"].text()).collect();
    assert_eq!(statuses.iter().filter(|status| **status == "succeeded").count(), 1, "{statuses:?}");
    for (answer, status) in answers.iter().zip(statuses) {
        assert_eq!(answer["replies"] == json!([booked]), status == "succeeded", "{answer}");
    }
}

#[tokio::test]
async fn what_a_contact_left_in_the_sandbox_is_erased_with_their_thread_or_their_tenant() {
    let setup = Clinic::with().server(Server::private().await);
    let clinic = setup.version(json!({"tools": ["sandbox.contacts.save"]})).open().await;
    let mut threads = Vec::new();
    for name in [ANA, BEA] {
        clinic.model.will([calls("sandbox__contacts__save", json!({"name": name})), says("Gracias")]);
        threads.push(clinic.chat(name, "Hola").await["thread_id"].take());
    }
    let rows =
        || ["sandboxes", "sandbox_entries", "sandbox_replays"].map(|table| clinic.server.database().count(table));
    assert_eq!(rows(), [1, 2, 2]);

    clinic.api.delete(&format!("/v1/agent-threads/{}", threads[0].text())).await.expect(204);
    assert_eq!(rows(), [1, 1, 1]);
    clinic.server.admin().delete(&format!("/v1/admin/tenants/{}", clinic.tenant_id)).await.expect(204);
    assert_eq!(rows(), [0, 0, 0]);
}

#[tokio::test]
async fn an_agent_can_restate_and_cancel_what_the_sandbox_holds_without_being_blocked() {
    let tools: Vec<_> = catalogue(&empty_tenant().await).await.iter().map(|tool| tool["slug"].clone()).collect();
    let clinic = Clinic::with().version(json!({"tools": tools})).open().await;
    let day = open_day(&clinic.api).await;
    let ana = clinic.ana();

    for (tool, args, reply) in [
        (
            "tables__book",
            json!({"start": format!("{day} 20:00"), "party_size": 2}),
            "Su mesa quedó reservada a las 20:00.",
        ),
        ("tables__list_bookings", json!({}), "Sí, su mesa T-1001 está confirmada a las 20:00."),
        ("tables__cancel", json!({"reference": "T-1001"}), "Listo, cancelé su mesa."),
        ("stock__reserve", json!({"sku": "MUG", "quantity": 1}), "Listo, le reservé una taza."),
        ("orders__create", json!({"items": [{"sku": "TEA", "quantity": 1}]}), "Su pedido O-1003 quedó registrado."),
        ("callbacks__request", json!({"reason": "Factura"}), "Su solicitud quedó registrada."),
    ] {
        clinic.model.will([calls(&format!("sandbox__{tool}"), args), says(reply)]);
        assert_eq!(ana.asks("Por favor").await, [reply]);
    }
}
