//! Against `mcp_server.py`, which is built on the official Python SDK.

use super::*;

async fn sdk_server(flags: &[&str]) -> Option<PythonServer> {
    let script = repo_root().join("tests/suite/import/mcp_server.py");
    PythonServer::start(&[&[script.to_str().unwrap(), TOKEN], flags].concat()).await
}

#[tokio::test]
async fn a_ping_is_answered_and_a_stream_that_the_server_closes_is_resumed() {
    let Some(sdk) = sdk_server(&["--slow"]).await else { return };
    let clinic = Clinic::with().server(sdk.recado.clone()).open().await;
    let connection =
        connect(&clinic, &format!("http://{}", sdk.address), json!({"type": "bearer", "token": TOKEN})).await;
    let body = json!({"mcp": "/handshake/mcp", "connection_id": connection, "only": ["agenda.book_slowly"]});

    let tried = call(&clinic, &import(&clinic, body).await["tools"][0], json!({"start": "10:00"})).await;

    assert_eq!(json!([tried["outcome"], tried["model_sees"]["start"]]), json!(["succeeded", "10:00"]), "{tried}");
}

#[tokio::test]
async fn the_tools_of_an_sdk_server_are_imported_and_called_in_a_turn_in_either_revision() {
    let Some(sdk) = sdk_server(&[]).await else { return };
    let (address, server) = (&sdk.address, &sdk.recado);

    for (path, stateless, start) in [("/mcp", true, "10:00"), ("/handshake/mcp", false, "16:30")] {
        let clinic = Clinic::with().server(server.clone()).open().await;
        let connection =
            connect(&clinic, &format!("http://{address}"), json!({"type": "bearer", "token": TOKEN})).await;
        let body = json!({"mcp": {"url": path}, "connection_id": connection});

        let tools = import(&clinic, body.clone()).await["tools"].take();
        assert_eq!(each(&tools, "slug"), ["agenda.free_slots", "agenda.book"]);
        assert_eq!(
            json!([tools[0]["writes"], tools[1]["writes"], tools[1]["confirms"]]),
            json!([false, true, ["booked"]])
        );
        let saved = clinic.api.get(&path_of(&tools[0])).await.ok();
        assert_eq!(saved["declaration"]["request"]["mcp"]["stateless"], stateless);
        assert_eq!(each(&import(&clinic, body).await["tools"], "status"), ["unchanged", "unchanged"]);

        clinic.publish(json!({"tools": ["agenda.free_slots", "agenda.book"]})).await;
        let booking = json!({"start": start, "patient": {"name": "Íñigo", "guardian": {"name": "Ana"}}});
        clinic.model.will([
            calls("agenda.free_slots", json!({"town": "Cañuelas"})),
            calls("agenda.book", &booking),
            says(BOOKED),
        ]);
        assert_eq!(clinic.chat("ana", "Quiero un turno").await["replies"], json!([BOOKED]));

        let prompt = clinic.model.last_prompt();
        let results: Vec<Value> = prompt.results().iter().map(|result| serde_json::from_str(result).unwrap()).collect();
        assert!(results[0]["town"] == "Cañuelas" && results[0]["slots"].items().contains(&json!(start)), "{results:?}");
        assert_eq!(results[1], json!({"start": start, "name": "Íñigo"}));
        let again = call(&clinic, &tools[1], booking).await;
        assert!(again["outcome"] == "failed" && again["model_sees"]["error"].text().contains("is taken"), "{again}");
    }
}
