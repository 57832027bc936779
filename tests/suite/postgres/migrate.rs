//! `recado migrate`.

use std::process::Command;
use std::sync::{Arc, Mutex};

use recado_tests::*;

use super::replica;
use crate::script::*;

async fn clinic_on_sqlite() -> Clinic {
    greeting(Clinic::with().server(Launch::default().on(Storage::Sqlite).start().await)).await
}

/// What it printed, as `Err` if it failed.
async fn migrate(server: &Server, url: &str) -> Result<String, String> {
    let mut command = Command::new(Server::binary());
    command.args(["migrate", "--state-dir"]).arg(server.state_dir()).env("SPIN_VARIABLE_DATABASE_URL", url);
    let output = tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

async fn stop(server: &Server) {
    server.kill();
    let is_down = async || Response::attempt(server.anonymous().request("GET", "/")).await.is_err();
    until("the server to stop", is_down).await;
}

async fn move_to(database: &Arc<Postgres>, server: &Server) {
    server.restart_with(|launch| launch.storage = Storage::Postgres(database.clone())).await;
}

#[tokio::test]
async fn every_row_arrives_and_conversations_go_on_where_they_were() {
    let (clinic, target) = (clinic_on_sqlite().await, Cluster::shared().create_database());
    let (ana, bruno, gate) = (clinic.ana(), clinic.customer("+34 600 000 001"), Gate::new());
    clinic.model.will([books(), says(BOOKED)]);
    let first = ana.text_message("El martes a las 10, ¿sí? 🦷\t\\N 'x' \"y\"\n;");
    clinic.webhook(&first).await.expect(200);
    assert_eq!(ana.replies_once_idle().await, [BOOKED]);
    clinic.model.will([says("Never sent").after(&gate)]);
    bruno.writes("Hola").await;
    gate.reached().await;
    let (transcript, events) = (ana.transcript().await, clinic.api.list("/v1/agent-events").await);
    stop(&clinic.server).await;
    let before = clinic.server.database().contents();

    let printed = migrate(&clinic.server, target.url.as_str()).await.unwrap();

    assert_eq!(Database::Postgres(target.clone()).contents(), before);
    assert_eq!(clinic.server.database().contents(), before);
    let rows: usize = before.iter().map(|(_, rows)| rows.len()).sum();
    assert!(printed.contains(&format!("Copied {rows} rows")), "{printed}");

    move_to(&target, &clinic.server).await;
    clinic.webhook(&first).await.expect(200);
    assert_eq!(ana.transcript().await, transcript);
    assert_eq!(bruno.replies_once_idle().await, [GREETING], "the turn that was cut off");
    assert_eq!(ana.asks("Gracias").await, [GREETING]);
    assert!(clinic.model.last_prompt().mentions(BOOKED));
    let later = clinic.api.list("/v1/agent-events").await;
    assert!(later.len() > events.len() && later.starts_with(&events), "new events come after the old");
}

#[tokio::test]
async fn a_backup_that_is_restored_and_moved_at_once_still_redoes_nothing() {
    let (clinic, target, folder) = (clinic_on_sqlite().await, Cluster::shared().create_database(), Folder::temporary());
    let run = async |arguments: &[&str]| {
        let mut command = Command::new(Server::binary());
        command.args(arguments).arg(folder.path.join("copy.db")).arg("--state-dir").arg(clinic.server.state_dir());
        let output = tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    let restore_and_move = async || {
        stop(&clinic.server).await;
        run(&["restore", "--replace"]).await;
        migrate(&clinic.server, target.url.as_str()).await.unwrap();
        move_to(&target, &clinic.server).await;
    };

    crate::restoring::assert_nothing_is_done_twice(&clinic, async || run(&["backup"]).await, restore_and_move).await;
}

/// Runs a command on the state directory of a clinic that has moved. `url` is the variable, if it is set at all.
async fn assert_refused_after_the_move(arguments: &[&str], url: Option<&str>) {
    let (clinic, target) = (clinic_on_sqlite().await, Cluster::shared().create_database());
    stop(&clinic.server).await;
    migrate(&clinic.server, target.url.as_str()).await.unwrap();
    let (folder, log) = (Folder::temporary(), Arc::<Mutex<Vec<String>>>::default());
    let mut command = Command::new(Server::binary());
    command.args(arguments).arg("--state-dir").arg(clinic.server.state_dir()).current_dir(&folder.path);
    command.env_remove("SPIN_VARIABLE_DATABASE_URL").envs(url.map(|url| ("SPIN_VARIABLE_DATABASE_URL", url)));

    let mut process = Process::spawn(command, log.clone());

    let printed = || log.lock().unwrap().join("\n");
    until("an exit or a start", async || process.has_exited() || printed().contains("listening on")).await;
    assert_eq!(process.exit_status().and_then(|status| status.code()), Some(1), "{arguments:?}");
    until("the variable to be named", async || printed().contains("SPIN_VARIABLE_DATABASE_URL")).await;
    assert!(printed().contains("moved") && printed().contains("Postgres"), "{}", printed());
    assert!(!printed().contains(target.url.password().unwrap()));
    assert_eq!(folder.path.read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn the_file_that_was_left_behind_is_not_served() {
    for url in [None, Some("")] {
        assert_refused_after_the_move(&["up", "--listen", "127.0.0.1:0"], url).await;
    }
}

#[tokio::test]
async fn the_file_that_was_left_behind_is_not_backed_up() {
    assert_refused_after_the_move(&["backup", "stale.db"], None).await;
}

#[tokio::test]
async fn after_a_move_that_failed_the_file_is_still_served() {
    let (clinic, target) = (clinic_on_sqlite().await, Cluster::shared().create_database());
    stop(&clinic.server).await;
    Database::Postgres(target.clone()).rows("CREATE TABLE invoices (number BIGINT)");
    migrate(&clinic.server, target.url.as_str()).await.unwrap_err();

    clinic.server.restart().await;

    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
}

#[tokio::test]
async fn a_source_that_is_in_use_is_refused() {
    let (clinic, target) = (clinic_on_sqlite().await, Cluster::shared().create_database());
    // Just started and with no tick, it has no connection open.
    clinic.server.restart_with(|launch| launch.no_tick = true).await;
    assert!(migrate(&clinic.server, target.url.as_str()).await.unwrap_err().contains("in use"));

    stop(&clinic.server).await;
    let _another_program = clinic.server.database().lock();
    assert!(migrate(&clinic.server, target.url.as_str()).await.unwrap_err().contains("in use"));
    assert_eq!(Database::Postgres(target).contents(), []);
}

#[tokio::test]
async fn a_target_that_is_not_empty_is_refused_and_left_as_it_is() {
    let clinic = clinic_on_sqlite().await;
    stop(&clinic.server).await;
    let [foreign, lived_in] = [(); 2].map(|()| Cluster::shared().create_database());
    Database::Postgres(foreign.clone()).rows("CREATE TABLE invoices (number BIGINT)");
    stop(&Clinic::with().server(replica(&lived_in).await).open().await.server).await;

    for (target, cause) in [(foreign, "the table invoices"), (lived_in, "1 of Recado's tenants")] {
        let before = Database::Postgres(target.clone()).contents();
        let refusal = migrate(&clinic.server, target.url.as_str()).await.unwrap_err();
        assert!(refusal.contains("not empty") && refusal.contains(cause), "{refusal}");
        assert_eq!(Database::Postgres(target).contents(), before);
    }
}

#[tokio::test]
async fn a_failure_names_its_cause_but_no_password_copies_nothing_and_can_be_tried_again() {
    let (clinic, target) = (clinic_on_sqlite().await, Cluster::shared().create_database());
    clinic.ana().asks("Hola").await;
    stop(&clinic.server).await;
    let (source, url) = (clinic.server.database(), target.url.as_str());
    for (password, cause) in [("hush-hush", "password authentication failed"), ("a@hush-hush", "%40")] {
        let refusal =
            migrate(&clinic.server, &url.replace(target.url.password().unwrap(), password)).await.unwrap_err();
        assert!(refusal.contains(cause) && !refusal.contains("hush"), "{refusal}");
    }

    source.rows("UPDATE entries SET attempts = 'many'");
    assert!(migrate(&clinic.server, url).await.unwrap_err().contains("cannot copy the table entries"));
    assert_eq!(Database::Postgres(target.clone()).count("tenants"), 0);
    source.rows("UPDATE entries SET attempts = 0");

    source.rows("UPDATE deployment SET format_version = format_version + 1");
    assert!(migrate(&clinic.server, url).await.unwrap_err().contains("newer than this release"));
    source.rows("UPDATE deployment SET format_version = format_version - 1");

    migrate(&clinic.server, url).await.unwrap();
    assert_eq!(Database::Postgres(target).contents(), source.contents());
}
