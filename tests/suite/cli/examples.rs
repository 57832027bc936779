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
        desk.run("apply clinic").await.ok().says("+ version reception v1").hides("warning");
        desk.run("test clinic").await.ok().says("3 passed, 0 failed");
        desk.run("test clinic/scenarios/booking.yaml").await.ok().says("1 passed, 0 failed. The model cost $0.00");
        desk.run("apply clinic/recado.yaml").await.ok().says("Nothing to change");
        desk.run("chat prices?").await.ok().says("sandbox.agenda.list_services").says("agent> Our prices");
        desk.run("replay --version 1 --check").await.ok().says("0 of 1 turn");
        desk.run("doctor").await.ok().says("ok    provider openai");
        desk.run("init clinic").await.exits(2).says("already exists");
    }
}

#[tokio::test]
async fn every_example_applies_and_passes_its_scenarios() {
    let server = demo().await;
    let examples = repo_root().join("examples").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let projects: Vec<_> = examples.filter(|path| path.join("recado.yaml").exists()).collect();
    assert_eq!(projects.len(), 3);
    for project in projects {
        let desk = Desk::with_key(&server, &new_tenant(&server).await)
            .set("SHOP_URL", &format!("{}/shop", from_demo_env(&server, "RECADO_DEMO_URL")))
            .set("SHOP_KEY", "demo-shop-key");
        desk.copy(&project, ".");
        desk.run("apply").await.ok().hides("warning");
        desk.run("test").await.ok().says(" 0 failed");
        desk.run("apply").await.ok().says("Nothing to change");
        if project.ends_with("shop") {
            desk.run("chat bell").await.ok().says("7.00 EUR");
        }
    }
}
