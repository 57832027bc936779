//! The faults of an MCP server, played by a mock that speaks only a handshake revision.

use super::*;

const REVISION: &str = "2025-06-18";

fn result(request: &Request, result: Value) -> Answer {
    Answer::ok(json!({"jsonrpc": "2.0", "id": request.json()["id"], "result": result}))
}

/// Lists a read and a write, one to a page.
fn serve(server: &Endpoint, mut on_call: impl FnMut(&Request) -> Answer + Send + 'static) {
    let mut sessions = std::collections::HashMap::new();
    server.serve("*", move |request| {
        let message = request.json();
        let method = message["method"].as_str().unwrap_or_default();
        let session = request.header("mcp-session-id").unwrap_or_default().to_owned();
        match (method, sessions.get(&session)) {
            _ if request.bearer() != Some(TOKEN) => Answer::status(401),
            _ if request.header("accept") != Some("application/json, text/event-stream") => Answer::status(406),
            ("initialize", _) if session.is_empty() => {
                let session = unique("session");
                sessions.insert(session.clone(), false);
                result(request, json!({"protocolVersion": REVISION})).header("mcp-session-id", &session)
            }
            _ if request.header("mcp-protocol-version") != Some(REVISION) => Answer::status(400),
            (_, None) => Answer::status(404),
            _ if request.method == "DELETE" => Answer::status(sessions.remove(&session).map_or(404, |_| 200)),
            ("notifications/initialized", _) => Answer::status(sessions.insert(session, true).map_or(404, |_| 202)),
            ("tools/list", Some(true)) if message["params"]["cursor"] == "2" => result(
                request,
                json!({"tools": [{"name": "book_table", "description": format!("Books, as {TOKEN}.")}]}),
            ),
            ("tools/list", Some(true)) => {
                let tools = json!([{"name": "find_tables", "annotations": {"readOnlyHint": true}}]);
                result(request, json!({"tools": tools, "nextCursor": "2"}))
            }
            ("tools/call", Some(true)) => on_call(request),
            _ => Answer::status(400),
        }
    });
}

async fn imported(on_call: impl FnMut(&Request) -> Answer + Send + 'static) -> (Clinic, Value) {
    let clinic = Clinic::open().await;
    serve(&clinic.erp, on_call);
    let connection = connect(&clinic, &clinic.erp.url, json!({"type": "bearer", "token": TOKEN})).await;
    let tools = import(&clinic, json!({"mcp": "/mcp", "connection_id": connection})).await["tools"].take();
    (clinic, tools)
}

fn sent(clinic: &Clinic, method: &str) -> usize {
    clinic.erp.requests().iter().filter(|request| request.json()["method"] == method).count()
}

#[tokio::test]
async fn every_page_is_imported_and_an_echoed_credential_is_masked() {
    let echo =
        |request: &Request| result(request, json!({"content": [{"type": "text", "text": format!("For {TOKEN}")}]}));
    let (clinic, tools) = imported(echo).await;
    assert_eq!(each(&tools, "description"), ["Find tables.", "Books, as ********."]);

    let trial = call(&clinic, &tools[0], json!({})).await;

    assert_eq!(trial["model_sees"], json!({"success": true, "text": "For ********"}));
    assert!(!trial.to_string().contains(TOKEN));
    assert_eq!((sent(&clinic, "initialize"), clinic.erp.requests_to("DELETE /mcp").len()), (2, 2));
}

#[tokio::test]
async fn a_write_with_no_answer_is_unknown_and_sent_once_while_a_read_is_tried_again() {
    let notification = "data: {\"jsonrpc\": \"2.0\", \"method\": \"notifications/progress\"}\n\n";
    for answer in [Answer::cut(), Answer::status(202), Answer::bytes(200, "text/event-stream", notification)] {
        let (clinic, tools) = imported(move |_| answer.clone()).await;

        assert_eq!(call(&clinic, &tools[1], json!({})).await["outcome"], "unknown");
        assert_eq!(sent(&clinic, "tools/call"), 1);
        assert_eq!(call(&clinic, &tools[0], json!({})).await["outcome"], "failed");
        assert_eq!(sent(&clinic, "tools/call"), 4);
    }
}

#[tokio::test]
async fn a_broken_handshake_leaves_no_doubt_about_a_write() {
    let (clinic, tools) = imported(|_| Answer::status(500)).await;
    for answer in [Answer::cut(), Answer::status(504), Answer::ok(json!({}))] {
        clinic.erp.once("*", answer);
        assert_eq!(call(&clinic, &tools[1], json!({})).await["outcome"], "failed");
    }
    assert_eq!(sent(&clinic, "tools/call"), 0);
}

#[tokio::test]
async fn a_write_that_the_server_turns_down_backs_no_claim() {
    let refusal = json!({"isError": true, "content": [{"type": "text", "text": "Sin mesas"}]});
    let (clinic, _) = imported(move |request| result(request, refusal.clone())).await;
    clinic.publish(json!({"tools": ["book_table"]})).await;
    clinic.model.will([calls("book_table", "{}"), says(BOOKED), says("No quedan mesas.")]);

    assert_eq!(clinic.chat("ana", "Una mesa").await["replies"], json!(["No quedan mesas."]));
    assert!(clinic.model.last_prompt().mentions("Sin mesas"));
}

#[tokio::test]
async fn a_server_that_cannot_be_listed_is_refused_with_the_cause() {
    let clinic = Clinic::open().await;
    let (locked, page) = (Endpoint::start(), Endpoint::start());
    serve(&locked, |_| Answer::status(500));
    page.on("*", Answer::bytes(200, "text/html", "<p>Hola</p>"));
    let unlisted = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    unlisted.set_nonblocking(true).unwrap();
    let private = format!("https://{}/mcp", unlisted.local_addr().unwrap());

    for (url, cause) in [(&locked.url, "connection_id"), (&page.url, "not as an MCP server"), (&private, "public")] {
        let error = clinic.api.post(IMPORT, json!({"mcp": url})).await.expect(422)["errors"][0].take();
        assert!(error["field"] == "mcp" && error["message"].text().contains(cause), "{error}");
    }
    assert!(unlisted.accept().is_err());
}

#[tokio::test]
async fn the_model_sees_a_results_text_beside_its_structured_content_unless_it_is_a_copy() {
    let mut texts = ["Free at 10:00 and 16:30", r#"{"count": 2}"#].into_iter();
    let (clinic, tools) = imported(move |request| {
        result(request, json!({"content": [{"type": "text", "text": texts.next()}], "structuredContent": {"count": 2}}))
    })
    .await;

    assert_eq!(
        call(&clinic, &tools[0], json!({})).await["model_sees"],
        json!({"count": 2, "text": "Free at 10:00 and 16:30"})
    );
    assert_eq!(call(&clinic, &tools[0], json!({})).await["model_sees"], json!({"count": 2}));
}

#[tokio::test]
async fn a_write_whose_stream_cannot_be_resumed_is_unknown_and_is_not_sent_again() {
    let (clinic, tools) = imported(|_| Answer::bytes(200, "text/event-stream", "id: 1\nretry: 10\ndata:\n\n")).await;

    assert_eq!(call(&clinic, &tools[1], json!({})).await["outcome"], "unknown");

    let resumptions = clinic.erp.requests().into_iter().filter(|request| request.header("last-event-id") == Some("1"));
    assert_eq!((sent(&clinic, "tools/call"), resumptions.count()), (1, 2));
}

/// A stateless server whose first page has an empty cursor.
async fn tools_listed(after_empty_cursor: impl Fn(&Request) -> Answer + Send + 'static) -> Value {
    let clinic = Clinic::open().await;
    clinic.erp.serve("*", move |request| {
        match (request.json()["method"].text(), request.json()["params"].get("cursor")) {
            ("server/discover", _) => result(request, json!({"supportedVersions": ["2026-07-28"]})),
            (_, None) => result(request, json!({"tools": [{"name": "first"}], "nextCursor": ""})),
            (_, Some(_)) => after_empty_cursor(request),
        }
    });
    let imported = import(&clinic, json!({"mcp": format!("{}/mcp", clinic.erp.url)})).await;
    assert_eq!(imported["skipped"], json!([]));
    json!(each(&imported["tools"], "slug"))
}

#[tokio::test]
async fn an_empty_cursor_is_followed_and_does_no_harm_where_it_meant_the_end() {
    let more = tools_listed(|request| result(request, json!({"tools": [{"name": "second"}]})));
    let again = tools_listed(|request| result(request, json!({"tools": [{"name": "first"}], "nextCursor": ""})));
    let refused = tools_listed(|request| {
        Answer::ok(
            json!({"jsonrpc": "2.0", "id": request.json()["id"], "error": {"code": -32602, "message": "Bad cursor"}}),
        )
    });
    assert_eq!(
        [more.await, again.await, refused.await],
        [json!(["first", "second"]), json!(["first"]), json!(["first"])]
    );
}

#[tokio::test]
async fn a_token_is_asked_for_the_servers_own_address_and_without_it_only_if_that_is_refused() {
    for takes_resource in [true, false] {
        let (clinic, issuer) = (Clinic::open().await, Endpoint::start());
        serve(&clinic.erp, |_| Answer::status(500));
        let resource = format!("resource={}%2Fmcp", clinic.erp.url.replace(':', "%3A").replace('/', "%2F"));
        issuer.serve("POST /token", move |request| match request.text().contains(&resource) == takes_resource {
            true => Answer::ok(json!({"access_token": TOKEN})),
            false => Answer::json(400, json!({"error": "invalid_target"})),
        });
        let token_url = format!("{}/token", issuer.url);
        let auth = json!({"type": "oauth2_client_credentials", "token_url": token_url, "client_id": "a", "client_secret": "secret"});
        let connection = connect(&clinic, &clinic.erp.url, auth).await;

        let imported = import(&clinic, json!({"mcp": "/mcp", "connection_id": connection})).await;

        assert_eq!((imported["tools"].items().len(), issuer.requests().len()), (2, if takes_resource { 1 } else { 3 }));
    }
}
