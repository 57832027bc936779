use recado_tests::mocks::OtherOrigin;

use super::*;

fn page(body: &str) -> Answer {
    Answer::bytes(200, "text/html; charset=utf-8", format!("<!doctype html><title>Clínica</title><body>{body}</body>"))
}

#[tokio::test]
async fn a_page_is_read_again_on_its_schedule_and_keeps_its_text_while_the_site_is_down() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = Clinic::with().server(server).open().await;
    let (embedder, fields) = add_embedder(&clinic).await;
    let (base, site) = (Base::create(&clinic, fields).await, Endpoint::start());
    site.on("GET /precios", page("<p>Limpieza: $30.000</p><script>secret()</script>"));
    let document = base.add(json!({"url": format!("{}/precios?key=k-123", site.url), "refresh_hours": 2})).await;
    assert_eq!(
        (document["text"].text(), document["title"].text()),
        ("Limpieza: $30.000", format!("{}/precios", site.url).as_str())
    );
    let billed = embedder.tokens();
    base.refresh(&document).await;
    assert_eq!((embedder.tokens(), site.requests().len()), (billed, 2), "the same text is not embedded twice");
    let now = async || clinic.api.get(&base.path_of(&document)).await.expect(200);

    site.on("GET /precios", page("<p>Limpieza: $35.000</p>"));
    clinic.server.advance(2 * HOUR).await;
    until("the new price", async || now().await["text"] == "Limpieza: $35.000").await;

    site.on("GET /precios", Answer::status(503));
    clinic.server.advance(2 * HOUR).await;
    until("the failure", async || now().await["status"] == "failed").await;
    assert_says(&now().await["error"], "503");
    assert_eq!(base.finds("limpieza").await, "Limpieza: $35.000");

    site.on("GET /precios", page("<p>Limpieza: $36.000</p>"));
    clinic.server.advance(HOUR).await;
    until("the site to be back", async || now().await["status"] == "ready").await;
    assert_eq!(clinic.events("document.failed").await.len(), 1);
}

#[tokio::test]
async fn a_crawl_is_bounded_and_says_what_it_left_out() {
    let clinic = Clinic::open().await;
    let (base, site, elsewhere) = (Base::create(&clinic, json!({})).await, Endpoint::start(), Endpoint::start());
    let links = format!(
        r#"<a href="precios">a</a><a href="rota">b</a><a href="{}/x">c</a><a href="dia/1">d</a>"#,
        elsewhere.url
    );
    site.on("GET /", page(&format!("<p>Bienvenidos</p><nav>{links}</nav>")));
    site.on("GET /precios", page(r#"<h1>Precios</h1><p>Limpieza: $30.000</p><a href="./#arriba">Inicio</a>"#));
    site.on("GET /rota", Answer::status(404));
    site.serve("*", |request| page(&format!(r#"<p>Agenda {0}</p><a href="..{0}0">Siguiente</a>"#, request.path)));

    let document = base.add(json!({"url": format!("{}/", site.url), "max_pages": 6})).await;

    assert_eq!((site.requests().len(), elsewhere.requests().len()), (6, 0));
    assert_says(&document["warnings"][0], "more pages than the 6");
    assert_says(&document["warnings"][1], "/rota was left out. The site answered 404");
    assert_says(&base.search("limpieza").await["data"][0]["text"], r"# Clínica\n## Precios\nLimpieza: $30.000");

    site.on("GET /precios", Answer::status(503));
    assert_says(&base.refresh(&document).await["warnings"], "/precios keeps its earlier text");
    assert_says(&base.search("limpieza").await["data"], "$30.000");
}

#[tokio::test]
async fn a_crawl_leaves_alone_what_robots_txt_forbids() {
    let clinic = Clinic::open().await;
    let site = Endpoint::start();
    mocks::serve_robots("User-agent: *\nDisallow: /*/carrito");
    site.serve("*", |request| {
        page(&format!(r#"<p>Página {}</p><a href="carrito">a</a><a href="precios">b</a>"#, request.path))
    });

    Base::create(&clinic, json!({})).await.add(json!({"url": format!("{}/", site.url), "max_pages": 9})).await;

    assert_eq!(Vec::from_iter(site.requests().into_iter().map(|request| request.path)), ["/", "/precios"]);
}

#[tokio::test]
async fn neither_a_url_nor_its_redirect_passes_the_address_guard() {
    let (clinic, private) = (Clinic::open().await, OtherOrigin::start().await);
    let (base, site) = (Base::create(&clinic, json!({})).await, Endpoint::start());
    let forbidden = format!("{}/interno", private.url_of(&site.url));
    site.on("GET /interno", page("<p>Secreto</p>"));
    site.on("GET /", Answer::status(302).header("location", &forbidden));

    assert_eq!(
        clinic.api.post(&base.documents(), json!({"url": forbidden})).await.expect(422)["errors"][0]["field"],
        "url"
    );
    assert_says(&base.add(json!({"url": format!("{}/", site.url)})).await["error"], "refused");
    assert_eq!(site.requests_to("GET /interno").len(), 0);
}
