//! The shapes and limits that the Cloud API enforces.

use std::collections::HashSet;

use serde_json::Value;

pub fn check_read_receipt(body: &Value) -> Result<(), String> {
    require(body["status"] == "read", "status must be read")?;
    text(body, "/message_id", 256)?;
    require(body.get("typing_indicator").is_none_or(|typing| typing["type"] == "text"), "bad typing_indicator")
}

/// The recipient, and the text that they would see.
pub fn read_send(body: &Value) -> Result<(String, String), String> {
    let to = if body.get("to").is_some() {
        let phone = text(body, "/to", 16)?;
        require(phone.trim_start_matches('+').bytes().all(|byte| byte.is_ascii_digit()), "to must be a phone")?;
        phone
    } else {
        let user = text(body, "/recipient", 140)?;
        require(user.find('.') == Some(2), "recipient must be a user id")?;
        user
    };
    if body.get("biz_opaque_callback_data").is_some() {
        text(body, "/biz_opaque_callback_data", 512)?;
    }
    let shown = match body["type"].as_str() {
        Some("text") => text(body, "/text/body", 4096)?,
        Some("interactive") => menu(&body["interactive"])?,
        Some("template") => template(&body["template"])?,
        _ => return Err("unknown type".into()),
    };
    Ok((to.into(), shown.into()))
}

fn menu(menu: &Value) -> Result<&str, String> {
    match menu["type"].as_str() {
        Some("button") => {
            let buttons = items(&menu["action"]["buttons"]);
            require((1..=3).contains(&buttons.len()), "1 to 3 buttons")?;
            let mut titles = HashSet::new();
            for button in buttons {
                require(button["type"] == "reply", "a button's type must be reply")?;
                let id = text(button, "/reply/id", 256)?;
                require(id == id.trim(), "spaces around a button's id")?;
                require(titles.insert(text(button, "/reply/title", 20)?), "duplicate button title")?;
            }
        }
        Some("list") => {
            text(menu, "/action/button", 20)?;
            let sections = items(&menu["action"]["sections"]);
            let rows: Vec<&Value> = sections.iter().flat_map(|section| items(&section["rows"])).collect();
            require((1..=10).contains(&rows.len()), "1 to 10 rows")?;
            for section in sections.iter().filter(|_| sections.len() > 1) {
                text(section, "/title", 24)?;
            }
            for row in rows {
                text(row, "/id", 200)?;
                text(row, "/title", 24)?;
                row.get("description").map(|_| text(row, "/description", 72)).transpose()?;
            }
        }
        _ => return Err("unknown interactive type".into()),
    }
    text(menu, "/body/text", 1024)
}

fn template(template: &Value) -> Result<&str, String> {
    text(template, "/language/code", 8)?;
    let parameters = items(&template["components"]).iter().flat_map(|component| items(&component["parameters"]));
    for value in parameters.filter_map(|parameter| parameter["text"].as_str()) {
        require(!value.contains(['\n', '\t']) && !value.contains("     "), "white space in a template value")?;
    }
    text(template, "/name", 512)
}

fn text<'a>(parent: &'a Value, pointer: &str, limit: usize) -> Result<&'a str, String> {
    let text = parent.pointer(pointer).and_then(Value::as_str);
    text.filter(|text| !text.trim().is_empty() && text.encode_utf16().count() <= limit)
        .ok_or_else(|| format!("{pointer} must be a text of 1 to {limit} characters"))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn require(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.into()) }
}
