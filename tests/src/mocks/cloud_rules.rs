//! The shapes and limits that the Cloud API enforces.

use std::collections::HashSet;

use serde_json::{Value, json};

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
        Some(kind @ ("image" | "document" | "audio" | "video")) => file(kind, &body[kind])?,
        Some("location") => return Ok((to.into(), place(&body["location"])?)),
        Some("interactive") => menu(&body["interactive"])?,
        Some("template") => template(&body["template"])?,
        _ => return Err("unknown type".into()),
    };
    Ok((to.into(), shown.into()))
}

fn file<'a>(kind: &str, file: &'a Value) -> Result<&'a str, String> {
    let allowed = |field: &str| match field {
        "link" => true,
        "caption" => kind != "audio",
        field => field == "filename" && kind == "document",
    };
    require(
        file.as_object().is_some_and(|fields| fields.keys().all(|field| allowed(field))),
        "a field that this media lacks",
    )?;
    file.get("caption").map(|_| text(file, "/caption", 1024)).transpose()?;
    let link = text(file, "/link", 2048)?;
    require(url::Url::parse(link).is_ok_and(|url| url.scheme().starts_with("http")), "link must be a URL")
        .map(|()| link)
}

fn place(place: &Value) -> Result<String, String> {
    let degrees = |name: &str, most: f64| {
        let written = text(place, &format!("/{name}"), 32)?;
        require(written.parse::<f64>().is_ok_and(|degrees| degrees.abs() <= most), "not a coordinate").map(|()| written)
    };
    require(
        place.as_object().is_some_and(|fields| fields.values().all(Value::is_string)),
        "a location has only texts",
    )?;
    Ok(format!("{},{}", degrees("latitude", 90.0)?, degrees("longitude", 180.0)?))
}

/// Each once, as they come.
pub fn variables(words: &str) -> Vec<&str> {
    let mut seen = HashSet::new();
    words
        .split("{{")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once("}}")?.0))
        .filter(|name| seen.insert(*name))
        .collect()
}

/// A template that is submitted for review.
pub fn check_design(design: &Value) -> Result<(), String> {
    let is_name = |name: &str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    require(is_name(text(design, "/name", 512)?), "bad name")?;
    text(design, "/language", 8)?;
    require(["UTILITY", "MARKETING", "AUTHENTICATION"].contains(&text(design, "/category", 16)?), "bad category")?;
    for part in items(&design["components"]) {
        match text(part, "/type", 16)? {
            "HEADER" | "FOOTER" => _ = text(part, "/text", 60)?,
            "BUTTONS" => items(&part["buttons"]).iter().try_for_each(|button| text(button, "/text", 25).map(drop))?,
            "BODY" => {
                let words = text(part, "/text", 1024)?;
                require(!words.starts_with("{{") && !words.ends_with("}}"), "a variable opens or closes the body")?;
                let examples = match design["parameter_format"].as_str() {
                    Some("NAMED") => &part["example"]["body_text_named_params"],
                    _ => &part["example"]["body_text"][0],
                };
                require(items(examples).len() == variables(words).len(), "each variable needs an example")?;
            }
            other => return Err(format!("unknown component {other}")),
        }
    }
    Ok(())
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
            for section in sections {
                text(section, "/title", 24)?;
            }
            for row in rows {
                text(row, "/id", 200)?;
                text(row, "/title", 24)?;
                row.get("description").map(|_| text(row, "/description", 72)).transpose()?;
            }
        }
        Some("location_request_message") => require(menu["action"] == json!({"name": "send_location"}), "bad action")?,
        Some("request_contact_info") => {
            require(menu["action"] == json!({"name": "request_contact_info"}), "bad action")?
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

pub fn text<'a>(parent: &'a Value, pointer: &str, limit: usize) -> Result<&'a str, String> {
    let text = parent.pointer(pointer).and_then(Value::as_str);
    text.filter(|text| !text.trim().is_empty() && text.encode_utf16().count() <= limit)
        .ok_or_else(|| format!("{pointer} must be a text of 1 to {limit} characters"))
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn require(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.into()) }
}
