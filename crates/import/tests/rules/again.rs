use recado_import::Earlier;

use super::*;

fn api(server: &str, path: &str, id: &str) -> Value {
    with(document(json!({path: {"post": {"operationId": id}}})), "servers", json!([{"url": server}]))
}

fn stored(draft: &Draft) -> Earlier {
    Earlier {
        slug: draft.slug.clone(),
        source_key: Some(draft.source_key.clone()),
        written: draft.written.clone(),
        declaration: draft.declaration.clone(),
        connection_ids: Vec::new(),
    }
}

fn after(earlier: Earlier, document: Value) -> Import {
    openapi::import(document, &Options { earlier: &[earlier], ..options(&Guard::new("")) }).unwrap()
}

#[test]
fn a_tool_is_found_again_when_its_name_or_its_path_changes() {
    let first = lone(import(api("https://a.example/v1", "/visits", "book")));
    for changed in [
        api("https://a.example/v1", "/visits", "reserve"),
        api("https://a.example/v1", "/bookings", "book"),
        api("https://a.example/v2", "/visits", "book"),
    ] {
        let second = lone(after(stored(&first), changed));
        assert_eq!((&second.source_key, &second.slug), (&first.source_key, &first.slug));
    }
    let replaced = after(stored(&first), api("https://a.example/v1", "/notes", "note"));
    assert!(replaced.warnings[0].starts_with("book is no longer offered"));
}

#[test]
fn another_servers_or_accounts_tool_is_never_taken_over() {
    let document = api("https://a.example", "/visits", "book");
    let first = stored(&lone(import(document.clone())));
    for (earlier, document) in [
        (first.clone(), api("https://b.example", "/visits", "book")),
        (Earlier { source_key: None, ..first.clone() }, document.clone()),
        (Earlier { connection_ids: vec!["con_other".into()], ..first }, document),
    ] {
        let import = after(earlier, document);
        assert!(import.drafts.is_empty() && import.skipped[0].reason.contains("prefix"), "{import:?}");
    }
}

#[test]
fn an_identity_that_was_taken_from_the_model_is_not_given_back() {
    let document = api("https://a.example", "/visits", "book");
    for declaration in [
        json!({"request": {"url": "https://a.example/visits?of={{context.contact.phone}}"}}),
        json!({"request": {"body": {"of": ["{{ context.contact.phone }}"]}}}),
        json!({"sources": {"a": {"body": "{\"of\": {{\n\tcontext.contact.id}}}"}}}),
    ] {
        let edited = Earlier { declaration: declaration.to_string(), ..stored(&lone(import(document.clone()))) };
        assert!(after(edited, document.clone()).skipped[0].reason.contains("context"), "{declaration}");
    }
}

#[test]
fn an_argument_that_the_model_did_not_fill_before_is_pointed_out() {
    let document = api("https://a.example", "/branches/{branch}/visits", "book");
    let first = stored(&lone(import(document.clone())));
    let declaration = json!({"request": {"url": "https://a.example/branches/7/visits"}}).to_string();
    let warns = |earlier| lone(after(earlier, document.clone())).warnings.join("\n").contains("also fills branch");
    assert!(!warns(first.clone()) && warns(Earlier { declaration, ..first }));
}

#[test]
fn a_prefix_does_not_change_what_a_tool_confirms() {
    let guard = Guard::new("");
    let options = Options { prefix: Some("bookings"), ..options(&guard) };
    let tool = lone(openapi::import(api("https://a.example", "/users", "createUser"), &options).unwrap());
    assert_eq!(tool.slug, "bookings.createUser");
    assert_eq!(json!(Declaration::read(&tool.declaration).unwrap().confirms(&tool.slug)), json!(["registered"]));
}

#[test]
fn a_prefix_neither_hides_a_doubt_nor_stops_confirms_from_following_a_status() {
    let guard = Guard::new("");
    let options = Options { prefix: Some("bookings"), ..options(&guard) };
    let hours = lone(openapi::import(api("https://a.example", "/schedules", "createSchedule"), &options).unwrap());
    assert_eq!(Declaration::read(&hours.declaration).unwrap().confirms(&hours.slug), []);
    assert!(hours.warnings.join("\n").contains("confirms: cannot be inferred"), "{:?}", hours.warnings);

    let status = json!({"name": "status", "in": "query", "schema": {"type": "string", "enum": ["open", "cancelled"]}});
    let put = document(json!({"/visit": {"put": {"operationId": "save", "parameters": [status]}}}));
    let put = with(put, "servers", json!([{"url": "https://a.example"}]));
    let tool = lone(openapi::import(put, &options).unwrap());
    let declaration = Declaration::read(&tool.declaration).unwrap();
    let of = |status| json!(declaration.confirms_call(&tool.slug, &json!({"status": status})));
    assert_eq!([of("cancelled"), of("open")], [json!(["cancelled"]), json!(["registered"])]);
}

#[test]
fn what_the_tenant_said_of_outcomes_and_repeats_is_kept() {
    let document = api("https://a.example", "/visits", "book");
    let first = stored(&lone(import(document.clone())));
    let mut edited: Value = first.declaration.parse().unwrap();
    edited["response"] = json!({"success_when": {"path": "state", "in": ["ok"]}});
    edited["behavior"] = json!({"repeatable": true});
    let second = lone(after(Earlier { declaration: edited.to_string(), ..first }, document));
    assert_eq!(second.declaration.parse::<Value>().unwrap(), edited);
}
