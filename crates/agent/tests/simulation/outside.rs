//! The model, the tenant's endpoint and the channel.

use recado_types::plan::{Assignment, ChannelAccess, ModelChoice, PlannedTool, Provider, ProviderKind, TurnPlan};
use serde_json::{Value, json};

pub struct Outside {
    random: fastrand::Rng,
    pub bookings: Vec<String>,
    /// The arguments of each, which needed approval.
    pub refunds: Vec<String>,
    /// Each message that reached a customer, as its thread, its entry and its text.
    pub sent: Vec<(usize, String, String)>,
}

impl Outside {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(!seed), bookings: Vec::new(), refunds: Vec::new(), sent: Vec::new() }
    }

    pub fn has_hiccup(&mut self) -> bool {
        self.random.u8(..8) == 0
    }

    /// Books each `book-N` that is new, stubbornly tries again after a failure, and names what it answers.
    pub fn model(&mut self, request: &[u8]) -> http::Response<Vec<u8>> {
        let request: Value = serde_json::from_slice(request).unwrap();
        let messages = request["messages"].as_array().unwrap();
        assert_calls_have_results(messages);
        if self.has_hiccup() {
            return http::Response::builder().status(503).body(Vec::new()).unwrap();
        }
        let is_reply = |message: &Value| message["role"] == "assistant" && message["tool_calls"].is_null();
        let turn = messages.rsplit(is_reply).next().unwrap();
        let written =
            turn.iter().filter(|message| message["role"] == "user").filter_map(|message| message["content"].as_str());
        let asked: Vec<_> = written.filter(|text| text.starts_with("book-") || text.starts_with("ask-")).collect();
        let tries = |wish: &str| {
            let was_made = |result: &Value| !result["content"].to_string().contains("was not made");
            turn.windows(2)
                .filter(|pair| pair[0]["tool_calls"].to_string().contains(wish) && was_made(&pair[1]))
                .count()
        };
        let last = messages.last().unwrap();
        let most_tries = if last["role"] == "tool" && !last["content"].to_string().contains("granted") { 2 } else { 1 };
        let message = match asked.iter().find(|wish| wish.starts_with("book") && tries(wish) < most_tries) {
            Some(wish) => call("book", json!({"wish": wish})),
            None => at_the_desk(messages, turn)
                .unwrap_or_else(|| says(&format!("Sorry for the wait. You wrote {}", asked.join(" ")))),
        };
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
        http::Response::new(
            json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}).to_string().into(),
        )
    }
}

fn call(name: &str, arguments: Value) -> Value {
    let function = json!({"name": name, "arguments": arguments.to_string()});
    json!({"role": "assistant", "tool_calls": [{"id": "call", "type": "function", "function": function}]})
}

fn says(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

/// Does what the customer's last `desk:…` word asks for. Its reply repeats that word, and says if it had news.
fn at_the_desk(messages: &[Value], turn: &[Value]) -> Option<Value> {
    fn wish(message: &Value) -> Option<&str> {
        message["content"].as_str().filter(|text| message["role"] == "user" && text.starts_with("desk:"))
    }
    let has_news = turn.iter().any(|message| message["content"].to_string().contains("Tell the customer now"));
    let last = messages.iter().rev().find_map(wish).or(has_news.then_some(""))?;
    let is_new =
        turn.iter().rev().take_while(|message| message["role"] != "tool").any(|message| wish(message).is_some());
    let reply = format!("You wrote {last}{}", if has_news { " and I have news." } else { "" });
    Some(match last.split(':').nth(1).filter(|_| is_new) {
        Some("refund") => call("refund", json!({"wish": last})),
        Some("question") => call("ask_staff", json!({"question": last})),
        Some("person") => call("escalate_to_human", json!({})),
        Some("promise") => says(&format!("{reply}\nI will check and get back to you.")),
        _ => says(&reply),
    })
}

fn assert_calls_have_results(messages: &[Value]) {
    let mut open = Vec::new();
    for message in messages {
        if message["role"] == "tool" {
            assert_eq!(open.pop(), Some(&message["tool_call_id"]), "a result has no call: {messages:?}");
        } else {
            assert!(open.is_empty(), "a call has no result: {messages:?}");
            open = message["tool_calls"].as_array().into_iter().flatten().rev().map(|call| &call["id"]).collect();
        }
    }
    assert!(open.is_empty(), "a call has no result: {messages:?}");
}

pub fn access() -> ChannelAccess {
    let [kind, api_base_url, external_id, access_token] =
        ["whatsapp", "https://channel.example", "1", "token"].map(String::from);
    ChannelAccess { kind, api_base_url, external_id, access_token, account_id: None, messaging_account_id: None }
}

pub fn plan() -> TurnPlan {
    let provider = Provider {
        name: "vendor".into(),
        kind: ProviderKind::Openai,
        base_url: "https://model.example/v1".into(),
        api_key: "key".into(),
        prices: json!({"small": {"input": 1, "output": 100}}).to_string(),
        platform_managed: false,
    };
    let declaration = json!({
        "input": {"type": "object", "properties": {"wish": {"type": "string", "description": "What to book"}}},
        "request": {"method": "POST", "url": "https://erp.example/bookings", "body": {"wish": "{{args.wish}}"}},
    });
    let tool = |slug: &str, needs_approval: bool| {
        let mut declaration = declaration.clone();
        declaration["behavior"] = json!({"approval": needs_approval});
        let (slug, description, declaration) = (slug.into(), "A write.".into(), declaration.to_string());
        PlannedTool { slug, revision: 1, description, declaration, secrets: Vec::new() }
    };
    TurnPlan {
        assignment: Assignment {
            binding_id: "bnd".into(),
            agent_id: "agt".into(),
            version_id: "ver".into(),
            version: 1,
            params: r#"{"debounceMs": 200}"#.into(),
            guardrails_config: "{}".into(),
        },
        system_prompt: "You book visits.".into(),
        reglas: "{}".into(),
        routing: "{}".into(),
        model: ModelChoice { provider: Ok(provider), model: "small".into(), settings: "{}".into() },
        fallback: None,
        tools: vec![tool("book", false), tool("refund", true)],
        connections: Vec::new(),
        secrets: Vec::new(),
        tool_token: "token".into(),
        knowledge: None,
        assets: Vec::new(),
    }
}
