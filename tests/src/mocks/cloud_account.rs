//! The part of the Cloud API that manages an account: its templates, its numbers and its apps.

use serde_json::{Value, json};

use super::cloud::refusal;
use super::cloud_rules::{check_design, items, require, text, variables};
use super::{Answer, Request};
use crate::meta::BUSINESS_PHONE;
use crate::{APP_ID, APP_SECRET, PHONE_NUMBER_ID, merged, signature, unique};

/// Less than is asked for, as Meta may give.
const PAGE: usize = 25;

pub struct Account {
    pub templates: Vec<Value>,
    pub status: String,
    pub health: Value,
    pub pin: Option<String>,
    pub codes: Vec<String>,
    is_subscribed: bool,
    synced: Vec<String>,
}

impl Default for Account {
    fn default() -> Self {
        let health = json!({"can_send_message": "AVAILABLE", "entities": []});
        let (templates, codes, synced) = Default::default();
        Self { templates, status: "CONNECTED".into(), health, pin: None, codes, is_subscribed: false, synced }
    }
}

fn success() -> Answer {
    Answer::ok(json!({"success": true}))
}

impl Account {
    pub fn add_template(&mut self, template: Value) -> String {
        let id = unique("16895569081");
        let usual =
            json!({"id": id, "language": "es", "status": "APPROVED", "category": "UTILITY", "rejected_reason": "NONE"});
        self.templates.push(merged(usual, template));
        id
    }

    pub fn exchange(&mut self, request: &Request, token: &str) -> Answer {
        let is_the_app = [("client_id", APP_ID), ("client_secret", APP_SECRET)]
            .iter()
            .all(|(name, value)| request.param(name).as_deref() == Some(value));
        match self.codes.iter().position(|code| Some(code) == request.param("code").as_ref()).filter(|_| is_the_app) {
            Some(place) => {
                self.codes.remove(place);
                Answer::ok(json!({"access_token": token, "token_type": "bearer"}))
            }
            None => refusal(400, 100, &format!("This code has expired, or was not for {}", request.query)),
        }
    }

    pub fn of_number(&mut self, method: &str, id: &str, edge: &[&str], request: &Request) -> Result<Answer, String> {
        let body = request.json();
        require(method == "GET" || request.is_labelled_json(), "expected JSON")?;
        match (method, edge) {
            ("GET", []) => Ok(self.read_number(id, request)),
            ("POST", []) => {
                text(&body, "/webhook_configuration/verify_token", 4096)?;
                text(&body, "/webhook_configuration/override_callback_uri", 200)?;
                Ok(if self.is_subscribed {
                    success()
                } else {
                    refusal(400, 100, "The app is not subscribed to the account")
                })
            }
            ("POST", ["register"]) => {
                let pin = text(&body, "/pin", 6)?;
                require(pin.len() == 6 && pin.bytes().all(|byte| byte.is_ascii_digit()), "pin must be six digits")?;
                require(body["messaging_product"] == "whatsapp", "no messaging_product")?;
                if self.pin.get_or_insert(pin.into()) != pin {
                    return Ok(refusal(400, 133005, &format!("Two step verification PIN {pin} mismatch")));
                }
                self.status = "CONNECTED".into();
                Ok(success())
            }
            ("POST", ["smb_app_data"]) => {
                let next = ["smb_app_state_sync", "history"].get(self.synced.len()).copied();
                require(
                    body["messaging_product"] == "whatsapp" && body["sync_type"].as_str() == next,
                    "each sync once, in order",
                )?;
                self.synced.extend(next.map(str::to_owned));
                Ok(Answer::ok(json!({"messaging_product": "whatsapp", "request_id": unique("sync")})))
            }
            _ => Err("no such route of a number".into()),
        }
    }

    fn read_number(&self, id: &str, request: &Request) -> Answer {
        let proof = signature(APP_SECRET, request.bearer().unwrap_or_default().as_bytes());
        if request.param("appsecret_proof").is_some_and(|given| format!("sha256={given}") != proof) {
            return refusal(400, 100, "Invalid appsecret_proof provided in the API argument");
        }
        let (all, asked) =
            (json!({"status": self.status, "health_status": self.health}), request.param("fields").unwrap_or_default());
        let fields = asked.split(',').filter_map(|name| Some((name, all.get(name)?.clone())));
        Answer::ok(merged(fields.collect(), json!({"id": id})))
    }

    pub fn of_account(&mut self, method: &str, edge: &str, request: &Request) -> Result<Answer, String> {
        match (method, edge) {
            ("POST", "subscribed_apps") => {
                self.is_subscribed = true;
                Ok(success())
            }
            ("GET", "phone_numbers") => {
                let number = json!({"id": PHONE_NUMBER_ID, "display_phone_number": format!("+{BUSINESS_PHONE}"), "status": self.status});
                Ok(Answer::ok(json!({"data": [number]})))
            }
            ("GET", "message_templates") => Ok(self.list_templates(request)),
            ("POST", "message_templates") => {
                let design = request.json();
                check_design(&design)?;
                if self.template(&design["name"], &design["language"]).is_some() {
                    return Ok(refusal(400, 100, "Content in this language already exists"));
                }
                let id = self.add_template(merged(design.clone(), json!({"status": "PENDING"})));
                Ok(Answer::ok(json!({"id": id, "status": "PENDING", "category": design["category"]})))
            }
            _ => Err("no such route of an account".into()),
        }
    }

    fn template(&self, name: &Value, language: &Value) -> Option<&Value> {
        self.templates.iter().find(|known| known["name"] == *name && known["language"] == *language)
    }

    fn list_templates(&self, request: &Request) -> Answer {
        let (part, from) =
            (request.param("name").unwrap_or_default(), request.param("after").map_or(0, |at| at.parse().unwrap()));
        let found =
            Vec::from_iter(self.templates.iter().filter(|known| known["name"].as_str().unwrap().contains(&part)));
        let mut paging = json!({"cursors": {"before": "0", "after": (from + PAGE).to_string()}});
        if found.len() > from + PAGE {
            paging["next"] = "https://graph.invalid/next".into();
        }
        Answer::ok(json!({"data": Vec::from_iter(found.iter().skip(from).take(PAGE)), "paging": paging}))
    }

    /// What Meta answers with 132000, 132001 or 132012.
    pub fn check_send(&self, body: &Value) -> Result<(), String> {
        let sent = &body["template"];
        if self.templates.is_empty() || sent.is_null() {
            return Ok(());
        }
        let known =
            self.template(&sent["name"], &sent["language"]["code"]).filter(|known| known["status"] == "APPROVED");
        let parts = items(&known.ok_or("no such approved template")?["components"]);
        let part = |kind: &str| parts.iter().find(|part| part["type"] == kind).unwrap_or(&Value::Null);
        let given = items(&sent["components"]);
        let values =
            given.iter().find(|part| part["type"] == "body").map_or(&[][..], |part| items(&part["parameters"]));
        let names = variables(part("BODY")["text"].as_str().unwrap_or_default());
        require(values.len() == names.len(), "the number of values does not match")?;
        for value in values {
            let is_right = match value["parameter_name"].as_str() {
                Some(name) => names.contains(&name) && name.parse::<u32>().is_err(),
                None => names[0] == "1",
            };
            require(is_right, "parameter_name is for named variables, and each needs it")?;
        }
        for button in given.iter().filter(|part| part["type"] == "button") {
            let index: usize = text(button, "/index", 1)?.parse().map_err(|_| "index must be a digit")?;
            let kind = part("BUTTONS")["buttons"][index]["type"].as_str().unwrap_or_default();
            require(button["sub_type"] == kind.to_lowercase(), "the template has no such button")?;
        }
        Ok(())
    }
}
