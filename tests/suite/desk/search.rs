use super::*;

async fn found(clinic: &Clinic, query: &[(&str, &str)]) -> Vec<String> {
    let url = reqwest::Url::parse_with_params("http://recado/v1/agent-threads", query).unwrap();
    let threads = clinic.api.list(&format!("{}?{}", url.path(), url.query().unwrap())).await;
    threads.iter().map(|thread| thread["contact"]["name"].text().into()).collect()
}

async fn writes_as(customer: &Customer<'_>, clinic: &Clinic, name: &str, text: &str) {
    let mut body = customer.text_message(text);
    body["entry"][0]["changes"][0]["value"]["contacts"][0]["profile"]["name"] = name.into();
    clinic.webhook(&body).await.expect(200);
    customer.idle().await;
}

#[tokio::test]
async fn a_thread_is_found_by_name_by_part_of_its_number_and_by_what_was_said() {
    let (clinic, other) = (greeting(Clinic::with()).await, greeting(Clinic::with()).await);
    let (ana, jose) = (clinic.ana(), clinic.customer("+34 600 123 456"));
    writes_as(&ana, &clinic, "Ana Núñez", "Quiero un presupuesto de IMPLANTES, pedido P-4417").await;
    writes_as(&jose, &clinic, "José Ángel", "¿Mañana hay turno? 100% urgente no es").await;
    writes_as(&other.ana(), &other, "Ana Ajena", "implantes").await;
    let (both, only_ana, only_jose) = (&["José Ángel", "Ana Núñez"][..], &["Ana Núñez"][..], &["José Ángel"][..]);

    for (typed, expected) in [
        ("ana", only_ana),
        ("NUNEZ an", only_ana),
        ("angel", only_jose),
        ("0100", only_ana),
        ("011 5555-0100", only_ana),
        ("123 456", only_jose),
        ("ana 0100", only_ana),
        ("ana 456", &[]),
        ("implante ana", only_ana),
        ("p-4417", only_ana),
        ("4417", only_ana),
        ("implantes josé", &[]),
        ("%", &[]),
        ("' OR 1=1 --", &[]),
        (" ", both),
    ] {
        assert_eq!(found(&clinic, &[("q", typed)]).await, expected, "{typed}");
    }

    staff_reply(&ana, "Le pasé el presupuesto de ortodoncia").await;
    staff_reply(&jose, "Tenemos ortodoncia").await;
    assert_eq!(found(&clinic, &[("q", "ortodoncia"), ("limit", "1")]).await, both);
    assert_eq!(found(&clinic, &[("q", "ortodoncia"), ("contact", &ana.phone)]).await, only_ana);
    clinic.api.get(&format!("/v1/agent-threads?q={}", "a".repeat(201))).await.expect(422);
}

#[tokio::test]
async fn a_date_filter_finds_what_was_said_then_and_retention_takes_the_words_too() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server)).await;
    let (ana, jose) = (clinic.ana(), clinic.customer("+34 600 123 456"));
    writes_as(&ana, &clinic, "Ana", "Sobre la biopsia").await;
    clinic.server.advance(5 * DAY).await;
    writes_as(&jose, &clinic, "José", "Hola").await;
    clinic.server.advance(5 * DAY).await;
    writes_as(&ana, &clinic, "Ana", "Gracias").await;

    let between = async |from, to| found(&clinic, &[("from", from), ("to", to)]).await;
    assert_eq!(between("2027-03-08T00:00:00Z", "2027-03-09T00:00:00Z").await, ["Ana"]);
    assert_eq!(between("2027-03-09T00:00:00-03:00", "2027-03-14T00:00:00-03:00").await, ["José"]);
    assert_eq!(found(&clinic, &[("q", "biopsia")]).await, ["Ana"]);

    clinic.set_tenant(json!({"retention_days": 7})).await;
    until("retention", async || tables_with(&clinic, "biopsia").is_empty()).await;
    assert_eq!(
        [found(&clinic, &[("q", "biopsia")]).await.len(), found(&clinic, &[("q", "gracias")]).await.len()],
        [0, 1]
    );
}
