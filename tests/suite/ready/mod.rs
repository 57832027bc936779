//! The ready connections, set up as a user would: `recado init --with`, a `.env`, and `recado apply`.

mod calcom;
mod caldav;
mod easyappointments;
mod woocommerce;

use recado_tests::*;

use crate::cli::Desk;

const KEY: &str = "key-of-the-business";
const ANA: &str = "34600000001";
const BRUNO: &str = "34600000002";

/// Has the clinic's model answer with the ready connection's tools, in Madrid.
async fn connect(clinic: &Clinic, name: &str, variables: &[(&str, &str)]) {
    let desk = Desk::of(clinic);
    desk.run(&format!("init --with {name}")).await.ok();
    for (variable, value) in variables {
        let unset = desk.read(".env").lines().find(|line| line.starts_with(variable)).unwrap().to_owned();
        desk.edit(".env", &unset, &format!("{variable}={value}"));
    }
    let agent = clinic.api.get(&format!("/v1/agents/{}", clinic.agent_id)).await.ok();
    let binding = clinic.api.get(&clinic.binding_path()).await.ok();
    desk.edit("recado.yaml", "provider: openai", &format!("provider: {}", agent["provider"]));
    desk.edit("recado.yaml", "gpt-5.4-mini", MODEL);
    desk.edit("recado.yaml", "front-desk", &binding["name"].to_string());
    desk.edit("recado.yaml", "timezone: UTC", "timezone: Europe/Madrid\n      debounceMs: 0");
    desk.run("apply").await.ok().hides("warning");
}

/// What the model is shown for each call, made one after another in a turn of the contact's.
async fn shown(clinic: &Clinic, phone: &str, made: &[(&str, Value)], reply: &str) -> Vec<Value> {
    clinic.model.will(made.iter().map(|(slug, arguments)| calls(slug, arguments)).chain([says(reply)]));
    let customer = clinic.customer(phone);
    assert_eq!(customer.asks("Hola").await, [reply], "{}", json!(customer.events("reply.blocked").await));
    let prompt = clinic.model.last_prompt();
    let results = prompt.results();
    results[results.len() - made.len()..].iter().map(|result| serde_json::from_str(result).unwrap()).collect()
}

fn is_refused(shown: &Value) -> bool {
    shown["success"] == false
}
