//! The guides in docs/guides, followed as they are written.

mod agency;
mod clinic;
mod links;
mod reader;
mod refunds;
mod restaurant;
mod terminal;

use recado_tests::*;

use self::reader::Reader;

async fn all_is_quiet(tenant: &Api) {
    let is_idle = async || tenant.list("/v1/agent-threads").await.iter().all(|thread| thread["busy"] == false);
    until("the threads to be idle", is_idle).await
}

/// As a reader would in a browser. Gives the reply.
async fn asks_in_the_web_chat(tenant: &Api, text: &str) -> String {
    let chat = Api::new(tenant.list("/v1/channels").await[0]["chat_url"].text().into());
    let session = chat.post("/sessions", json!({})).await.expect(201);
    let visitor = chat.with_header("authorization", &format!("Bearer {}", session["token"].text()));
    visitor.post("/messages", json!({"text": text})).await.expect(202);
    let reply = async || Some(visitor.get("/messages").await.expect(200)["data"].get(1)?["text"].text().to_owned());
    let reply = eventually("a reply", reply).await;
    all_is_quiet(tenant).await;
    reply
}
