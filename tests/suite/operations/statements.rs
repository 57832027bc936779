//! What a turn asks of the database.

use super::*;

/// How many statements the log has, once all that ran before this call are in it.
async fn statements_so_far(server: &Server) -> usize {
    let marker = server.anonymous().get("/v1/openapi.json").await;
    let request_id = marker.headers["x-request-id"].to_str().unwrap();
    until("the marker's line", async || server.log().contains(request_id)).await;
    logged(server, "sql.statement").len()
}

#[tokio::test]
async fn a_plain_turn_runs_at_most_30_statements() {
    if on_spin() {
        return skip("only the local host logs statements");
    }
    let environment = [("RECADO_LOG_SQL".into(), "1".into())].into();
    let server = Launch { environment, ..Launch::default() }.on(Storage::Sqlite).without_tick().start().await;
    let clinic = Clinic::with().server(server.clone()).open().await;
    let sent = || server.database().rows("SELECT id FROM entries WHERE status = 'sent'").len();

    let mut counts = Vec::new();
    for turn in 1..=8 {
        let before = statements_so_far(&server).await;
        clinic.model.will([calls("find_slots", json!({})), says(GREETING)]);
        clinic.ana().writes("¿Tienen lugar?").await;
        until("the send to be recorded", async || sent() == turn).await;
        counts.push(statements_so_far(&server).await - before);
    }

    assert_eq!(clinic.model.call_count(), 16);
    // A new instance opens its connection, and an instance looks for timers once a second. Both only add.
    assert!((12..=30).contains(counts.iter().min().unwrap()), "{counts:?}");
    println!("{counts:?}");
}
