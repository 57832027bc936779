//! The backup that docs/postgres.md describes.

use std::process::Command;

use recado_tests::*;

use super::replica;
use crate::restoring::assert_nothing_is_done_twice;
use crate::script::*;

const DUMP: &str = r#"pg_dump --format custom --file recado.dump "$1""#;
const RESTORE: &str = r#"pg_restore --no-owner --single-transaction --dbname "$1" recado.dump"#;

fn run(script: &str, folder: &Folder, database: &Postgres) {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script, "sh", database.url.as_str()]).current_dir(&folder.path);
    assert!(shell.status().unwrap().success());
}

#[tokio::test]
async fn a_dump_of_a_running_server_restores_to_a_working_one() {
    let [original, restored] = [(); 2].map(|()| Cluster::shared().create_database());
    let clinic = greeting(Clinic::with().server(replica(&original).await)).await;
    clinic.ana().asks("Antes").await;
    let (folder, transcript) = (Folder::temporary(), clinic.ana().transcript().await);

    run(DUMP, &folder, &original);
    run(RESTORE, &folder, &restored);
    clinic.server.restart_with(|launch| launch.storage = Storage::Postgres(restored)).await;

    assert_eq!(clinic.ana().transcript().await, transcript);
    assert_eq!(clinic.ana().asks("Después").await, [GREETING]);
    assert!(clinic.model.last_prompt().mentions("Antes"));
}

#[tokio::test]
async fn a_restored_dump_flags_unfinished_work_and_does_none_of_it_again() {
    let [original, restored] = [(); 2].map(|()| Cluster::shared().create_database());
    let (clinic, folder) = (greeting(Clinic::with().server(replica(&original).await)).await, Folder::temporary());
    let restore = async || {
        run(RESTORE, &folder, &restored);
        clinic.server.restart_with(|launch| launch.storage = Storage::Postgres(restored.clone())).await;
    };

    assert_nothing_is_done_twice(&clinic, async || run(DUMP, &folder, &original), restore).await;
}

#[tokio::test]
async fn a_dump_restored_over_the_database_that_it_came_from_does_no_work_again_either() {
    let database = Cluster::shared().create_database();
    let (clinic, folder) = (greeting(Clinic::with().server(replica(&database).await)).await, Folder::temporary());
    let restore = async || {
        clinic.server.kill();
        run(&RESTORE.replace("--no-owner", "--no-owner --clean"), &folder, &database);
        clinic.server.restart().await;
    };

    assert_nothing_is_done_twice(&clinic, async || run(DUMP, &folder, &database), restore).await;
}
