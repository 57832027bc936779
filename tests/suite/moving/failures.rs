//! An import that fails changes nothing.

use recado_cipher::{Cipher, Part};

use super::*;
use crate::whatsapp::time_in;

/// All that a server keeps, but for what its own housekeeping changes.
fn state(server: &Server) -> Vec<(String, Vec<String>)> {
    let mut tables = server.database().contents();
    tables.retain(|(table, _)| table != "deployment" && table != "thread_words");
    tables.iter_mut().for_each(|(_, rows)| rows.retain(|row| !row.contains("|housekeeping|")));
    tables
}

async fn clinic_with_a_thread(server: Arc<Server>) -> Clinic {
    let clinic = greeting(Clinic::with().server(server)).await;
    clinic.ana().asks("Hola").await;
    clinic
}

/// Gives the import's path.
async fn begin_import(server: &Server, export_id: &str, part: &str) -> String {
    let first = json!({"export_id": export_id, "key": KEY, "part": part});
    format!("/v1/admin/imports/{}", server.admin().create("/v1/admin/imports", first).await["id"].text())
}

async fn add_part(server: &Server, import: &str, part: &str) -> Response {
    server.admin().post(&format!("{import}/parts"), json!({"key": KEY, "part": part})).await
}

#[tokio::test]
async fn a_bad_file_or_passphrase_or_a_name_in_use_changes_nothing() {
    let (mut clinic, new) = (clinic_with_a_thread(Server::shared().await).await, other_server().start().await);
    new.admin().create("/v1/admin/tenants", json!({"name": "Other", "slug": clinic.tenant_slug})).await;
    let (desk, import, before) = (export(&clinic).await, import_to(&new), state(&new));
    let whole = desk.read(FILE);
    let edited = |edit: fn(&mut Vec<&str>)| {
        let mut lines = Vec::from_iter(whole.lines());
        edit(&mut lines);
        lines.join("\n")
    };
    let middle = whole.len() / 2;
    let other_letter = if &whole[middle..=middle] == "A" { "B" } else { "A" };

    for (file, cause) in [
        (whole[..middle].to_owned(), "cut short"),
        (edited(|lines| _ = lines.pop()), "cut short"),
        (edited(|lines| _ = lines.remove(4)), "altered"),
        (edited(|lines| lines.swap(4, 5)), "altered"),
        (edited(|lines| lines.push("more")), "altered"),
        (format!("{}{other_letter}{}", &whole[..middle], &whole[middle + 1..]), "altered"),
        (whole.replacen("clinic", "other", 1), "altered"),
        (whole.replacen(r#""recado_tenant":1"#, r#""recado_tenant":2"#, 1), "newer than this release"),
        (String::new(), "not a file of"),
        (whole.clone(), "already has the slug"),
    ] {
        desk.write(FILE, file);
        desk.run(&import).await.exits(2).says(cause);
    }
    desk.run(&format!("{import} --slug north --passphrase another")).await.exits(2).says("passphrase is wrong");
    assert_eq!(state(&new), before);

    desk.write(FILE, format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    desk.run(&format!("{import} --slug north")).await.ok();
    desk.run(&format!("{import} --slug south")).await.exits(2).says("already has this tenant, as `north`");
    follow(&mut clinic, &new);
    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
}

#[tokio::test]
async fn an_import_that_is_cut_off_shows_and_runs_nothing_and_is_erased_or_taken_over() {
    let (Some(old), Some(new)) = tokio::join!(Server::at(MONDAY_NOON), Server::at(MONDAY_NOON)) else { return };
    let mut clinic = clinic_with_a_thread(old).await;
    let site = clinic.api.create("/v1/channels", json!({"kind": "web", "name": "Site"})).await;
    let later = json!({"contact": clinic.ana().phone, "text": "Hasta luego", "send_at": time_in(&clinic, HOUR)});
    clinic.writes_first(later).await.expect(201);
    let (export_id, parts) = exported_parts(&clinic).await;
    follow(&mut clinic, &new);
    assert!(new.admin().list("/v1/admin/tenants").await.is_empty());
    let before = state(&new);
    let all_but_the_last = async || {
        let import = begin_import(&new, &export_id, &parts[0]).await;
        for part in &parts[1..parts.len() - 1] {
            add_part(&new, &import, part).await.expect(200);
        }
        import
    };

    all_but_the_last().await;
    new.restart().await;

    assert!(new.admin().list("/v1/admin/tenants").await.is_empty());
    assert!(!new.admin().get("/v1/admin/overview").await.text.contains(&clinic.tenant_id));
    clinic.api.get("/v1/me").await.expect(401);
    new.anonymous().get(&format!("/chat/{}", site["id"].text())).await.expect(404);
    clinic.webhook(clinic.ana().text_message("¿Hola?")).await.expect(503);
    new.advance(HOUR + SILENCE).await;
    until("the import to be erased", async || state(&new) == before).await;

    let (first, second) = (all_but_the_last().await, all_but_the_last().await);
    add_part(&new, &first, parts.last().unwrap()).await.expect(404);
    new.tick().await;
    assert_eq!(clinic.ana().replies(), [GREETING]);
    add_part(&new, &second, parts.last().unwrap()).await.expect(200);
    assert_eq!(clinic.ana().receives(2).await, [GREETING, "Hasta luego"]);
}

#[tokio::test]
async fn an_import_refuses_rows_that_are_not_its_tenants_or_not_of_this_schema() {
    let (clinic, new) = (Clinic::open().await, other_server().start().await);
    let resident = clinic_with_a_thread(new.clone()).await;
    let (export_id, parts) = exported_parts(&clinic).await;
    let (own, other, thread) = (&clinic.tenant_id, &resident.tenant_id, resident.ana().thread().await["id"].take());
    let run = resident.ana().runs().await[0]["id"].take();
    let (before, cipher) = (state(&new), Cipher::new(KEY).unwrap());
    let import = begin_import(&new, &export_id, &parts[0]).await;
    let send = async |format: u32, table: &str, row: Value| {
        let (columns, values): (Vec<_>, Vec<_>) = row.as_object().unwrap().iter().unzip();
        let text = json!({"format": format, "table": table, "columns": columns, "rows": [values]}).to_string();
        add_part(&new, &import, &cipher.seal_part(&export_id, 1, &Part { text, is_last: false }).unwrap()).await
    };

    for (table, row, cause) in [
        ("api_keys", json!({"id": "key_1", "tenant_id": other}), "not this tenant's"),
        ("tenants", json!({"id": "ten_1"}), "not this tenant's"),
        ("agents", json!({"id": resident.agent_id, "tenant_id": own}), other),
        ("events", json!({"id": "evt_1", "tenant_id": own, "thread_id": thread}), other),
        ("thread_histories", json!({"thread_id": thread}), other),
        ("timers", json!({"subject": other, "tenant_id": own}), other),
        ("seen_messages", json!({"channel_id": resident.number_id}), other),
        ("threads", json!({"tenant_id": own, "state": json!({"run": {"id": run}}).to_string()}), other),
        ("sessions", json!({"id": "1"}), "unknown table"),
        ("events", json!({"tenant_id": own, "position": 1}), "unknown column"),
        ("agents", json!({"tenant_id": own, "name\") VALUES ('": "x"}), "unknown column"),
        ("agents", json!({"tenant_id": own, "created_at": "today"}), "wrong type"),
    ] {
        let refused = send(2, table, row).await;
        assert!(refused.status < 500 && refused.json["detail"].text().contains(cause), "{table}: {refused:?}");
    }
    assert!(send(3, "agents", json!({})).await.expect(422)["detail"].text().contains("has format 3"));
    add_part(&new, &import, parts.last().unwrap()).await.expect(422);

    new.admin().delete(&import).await.expect(204);
    assert_eq!(state(&new), before);
}
