//! The starter project and examples/, against the demo's scripted model.

use super::*;

async fn demo() -> std::sync::Arc<Server> {
    Launch { demo: Some(String::new()), ..Launch::default() }.start().await
}

fn from_demo_env(server: &Server, name: &str) -> String {
    let text = std::fs::read_to_string(server.state_dir().join("demo.env")).unwrap();
    text.split(&format!("{name}='")).nth(1).unwrap().split('\'').next().unwrap().to_owned()
}

#[tokio::test]
async fn init_apply_and_test_are_green_on_the_demos_tenant_and_on_an_empty_one() {
    let server = demo().await;
    for key in [from_demo_env(&server, "RECADO_API_KEY"), new_tenant(&server).await] {
        let desk = Desk::with_key(&server, &key);
        desk.run("init clinic").await.ok();
        let applied = desk.run("apply clinic").await.ok().says("+ version reception v1");
        let mut warnings = applied.err.lines().filter(|line| line.contains("warning"));
        assert!(warnings.all(|line| line.contains("Demo website is not in the project")), "{}", applied.err);
        desk.run("test clinic").await.ok().says("3 passed, 0 failed");
        desk.run("test clinic/scenarios/booking.yaml").await.ok().says("1 passed, 0 failed. The model cost $0.00");
        desk.run("apply clinic/recado.yaml").await.ok().says("Nothing to change");
        desk.run("chat prices?").await.ok().says("sandbox.agenda.list_services").says("agent> Our prices");
        desk.run("replay --version 1 --check").await.ok().says("0 of 1 turn");
        desk.run("doctor").await.ok().says("ok    provider openai").says("warn  emergencies of front-desk: no alert");
        desk.edit("clinic/recado.yaml", "# alerts:\n#   - name: staff\n#  ", "alerts:\n  - name: staff\n ");
        desk.run("apply clinic").await.ok().says("+ alert staff");
        desk.run("doctor").await.ok().says("no browser has subscribed");
        desk.run("init clinic").await.exits(2).says("already exists");
    }
}

#[tokio::test]
async fn every_example_applies_and_passes_its_scenarios() {
    let server = demo().await;
    let examples = repo_root().join("examples").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let projects: Vec<_> = examples.filter(|path| path.join("recado.yaml").exists()).collect();
    assert_eq!(projects.len(), 4);
    for project in projects {
        let desk = Desk::with_key(&server, &new_tenant(&server).await)
            .set("SHOP_URL", &format!("{}/shop", from_demo_env(&server, "RECADO_DEMO_URL")))
            .set("SHOP_KEY", "demo-shop-key");
        let desk = alert_tools::VARIABLES.iter().fold(desk, |desk, (name, value)| desk.set(name, value));
        desk.copy(&project, ".");
        desk.run("apply").await.ok().hides("warning");
        desk.run("test").await.ok().says(" 0 failed");
        desk.run("apply").await.ok().says("Nothing to change");
        if project.ends_with("shop") {
            desk.run("chat bell").await.ok().says("7.00 EUR");
        }
    }
}

/// The agent's next words in the tenant's one thread, once staff have posted this.
async fn told_after(api: &Api, path: &str, body: Value) -> String {
    let thread = format!("/v1/agent-threads/{}", api.list("/v1/agent-threads").await[0]["id"].text());
    let replies = async || {
        let transcript = api.list(&format!("{thread}/transcript")).await;
        Vec::from_iter(transcript.into_iter().filter(|entry| entry["source"] == "AUTO_AGENT_PLATFORM"))
    };
    let before = replies().await.len();
    api.post(&path.replace("THREAD", &thread), body).await.ok();
    eventually("the agent to pass it on", async || Some(replies().await.get(before)?["text"].text().to_owned())).await
}

#[tokio::test]
async fn the_stand_in_asks_staff_waits_for_approval_and_passes_on_what_they_say() {
    let (server, shop) = (demo().await, Endpoint::start());
    let key = new_tenant(&server).await;
    let (desk, api) = (Desk::with_key(&server, &key), server.with_key(&key));
    desk.copy(&repo_root().join("examples/shop"), ".");
    let desk = desk.set("SHOP_URL", &shop.url).set("SHOP_KEY", "shop-key-0001");
    desk.edit("recado.yaml", "[get_price]", "[]");
    desk.apply("").await;
    desk.run("chat bell").await.ok().says("I have no tools");

    let binding = api.list("/v1/agent-bindings").await[0]["id"].text().to_owned();
    let question = json!({"contact": "terminal", "text": "Please ask staff if you have parking"});
    let asked = api.post(&format!("/v1/agent-bindings/{binding}/chat"), question).await.ok();
    assert_eq!(asked["run"]["tool_calls"][0]["tool"], "ask_staff");
    assert_eq!(told_after(&api, "THREAD/answer", json!({"text": "Yes, behind"})).await, "Staff say: Yes, behind");

    shop.on("POST /orders", Answer::ok(json!({"id": "O-7"})));
    let order = "slug: order
description: Orders an item.
declaration:
  input: {type: object, required: [item], properties: {item: {type: string, description: What}}}
  request: {connection: shop, method: POST, url: /orders, body: {item: '{{item}}'}}
  behavior: {approval: true, confirms: [registered]}
";
    desk.write("tools/order.yaml", order);
    desk.edit("recado.yaml", "tools: []", "tools: [order]");
    desk.apply("").await;
    for (item, decision, told) in
        [("bell", "reject", "Sorry, staff did not approve it."), ("lock", "approve", "Staff said yes. id: O-7")]
    {
        desk.run(&format!("chat {item}")).await.ok().says("agent> That is not done yet");
        let path = format!("/v1/approvals/{}/{decision}", api.list("/v1/approvals").await[0]["id"].text());
        assert_eq!(told_after(&api, &path, json!({})).await, told);
    }
    assert_eq!(shop.requests().len(), 1);
}
