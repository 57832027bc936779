//! The release archive, and the files in `deploy/`.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use super::*;

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn read(file: &str) -> String {
    std::fs::read_to_string(repo_root().join(file)).unwrap()
}

/// The text of a manifest's first `|` block.
fn block(manifest: &str) -> String {
    let text = read(manifest);
    let lines = Vec::from_iter(text.split_once(" |\n").unwrap().1.lines());
    let indent = " ".repeat(lines[0].len() - lines[0].trim_start().len());
    let inside = lines.iter().map_while(|line| line.strip_prefix(&indent).or(line.is_empty().then_some("")));
    inside.collect::<Vec<_>>().join("\n")
}

#[tokio::test]
async fn unpacked_outside_the_checkout_the_archive_books_an_appointment() {
    let folder = Folder::temporary();
    let mut pack = Command::new(repo_root().join("scripts/release-archive"));
    let archive = run(pack.arg("--binary").arg(Server::binary()).args(["--out", "."]).current_dir(&folder.path));
    let archive = Path::new(archive.trim());
    run(Command::new("sha256sum")
        .args(["--check", &format!("{}.sha256", archive.display())])
        .current_dir(&folder.path));
    run(Command::new("tar").arg("-xzf").arg(archive).current_dir(&folder.path));
    let unpacked = Path::new(archive.to_str().unwrap().strip_suffix(".tar.gz").unwrap());
    for file in ["LICENSE", "README.md", "docs/deployment.md", "deploy/server/recado.service"] {
        assert!(unpacked.join(file).is_file(), "{file} is not in the archive");
    }

    let mut typed = std::fs::File::create(folder.path.join("typed")).unwrap();
    writeln!(typed, "I need an appointment on Monday\n10:00 please").unwrap();
    let (mut demo, log) = (Command::new("sh"), Arc::<Mutex<Vec<String>>>::default());
    demo.args(["-c", "exec ./recado up --demo --listen 127.0.0.1:0 <../typed"]).current_dir(unpacked);
    // A developer's real keys must not reach a test.
    let kept = ["PATH", "HOME", "XDG_CACHE_HOME", "RECADO_CACHE_DIR"];
    demo.env_clear().envs(std::env::vars_os().filter(|(name, _)| kept.iter().any(|kept| name == kept)));
    let mut demo = Process::spawn(demo, log.clone());
    let said = |text: &str| log.lock().unwrap().iter().any(|line| line.contains(text));
    let began = std::time::Instant::now();
    while !said("The chat has ended") {
        assert!(began.elapsed().as_secs() < 600, "the demo is stuck: {log:?}");
        assert!(!demo.has_exited(), "the demo stopped: {log:?}");
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    assert!(said("at 10:00. Reference A-1001"), "{log:?}");
}

#[test]
fn the_clusters_runtime_configuration_has_every_setting_of_the_products() {
    let (product, cluster) = (read("runtime-config.toml"), block("deploy/spinkube/app.yaml"));
    let settings = |text: &str| {
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines.map(|line| format!("{line}\n")).collect::<String>()
    };
    assert!(settings(&product).contains("block_networks"));
    assert!(settings(&cluster).ends_with(&settings(&product)), "deploy/spinkube/app.yaml has:\n{cluster}");
}

#[tokio::test]
async fn the_clusters_ingress_opens_every_route_but_the_operators() {
    let ingress = read("deploy/spinkube/ingress.yaml");
    let open = Vec::from_iter(ingress.split("path: ").skip(1).filter_map(|rest| rest.split([',', '\n']).next()));
    let document = Server::shared().await.anonymous().get("/v1/openapi.json").await.ok();

    for route in document["paths"].as_object().unwrap().keys().map(String::as_str).chain(["/portal/inbox"]) {
        let is_open = open.iter().any(|prefix| Path::new(route).starts_with(prefix));
        assert_eq!(is_open, !route.starts_with("/v1/admin/"), "{route}");
    }
    let console = ingress.lines().find(|line| line.contains("path: /portal/admin,")).expect("a rule for the console");
    assert!(!console.contains("recado"), "{console}");
}
