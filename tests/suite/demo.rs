//! `recado up --demo`, and the README's quickstart against it.

use std::process::Command;
use std::sync::Arc;

use recado_tests::*;

async fn demo(typed: &[&str]) -> Arc<Server> {
    Launch { demo: Some(typed.join("\n")), ..Launch::default() }.start().await
}

/// What follows a label, on each line of the output that has it.
fn printed(server: &Server, label: &str) -> Vec<String> {
    server.log().lines().filter_map(|line| Some(line.trim().strip_prefix(label)?.trim().to_owned())).collect()
}

fn tenant(server: &Server) -> Api {
    server.with_key(printed(server, "API key").last().unwrap())
}

/// Runs commands in a directory whose `.recado` is the server's state, and gives their output.
fn bash(server: &Server, commands: &str) -> String {
    let folder = Folder::temporary();
    std::os::unix::fs::symlink(server.state_dir(), folder.path.join(".recado")).unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", commands]).current_dir(&folder.path).env("no_proxy", "127.0.0.1");
    let output = bash.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn quickstart_block(language: &str) -> String {
    let readme = std::fs::read_to_string(repo_root().join("README.md")).unwrap();
    let section = readme.split("## Quickstart\n").nth(1).and_then(|rest| rest.split("\n## ").next()).unwrap();
    section.split(&format!("```{language}\n")).skip(1).map(|block| block.split("```").next().unwrap()).collect()
}

/// Someone at the sample site, who asks what its widget would.
struct Visitor(Api);

impl Visitor {
    async fn arrive(server: &Server) -> Self {
        let line = printed(server, "Website").pop().unwrap();
        let site = line.split(' ').next().unwrap();
        let page = Api::new(site.into()).get("/").await.text;
        let script = page.split("<script src=\"").nth(1).and_then(|rest| rest.split('"').next()).unwrap();
        let chat = Api::new(script.strip_suffix("/widget.js").unwrap().into()).with_header("origin", site);
        assert!(chat.get("/widget.js").await.text.contains("Demo Dental"));
        let session = chat.post("/sessions", json!({})).await.expect(201);
        Self(chat.with_header("authorization", &format!("Bearer {}", session["token"].text())))
    }

    /// Gives the reply.
    async fn says(&self, message: Value) -> Value {
        self.0.post("/messages", message).await.expect(202);
        let reply = async || {
            let listed = self.0.get("/messages").await.expect(200);
            listed["data"]
                .items()
                .last()
                .filter(|last| last["source"] != "CUSTOMER" && listed["typing"] == false)
                .cloned()
        };
        eventually("a reply", reply).await
    }
}

#[tokio::test]
async fn a_visitor_to_the_sample_site_books_and_the_site_still_works_when_its_port_is_taken() {
    let server = demo(&[]).await;
    let visitor = Visitor::arrive(&server).await;
    let offer = visitor.says(json!({"text": "I need an appointment on Monday"})).await;
    let choice = &offer["rich"]["choices"][1];
    let booked = visitor.says(json!({"text": choice["label"], "choice": choice["id"]})).await;
    assert!(booked["text"].text().contains("at 10:00. Reference A-1001"), "{booked}");

    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let earlier = format!("http://{}", taken.local_addr().unwrap());
    let (api, state) = (tenant(&server), server.state_dir().join("demo.env"));
    let channel = format!("/v1/channels/{}", api.list("/v1/channels").await[0]["id"].text());
    api.patch(&channel, json!({"config": {"allowed_origins": ["https://shop.example", earlier]}})).await.expect(200);
    let key = printed(&server, "API key").remove(0);
    std::fs::write(state, format!("RECADO_API_KEY={key}\nRECADO_DEMO_URL={earlier}")).unwrap();
    server.restart().await;

    let price = Visitor::arrive(&server).await.says(json!({"text": "How much is a filling?"})).await;
    assert!(price["text"].text().contains("70 EUR"), "{price}");
    let allowed = tenant(&server).get(&channel).await.expect(200)["config"]["allowed_origins"].clone();
    assert!(matches!(allowed.items(), [kept, site] if kept == "https://shop.example" && *site != earlier), "{allowed}");
}

#[tokio::test]
async fn the_stand_in_offers_books_looks_up_moves_and_cancels_in_english_and_spanish() {
    let talk = [
        ("Hello", "scripted stand-in, not an AI"),
        ("How much is a filling?", "70 EUR. That is from \"Price list\""),
        ("I need an appointment on Monday", "Which one suits you?"),
        ("At 12", "That slot is taken"),
        ("10:00 please", "at 10:00. Reference A-1001"),
        ("When is my appointment?", "10:00 (A-1001)"),
        ("Move it to 4pm", "rescheduled"),
        ("Please cancel it", "A-1001 is cancelled"),
        ("My appointments", "no appointments"),
        ("Hola, quiero un turno para el martes", "horarios libres"),
        ("1", "a las 09:00. Referencia A-1002"),
        ("Otro el miércoles a las 5", "a las 17:00. Referencia A-1003"),
        ("Cambiar el A-1002 a las 11", "reprogramado"),
        ("Quiero cancelar", "Repítelo con su referencia"),
        ("Cancelar el A-1003", "A-1003 quedó cancelado"),
        ("¿Cuándo es mi turno?", "11:00 (A-1002)."),
        ("¿Cuánto cuesta una radiografía?", "25 EUR"),
    ];
    let server = demo(&talk.map(|(typed, _)| typed)).await;

    let (replies, log) = (printed(&server, "agent>"), server.log());
    assert_eq!(replies.len(), talk.len(), "{log}");
    for ((typed, part), reply) in talk.iter().zip(&replies) {
        assert!(reply.contains(part), "{typed}: {reply}");
    }
    assert!(log.contains("1. 09:00\n2. 10:00\n3. 11:00\n4. 15:00"), "{log}");
    assert_eq!(printed(&server, "guardrail"), [""; 0]);
    assert_eq!(printed(&server, "tool sandbox.agenda.book").len(), 4);
    assert!(printed(&server, "Model")[0].contains("SCRIPTED STAND-IN"));
    assert_eq!(printed(&server, "Admin key"), [ADMIN_KEY]);
    let server_log = std::fs::read_to_string(server.state_dir().join("server.log")).unwrap();
    assert!(server_log.contains("request_id") && !log.contains("request_id"), "the log stays out of the chat");
}

#[tokio::test]
async fn an_emergency_mutes_the_demo_and_its_commands_lead_on() {
    let server = demo(&["No puedo respirar", "Hola", "/reactivate", "El lunes a las 9", "/new", "Mis turnos"]).await;

    let replies = printed(&server, "agent>");
    assert_eq!(printed(&server, "Muted as handoff").len(), 2, "{}", server.log());
    assert!(replies[1].contains("A-1001") && replies[2] == "No tienes ningún turno.", "{replies:?}");
}

#[tokio::test]
async fn it_serves_after_its_input_ends_and_a_restart_keeps_the_booking_and_adds_nothing() {
    let server = demo(&["Monday at 10"]).await;
    let records = async || {
        let (api, tenants) = (tenant(&server), server.admin().list("/v1/admin/tenants").await);
        let lists =
            ["agents", "agent-bindings", "channels", "keys", "knowledge-bases"].map(|list| format!("/v1/{list}"));
        (tenants, futures::future::join_all(lists.iter().map(|list| api.list(list))).await)
    };
    let before = records().await;
    if has_program("curl") {
        let answer: Value = bash(&server, &format!("curl {}", printed(&server, "curl")[0])).parse().unwrap();
        assert_eq!(answer["run"]["tool_calls"][0]["status"], "succeeded");
    }

    server.restart_with(|launch| launch.demo = Some("My appointments".into())).await;
    assert_eq!(records().await, before);
    std::fs::remove_file(server.state_dir().join("demo.env")).unwrap();
    server.restart().await;

    let replies = printed(&server, "agent>");
    assert!(replies.len() == 3 && replies.iter().all(|reply| reply.contains("A-1001")), "{replies:?}");
}

#[tokio::test]
async fn a_vendor_key_moves_the_same_agent_to_a_real_model() {
    let (server, model) = (demo(&[]).await, Model::start());
    model.will([calls("sandbox__agenda__list_services", json!({})), says("A cleaning is 65 euros.")]);

    let with_key = |launch: &mut Launch| {
        let keyed = launch.clone().variable("openai_api_key", mocks::model::MODEL_KEY);
        *launch = Launch { demo: Some("Prices?".into()), ..keyed.variable("openai_base_url", &model.url) };
    };
    server.restart_with(with_key).await;

    assert_eq!(printed(&server, "agent>"), ["A cleaning is 65 euros."], "{}", server.log());
    assert!(model.last_prompt().last_result().contains("65.00 EUR"));
    assert!(
        printed(&server, "Model")[1].contains("your openai key") && !server.log().contains(mocks::model::MODEL_KEY)
    );
    let [agent] = &tenant(&server).list("/v1/agents").await[..] else { panic!("expected one agent") };
    assert_eq!((agent["provider"].text(), &agent["last_version"]), ("openai", &json!(2)));
    model.will([says("Hello from the vendor.")]);
    assert_eq!(Visitor::arrive(&server).await.says(json!({"text": "Hello"})).await["text"], "Hello from the vendor.");
}

#[tokio::test]
async fn the_quickstart_runs_as_written_and_its_agent_answers_whatsapp_before_and_after_a_restart() {
    if !has_program("curl") || !has_program("jq") {
        return;
    }
    let (server, cloud) = (demo(&[]).await, Cloud::start());
    assert_eq!(bash(&server, &quickstart_block("sh")), quickstart_block("text"));

    let api = tenant(&server);
    let config = json!({
        "phone_number_id": PHONE_NUMBER_ID, "access_token": mocks::cloud::ACCESS_TOKEN, "app_secret": APP_SECRET,
        "verify_token": VERIFY_TOKEN, "api_base_url": cloud.url,
    });
    let number = json!({"channel": "whatsapp", "number": "+15550783881", "config": config});
    let number = api.create("/v1/phone-numbers", number).await;
    let asks = async |text: &str| {
        let (id, now, earlier) = (unique("wamid.in"), server.now().to_string(), cloud.sent().len());
        let message =
            json!({"from": "34600000001", "id": id, "timestamp": now, "type": "text", "text": {"body": text}});
        let body = envelope("messages", json!({"messages": [message]})).to_string();
        let meta = Api::new(number["webhook_url"].text().into());
        let meta = meta.with_header("x-hub-signature-256", &signature(APP_SECRET, body.as_bytes()));
        meta.send("POST", "", body).await.expect(200);
        let reply = eventually("a reply", async || Some(cloud.sent().get(earlier)?.text.clone())).await;
        let is_idle = async || api.list("/v1/agent-threads").await.iter().all(|thread| thread["busy"] == false);
        until("the threads to be idle", is_idle).await;
        reply
    };
    let records = async || {
        let lists = ["agents", "agent-tools", "agent-bindings", "phone-numbers", "agent-threads"];
        let lists = lists.map(|list| format!("/v1/{list}"));
        futures::future::join_all(lists.iter().map(|list| api.list(list))).await
    };
    assert!(asks("How much is the lock?").await.contains("24.50 EUR"));
    let before = records().await;

    server.restart().await;

    assert_eq!(records().await, before);
    assert!(asks("And the bell?").await.contains("7.00 EUR"));
    let binding = before[2].iter().find(|binding| binding["has_secrets"] == true).unwrap();
    let secrets = format!("/v1/agent-bindings/{}/secrets", binding["id"].text());
    api.post(&secrets, json!({"secrets": {"shop_key": "another-key"}})).await.expect(200);
    assert!(asks("And the helmet?").await.contains("401"), "the shop takes only the secret");
    assert_eq!(cloud.take_complaints(), [""; 0]);
}

#[tokio::test]
async fn the_commands_of_the_cli_page_work_after_the_quickstart() {
    if !has_program("curl") || !has_program("jq") {
        return;
    }
    let page = std::fs::read_to_string(repo_root().join("docs/cli.md")).unwrap();
    let block = page.split("```sh\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let commands = block.lines().filter(|line| !line.starts_with("recado up")).collect::<Vec<_>>().join("\n");
    let program = format!("recado() {{ '{}' \"$@\"; }}", Server::binary().display());

    let output = bash(&*demo(&[]).await, &[program, quickstart_block("sh"), commands].join("\n"));

    assert!(output.contains("~ binding front-desk") && output.contains("3 passed"), "{output}");
}
