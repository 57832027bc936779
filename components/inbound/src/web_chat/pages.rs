//! The widget, and the page that hosts it.

use std::sync::LazyLock;

use recado_api::web_chat::{GetChatPage, GetWidget};
use recado_channels::{Kind, web};
use recado_web::http::HeaderValue;
use recado_web::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_SECURITY_POLICY};
use recado_web::{Problem, RawCall, Response, Result, respond, variables};

use crate::visits::Door;

/// Each comes after those that it imports.
const MODULES: [&str; 11] = [
    include_str!("../../assets/widget/settings.js"),
    include_str!("../../assets/widget/words.js"),
    include_str!("../../assets/widget/elements.js"),
    include_str!("../../assets/widget/visitor.js"),
    include_str!("../../assets/widget/conversation.js"),
    include_str!("../../assets/widget/attachments.js"),
    include_str!("../../assets/widget/bubbles.js"),
    include_str!("../../assets/widget/call.js"),
    include_str!("../../assets/widget/panel.js"),
    include_str!("../../assets/widget/drawing.js"),
    include_str!("../../assets/widget.js"),
];
const STYLES: &str = include_str!("../../assets/widget/widget.css");
const PAGE: &str = include_str!("../../assets/chat.html");
/// The page shares the portal's origin, so nothing but the widget may run in it.
const POLICY: &str =
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data: blob:; style-src 'unsafe-inline'";

static SCRIPT: LazyLock<String> = LazyLock::new(script);

pub async fn widget(call: RawCall<GetWidget>) -> Result<Response> {
    let door = Door::open(Kind::Web, &call.id).await?;
    let chat_url = format!("{}/chat/{}", variables::public_url().await?, door.channel.id);
    let settings = web::widget_settings(&door.config, &door.channel.name, &chat_url);
    let mut response =
        respond(200, "text/javascript; charset=utf-8", SCRIPT.replacen("RECADO_SETTINGS", &settings.to_string(), 1));
    let headers = [(CACHE_CONTROL, "public, max-age=300"), (ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    Ok(response)
}

pub async fn page(call: RawCall<GetChatPage>) -> Result<Response> {
    let door = Door::open(Kind::Web, &call.id).await?;
    let title = html_escape::encode_quoted_attribute(web::TITLE.text(&door.config).unwrap_or(&door.channel.name));
    let page = PAGE.replace("{{script}}", &format!("/chat/{}/widget.js", door.channel.id)).replace("{{title}}", &title);
    let ancestors = Vec::from_iter(["'self'"].into_iter().chain(web::allowed_origins(&door.config))).join(" ");
    let policy = HeaderValue::try_from(format!("{POLICY}; frame-ancestors {ancestors}")).map_err(Problem::internal)?;
    let mut response = respond(200, "text/html; charset=utf-8", page);
    response.headers_mut().insert(CONTENT_SECURITY_POLICY, policy);
    Ok(response)
}

/// The modules as one script, which leaves no name in the page.
fn script() -> String {
    let styles = serde_json::Value::from(compact(STYLES).replace(": ", ":").replace(" {", "{"));
    let code = MODULES.map(compact).concat().replacen("RECADO_STYLES", &styles.to_string(), 1);
    format!("(() => {{'use strict';{code}}})();")
}

/// Drops comments, imports, exports and layout. It goes by lines, as Prettier writes them.
fn compact(source: &str) -> String {
    let is_code =
        |line: &&str| !line.is_empty() && !["import ", "//", "/*", "*"].iter().any(|start| line.starts_with(start));
    let lines = source.lines().map(str::trim).filter(is_code).map(|line| line.trim_start_matches("export "));
    lines.flat_map(|line| [line, if line.ends_with([';', ',', '{', '}', '(']) { "" } else { " " }]).collect()
}
