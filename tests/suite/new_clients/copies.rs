//! From another tenant.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::*;

const MENU: &[u8] = b"%PDF-1.7\n\xff\x00 the menu";
/// Written where a secret should not be.
const WRITTEN: [&str; 5] = ["hook9f8e7d6c5b4a39281706", "query-pass", "body-pass", "text-pass", "fixed-pass"];
const STORED: [&str; 4] =
    ["header-pass-1", "connection-pass", "connection-header-pass", "identity-secret-0123456789abcdef0123456789"];
const STAFF: &str = "34600000077";

async fn named(api: &Api, list: &str, name: &str) -> Value {
    let all = api.list(&format!("/v1/{list}")).await;
    all.into_iter().find(|it| it["name"] == name || it["slug"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

/// A clinic with every kind of record, each of which leads to it in some way. Gives the server of its other system.
async fn furnish(clinic: &Clinic) -> Endpoint {
    let (api, hooks) = (&clinic.api, Endpoint::start());
    let [in_path, in_query, in_body, in_text, fixed] = WRITTEN;
    let [in_header, of_connection, connection_header, identity] = STORED;
    let pager = json!({"request": {
        "method": "POST", "url": format!("{}/services/{in_path}?token={in_query}&v=2", hooks.url),
        "headers": {"X-Key": in_header}, "body": {"auth": {"password": in_body}, "room": "{{context.params.room}}"},
    }});
    clinic.add_tool("page_staff", pager).await;
    let flat = json!({
        "name": "open_ticket", "description": "Opens a ticket.", "method": "POST", "url": format!("{}/tickets", hooks.url),
        "body": format!(r#"{{ "api_key": "{in_text}", "kind": "dental" }}"#),
    });
    api.create("/v1/agent-tools", flat).await;
    let connection = json!({
        "name": "erp", "base_url": clinic.erp.url, "auth": {"type": "bearer", "token": of_connection},
        "headers": {"X-Site": connection_header, "Accept": "application/json"},
    });
    let connection = api.create("/v1/connections", connection).await;
    let source =
        json!({"method": "GET", "url": "/rooms", "params": [{"from": "fixed", "name": "key", "value": fixed}]});
    let recipe = json!({
        "connection_id": connection["id"], "slug": "rooms", "name": "Rooms", "description": "Lists rooms.",
        "recipe": {"kind": "fetch", "sources": {"a": source}, "output": {"fields": []}},
    });
    api.create(&format!("/api/v1/spaces/{}/tools", clinic.tenant_slug), recipe).await;

    for (name, to) in
        [("pager", json!({"tool": "page_staff"})), ("phone", json!({"whatsapp": STAFF, "template": "alert"}))]
    {
        api.create("/v1/alerts", json!({"name": name, "to": to, "after_minutes": 5, "binding_id": clinic.binding_id}))
            .await;
    }
    api.create(
        "/v1/webhook-endpoints",
        json!({"url": format!("{}/events", hooks.url), "event_types": ["alert.failed"]}),
    )
    .await;
    let site =
        json!({"greeting": "Hola", "allowed_origins": ["https://old-clinic.example"], "identity_secret": identity});
    for (name, kind, config) in [
        ("site", "web", site),
        ("line", "voice", json!({"transfer_to": format!("+{STAFF}")})),
        ("twilio", "twilio_voice", json!({"auth_token": "twilio-token-0123456789abcdef0123"})),
    ] {
        let channel = api.create("/v1/channels", json!({"name": name, "kind": kind, "config": config})).await;
        let binding = json!({"name": name, "agent_version_id": clinic.version_id, "scope": "channel", "channel_id": channel["id"]});
        api.create("/v1/agent-bindings", binding).await;
    }
    let for_one = json!({
        "name": "Just for Ana", "agent_version_id": clinic.version_id, "scope": "conversation",
        "phone_number_id": clinic.number_id, "contact": "+34600000088",
    });
    api.create("/v1/agent-bindings", for_one).await;
    api.create("/v1/users", json!({"name": "Eva", "email": "eva@old-clinic.example", "role": "desk"})).await;
    clinic.set_params(json!({"room": "old-clinics-room", "timezone": "Europe/Madrid"})).await;
    clinic.model.will([says("Hola.")]);
    clinic.chat("+34600000099", "Hola").await;
    hooks
}

#[tokio::test]
async fn a_copy_holds_nothing_that_leads_to_the_original() {
    let clinic = Clinic::open().await;
    let hooks = furnish(&clinic).await;
    let (made, api) = make(&clinic.server, json!({"copy_of": clinic.tenant_id})).await;

    let mut all = String::new();
    for list in ["agents", "agent-tools", "agent-bindings", "connections", "llm-providers", "channels", "alerts"] {
        all += &json!(api.list(&format!("/v1/{list}")).await).to_string();
    }
    let hosts = [&clinic.erp.url, &clinic.model.url, &hooks.url].map(|url| url.split('/').nth(2).unwrap());
    for theirs in [&WRITTEN[..], &hosts, &["********", STAFF, "old-clinic", "Ana", "34600000088"]].concat() {
        assert!(!all.contains(theirs), "{theirs} is in {all}");
    }
    assert!(WRITTEN.iter().chain(&STORED).all(|secret| !made.to_string().contains(secret)), "{made}");
    for list in ["phone-numbers", "users", "agent-threads", "webhook-endpoints"] {
        assert_eq!(api.list(&format!("/v1/{list}")).await, [] as [Value; 0], "{list}");
    }
    assert_eq!(api.list("/v1/keys").await.len(), 1);
    assert!(api.list("/v1/agent-bindings").await.iter().all(|binding| binding["has_secrets"] == false));
    assert_eq!(clinic.events("tenant.entered").await.len(), 1);

    let request = named(&api, "agent-tools", "page_staff").await["declaration"]["request"].take();
    let url = request["url"].text();
    assert!(url.starts_with("http://{{context.params.host}}/"), "{url}");
    assert!(url.ends_with("/services/{{secrets.host_path}}?token={{secrets.host_token}}&v=2"), "{url}");
    let ticket = named(&api, "agent-tools", "open_ticket").await;
    assert_eq!(ticket["body"], r#"{ "api_key": "{{secrets.host_api_key}}", "kind": "dental" }"#);
    let (alert, desk) = (named(&api, "alerts", "phone").await, named(&api, "agent-bindings", "Front desk").await);
    assert_eq!(
        (&alert["to"], &alert["after_minutes"], &alert["binding_id"]),
        (&json!({"push": true}), &json!(5), &desk["id"])
    );
    assert_eq!((desk["scope"].text(), desk["params"]["timezone"].text()), ("tenant", "Europe/Madrid"));
    assert_eq!(named(&api, "channels", "site").await["config"], json!({"greeting": "Hola"}));
    assert_eq!(
        steps(&made),
        [
            "review_wording Clinic",
            "set_provider mock",
            "set_connection erp bearer X-Site",
            "set_host host book_visit find_slots open_ticket page_staff",
            "set_params Front desk room",
            "set_secrets Front desk erp_key",
            "set_secrets site erp_key",
            "set_secrets line erp_key",
            "set_secrets twilio erp_key",
            "share_tool_token Reception",
            "connect_number",
            "add_channel twilio",
            "set_up_channel site",
            "set_up_channel line",
            "activate_binding twilio",
            "choose_recipient pager page_staff",
            "choose_recipient phone",
            "add_webhook_endpoint",
            "invite_owner",
        ]
    );
}

#[tokio::test]
async fn a_copy_books_nowhere_until_it_is_given_a_host() {
    let clinic = Clinic::open().await;
    clinic.set_params(json!({"host": clinic.erp.url.split('/').nth(2)})).await;
    let (made, api) = make(&clinic.server, json!({"copy_of": clinic.tenant_id})).await;
    let step = |action: &str| made["next_steps"].items().iter().find(|step| step["action"] == action).unwrap();
    let provider = json!({"base_url": clinic.model.url, "api_key": mocks::model::MODEL_KEY});
    api.patch(&format!("/v1/llm-providers/{}", step("set_provider")["id"].text()), provider).await.ok();
    let binding = format!("/v1/agent-bindings/{}", step("set_secrets")["id"].text());
    // An agency may have one key for all its clients.
    api.post(&format!("{binding}/secrets"), json!({"secrets": {"erp_key": ERP_KEY}})).await.ok();
    let book = async |contact: &str| {
        clinic.model.will([calls("book_visit", json!({"start": "2027-03-09 10:00"})), says("Un momento, por favor.")]);
        let turn = api.post(&format!("{binding}/chat"), json!({"contact": contact, "text": "El martes"})).await.ok();
        turn["run"]["tool_calls"][0]["status"].clone()
    };
    assert_ne!(book("first").await, "succeeded");
    assert!(clinic.erp.requests().is_empty());

    let host = step("set_host");
    api.patch(&binding, json!({"params": {host["name"].text(): host["was"]}})).await.ok();
    assert_eq!(book("second").await, "succeeded");
}

#[tokio::test]
async fn a_copy_serves_what_the_original_does_with_its_knowledge_files_and_limits() {
    let clinic = Clinic::with().tenant(json!({"limits": {"day_usd": 7}, "retention_days": 90})).open().await;
    let (old, site) = (&clinic.api, Endpoint::start());
    clinic.set_behavior("book_visit", json!({"announce": "Second"})).await;
    clinic
        .publish(
            json!({"system_prompt": "In service.", "tools": ["book_visit@2", "find_slots", "sandbox.agenda.book"]}),
        )
        .await;
    clinic.set_behavior("book_visit", json!({"announce": "Third"})).await;
    let agent = format!("/v1/agents/{}", clinic.agent_id);
    old.patch(&agent, json!({"model": "next-model"})).await.ok();
    old.create(&format!("{agent}/versions"), json!({"system_prompt": "A draft."})).await;
    let base = old.create("/v1/knowledge-bases", json!({"name": "Prices"})).await["id"].take();
    site.on("GET /parking", Answer::bytes(200, "text/plain", "Parking is behind the bakery."));
    let documents = format!("/v1/knowledge-bases/{}/documents", base.text());
    for document in [
        json!({"title": "List", "text": "Whitening costs 180."}),
        json!({"question": "Dogs?", "answer": "Welcome."}),
        json!({"title": "Parking", "url": format!("{}/parking", site.url)}),
    ] {
        old.create(&documents, document).await;
    }
    until("the documents to be read", async || old.list(&documents).await.iter().all(|it| it["status"] == "ready"))
        .await;
    old.patch(&clinic.binding_path(), json!({"knowledge_base_ids": [base]})).await.ok();
    let menu = json!({"name": "menu", "filename": "menú 1.pdf", "content_base64": BASE64_STANDARD.encode(MENU)});
    let menu = old.create("/v1/assets", menu).await;

    let (made, api) = make(&clinic.server, json!({"copy_of": clinic.tenant_id})).await;
    assert_eq!((made["tenant"]["limits"]["day_usd"].number(), made["tenant"]["retention_days"].number()), (7.0, 90.0));
    let binding = named(&api, "agent-bindings", "Front desk").await;
    let version = api.get(&format!("/v1/agent-versions/{}", binding["agent_version_id"].text())).await.ok();
    assert_eq!((version["system_prompt"].text(), version["model"].text()), ("In service.", MODEL));
    assert_eq!(version["tools"], json!(["book_visit@1", "find_slots", "sandbox.agenda.book"]));
    let agent = named(&api, "agents", "Reception").await;
    assert_eq!((agent["model"].text(), agent["last_version"].number()), ("next-model", 1.0));
    let tool = format!("/v1/agent-tools/{}", named(&api, "agent-tools", "book_visit").await["id"].text());
    for (query, announce) in [("?revision=1", "Second"), ("", "Third")] {
        assert_eq!(api.get(&format!("{tool}{query}")).await.ok()["declaration"]["behavior"]["announce"], announce);
    }

    let base = format!("/v1/knowledge-bases/{}", binding["knowledge_base_ids"][0].text());
    for (query, text) in [("whitening", "180"), ("dogs", "Welcome"), ("parking", "bakery")] {
        let found =
            async || api.post(&format!("{base}/search"), json!({"query": query})).await.ok()["data"].to_string();
        until("the copy to know it", async || found().await.contains(text)).await;
    }
    assert_eq!(site.requests_to("GET /parking").len(), 1);
    let asset = named(&api, "assets", "menu").await;
    assert_eq!((&asset["sha256"], &asset["filename"]), (&menu["sha256"], &menu["filename"]));
    assert_ne!(asset["url"], menu["url"]);
}

#[tokio::test]
async fn a_copy_has_no_credential_that_was_kept_in_params_and_no_webhook_of_the_originals() {
    let clinic = Clinic::open().await;
    let kept = json!({"erp": {"api_key": "north-key"}, "mirror": "https://north:pass@erp.example", "debounceMs": 20});
    clinic.set_params(kept).await;
    for (slug, url) in [
        ("zap", "https://zaps.example/hooks/catch/7654321/north/"),
        ("flow", "https://flows.example/webhook-test/north-booking"),
        ("scenario", "https://hook.eu1.example/north"),
        ("agenda", "https://calendar.example/calendars/north@old.example/events"),
    ] {
        clinic.add_tool(slug, json!({"request": {"method": "POST", "url": url}})).await;
    }
    let zaps = json!({"name": "zaps", "base_url": "https://zaps.example/hooks/catch"});
    let zaps = clinic.api.create("/v1/connections", zaps).await;
    let request = json!({"method": "POST", "url": "/7654321/north/", "connection_id": zaps["id"]});
    clinic.add_tool("connected_zap", json!({"request": request})).await;

    let (_, api) = make(&clinic.server, json!({"copy_of": clinic.tenant_id})).await;

    let (binding, tools) = (named(&api, "agent-bindings", "Front desk").await, api.list("/v1/agent-tools").await);
    let all = json!([binding, tools]).to_string();
    assert!(!all.contains("north") && !all.contains("7654321"), "{all}");
    assert_eq!(binding["params"]["debounceMs"], 20);
}

#[tokio::test]
async fn a_copys_tools_name_no_record_or_person_of_the_originals() {
    let (clinic, shared) = (Clinic::open().await, Endpoint::start());
    shared.on("POST /api/2/clinics/8/visits", Answer::status(200));
    let request = json!({
        "method": "POST", "url": format!("{}/api/2/clinics/7/visits?calendar=north@old.example&limit=100", shared.url),
        "body": {"clinic_id": 4711, "notify": ["+34 600 111 222"], "id": 1, "since": "2024-01-01", "paid": "no"},
    });
    clinic.add_tool("note_visit", json!({"request": request})).await;
    let flat = json!({
        "name": "open_ticket", "description": "Opens a ticket.", "method": "POST", "url": format!("{}/tickets", shared.url),
        "body": r#"{"clinic_id": 4711, "queueId": "north", "size": 4}"#,
    });
    clinic.api.create("/v1/agent-tools", flat).await;
    let connection = clinic.api.create("/v1/connections", json!({"name": "erp", "base_url": shared.url})).await;
    let source =
        json!({"method": "GET", "url": "/rooms", "params": [{"from": "fixed", "name": "clinic_id", "value": 4711}]});
    let recipe = json!({
        "connection_id": connection["id"], "slug": "rooms", "name": "Rooms", "description": "Lists rooms.",
        "recipe": {"kind": "fetch", "sources": {"a": source}, "output": {"fields": []}},
    });
    clinic.api.create(&format!("/api/v1/spaces/{}/tools", clinic.tenant_slug), recipe).await;

    let (made, api) = make(&clinic.server, json!({"copy_of": clinic.tenant_id})).await;

    let mut asked = steps(&made);
    asked.retain(|step| step.starts_with("set_value"));
    asked.sort();
    assert_eq!(
        asked,
        [
            "set_value own_calendar note_visit",
            "set_value own_clinic_id note_visit open_ticket rooms",
            "set_value own_clinics_id note_visit",
            "set_value own_notify note_visit",
            "set_value own_queueid open_ticket",
        ]
    );
    assert_eq!(
        named(&api, "agent-tools", "open_ticket").await["body"],
        r#"{"clinic_id": {{context.params.own_clinic_id}}, "queueId": "{{context.params.own_queueid}}", "size": 4}"#
    );
    let host = made["next_steps"].items().iter().find(|step| step["items"].to_string().contains("note_visit")).unwrap();
    let binding = named(&api, "agent-bindings", "Front desk").await["id"].take();
    let test = format!("/v1/agent-tools/{}/test", named(&api, "agent-tools", "note_visit").await["id"].text());
    let call_with = async |params: Value| {
        api.patch(&format!("/v1/agent-bindings/{}", binding.text()), json!({"params": params})).await.ok();
        api.post(&test, json!({"binding_id": binding, "args": {}})).await.ok();
    };
    call_with(json!({host["name"].text(): host["was"]})).await;
    assert!(shared.requests().is_empty());
    call_with(json!({
        host["name"].text(): host["was"], "own_clinics_id": 8, "own_clinic_id": 12, "own_notify": "+34600999888",
        "own_calendar": "south@new.example",
    }))
    .await;
    assert_eq!(
        shared.requests()[0].json(),
        json!({"clinic_id": 12, "notify": ["+34600999888"], "id": 1, "since": "2024-01-01", "paid": "no"})
    );
}
