//! One tool of the catalogue, in the forms that the API and the executor read.

use recado_address::SANDBOX_HOST;
use recado_types::common::Action;
use recado_types::plan::PlannedTool;
use serde_json::{Value, json};

use crate::{Object, TOOLS};

pub struct Tool {
    /// `sandbox.<area>.<verb>`
    pub slug: &'static str,
    pub description: &'static str,
    /// What a success proves. A tool that confirms nothing only reads.
    pub confirms: Option<Action>,
    pub(crate) parameters: &'static [Parameter],
}

pub(crate) struct Parameter {
    pub name: &'static str,
    pub required: bool,
    /// JSON Schema, as text.
    pub schema: &'static str,
}

pub fn find(slug: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.slug == slug)
}

impl Tool {
    pub fn writes(&self) -> bool {
        self.confirms.is_some()
    }

    /// The fields that the flat format has besides `name` and `description`.
    pub fn flat(&self) -> Object {
        let mut flat = self.request();
        flat.insert("schema".into(), self.schema());
        flat.insert("behavior".into(), self.behavior());
        flat
    }

    pub fn planned(&self) -> PlannedTool {
        let declaration = json!({"request": self.request(), "input": self.schema(), "behavior": self.behavior()});
        PlannedTool {
            slug: self.slug.into(),
            revision: 1,
            description: self.description.into(),
            declaration: declaration.to_string(),
            secrets: Vec::new(),
        }
    }

    fn request(&self) -> Object {
        let arguments = self.parameters.iter().map(|Parameter { name, .. }| (*name, format!("{{{{{name}}}}}")));
        // The one identity that every contact has: some have no phone.
        let context = [("customer", "{{context.thread_id}}".into()), ("now", "{{context.now}}".into())];
        let (method, place) = if self.writes() { ("POST", "body") } else { ("GET", "query") };
        Object::from_iter([
            ("method".into(), method.into()),
            ("url".into(), format!("http://{SANDBOX_HOST}/{}", self.slug.replace('.', "/")).into()),
            (place.into(), arguments.chain(context).collect()),
        ])
    }

    fn schema(&self) -> Value {
        let parameters = self.parameters.iter();
        let required: Value = parameters.clone().filter(|one| one.required).map(|one| one.name).collect();
        let properties: Value =
            parameters.map(|one| (one.name, one.schema.parse::<Value>().unwrap_or_default())).collect();
        json!({"type": "object", "required": required, "properties": properties})
    }

    fn behavior(&self) -> Value {
        // The endpoint honours Idempotency-Key, so a write can be repeated.
        let mut behavior = json!({"idempotent": true, "confirms": self.confirms.as_slice()});
        if matches!(self.confirms, Some(Action::Booked | Action::Rescheduled)) {
            behavior["starts_at"] = "start".into();
        }
        behavior
    }
}
