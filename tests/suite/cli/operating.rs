//! `recado doctor`, `threads`, `events` and `tenants`, and what all commands share.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use recado_tests::mocks::model::{Anthropic, Gemini};

use super::*;

#[tokio::test]
async fn doctor_finds_each_fault_at_no_cost_and_says_how_to_mend_it() {
    let clinic = Clinic::with().server(Launch::default().without_tick().start().await).open().await;
    let on_call = json!({"name": "on call", "to": {"whatsapp": "+34600000002", "template": "staff_alert"}});
    clinic.api.create("/v1/alerts", on_call).await;
    let desk = Desk::of(&clinic);
    desk.run("doctor").await.exits(1).says("FAIL  tick: it has never run").says("POST /v1/admin/tick");
    clinic.server.tick().await;
    desk.run("doctor").await.ok().hides("warn");

    clinic.cloud.require_token("a-newer-token");
    clinic.api.patch(&format!("/v1/llm-providers/{}", clinic.provider_id), json!({"api_key": "sk-revoked"})).await.ok();
    clinic.api.post(&format!("{}/secrets", clinic.binding_path()), json!({"secrets": {"erp_key": null}})).await.ok();
    let findings = desk.run("doctor --json").await.exits(1).hides("sk-revoked").json();
    let failed: Vec<_> = findings.items().iter().filter(|finding| finding["status"] == "failed").collect();
    assert_eq!(failed.len(), 3, "{findings}");
    for (finding, detail, remedy) in
        [(0, "erp_key (for book_visit)", "secrets"), (1, "401", "api_key"), (2, "190", "access_token")]
    {
        assert!(failed[finding]["detail"].text().contains(detail) && failed[finding]["remedy"].text().contains(remedy));
    }
    assert_eq!((clinic.model.call_count(), clinic.cloud.attempts().len()), (0, 0));

    let desk = desk.set("RECADO_API_KEY", "wrong");
    desk.run("doctor").await.exits(1).says("FAIL  key");
    desk.run("threads").await.exits(2).says("Check the key");
    clinic.server.kill();
    desk.run("doctor").await.exits(1).says("FAIL  server").says("recado up");
    desk.run("threads").await.exits(2).says("RECADO_URL");
}

/// Gives each connection to the next server in turn.
fn load_balancer(servers: [&Server; 2]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let addresses = servers.map(|server| server.url().replace("http://", ""));
    std::thread::spawn(move || {
        for (client, address) in listener.incoming().flatten().zip(addresses.iter().cycle()) {
            let server = TcpStream::connect(address).unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            }
        }
    });
    url
}

#[tokio::test]
async fn doctor_reports_a_missing_block_list_and_replicas_that_share_no_database() {
    let open = Launch { flags: vec!["--allow-private-networks"], ..Launch::default() }.start().await;
    let clinic = Clinic::with().server(open.clone()).open().await;
    let desk = Desk::of(&clinic).set("RECADO_URL", &load_balancer([&open, &open]));
    desk.run("doctor").await.says("does not block private networks").hides("replicas");

    let desk = desk.set("RECADO_URL", &load_balancer([&open, &*Server::shared().await]));

    desk.run("doctor").await.exits(1).says("FAIL  replicas").says("database_url");
}

#[tokio::test]
async fn a_providers_key_is_tried_in_its_vendors_own_header() {
    for model in [Model::speaking(Anthropic), Model::speaking(Gemini)] {
        let clinic = Clinic::with().model(model).open().await;
        let check = async |name| clinic.api.post("/v1/llm-providers/check", json!({"provider": name})).await;
        assert_eq!(check("mock").await.ok()["outcome"], "accepted");
        assert_eq!(check("gemini").await.ok()["outcome"], "missing");
    }
}

#[tokio::test]
async fn a_customers_text_cannot_drive_the_terminal_and_a_pipe_gets_no_colour() {
    let clinic = Clinic::open().await;
    let desk = Desk::of(&clinic);
    clinic.model.always(says("Buenas"));
    clinic.customer("+34 600 00 00 02").asks("Hola").await;
    clinic.ana().asks("No puedo respirar \u{1b}[2J").await;
    let id = clinic.ana().thread().await["id"].text().to_owned();

    desk.run("threads --needs-attention").await.ok().says(&id).says("muted (urgency)").hides("34600000002");
    desk.run(&format!("threads {id}")).await.ok().says("No puedo respirar").hides("\u{1b}");
    assert_eq!(desk.json("threads --limit 1").await.items().len(), 1);
    desk.run("threads thr_unknown").await.exits(2).says("404");
}

#[tokio::test]
async fn following_events_prints_each_once_as_it_happens() {
    let clinic = Clinic::open().await;
    let desk = Desk::of(&clinic);
    desk.run("events --type thread.mute").await.exits(2).says("thread.muted");
    let mut threads = vec![clinic.chat("first", "No puedo respirar").await["thread_id"].take()];
    let mut command = desk.command("events --follow --type thread.muted --json");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let (mut lines, mut seen) = (BufReader::new(child.stdout.take().unwrap()).lines(), Vec::new());
    for contact in ["second", "third", "unread"] {
        seen.push(lines.next().unwrap().unwrap().parse::<Value>().unwrap()["thread_id"].take());
        threads.push(clinic.chat(contact, "No puedo respirar").await["thread_id"].take());
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(seen, threads[..3]);
}

#[tokio::test]
async fn a_rate_limit_is_waited_out() {
    let server = Endpoint::start();
    server.on("GET /v1/agent-threads", Answer::ok(json!({"data": [], "next_cursor": null})));
    server.once("GET /v1/agent-threads", Answer::status(429).header("retry-after", "1"));
    let desk = Desk { folder: Folder::temporary(), environment: Vec::new() };
    assert_eq!(desk.json(&format!("threads --key any --url {}", server.url)).await, json!([]));
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn the_operator_creates_and_deletes_tenants() {
    let server = Server::shared().await;
    let (desk, slug) = (Desk::with_key(&server, ""), unique("north-"));
    desk.run("tenants").await.exits(2).says("RECADO_ADMIN_KEY");
    let desk = desk.set("RECADO_ADMIN_KEY", ADMIN_KEY);
    let api = server.with_key(desk.run(&format!("tenants create {slug}")).await.ok().out.trim());
    assert_eq!(api.get("/v1/me").await.ok()["tenant"]["slug"], slug);
    assert_eq!(desk.json(&format!("tenants key {slug} --inbox")).await["role"], "inbox");
    desk.run("tenants").await.ok().says(&slug);
    desk.run("tenants --help").await.ok().hides(ADMIN_KEY);

    desk.run(&format!("tenants delete {slug}")).await.exits(2).says("--yes");
    desk.run(&format!("tenants delete {slug} --yes")).await.ok();
    api.get("/v1/me").await.expect(401);
}

#[tokio::test]
async fn every_command_has_an_example_a_completion_and_a_place_in_the_manual() {
    let desk = Desk { folder: Folder::temporary(), environment: Vec::new() };
    let manual = std::fs::read_to_string(repo_root().join("docs/cli.md")).unwrap();
    let completions = desk.run("completions fish").await.ok().out;
    for name in
        "init apply export test replay rollout promote rollback chat threads events channels tenants doctor".split(' ')
    {
        desk.run(&format!("{name} --help")).await.ok().says(&format!("\n  recado {name}")).says("--json");
        assert!(
            completions.contains(&format!("-a \"{name}\"")) && manual.contains(&format!("recado {name}")),
            "{name}"
        );
    }
}

#[tokio::test]
async fn doctor_passes_on_the_servers_own_warnings() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    clinic.api.create("/v1/webhook-endpoints", json!({"url": "https://desk.example/recado"})).await;
    let desk = Desk::of(&clinic);
    desk.run("doctor").await.hides("server:");

    clinic.server.database().rows("UPDATE webhook_endpoints SET unreadable = 1");

    desk.run("doctor").await.says("warn  server: No encryption_key opens the secret of 1 webhook endpoint");
}
