//! The backup that docs/postgres.md describes.

use std::process::Command;

use recado_tests::*;

use super::replica;
use crate::script::*;

#[tokio::test]
async fn a_dump_of_a_running_server_restores_to_a_working_one() {
    let [original, restored] = [(); 2].map(|()| Cluster::shared().create_database());
    let clinic = greeting(Clinic::with().server(replica(&original).await)).await;
    clinic.ana().asks("Antes").await;
    let (folder, transcript) = (Folder::temporary(), clinic.ana().transcript().await);

    let script = r#"pg_dump --format custom --file recado.dump "$1"
        pg_restore --no-owner --single-transaction --dbname "$2" recado.dump"#;
    let mut shell = Command::new("sh");
    shell.args(["-ec", script, "sh", original.url.as_str(), restored.url.as_str()]).current_dir(&folder.path);
    assert!(shell.status().unwrap().success());
    clinic.server.restart_with(|launch| launch.storage = Storage::Postgres(restored)).await;

    assert_eq!(clinic.ana().transcript().await, transcript);
    assert_eq!(clinic.ana().asks("Después").await, [GREETING]);
    assert!(clinic.model.last_prompt().mentions("Antes"));
}
