use super::*;

const PASSWORD: &str = "a long enough password";

async fn slugs(server: &Server) -> Vec<String> {
    let tenants = server.admin().list("/v1/admin/tenants").await;
    let mut slugs = Vec::from_iter(tenants.iter().map(|tenant| tenant["slug"].text().to_owned()));
    slugs.sort();
    slugs
}

#[tokio::test]
async fn the_agency_bills_a_client_and_moves_it_with_its_receptionist() {
    if !has_program("curl") || !has_program("jq") {
        return;
    }
    let mut reader = Reader::of("agency.md");
    reader.follows_until("Let their people in").await;
    let (old, key) = (reader.server(), reader.types("source clinics/.env; echo $NORTH_KEY"));
    assert!(asks_in_the_web_chat(&old.with_key(&key), "Book Monday at 10:00").await.contains("A-1001"));

    reader.follows_until("Watch them all").await;
    let token = reader.output.trim().rsplit('/').next().unwrap();
    old.anonymous().post(&format!("/v1/invitations/{token}/accept"), json!({"password": PASSWORD})).await.expect(201);
    reader.follows_the_rest().await;

    let new = reader.server_in("new-server");
    assert_eq!([slugs(&old).await, slugs(&new).await], [["demo", "south"], ["demo", "north"]]);
    let credentials = json!({"email": "desk@north.example", "password": PASSWORD});
    let desk = new.with_key(new.anonymous().create("/v1/sessions", credentials).await["token"].text());
    assert_eq!(desk.list("/v1/agent-threads").await.len(), 1);
    desk.get("/v1/usage").await.expect(403);
    assert!(asks_in_the_web_chat(&new.with_key(&key), "Book Tuesday at 10:00").await.contains("A-1002"));
    assert!(reader.types("recado apply clinics --tenant south").contains("Nothing to change"));
}
