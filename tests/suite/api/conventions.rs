//! What holds on every route.

use std::io::{BufRead, BufReader, Write};

use futures::future::join_all;
use recado_tests::*;

use super::{LISTS, agent, configuration, fault, path_of, versions};

const MIB: usize = 1 << 20;

#[tokio::test]
async fn a_refusal_is_a_problem_whose_request_id_is_in_the_header_and_the_log() {
    let clinic = Clinic::open().await;
    let response = clinic.api.get("/v1/agents/agt_unknown-4471").await;

    assert_eq!(response.headers["content-type"], "application/problem+json");
    let request_id = response.headers["x-request-id"].to_str().unwrap().to_owned();
    let problem = json!({
        "type": "about:blank", "title": "Not Found", "status": 404, "detail": "No such agent.",
        "code": "not_found", "request_id": request_id, "errors": [],
    });
    assert_eq!(response.expect(404), problem);
    until("the request's log line", async || clinic.server.log().contains(&request_id)).await;
    assert!(!clinic.server.log().contains("unknown-4471"), "a path reached the log");
}

#[tokio::test]
async fn an_unknown_route_is_404_and_a_wrong_method_is_405_with_the_right_ones() {
    let clinic = Clinic::open().await;
    for path in ["/", "/v1/agent", "/v1/agents/a/b", "/api/v1/other"] {
        assert_eq!(clinic.api.get(path).await.expect(404)["code"], "unknown_route", "{path}");
    }
    clinic.api.get("/v1/agents/%00%ff").await.expect(404);
    clinic.api.get("/v1/agents/").await.expect(200);

    let response = clinic.api.delete("/v1/agents").await;
    assert_eq!((response.status, response.headers["allow"].to_str().unwrap()), (405, "POST, GET"));
    Response::to(clinic.server.anonymous().request("HEAD", "/healthz")).await.expect(200);
}

#[tokio::test]
async fn bad_bodies_are_refused_with_their_cause_and_store_nothing() {
    let clinic = Clinic::open().await;
    let before = configuration(&clinic).await;
    let bodies = [
        (br#"{"name": "x",}"#.to_vec(), 400, "line 1 column 14"),
        (b"{\"name\": \"Recepci\xF3n\"}".to_vec(), 400, "UTF-8"),
        (format!(r#"{{"name": {}{}}}"#, "[".repeat(64), "]".repeat(64)).into(), 400, "64"),
        ("[".repeat(MIB).into(), 400, "64"),
        (b"[]".to_vec(), 422, "object"),
        (br#"{"name": "a\u0000b"}"#.to_vec(), 422, "NUL"),
        (format!(r#"{{"name": "{}"}}"#, "x".repeat(MIB)).into(), 413, "1048576"),
    ];

    for path in LISTS.iter().copied().chain([versions(&clinic).as_str()]) {
        for (body, status, cause) in &bodies {
            let problem = clinic.api.send("POST", path, body.clone()).await.expect(*status);
            assert!(problem["detail"].text().contains(cause), "{path}: {problem}");
        }
    }
    assert_eq!(configuration(&clinic).await, before);
}

#[tokio::test]
async fn a_wrong_missing_or_unknown_field_is_named_and_stores_nothing() {
    let clinic = Clinic::open().await;
    let before = configuration(&clinic).await;
    let post = async |changes| clinic.api.post("/v1/agents", merged(agent("Second"), changes)).await;

    assert_eq!(fault(post(json!({"name": 7})).await, "name"), "must be a string");
    assert_eq!(fault(post(json!({"name": " "})).await, "name"), "must not be empty");
    assert_eq!(fault(post(json!({"name": "ñ".repeat(201)})).await, "name"), "must be at most 200 characters");
    assert_eq!(fault(post(json!({"model_settings": []})).await, "model_settings"), "must be an object");
    assert!(fault(post(json!({"descripton": ""})).await, "descripton").contains("`description`"));
    assert!(fault(post(json!({"model_settings": {"top_p": 3}})).await, "model_settings.top_p").contains("0 to 1"));
    assert_eq!(fault(clinic.api.send("POST", "/v1/agents", "").await, "name"), "is required");

    let patch = async |changes| clinic.api.patch(&clinic.binding_path(), changes).await;
    assert_eq!(fault(patch(json!({"name": "New", "active": null})).await, "active"), "must be true or false");
    assert_eq!(fault(patch(json!({"rollout": {"percent": 5}})).await, "rollout.agent_version_id"), "is required");
    assert!(fault(patch(json!({"scope": "phone"})).await, "scope").contains("phone_number"));
    assert_eq!(configuration(&clinic).await, before);
}

#[tokio::test]
async fn a_body_of_exactly_the_limit_is_taken() {
    let clinic = Clinic::open().await;
    let prompt = "x".repeat(MIB - r#"{"system_prompt":""}"#.len());
    let version = clinic.api.create(&versions(&clinic), json!({"system_prompt": prompt})).await;
    assert!(version["system_prompt"] == prompt);
}

#[tokio::test]
async fn an_oversize_body_is_refused_before_it_has_all_been_sent() {
    let clinic = Clinic::open().await;
    let unfinished_chunks = format!("transfer-encoding: chunked\r\n\r\n{:x}\r\n{}\r\n", MIB + 1, " ".repeat(MIB + 1));
    for rest in ["content-length: 5000000000\r\n\r\n", &unfinished_chunks] {
        let address = clinic.server.url().replace("http://", "");
        let mut socket = std::net::TcpStream::connect(&address).unwrap();
        socket.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        write!(socket, "POST /v1/agents HTTP/1.1\r\nhost: {address}\r\nx-api-key: {}\r\n{rest}", clinic.api_key)
            .unwrap();
        let status_line = BufReader::new(socket).lines().next().unwrap().unwrap();
        assert!(status_line.starts_with("HTTP/1.1 413"), "{status_line}");
    }
}

#[tokio::test]
async fn a_body_saved_with_a_bom_and_crlf_is_read_like_a_clean_one() {
    let clinic = Clinic::open().await;
    let saved = format!("\u{feff}{:#}\n\n", agent("Recepción")).replace('\n', "\r\n");
    assert_eq!(clinic.api.send("POST", "/v1/agents", saved).await.expect(201)["name"], "Recepción");
}

#[tokio::test]
async fn what_get_returns_can_be_sent_back() {
    let clinic = Clinic::open().await;
    let auth = json!({"type": "bearer", "token": ERP_KEY});
    clinic.api.create("/v1/connections", json!({"name": "ERP", "base_url": clinic.erp.url, "auth": auth})).await;
    clinic.api.create("/v1/webhook-endpoints", json!({"url": clinic.erp.url})).await;
    clinic.api.create("/v1/alerts", json!({"name": "Desk", "to": {"push": true}})).await;
    clinic.api.create("/v1/knowledge-bases", json!({"name": "Prices"})).await;
    clinic.add_channel("messenger", json!({})).await;

    for list in LISTS.iter().filter(|list| !matches!(**list, "/v1/keys" | "/v1/agent-tools" | "/v1/push-subscriptions"))
    {
        let record = clinic.api.list(list).await.remove(0);
        let patched = clinic.api.patch(&path_of(list, &record), record.clone()).await.expect(200);
        assert_eq!(merged(patched, json!({"updated_at": record["updated_at"]})), record);
    }
    let first = clinic.api.get(&format!("{}/1", versions(&clinic))).await.expect(200);
    let second = clinic.api.create(&versions(&clinic), merged(first.clone(), json!({"system_prompt": "New"}))).await;
    assert_eq!((&second["version"], &second["tools"], &second["warnings"]), (&json!(2), &first["tools"], &json!([])));
}

#[tokio::test]
async fn patch_replaces_what_it_names_clears_with_null_and_keeps_the_rest() {
    let clinic = Clinic::open().await;
    let fields = json!({"description": "Books", "client": "acme", "model_settings": {"temperature": 1}});
    let created = clinic.api.create("/v1/agents", merged(agent("Second"), fields)).await;

    let changes = json!({"description": null, "model_settings": {"top_p": 0.5}});
    clinic.api.patch(&path_of("/v1/agents", &created), changes).await.expect(200);

    let stored = clinic.api.get(&path_of("/v1/agents", &created)).await.expect(200);
    assert_eq!((&stored["description"], stored["client"].text()), (&Value::Null, "acme"));
    assert_eq!(stored["model_settings"], json!({"top_p": 0.5}));
}

#[tokio::test]
async fn pages_give_each_record_once_even_as_records_are_deleted() {
    let clinic = Clinic::open().await;
    for name in ["B", "C", "D", "E"] {
        clinic.api.create("/v1/agents", agent(name)).await;
    }
    let all = clinic.api.list("/v1/agents").await;
    assert_eq!((all.len(), &clinic.api.list("/v1/agents?limit=2").await), (5, &all));
    assert_eq!(clinic.api.get("/v1/agents?limit=5").await.expect(200)["next_cursor"], Value::Null);

    let first = clinic.api.get("/v1/agents?limit=2").await.expect(200);
    clinic.api.delete(&path_of("/v1/agents", &all[1])).await.expect(204);
    let rest = clinic.api.get(&format!("/v1/agents?cursor={}", first["next_cursor"].text())).await.expect(200);
    assert_eq!(rest["data"].items(), &all[2..]);
}

#[tokio::test]
async fn a_bad_query_names_its_parameter() {
    let clinic = Clinic::open().await;
    for limit in ["0", "501", "-1", "ten", "99999999999", "1&limit=2"] {
        fault(clinic.api.get(&format!("/v1/agents?limit={limit}")).await, "limit");
    }
    fault(clinic.api.get("/v1/agents?cursor=nonsense").await, "cursor");
    assert!(fault(clinic.api.get("/v1/agent-bindings?agentId=x").await, "agentId").contains("`agent_id`"));
}

#[tokio::test]
async fn a_post_repeated_with_its_idempotency_key_gets_the_first_answer() {
    let (clinic, other) = (Clinic::open().await, Clinic::open().await);
    let once = clinic.api.with_header("idempotency-key", "order-1");
    let first = once.create("/v1/agents", agent("Second")).await;

    let reordered = json!({"model": MODEL, "provider": "mock", "name": "Second"});
    let replay = once.send("POST", "/v1/agents", format!("{reordered:#}")).await;
    assert_eq!(replay.headers["idempotent-replayed"], "true");
    assert_eq!(replay.expect(201), first);

    assert_eq!(once.post("/v1/agents", agent("Third")).await.expect(422)["code"], "idempotency_key_reused");
    assert_eq!(clinic.api.list("/v1/agents").await.len(), 2);
    let theirs = other.api.with_header("idempotency-key", "order-1").create("/v1/agents", agent("Second")).await;
    assert_ne!(theirs["id"], first["id"]);
}

#[tokio::test]
async fn a_refused_post_does_not_use_up_its_idempotency_key() {
    let clinic = Clinic::open().await;
    let once = clinic.api.with_header("idempotency-key", "order-1");
    once.post("/v1/agents", agent("Reception")).await.expect(409);
    once.create("/v1/agents", agent("Second")).await;

    let too_long = clinic.api.with_header("idempotency-key", &"k".repeat(256));
    too_long.post("/v1/agents", agent("Third")).await.expect(400);
}

#[tokio::test]
async fn posts_that_race_with_one_idempotency_key_create_one_record() {
    let clinic = Clinic::open().await;
    let (once, path) = (clinic.api.with_header("idempotency-key", "order-1"), versions(&clinic));

    let answers = join_all((0..12).map(|_| once.post(&path, json!({"system_prompt": "New"})))).await;

    for answer in answers {
        assert!(answer.json["version"] == 2 || answer.json["code"] == "in_progress", "{answer:?}");
    }
    assert_eq!(clinic.api.list(&path).await.len(), 2);
}

#[tokio::test]
async fn a_post_whose_first_try_is_still_running_gets_409() {
    let clinic = Clinic::open().await;
    let gate = Gate::default();
    clinic.erp.on("GET /slots", Answer::ok(json!({"slots": []})).after(&gate));
    let tool = clinic.api.list("/v1/agent-tools?slug=find_slots").await.remove(0);
    let (once, path) =
        (clinic.api.with_header("idempotency-key", "try-1"), path_of("/v1/agent-tools", &tool) + "/test");
    let try_tool = async || once.post(&path, json!({"binding_id": clinic.binding_id})).await;

    let (first, second) = tokio::join!(try_tool(), async {
        gate.reached().await;
        let second = try_tool().await;
        gate.open();
        second
    });

    assert_eq!(second.expect(409)["code"], "in_progress");
    assert_eq!(try_tool().await.expect(200), first.expect(200));
}

#[tokio::test]
async fn the_openapi_document_describes_how_the_sandbox_refuses() {
    let anyone = Server::shared().await.anonymous();
    let document = anyone.get("/v1/openapi.json").await.expect(200);
    let refused = anyone.get("/sandbox/agenda/slots").await;

    let described = &document["paths"]["/sandbox/{area}/{verb}"]["get"]["responses"];
    let shared = document.pointer(described["4XX"]["$ref"].text().trim_start_matches('#')).unwrap();
    let schema = &shared["content"][refused.headers["content-type"].to_str().unwrap()]["schema"];
    assert!(refused.status == 401 && described["401"].is_null());
    assert!(schema["required"].as_array().unwrap().iter().all(|field| !refused.json[field.text()].is_null()));
}

#[tokio::test]
async fn the_openapi_document_has_every_schema_it_refers_to() {
    let response = Server::shared().await.anonymous().get("/v1/openapi.json").await;
    let references: Vec<_> =
        response.text.split("\"$ref\":\"#").skip(1).filter_map(|rest| rest.split('"').next()).collect();

    assert_eq!(response.json["openapi"], "3.1.0");
    assert!(references.contains(&"/components/schemas/Agent"));
    for reference in references {
        assert!(response.json.pointer(reference).is_some(), "{reference} is missing");
    }
}
