//! `assets` in `recado apply` and `recado export`.

use super::*;

const MENU: &[u8] = b"%PDF-1.4\n\xff\xfe\x00 the menu";
const DECLARED: &str = "assets:\n  - name: menu\n    file: files/Carta del día.pdf\n    description: With prices\n";

async fn with_menu(clinic: &Clinic) -> Desk {
    let desk = Desk::exported(clinic).await;
    desk.apply("").await;
    desk.write("files/Carta del día.pdf", MENU);
    desk.write("recado.yaml", format!("{DECLARED}{}", desk.read("recado.yaml")));
    desk
}

#[tokio::test]
async fn an_asset_is_sent_once_follows_its_file_and_is_deleted_only_by_prune() {
    let clinic = Clinic::open().await;
    let desk = with_menu(&clinic).await;
    let assets = async || clinic.api.list("/v1/assets").await;
    assert_eq!(desk.apply("--dry-run").await, ["create asset menu"]);
    desk.run("apply --stage").await.ok().says("recado.yaml:2: asset menu cannot be sent until it is applied");
    assert!(assets().await.is_empty());
    assert_eq!(desk.apply("").await, ["create asset menu"]);
    desk.run("apply").await.ok().says("Nothing to change").hides("warning");

    let first = assets().await.remove(0);
    desk.edit("recado.yaml", "    description: With prices\n", "");
    desk.run("apply").await.ok().says("- description: With prices");
    let edited = assets().await.remove(0);
    assert_eq!((&edited["description"], &edited["url"]), (&Value::Null, &first["url"]));
    desk.write("files/Carta del día.pdf", "%PDF-1.4 another");
    assert_eq!(desk.apply("").await, ["update asset menu"]);
    assert_eq!(assets().await[0]["size"], 16);

    let foreign = json!({"name": "theirs", "client": "other", "filename": "a.txt", "content_base64": "YQ=="});
    clinic.api.create("/v1/assets", foreign).await;
    desk.edit("recado.yaml", "name: menu", "name: theirs");
    desk.run("apply").await.exits(2).says("assets[0].name: is that of an asset of the client other");
    desk.edit("recado.yaml", "name: theirs", "name: carta");
    desk.run("apply").await.ok().says("the asset menu is not in the project").hides("theirs");
    assert_eq!(desk.apply("--prune --dry-run").await, ["delete asset menu"]);
    assert_eq!(desk.apply("--prune").await, ["delete asset menu"]);

    desk.edit("recado.yaml", "assets:\n  - name: carta\n    file: files/Carta del día.pdf\n", "");
    desk.run("apply --prune").await.ok().says("Nothing to change");
    assert_eq!(assets().await.len(), 2, "a project with no list leaves them to the portal");
}

#[tokio::test]
async fn a_file_that_cannot_be_an_asset_is_named_with_its_line_before_anything_is_written() {
    let (clinic, outside) = (Clinic::open().await, Folder::temporary());
    let desk = with_menu(&clinic).await;
    std::fs::write(outside.path.join("private.txt"), "private").unwrap();
    std::os::unix::fs::symlink(outside.path.join("private.txt"), desk.path("link.txt")).unwrap();
    desk.write(".notes.txt", "private");
    desk.write("empty.txt", "");
    desk.write("large.txt", vec![b'a'; (10 << 20) + 1]);
    desk.write("fake.pdf", "words");
    let manifest = desk.read("recado.yaml");
    for (file, fault) in [
        ("gone.pdf", "leads nowhere"),
        ("link.txt", "leads out of the project"),
        (".notes.txt", "leads to something hidden"),
        ("files", "is not a plain file"),
        ("empty.txt", "is empty"),
        ("large.txt", "is over 10 MiB"),
        ("fake.pdf", "its content is not"),
    ] {
        desk.write(
            "recado.yaml",
            manifest.replacen("prices\n", &format!("prices\n  - {{name: b, file: {file}}}\n"), 1),
        );
        desk.run("apply").await.exits(2).says("recado.yaml:5: assets[1].file").says(fault);
    }
    assert!(clinic.api.list("/v1/assets").await.is_empty());
}

#[tokio::test]
async fn export_fetches_each_file_from_the_server_that_it_talks_to() {
    let server = Launch::default().variable("public_url", "https://recado.invalid/agents").start().await;
    let clinic = Clinic::with().server(server).open().await;
    with_menu(&clinic).await.apply("").await;
    assert!(clinic.api.list("/v1/assets").await[0]["url"].text().starts_with("https://recado.invalid/"));

    let desk = Desk::exported(&clinic).await;

    assert_eq!(std::fs::read(desk.path("assets/carta-del-día.pdf")).unwrap(), MENU);
    desk.run("apply").await.ok().says("Nothing to change");
}
