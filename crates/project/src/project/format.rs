//! The fields of `recado.yaml`. Where the API has the same field, it has the same name and meaning.

use std::collections::BTreeMap;

use recado_api::channels::ChannelKind;
use recado_api::knowledge::ModelName;
use recado_api::versions::Fallback;
use recado_api::{Document, Object, Usd};
use recado_types::alerting::AlertWhen;
use recado_types::conversation::Attention;
use recado_types::plan::ProviderKind;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::yaml::Text;

/// Its entries are read one by one, so that each knows its place.
type Entries = Option<Vec<IgnoredAny>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "it is here to refuse other fields")]
pub struct Manifest {
    agents: Entries,
    providers: Entries,
    connections: Entries,
    numbers: Entries,
    channels: Entries,
    bindings: Entries,
    alerts: Entries,
    knowledge: Entries,
    assets: Entries,
    pub tenants: Entries,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "it is here to refuse other fields")]
pub struct Tenant {
    pub name: Text,
    pub key: String,
    providers: Entries,
    connections: Entries,
    numbers: Entries,
    channels: Entries,
    bindings: Entries,
    alerts: Entries,
    knowledge: Entries,
    assets: Entries,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub name: Text,
    pub description: Option<Text>,
    pub client: Option<Text>,
    pub provider: Text,
    pub model: Text,
    pub model_settings: Option<Document>,
    pub fallback: Option<Fallback>,
    pub prompt: String,
    pub tools: Option<Vec<String>>,
    pub guardrails_config: Option<Document>,
    pub routing: Option<Document>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Binding {
    pub name: Text,
    pub agent: Option<Text>,
    pub number: Option<Text>,
    pub contact: Option<Text>,
    /// A channel's name.
    pub channel: Option<Text>,
    pub active: Option<bool>,
    pub params: Option<Document>,
    pub reglas: Option<Document>,
    pub secrets: Option<BTreeMap<String, Text>>,
    /// The names of its knowledge bases.
    pub knowledge: Option<Vec<Text>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Knowledge {
    pub name: Text,
    pub client: Option<Text>,
    pub embedding: Option<ModelName>,
    pub pdf_model: Option<ModelName>,
    pub folder: Option<Text>,
    /// By a file's path within the folder.
    pub titles: Option<BTreeMap<String, Text>>,
    pub urls: Option<Vec<Site>>,
    pub answers: Option<Vec<Pair>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "`url: ADDRESS`")]
pub struct Site {
    pub url: String,
    pub title: Option<Text>,
    pub max_pages: Option<u32>,
    pub refresh_hours: Option<u32>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "`question` with `answer`")]
pub struct Pair {
    pub question: Text,
    pub answer: Text,
    pub title: Option<Text>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "`name` with `file`")]
pub struct Asset {
    pub name: Text,
    /// Its path in the project.
    pub file: Text,
    pub filename: Option<Text>,
    pub description: Option<Text>,
    pub client: Option<Text>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alert {
    pub name: Text,
    pub reasons: Option<Vec<Attention>>,
    pub after_minutes: Option<u32>,
    pub when: Option<AlertWhen>,
    pub to: Destination,
    pub binding: Option<Text>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "`tool: SLUG`, `whatsapp: NUMBER` with `template`, or `push: true`")]
pub struct Destination {
    pub tool: Option<Text>,
    whatsapp: Option<Text>,
    template: Option<Value>,
    push: Option<bool>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub name: Text,
    kind: ProviderKind,
    base_url: Option<String>,
    api_key: Option<Text>,
    prices: Option<Document>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    pub name: Text,
    base_url: String,
    auth: Option<Document>,
    headers: Option<Document>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Number {
    pub number: Text,
    config: NumberConfig,
    templates: Option<Vec<Template>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct NumberConfig {
    phone_number_id: Text,
    access_token: Option<Text>,
    app_secret: Option<Text>,
    verify_token: Option<Text>,
    #[serde(default = "metas_api")]
    api_base_url: String,
    account_id: Option<Text>,
    messaging_account_id: Option<Text>,
    rates: Option<BTreeMap<String, Usd>>,
    messages_per_second: Option<u32>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "`name` with `language` and `body`")]
struct Template {
    name: Text,
    language: Text,
    category: Option<Text>,
    header: Option<Text>,
    body: Option<Text>,
    examples: Option<Vec<Text>>,
    footer: Option<Text>,
    buttons: Option<Vec<Text>>,
    components: Option<Vec<Object>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "`name` with `kind`")]
pub struct Channel {
    pub name: Text,
    kind: ChannelKind,
    /// The server knows each kind's fields, and refuses others.
    config: Option<Object>,
}

fn metas_api() -> String {
    recado_api::phone_numbers::DEFAULT_API_BASE_URL.to_owned()
}
