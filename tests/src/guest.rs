//! One person on a [`Channel`]: a visitor, a caller, or someone who writes to a page.

use std::collections::BTreeMap;
use std::sync::Mutex;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use crate::{Api, Channel, Json, PAGE_ID, Response, SITE, TWILIO_TOKEN, eventually, unique, until};

pub struct Guest<'a> {
    pub channel: &'a Channel<'a>,
    /// The id of their call, or the one that Meta gives them.
    pub id: String,
    pub caller_id: String,
    /// On the web, a client of `chat_url` with their token.
    pub page: Api,
    /// On a call: the platform's history, and the address that Twilio will ask next.
    call: Mutex<(Vec<Value>, String)>,
}

/// The answer to one request of a call.
#[derive(Debug, PartialEq)]
pub struct Heard {
    pub words: Vec<String>,
    pub then: Then,
}

#[derive(Debug, PartialEq)]
pub enum Then {
    Listen,
    HangUp,
    Transfer(String),
}

impl Channel<'_> {
    pub async fn guest(&self) -> Guest<'_> {
        self.guest_with(json!({})).await
    }

    /// `session` is what a visitor begins theirs with.
    pub async fn guest_with(&self, session: Value) -> Guest<'_> {
        let mut page = self.clinic.server.anonymous();
        if self.kind() == "web" {
            page = self.at("chat_url").with_header("origin", SITE);
            let token = page.create("/sessions", session).await["token"].take();
            page = page.with_header("authorization", &format!("Bearer {}", token.text()));
        }
        let call = (
            vec![json!({"role": "system", "content": "The platform's own prompt."})],
            self.record["webhook_url"].as_str().unwrap_or_default().into(),
        );
        Guest { channel: self, id: unique("9000"), caller_id: "+34600000001".into(), page, call: call.into() }
    }
}

impl Guest<'_> {
    /// Says something, and returns all that comes back, on any channel.
    pub async fn asks(&self, text: &str) -> Heard {
        match self.channel.kind() {
            "voice" => {
                let heard = self.completes(self.request(text)).await;
                let said = [
                    json!({"role": "user", "content": text}),
                    json!({"role": "assistant", "content": heard.words.join(" ")}),
                ];
                self.call.lock().unwrap().0.extend(said);
                heard
            }
            "twilio_voice" => self.follows_twiml(&[("SpeechResult", text)]).await,
            _ => {
                let before = self.replies().await.len();
                self.writes(text).await;
                self.idle().await;
                Heard { words: self.replies().await.split_off(before), then: Then::Listen }
            }
        }
    }

    pub async fn writes(&self, text: &str) {
        if self.channel.kind() == "web" {
            self.page.post("/messages", json!({"text": text})).await.expect(202);
        } else {
            self.channel.webhook(&self.message(json!({"text": text}))).await.expect(200);
        }
    }

    /// Meta's webhook for a message of theirs.
    pub fn message(&self, fields: Value) -> Value {
        let message = crate::merged(json!({"mid": unique("m_in")}), fields);
        self.channel.event(json!({"sender": {"id": self.id}, "recipient": {"id": PAGE_ID}, "message": message}))
    }

    /// The same, for a message to them.
    pub fn echo(&self, mid: &str, text: &str) -> Value {
        let message = json!({"mid": mid, "is_echo": true, "text": text});
        self.channel.event(json!({"sender": {"id": PAGE_ID}, "recipient": {"id": self.id}, "message": message}))
    }

    /// What a visitor sees.
    pub async fn messages(&self) -> Vec<Value> {
        self.page.get("/messages").await.expect(200)["data"].items().to_vec()
    }

    pub async fn replies(&self) -> Vec<String> {
        if self.channel.kind() != "web" {
            return self
                .channel
                .send_api
                .messages_to(&self.id)
                .iter()
                .map(|sent| sent["message"]["text"].text().into())
                .collect();
        }
        self.messages()
            .await
            .iter()
            .filter(|shown| shown["source"] != "CUSTOMER")
            .map(|shown| shown["text"].text().into())
            .collect()
    }

    pub async fn idle(&self) {
        until("the guest's thread to be idle", async || self.thread().await["busy"] == false).await
    }

    pub async fn thread(&self) -> Value {
        let is_own = |thread: &Value| {
            let id = thread["contact"]["id"].text();
            id.trim_start_matches("call_").split('_').next() == Some(&self.id)
        };
        let visitor = self.visitor_id();
        eventually("the guest's thread", async || {
            self.channel.threads().await.into_iter().find(|thread| is_own(thread) || thread["contact"]["id"] == visitor)
        })
        .await
    }

    pub async fn action(&self, name: &str, body: Value) -> Response {
        self.channel
            .clinic
            .api
            .post(&format!("/v1/agent-threads/{}/{name}", self.thread().await["id"].text()), body)
            .await
    }

    /// Its `transcript` or its `runs`.
    pub async fn list(&self, part: &str) -> Vec<Value> {
        self.channel.clinic.api.list(&format!("/v1/agent-threads/{}/{part}", self.thread().await["id"].text())).await
    }

    fn visitor_id(&self) -> Value {
        let request = self.page.request("GET", "").build().unwrap();
        let claims = request.headers().get("authorization").and_then(|token| token.to_str().ok()?.split('.').nth(1));
        let claims = claims.map(|claims| base64::prelude::BASE64_URL_SAFE_NO_PAD.decode(claims).unwrap());
        claims.map_or(json!(false), |claims| {
            serde_json::from_slice::<Value>(&claims).unwrap()["contact"]["user_id"].take()
        })
    }

    /// What a voice platform would post for these next words.
    pub fn request(&self, text: &str) -> Value {
        let mut messages = self.call.lock().unwrap().0.clone();
        messages.push(json!({"role": "user", "content": text}));
        let function = |name: &str, properties: Value| json!({"type": "function", "function": {"name": name, "parameters": {"type": "object", "properties": properties}}});
        let tools =
            [function("endCall", json!({})), function("transferCall", json!({"destination": {"type": "string"}}))];
        json!({"model": "any", "stream": true, "messages": messages, "tools": tools, "call": {"id": self.id}, "customer": {"number": self.caller_id}})
    }

    pub fn platform(&self) -> Api {
        self.channel
            .at("base_url")
            .with_header("authorization", &format!("Bearer {}", self.channel.record["api_key"].text()))
    }

    pub async fn completes(&self, request: Value) -> Heard {
        let response = self.platform().post("/chat/completions", request).await;
        assert_eq!(
            (response.status, response.headers["content-type"].to_str().unwrap()),
            (200, "text/event-stream"),
            "{response:?}"
        );
        let events = response
            .text
            .strip_suffix("data: [DONE]\n\n")
            .expect("the stream ends with [DONE]")
            .split_terminator("\n\n");
        let choices = Vec::from_iter(events.map(|event| {
            serde_json::from_str::<Value>(event.strip_prefix("data: ").unwrap()).unwrap()["choices"][0].take()
        }));
        let words =
            choices.iter().filter_map(|choice| choice["delta"]["content"].as_str()).filter(|words| !words.is_empty());
        let called = choices
            .iter()
            .map(|choice| &choice["delta"]["tool_calls"][0]["function"])
            .find(|function| function.is_object());
        assert_eq!(choices.last().unwrap()["finish_reason"], if called.is_some() { "tool_calls" } else { "stop" });
        let then = called.map_or(Then::Listen, |function| match function["name"].text() {
            "endCall" | "end_call" => Then::HangUp,
            _ => {
                let arguments: Value = serde_json::from_str(function["arguments"].text()).unwrap();
                Then::Transfer(arguments.get("destination").unwrap_or(&arguments["transfer_number"]).text().into())
            }
        });
        Heard { words: words.map(|words| words.trim().to_owned()).collect(), then }
    }

    /// One request of Twilio's, to the address that it was last given.
    pub async fn posts_form(&self, fields: &[(&str, &str)]) -> Response {
        let url = self.call.lock().unwrap().1.clone();
        let usual = [
            ("CallSid", self.id.as_str()),
            ("From", &self.caller_id),
            ("To", "+15550783881"),
            ("CallStatus", "in-progress"),
        ];
        let fields = BTreeMap::from_iter(usual.into_iter().chain(fields.iter().copied()));
        let signed = fields.iter().fold(url.clone(), |signed, (name, value)| signed + name + value);
        let mac = Hmac::<sha1::Sha1>::new_from_slice(TWILIO_TOKEN.as_bytes()).unwrap().chain_update(signed);
        let request = Api::new(url)
            .request("POST", "")
            .header("x-twilio-signature", BASE64_STANDARD.encode(mac.finalize().into_bytes()));
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        Response::to(request.header("content-type", "application/x-www-form-urlencoded").body(form)).await
    }

    pub async fn follows_twiml(&self, mut fields: &[(&str, &str)]) -> Heard {
        let mut words = Vec::new();
        loop {
            let response = self.posts_form(std::mem::take(&mut fields)).await;
            assert_eq!(response.status, 200, "{response:?}");
            let inside = |name: &str| {
                let elements =
                    response.text.split('<').filter(|element| element.split([' ', '>']).next() == Some(name));
                Vec::from_iter(elements.map(|element| element.split_once('>').unwrap().1.replace("&amp;", "&")))
            };
            words.extend(inside("Say"));
            let action = response.text.split("action=\"").nth(1).and_then(|rest| rest.split('"').next());
            let redirect = inside("Redirect").pop();
            self.call.lock().unwrap().1 =
                redirect.clone().or(action.map(|url| url.replace("&amp;", "&"))).unwrap_or_default();
            let then = match inside("Number").pop() {
                _ if redirect.is_some() => continue,
                Some(number) => Then::Transfer(number),
                None if inside("Hangup").is_empty() => Then::Listen,
                None => Then::HangUp,
            };
            return Heard { words, then };
        }
    }
}
