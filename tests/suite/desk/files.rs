use super::*;

/// Returns the file's path.
async fn send(clinic: &Clinic, kind: &str, mime: &str, content: &[u8], filename: Option<&str>) -> String {
    let (ana, id) = (clinic.ana(), clinic.cloud.add_media(mime, content));
    ana.sends(json!({"type": kind, kind: {"id": id, "mime_type": mime, "filename": filename}})).await;
    ana.entries("CUSTOMER").await.pop().unwrap()["media"]["url"].text().into()
}

async fn muted(setup: Setup) -> Clinic {
    let clinic = setup.open().await;
    clinic.ana().hears_from_staff("Mandame el estudio").await;
    clinic
}

async fn bytes(request: reqwest::RequestBuilder) -> (u16, Vec<u8>) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.bytes().await.unwrap().into())
}

#[tokio::test]
async fn only_pictures_sound_and_video_are_shown_in_place_and_nothing_can_run() {
    let clinic = muted(Clinic::with()).await;
    let (_, desk) = issue_key(&clinic, "inbox").await;
    for (kind, mime, filename, served_as, disposition) in [
        ("image", "image/jpeg", None, "image/jpeg", "inline; "),
        ("audio", "audio/ogg; codecs=opus", None, "audio/ogg", "inline; "),
        ("video", "video/mp4", None, "video/mp4", "inline; "),
        (
            "document",
            "application/pdf",
            Some("Análisis 1.pdf"),
            "application/pdf",
            "attachment; filename*=UTF-8''An%C3%A1lisis%201.pdf",
        ),
        (
            "document",
            "text/html",
            Some("../a\"\r\nb\u{202e}.html"),
            "application/octet-stream",
            "attachment; filename*=UTF-8''.._a%22__b_.html",
        ),
        ("image", "image/svg+xml", None, "application/octet-stream", "attachment; "),
    ] {
        let file = desk.get(&send(&clinic, kind, mime, b"<script>alert(1)</script>", filename).await).await;
        let header = |name: &str| file.headers[name].to_str().unwrap();
        assert_eq!(
            (file.status, file.text.as_str(), header("content-type")),
            (200, "<script>alert(1)</script>", served_as)
        );
        assert!(header("content-disposition").starts_with(disposition), "{}", header("content-disposition"));
        assert!(header("content-security-policy").contains("sandbox") && header("x-content-type-options") == "nosniff");
    }
}

#[tokio::test]
async fn a_file_is_kept_once_whatsapp_has_dropped_it_and_goes_with_its_thread() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = muted(Clinic::with().server(server)).await;
    let content = Vec::from_iter((0..700_000_u32).map(|n| (n % 251) as u8));
    let path = send(&clinic, "document", "application/pdf", &content, Some("estudio.pdf")).await;
    clinic.server.advance(600).await;
    until("the copy", async || clinic.server.database().count("files WHERE is_whole = 1") == 1).await;
    clinic.cloud.require_token("another");

    assert_eq!(bytes(clinic.api.request("GET", &path)).await, (200, content.clone()));
    for (range, part) in
        [("262000-530000", &content[262_000..=530_000]), ("-5", &content[699_995..]), ("0-0", &content[..1])]
    {
        assert_eq!(
            bytes(clinic.api.request("GET", &path).header("range", format!("bytes={range}"))).await,
            (206, part.into())
        );
    }
    assert_eq!(clinic.cloud.downloads(), 1);

    clinic.api.delete(&clinic.ana().thread_path().await).await.expect(204);
    clinic.api.get(&path).await.expect(404);
    assert_eq!([clinic.server.database().count("files"), clinic.server.database().count("file_parts")], [0, 0]);
}

#[tokio::test]
async fn the_oldest_files_make_room_and_one_too_large_or_taken_back_is_not_given() {
    let clinic = muted(Clinic::with().server(Server::private().await)).await;
    let (ana, database) = (clinic.ana(), clinic.server.database());
    let oldest = send(&clinic, "image", "image/png", b"old", None).await;
    clinic.api.get(&oldest).await.ok();
    // As if it filled the tenant's 256 MiB.
    database.rows(&format!("UPDATE files SET size = {}", (256 << 20) - 2));
    let newest = send(&clinic, "image", "image/png", b"new", None).await;
    clinic.api.get(&newest).await.ok();
    assert!(database.rows("SELECT id FROM files").iter().map(|id| newest.contains(id)).eq([true]));

    let original = ana.entries("CUSTOMER").await.pop().unwrap()["channel_message_id"].take();
    ana.sends(json!({"type": "revoke", "revoke": {"original_message_id": original}})).await;
    clinic.api.get(&newest).await.expect(404);
    assert_eq!(database.count("file_parts"), 0);

    let large = send(&clinic, "document", "application/pdf", &vec![0; (16 << 20) + 1], None).await;
    assert_eq!(clinic.api.get(&large).await.expect(404)["code"], "media_unavailable");
    assert_eq!(clinic.cloud.downloads(), 2);
}
