//! `recado backup`, `restore` and `rekey`, and the snapshot before a migration.

use std::cell::{Cell, RefCell};
use std::fs;
use std::os::unix::fs::PermissionsExt;

use futures::future::join_all;

use super::*;
use crate::restoring::assert_nothing_is_done_twice;
use crate::script::*;

const KEY_VARIABLE: &str = "SPIN_VARIABLE_ENCRYPTION_KEY";

/// A clinic on SQLite, and its operator's terminal.
async fn operated(launch: Launch) -> (Clinic, Desk) {
    let clinic = greeting(Clinic::with().server(launch.on(Storage::Sqlite).start().await)).await;
    let desk = Desk::of(&clinic).set("RECADO_STATE_DIR", clinic.server.state_dir().to_str().unwrap());
    (clinic, desk)
}

fn state_file(server: &Server, name: &str) -> PathBuf {
    server.state_dir().join(name)
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Returns once nothing holds the state directory.
async fn stop(server: &Server) {
    server.terminate();
    server.exit_code().await;
}

async fn lose_the_disk(server: &Server) {
    stop(server).await;
    fs::remove_dir_all(server.state_dir()).unwrap();
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

/// This needs the number's, the provider's and the binding's secrets.
async fn assert_books(clinic: &Clinic) {
    clinic.model.will([books(), says(BOOKED)]);
    assert_eq!(clinic.customer("+34 699 000 000").asks("El martes a las 10").await, [BOOKED]);
    assert_eq!(clinic.erp.requests().last().unwrap().bearer(), Some(ERP_KEY));
}

#[tokio::test]
async fn a_backup_taken_under_load_restores_to_a_working_system() {
    let (clinic, desk) = operated(Launch::default()).await;
    clinic.set_params(json!({"capConversacion": 200})).await;
    let (customers, gate) = (crowd(&clinic, 8), Gate::new());
    clinic.model.will([says("Nunca llega").after(&gate)]);
    clinic.ana().writes("Hola").await;
    gate.reached().await;

    let (acknowledged, backed_up) = (RefCell::new(vec![0; customers.len()]), Cell::new(false));
    let traffic = join_all(customers.iter().enumerate().map(async |(who, customer)| {
        while !backed_up.get() {
            let next = acknowledged.borrow()[who];
            customer.writes(&format!("mensaje {next}")).await;
            acknowledged.borrow_mut()[who] += 1;
        }
    }));
    let backup = async {
        until("some traffic", async || acknowledged.borrow().iter().all(|count| *count >= 5)).await;
        let before = acknowledged.borrow().clone();
        desk.run("backup all.db --with-keys").await.ok().says("threads: 9");
        backed_up.set(true);
        before
    };
    let (_, before) = tokio::join!(traffic, backup);
    assert_eq!(files_in(&desk.folder.path), [desk.path("all.db")]);
    assert_eq!(mode(&desk.path("all.db")), 0o600);
    clinic.server.terminate();
    until("the stop to begin", async || clinic.server.log().contains("server.stopping")).await;
    lose_the_disk(&clinic.server).await;

    desk.run("restore all.db").await.ok().says("unfinished work");
    let key = fs::read_to_string(state_file(&clinic.server, "encryption_key")).unwrap();
    assert_eq!(mode(&state_file(&clinic.server, "encryption_key")), 0o600);
    assert!(!clinic.server.database().stored_text().contains(key.trim()), "the key is still in the database");
    clinic.server.restart().await;

    assert!(!clinic.ana().replies_once_idle().await.contains(&GREETING.into()), "a turn under way was run");
    assert!(is_flagged(&clinic.ana(), "restored").await);
    for (customer, before) in customers.iter().zip(before) {
        customer.idle().await;
        let (written, transcript) = (customer.entries("CUSTOMER").await, customer.transcript().await);
        let in_order = Vec::from_iter((0..written.len().max(before)).map(|number| format!("mensaje {number}")));
        assert_eq!(column(&written, "text"), in_order);
        let answered = transcript.last().unwrap()["text"] == GREETING;
        assert!(answered || is_flagged(customer, "restored").await, "a message was neither answered nor flagged");
        assert_eq!(customer.events("message.received").await.len(), written.len());
    }
    assert_eq!(clinic.server.database().rows("PRAGMA foreign_key_check"), NOTHING);
    assert_books(&clinic).await;
}

#[tokio::test]
async fn a_restore_flags_unfinished_work_and_does_none_of_it_again() {
    let (clinic, desk) = operated(Launch::default()).await;
    let restore = async || {
        lose_the_disk(&clinic.server).await;
        desk.run("restore all.db").await.ok();
        clinic.server.restart().await;
    };

    assert_nothing_is_done_twice(&clinic, async || _ = desk.run("backup all.db --with-keys").await.ok(), restore).await;
}

#[tokio::test]
async fn a_backup_that_is_only_copied_into_place_does_no_work_again_either() {
    let (clinic, desk) = operated(Launch::default().variable("encryption_key", "the-key")).await;
    let copy = async || {
        lose_the_disk(&clinic.server).await;
        fs::create_dir(clinic.server.state_dir()).unwrap();
        fs::copy(desk.path("plain.db"), state_file(&clinic.server, "sqlite_db.db")).unwrap();
        clinic.server.restart().await;
    };

    assert_nothing_is_done_twice(&clinic, async || _ = desk.run("backup plain.db").await.ok(), copy).await;
}

#[tokio::test]
async fn a_write_that_a_restored_backup_makes_again_has_the_same_idempotency_key() {
    let (clinic, desk) = operated(Launch::default()).await;
    let webhook = clinic.ana().text_message("El martes a las 10");
    desk.run("backup all.db --with-keys").await.ok();

    for restored in [false, true] {
        if restored {
            clinic.server.terminate();
            lose_the_disk(&clinic.server).await;
            desk.run("restore all.db").await.ok();
            clinic.server.restart().await;
        }
        clinic.model.will([books(), says(BOOKED)]);
        clinic.webhook(&webhook).await.expect(200);
        clinic.ana().idle().await;
    }

    let requests = clinic.erp.requests_to("POST /bookings");
    let keys: Vec<_> = requests.iter().filter_map(|request| request.header("idempotency-key")).collect();
    assert!(keys.len() == 2 && keys[0] == keys[1], "{keys:?}");
}

#[tokio::test]
async fn a_backup_holds_no_key_unless_asked_and_restores_only_with_the_right_one() {
    let (clinic, desk) = operated(Launch::default()).await;
    let key = fs::read_to_string(state_file(&clinic.server, "encryption_key")).unwrap();
    desk.run("backup plain.db").await.ok().says("holds no keys");
    assert!(!String::from_utf8_lossy(&fs::read(desk.path("plain.db")).unwrap()).contains(key.trim()));
    let desk = desk.set(KEY_VARIABLE, "not-the-servers-key");
    desk.run("backup wrong.db --with-keys").await.exits(1).says("no key here opens");
    desk.run("backup warned.db").await.ok().says("does not open");
    assert_eq!(files_in(&desk.folder.path).len(), 2);
    lose_the_disk(&clinic.server).await;

    desk.run("restore plain.db").await.exits(1).says("does not open this backup").hides("not-the-servers-key");
    let desk = desk.set(KEY_VARIABLE, "");
    desk.run("restore plain.db").await.exits(1).says("needs its key");
    assert!(files_in(clinic.server.state_dir()).is_empty());

    fs::write(state_file(&clinic.server, "encryption_key"), format!("\u{feff}{}\r\n", key.trim())).unwrap();
    desk.run("restore plain.db").await.ok();
    clinic.server.restart().await;
    assert_books(&clinic).await;
}

#[tokio::test]
async fn a_restore_waits_for_the_server_to_stop_and_keeps_what_it_replaces() {
    let (clinic, desk) = operated(Launch::default()).await;
    desk.run("backup before.db").await.ok();
    clinic.ana().asks("Hola").await;

    desk.run("restore before.db --replace").await.exits(1).says("stop the server first");
    // A kill leaves the write-ahead log, which must not be played into the restored file.
    clinic.server.kill();
    until("the lock to go", async || !desk.run("restore before.db").await.exits(1).err.contains("in use")).await;
    desk.run("restore before.db").await.exits(1).says("--replace");
    desk.run("restore before.db --replace").await.ok();

    clinic.server.restart().await;
    assert_eq!(clinic.threads().await.len(), 0);
    assert_books(&clinic).await;
    let mut folders = files_in(clinic.server.state_dir()).into_iter();
    let replaced = folders.find(|path| path.to_str().unwrap().contains("replaced-")).unwrap();
    assert_eq!(Database::Sqlite(replaced.join("sqlite_db.db")).count("entries"), 2);
}

#[tokio::test]
async fn a_file_that_cannot_be_used_is_refused_and_nothing_changes() {
    let (clinic, desk) = operated(Launch::default()).await;
    desk.run("backup good.db").await.ok();
    let good = fs::read(desk.path("good.db")).unwrap();
    desk.run("backup good.db").await.exits(1).says("exists already");
    desk.run("backup nowhere/b.db").await.exits(1).says("cannot write in nowhere");
    desk.run("backup b.db --state-dir elsewhere").await.exits(1).says("no database at elsewhere");
    stop(&clinic.server).await;
    let before = clinic.server.database().contents();
    desk.write("empty.db", "");
    desk.write("text.db", "This is not a database, however long it goes on. ".repeat(100));
    desk.write("half.db", &good[..good.len() / 2]);
    desk.write("holed.db", [&good[..8192], &[0xAA; 4096], &good[12288..]].concat());
    desk.write("newer.db", &good);
    Database::Sqlite(desk.path("newer.db")).rows("UPDATE deployment SET format_version = format_version + 1");

    for (file, cause) in [
        ("missing.db", "there is no database"),
        ("empty.db", "not a whole Recado backup"),
        ("text.db", "not a whole Recado backup"),
        ("half.db", "malformed"),
        ("holed.db", "holed.db"),
        ("newer.db", "newer than this release"),
    ] {
        desk.run(&format!("restore {file} --replace")).await.exits(1).says(file).says(cause);
    }
    let desk = desk.set("SPIN_VARIABLE_DATABASE_URL", "postgres://recado:hunter2@db.invalid/recado");
    desk.run("backup b.db").await.exits(1).says("pg_dump").hides("hunter2");
    desk.run("restore good.db --replace").await.exits(1).says("pg_restore");

    assert_eq!(clinic.server.database().contents(), before);
    assert!(fs::read(desk.path("good.db")).unwrap() == good);
}

#[tokio::test]
async fn the_rekey_command_frees_the_server_of_its_old_key() {
    let (clinic, desk) = operated(Launch::default().variable("encryption_key", "old-key")).await;
    let use_keys = async |keys: &str| {
        clinic.server.restart_with(|launch| *launch = launch.clone().variable("encryption_key", keys)).await
    };
    desk.run("rekey --admin-key wrong").await.exits(1).says("key is wrong");
    let desk = desk.set("RECADO_ADMIN_KEY", ADMIN_KEY);
    use_keys("new-key").await;
    desk.run("rekey").await.exits(1).says("keep every key");

    use_keys("new-key,old-key").await;
    desk.run("rekey").await.ok().says("only its first key");

    use_keys("new-key").await;
    assert_books(&clinic).await;
}

fn snapshots(server: &Server) -> Vec<PathBuf> {
    files_in(&state_file(server, "snapshots"))
}

#[tokio::test]
async fn a_migration_is_preceded_by_a_snapshot_and_does_not_start_without_one() {
    let (clinic, desk) = operated(Launch::default()).await;
    let (server, database) = (&clinic.server, clinic.server.database());
    server.restart().await;
    assert!(!state_file(server, "snapshots").exists(), "a database that is up to date was copied");
    let key = fs::read(state_file(server, "encryption_key")).unwrap();
    lose_the_disk(server).await;
    fs::create_dir(server.state_dir()).unwrap();
    fs::write(state_file(server, "encryption_key"), key).unwrap();
    database.rows("CREATE TABLE deployment AS SELECT 0 AS format_version, NULL AS probed_at");

    fs::write(state_file(server, "snapshots"), "in the way").unwrap();
    desk.run("up --listen 127.0.0.1:0").await.exits(1).says("does not start without a snapshot");
    fs::remove_file(state_file(server, "snapshots")).unwrap();
    server.restart().await;

    server.anonymous().get("/healthz").await.expect(200);
    server.restart().await;
    let [snapshot] = &snapshots(server)[..] else { panic!("expected one snapshot") };
    assert_eq!(Database::Sqlite(snapshot.clone()).contents(), [("deployment".into(), vec!["0|".into()])]);
    assert_eq!((mode(snapshot), database.count("tenants")), (0o600, 0));
}

#[tokio::test]
async fn a_migration_that_fails_changes_nothing_and_its_snapshot_restores() {
    let (clinic, desk) = operated(Launch::default()).await;
    let (server, database) = (&clinic.server, clinic.server.database());
    clinic.ana().asks("Hola").await;
    server.kill();
    // The last migration now meets what it has already made.
    database.rows("UPDATE deployment SET format_version = format_version - 1");
    let before = database.contents();

    server.restart().await;

    server.anonymous().get("/healthz").await.expect(503);
    assert_eq!(database.contents(), before);
    stop(server).await;
    desk.run(&format!("restore {} --replace", snapshots(server)[0].display())).await.ok().says("messages: 2");
    assert_eq!(database.contents(), before);
}
