//! Reading and adding to the templates of a number's account.

use recado_types::plan::ChannelAccess;
use recado_types::sending::Template;
use serde_json::{Value, json};

use super::language_code;
use crate::Request;
use crate::meta::graph;
use crate::meta::json::{items, text};
use crate::text::length;

const EDGE: &str = "message_templates";
const FIELDS: &str = "id,name,language,status,category,components,rejected_reason";
const PAGE: &str = "100";
/// An account may have 6,000.
pub const MOST_PAGES: usize = 60;
const LONGEST_KEY: usize = 512;

/// With a name, Meta gives those whose names contain it.
pub fn list(access: &ChannelAccess, name: Option<&str>, after: Option<&str>) -> Result<Request, String> {
    let mut url = graph::account_url(access, EDGE)?;
    let query = [("fields", Some(FIELDS)), ("limit", Some(PAGE)), ("name", name), ("after", after)];
    url.query_pairs_mut().extend_pairs(query.into_iter().filter_map(|(key, value)| Some((key, value?))));
    graph::get(access, &url)
}

/// With the cursor of the next page. Meta's own `next` is a URL, and the token goes to none that an answer names.
pub fn page(answer: &Value) -> Option<(Vec<Template>, Option<String>)> {
    let paging = &answer["paging"];
    let after = text(&paging["next"]).and(text(&paging["cursors"]["after"])).map(str::to_owned);
    Some((answer["data"].as_array()?.iter().filter_map(read).collect(), after))
}

pub fn create(access: &ChannelAccess, design: &Value) -> Result<Request, String> {
    graph::post(access, &graph::account_url(access, EDGE)?, design)
}

/// Meta may have put it in another category than was asked for.
pub fn created(design: &Value, answer: &Value) -> Option<Template> {
    let mut whole = design.clone();
    (whole["id"], whole["status"]) = (answer["id"].clone(), json!(text(&answer["status"]).unwrap_or("pending")));
    whole["category"] = json!(text(&answer["category"]).or(text(&design["category"])));
    read(&whole)
}

fn read(item: &Value) -> Option<Template> {
    let word = |field: &str| text(&item[field]).map(|word| length::clip(word, LONGEST_KEY));
    Some(Template {
        id: word("id")?,
        name: word("name")?,
        language: language_code(text(&item["language"])?)?,
        status: word("status")?.to_ascii_lowercase(),
        category: word("category").unwrap_or_default().to_ascii_lowercase(),
        components: Value::from(items(&item["components"])).to_string(),
        reason: word("rejected_reason").filter(|reason| reason != "NONE"),
    })
}
