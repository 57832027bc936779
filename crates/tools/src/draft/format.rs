//! The three ways to write a tool.

use serde_json::{Map, Value, json};

use super::{Findings, recipe};

/// Replies add these, and ignoring them lets a client send back what it read.
const READ_ONLY: &[&str] =
    &["id", "revision", "format", "confirms", "source", "sync_status", "warnings", "created_at", "updated_at"];
const FLAT_REQUEST: &[&str] =
    &["method", "url", "headers", "query", "cookies", "body", "encoding", "styles", "connection_id", "send_token"];
const MAX_NAME_CHARS: usize = 200;
const MAX_DESCRIPTION_CHARS: usize = 4096;
const SHORT_DESCRIPTION_CHARS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Declaration,
    Flat,
    Recipe,
}

pub(super) struct Identity {
    pub slug: String,
    pub name: Option<String>,
    pub description: String,
    pub client: Option<String>,
}

impl Format {
    pub fn of(draft: &Map<String, Value>) -> Self {
        match () {
            () if draft.contains_key("declaration") => Self::Declaration,
            () if draft.contains_key("recipe") => Self::Recipe,
            () if ["url", "method", "schema"].iter().any(|field| draft.contains_key(*field)) => Self::Flat,
            () => Self::Declaration,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Declaration => "declaration",
            Self::Flat => "flat",
            Self::Recipe => "recipe",
        }
    }

    pub fn slug_field(self) -> &'static str {
        if self == Self::Flat { "name" } else { "slug" }
    }

    /// Gives a draft this schema. A recipe has no place for one.
    pub fn set_schema(self, draft: &mut Map<String, Value>, schema: Value) {
        match (self, draft.get_mut("declaration")) {
            (Self::Flat, _) => _ = draft.insert("schema".into(), schema),
            (Self::Declaration, Some(Value::Object(blocks))) => _ = blocks.insert("input".into(), schema),
            _ => {}
        }
    }

    fn fields(self) -> Vec<&'static str> {
        let own = match self {
            Self::Declaration => vec!["declaration"],
            Self::Flat => [FLAT_REQUEST, &["schema", "response", "errors", "behavior"]].concat(),
            Self::Recipe => vec!["connection_id", "recipe"],
        };
        [vec!["slug", "name", "description", "client"], own].concat()
    }

    /// What this format calls a field of the five blocks.
    pub fn own_field(self, field: &str) -> String {
        let renames: &[(&str, &str)] = match self {
            Self::Declaration => &[("", "declaration.")],
            Self::Flat => &[("request.", ""), ("input", "schema")],
            Self::Recipe => &[
                ("response.pick", "recipe.output.fields"),
                ("response", "recipe.output"),
                ("behavior.announce", "recipe.announce_text"),
                ("input", "recipe.params"),
                ("", "recipe."),
            ],
        };
        let renamed = renames.iter().find_map(|(from, to)| Some(format!("{to}{}", field.strip_prefix(from)?)));
        renamed.as_deref().unwrap_or(field).trim_end_matches('.').to_owned()
    }

    /// Checks the top level, and drops its read-only and unknown fields.
    pub(super) fn read_identity(self, draft: &mut Map<String, Value>, findings: &mut Findings) -> Identity {
        if self == Self::Flat && draft.shift_remove("slug").is_some_and(|slug| draft.get("name") != Some(&slug)) {
            findings.warn("slug", "was ignored: a flat tool's slug is its name");
        }
        draft.retain(|field, _| !READ_ONLY.contains(&field.as_str()));
        let known = self.fields();
        for field in draft.keys().filter(|field| !known.contains(&field.as_str())).take(super::MAX_FINDINGS) {
            let near = known.iter().find(|name| field.len() < 64 && strsim::damerau_levenshtein(name, field) <= 2);
            let hint =
                near.map_or(format!("its fields are {}", known.join(", ")), |near| format!("did you mean {near}?"));
            findings.error(field, format!("is not a field of the {} format; {hint}", self.name()));
        }

        draft.retain(|field, _| known.contains(&field.as_str()));

        let mut text = |field: &str, required: bool, max_chars: usize| {
            let fault = match draft.get(field).filter(|value| !value.is_null()).map(Value::as_str) {
                None if !required => return None,
                None => "is required".to_owned(),
                Some(None) => "must be a string".to_owned(),
                Some(Some(text)) if text.trim().is_empty() => "must not be blank".to_owned(),
                Some(Some(text)) if text.contains('\0') => "must not contain a NUL character".to_owned(),
                Some(Some(text)) if text.chars().count() > max_chars => {
                    format!("is longer than {max_chars} characters")
                }
                Some(Some(text)) => return Some(text.to_owned()),
            };
            findings.error(field, fault);
            None
        };
        let slug = text(self.slug_field(), true, MAX_NAME_CHARS);
        let name = if self == Self::Flat { slug.clone() } else { text("name", self == Self::Recipe, MAX_NAME_CHARS) };
        let description = text("description", true, MAX_DESCRIPTION_CHARS);
        let client = text("client", false, MAX_NAME_CHARS);

        if let Some(Err(fault)) = slug.as_deref().map(|slug| self.check_slug(slug)) {
            findings.error(self.slug_field(), fault);
        }
        if description.as_ref().is_some_and(|text| text.chars().count() < SHORT_DESCRIPTION_CHARS) {
            findings.warn(
                "description",
                "is very short, and the model chooses a tool by it: say what it does and when to use it",
            );
        }
        Identity { slug: slug.unwrap_or_default(), name, description: description.unwrap_or_default(), client }
    }

    fn check_slug(self, slug: &str) -> Result<(), String> {
        if self == Self::Recipe && !slug.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_') {
            return Err("may have only lower-case letters, digits and underscores".into());
        }
        recado_config::slug::check_tool(slug)
    }

    /// The five blocks, not yet checked.
    pub(super) fn lower(self, mut draft: Map<String, Value>, findings: &mut Findings) -> Option<Value> {
        match self {
            Self::Declaration => {
                let declaration = draft.shift_remove("declaration").filter(|value| !value.is_null());
                if declaration.is_none() {
                    findings.error("declaration", "is required, unless the tool is flat and has a url");
                }
                declaration
            }
            Self::Flat => {
                let request = FLAT_REQUEST.iter().filter_map(|field| draft.shift_remove_entry(*field));
                let mut blocks = Map::from_iter([("request".into(), json!(request.collect::<Map<_, _>>()))]);
                blocks.extend(draft.shift_remove("schema").map(|schema| ("input".into(), schema)));
                blocks.extend(
                    ["response", "errors", "behavior"].iter().filter_map(|field| draft.shift_remove_entry(*field)),
                );
                Some(blocks.into())
            }
            Self::Recipe => recipe::lower(&draft, findings),
        }
    }
}
