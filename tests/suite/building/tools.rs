use super::*;

const CHECK: &str = "/v1/agent-tools/check";

fn fields(checked: &Value) -> Vec<&str> {
    checked["problems"].items().iter().map(|problem| problem["field"].text()).collect()
}

#[tokio::test]
async fn a_tool_keeps_its_line_breaks_and_clashes_only_with_another() {
    let clinic = Clinic::open().await;
    let description = "Reads the stock.\n\n- Call it before an order.\r\n- Never guess.";
    let path = add(&clinic, TOOLS, json!({"name": "stock", "description": description, "url": clinic.erp.url})).await;
    let tool = clinic.api.patch(&path, json!({"method": "GET"})).await.expect(200);
    assert_eq!(tool["description"], description);

    assert_eq!(clinic.api.post(CHECK, tool.clone()).await.expect(200)["warnings"], json!([]));
    let renamed = merged(tool, json!({"name": "find_slots", "slug": "find_slots"}));
    assert_warns(&clinic.api.post(CHECK, renamed).await.expect(200), "already the slug of another tool:");
}

#[tokio::test]
async fn a_check_that_declares_an_argument_asks_only_for_its_description() {
    let clinic = Clinic::open().await;
    let url = format!("{}/stock/{{{{args.item}}}}", clinic.erp.url);
    let formats = [
        (json!({"name": "stock", "url": url}), "schema.properties.item.description"),
        (
            json!({"slug": "stock", "declaration": {"request": {"url": url}}}),
            "declaration.input.properties.item.description",
        ),
    ];

    for (draft, field) in formats {
        let draft = merged(draft, json!({"description": "Reads the stock.", "declare_arguments": true}));
        let checked = clinic.api.post(CHECK, draft).await.expect(200);
        assert_eq!((fields(&checked), &checked["declared"]), (vec![field], &json!(["item"])));
        assert_eq!(checked["schema"]["required"], json!(["item"]));
    }
}

#[tokio::test]
async fn a_test_call_sends_the_memory_and_the_contact_that_it_is_given() {
    let clinic = Clinic::open().await;
    let query = json!({"order": "{{context.memory.order}}", "phone": "{{context.contact.phone}}"});
    let tool = clinic
        .add_tool("order", json!({"request": {"url": format!("{}/order", clinic.erp.url), "query": query}}))
        .await;

    let trial = json!({"memory": {"order": "A-7"}, "contact": {"phone": "34600000001"}});
    clinic.api.post(&format!("{}/test", path_of(TOOLS, &tool)), trial).await.expect(200);

    let request = clinic.erp.requests_to("GET /order").remove(0);
    assert_eq!(["order", "phone"].map(|name| request.param(name).unwrap()), ["A-7", "34600000001"]);
}

#[tokio::test]
async fn an_import_counts_what_it_did_and_says_who_gets_the_tool_token() {
    let clinic = Clinic::open().await;
    let paths = json!({"/stock": {"get": {"operationId": "stock", "summary": "Reads the stock."}}});
    let document = json!({"openapi": "3.1.0", "servers": [{"url": clinic.erp.url}], "paths": paths});
    let import = async |fields| {
        let done =
            clinic.api.post(&format!("{TOOLS}/import"), merged(json!({"openapi": document}), fields)).await.expect(200);
        let counts = ["created", "updated", "unchanged", "skipped"].map(|what| &done["counts"][what]);
        json!([counts, done["tools"][0]["sends_token"]])
    };

    assert_eq!(import(json!({"only": ["prices"]})).await, json!([[0, 0, 0, 1], null]));
    assert_eq!(import(json!({"send_token": false})).await, json!([[1, 0, 0, 0], false]));
    assert_eq!(import(json!({})).await, json!([[0, 0, 1, 0], false]));
    assert_eq!(import(json!({"send_token": true})).await, json!([[0, 1, 0, 0], true]));
}
