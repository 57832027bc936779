use super::*;

fn png(depth: u8, colour: u8) -> String {
    BASE64_STANDARD.encode([b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01", &[depth, colour][..]].concat())
}

async fn fetch(clinic: &Clinic, asset: &Value) -> Response {
    clinic.server.anonymous().get(asset["url"].text().strip_prefix(&clinic.server.url()).unwrap()).await
}

#[tokio::test]
async fn anyone_with_its_url_gets_the_file_until_it_is_replaced_or_deleted() {
    let clinic = Clinic::open().await;
    let large = format!("%PDF{}", "0123456789".repeat(70_000));
    let first = add_asset(&clinic, json!({"content_base64": BASE64_STANDARD.encode(&large)})).await;
    let path = format!("/v1/assets/{}", first["id"].text());

    let got = fetch(&clinic, &first).await;
    assert!(got.text == large && got.headers["content-type"] == "application/pdf");
    assert!(got.headers["content-security-policy"].to_str().unwrap().contains("sandbox"));
    let renamed = clinic.api.patch(&path, merged(first.clone(), json!({"name": "carta"}))).await.expect(200);
    assert_eq!((&renamed["name"], &renamed["url"]), (&json!("carta"), &first["url"]));
    let second =
        clinic.api.patch(&path, json!({"filename": "carta.JPG", "content_base64": png(8, 6)})).await.expect(200);
    assert_eq!((&second["kind"], fetch(&clinic, &first).await.status), (&json!("image"), 404));
    assert_eq!(fetch(&clinic, &second).await.headers["content-type"], "image/png");
    clinic.api.delete(&path).await.expect(204);
    assert_eq!((fetch(&clinic, &second).await.status, clinic.api.list("/v1/assets").await.len()), (404, 0));
}

#[tokio::test]
async fn what_whatsapp_would_refuse_is_refused_here_or_sent_as_a_document() {
    let clinic = Clinic::open().await;
    let add = async |filename: &str, content: String| {
        clinic.api.post("/v1/assets", json!({"filename": filename, "content_base64": content})).await
    };
    assert_invalid(add("page.html", BASE64_STANDARD.encode("<script>")).await, "filename", "pdf, jpg");
    assert_invalid(add("menu.pdf", png(8, 2)).await, "filename", "its content is not");
    assert_invalid(add("menu.pdf", "%%%".into()).await, "content_base64", "not base64");
    assert_invalid(add("menu.txt", String::new()).await, "content_base64", "10 MiB");
    assert_invalid(
        add("menu.txt", BASE64_STANDARD.encode(vec![b'a'; (10 << 20) + 1])).await,
        "content_base64",
        "10 MiB",
    );
    assert_eq!(add("logo.png", png(8, 3)).await.expect(201)["kind"], "document");
    assert_eq!(add("logo.png", png(8, 2)).await.expect(409)["code"], "duplicate");
}
