//! Knowledge bases: their documents, what the agent makes of them, and their gaps.

mod answering;
mod documents;
mod embeddings;
mod files;
mod gaps;
mod sites;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_tests::mocks::model::{Embedder, MODEL_KEY};
use recado_tests::*;

use crate::script::*;

const PRICES: &str = "| Tratamiento | Precio |\n|---|---|\n| Limpieza | $30.000 |\n| Blanqueamiento | $90.000 |";

pub struct Base {
    api: Api,
    pub id: String,
    pub path: String,
}

impl Base {
    pub async fn create(clinic: &Clinic, fields: Value) -> Self {
        let base = clinic.api.create("/v1/knowledge-bases", merged(json!({"name": unique("Base ")}), fields)).await;
        let id = base["id"].text().to_owned();
        Self { api: clinic.api.clone(), path: format!("/v1/knowledge-bases/{id}"), id }
    }

    pub async fn bound(clinic: &Clinic, fields: Value) -> Self {
        let base = Self::create(clinic, fields).await;
        clinic.api.patch(&clinic.binding_path(), json!({"knowledge_base_ids": [base.id]})).await.expect(200);
        base
    }

    fn documents(&self) -> String {
        format!("{}/documents", self.path)
    }

    pub fn path_of(&self, document: &Value) -> String {
        format!("{}/{}", self.documents(), document["id"].text())
    }

    /// Once it is ready or has failed.
    async fn settled(&self, document: &Value) -> Value {
        let settled = async || {
            Some(self.api.get(&self.path_of(document)).await.expect(200)).filter(|now| now["status"] != "processing")
        };
        eventually("the document to be indexed", settled).await
    }

    pub async fn add(&self, document: Value) -> Value {
        self.settled(&self.api.create(&self.documents(), document).await).await
    }

    async fn edit(&self, document: &Value, fields: Value) -> Value {
        self.settled(&self.api.patch(&self.path_of(document), fields).await.expect(200)).await
    }

    async fn refresh(&self, document: &Value) -> Value {
        self.settled(&self.api.post(&format!("{}/refresh", self.path_of(document)), json!({})).await.expect(200)).await
    }

    async fn search(&self, query: &str) -> Value {
        self.api.post(&format!("{}/search", self.path), json!({"query": query})).await.expect(200)
    }

    /// The texts of all that a search finds.
    async fn finds(&self, query: &str) -> String {
        column(self.search(query).await["data"].items(), "text").join("\n")
    }
}

fn text(title: &str, text: &str) -> Value {
    json!({"title": title, "text": text})
}

fn file(name: &str, bytes: impl AsRef<[u8]>) -> Value {
    json!({"filename": name, "content_base64": BASE64_STANDARD.encode(bytes)})
}

/// Too long for a prompt. The insert's price is `price`.
fn long_list(price: &str) -> String {
    let rows = (0..600).map(|row| format!("| Fresa de diamante número {row} | ${} |\n", 1000 + row));
    format!(
        "| Artículo | Precio |\n|---|---|\n| Implante de titanio | {price} |\n{}| Corona de zirconio | $410.000 |",
        String::from_iter(rows)
    )
}

fn searches(query: &str) -> Reply {
    calls("search_knowledge", json!({"query": query}))
}

/// Gives it with the fields of a base that uses it.
async fn add_embedder(clinic: &Clinic) -> (Embedder, Value) {
    let (embedder, prices) = (Embedder::start(), json!({Embedder::MODEL: {"input": 1, "output": 0}}));
    let provider =
        json!({"name": "vectors", "kind": "openai", "base_url": embedder.url, "api_key": MODEL_KEY, "prices": prices});
    clinic.api.create("/v1/llm-providers", provider).await;
    (embedder, json!({"embedding": {"provider": "vectors", "model": Embedder::MODEL}}))
}

#[track_caller]
fn assert_says(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{value} does not say {words:?}");
}
