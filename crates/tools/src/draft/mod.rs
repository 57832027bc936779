//! A tool as a tenant wrote it, in any format: checked, and lowered to the five blocks.

mod confirms;
mod credentials;
mod format;
mod placeholders;
mod recipe;
mod rules;
mod starts_at;

use recado_address::Guard;
use recado_config::{mask, reading};
use recado_types::common::{Action, FieldError};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::credentials::{Credential, blanked, is_credential};
pub use self::format::Format;
use crate::{Declaration, Redactor};

const MAX_DRAFT_BYTES: usize = 256 * 1024;
const MAX_FINDINGS: usize = 50;

/// What the store keeps of a sound draft.
#[derive(Debug)]
pub struct Tool {
    pub slug: String,
    pub name: Option<String>,
    pub description: String,
    pub client: Option<String>,
    pub format: Format,
    /// The draft without its read-only fields.
    pub written: Map<String, Value>,
    pub declaration: Value,
    pub credentials: Vec<Credential>,
    pub connection_ids: Vec<String>,
}

/// Each finding names its field as the draft's own format does.
#[derive(Debug)]
pub struct Review {
    pub format: Format,
    /// The draft with all that looks like a credential masked. `None` if it could not be read well enough to tell.
    pub masked: Option<Value>,
    pub tool: Result<Tool, Vec<FieldError>>,
    pub warnings: Vec<FieldError>,
    /// The declared schema, with a property added for each placeholder that it lacks.
    pub schema: Value,
    /// The names of those properties.
    pub added_arguments: Vec<String>,
    pub confirms: Vec<Action>,
}

#[derive(Default)]
struct Findings {
    errors: Vec<FieldError>,
    warnings: Vec<FieldError>,
    /// What looks like a credential, in a place where it stays as written.
    exposed: Vec<String>,
}

impl Findings {
    fn expose(&mut self, field: &str, name: &str, value: &str) {
        self.warn(
            field,
            format!("{name} looks like a credential, and is stored in the clear: use {{{{secrets.NAME}}}}"),
        );
        self.exposed.push(value.into());
    }

    fn error(&mut self, field: impl Into<String>, message: impl Into<String>) {
        self.errors.extend((self.errors.len() < MAX_FINDINGS).then(|| FieldError::new(field, message)));
    }

    fn refuse(&mut self, errors: Vec<FieldError>) {
        errors.into_iter().for_each(|error| self.error(error.field, error.message));
    }

    fn read<T: DeserializeOwned>(&mut self, field: &str, value: &Value) -> Option<T> {
        reading::read(field, value).map_err(|errors| self.refuse(errors)).ok()
    }

    fn warn(&mut self, field: impl Into<String>, message: impl Into<String>) {
        self.warnings.extend((self.warnings.len() < MAX_FINDINGS).then(|| FieldError::new(field, message)));
    }

    /// Takes over what was found in the lowered declaration.
    fn adopt(&mut self, lowered: Self, format: Format) {
        lowered.errors.into_iter().for_each(|found| self.error(format.own_field(&found.field), found.message));
        lowered.warnings.into_iter().for_each(|found| self.warn(format.own_field(&found.field), found.message));
    }
}

/// A stored draft after a PATCH. One that gives another format's own field starts afresh from what all formats share.
pub fn patched(
    mut draft: Map<String, Value>,
    format: Format,
    slug: &str,
    patch: Map<String, Value>,
) -> (Map<String, Value>, Format) {
    let given = |field: &str| patch.get(field).is_some_and(|value| !value.is_null());
    let marks = [("declaration", Format::Declaration), ("recipe", Format::Recipe), ("url", Format::Flat)];
    let new_format = marks.into_iter().find(|(field, _)| given(field)).map_or(format, |(_, format)| format);
    if new_format != format {
        draft.retain(|field, _| matches!(field.as_str(), "name" | "description" | "client"));
        draft.insert(new_format.slug_field().into(), slug.into());
    }
    for (field, value) in patch {
        if value.is_null() {
            draft.shift_remove(&field);
        } else {
            draft.insert(field, value);
        }
    }
    (draft, new_format)
}

pub fn review(written: Map<String, Value>, format: Format, guard: &Guard) -> Review {
    review_with(written, format, guard, rules::check_schema)
}

/// Those of a draft that has been saved, cheaply enough for a list.
pub fn warnings(written: Map<String, Value>, format: Format, guard: &Guard) -> Vec<FieldError> {
    review_with(written, format, guard, |_, _| {}).warnings
}

fn review_with(
    mut written: Map<String, Value>,
    format: Format,
    guard: &Guard,
    check_schema: fn(&Declaration, &mut Findings),
) -> Review {
    let mut findings = Findings::default();
    let (mut schema, mut confirms) = (serde_json::json!({ "type": "object", "properties": {} }), Vec::new());
    let mut added_arguments = Vec::new();
    if serde_json::to_vec(&written).is_ok_and(|json| json.len() > MAX_DRAFT_BYTES) {
        let errors = vec![FieldError::new("", format!("a tool may take up at most {} KiB", MAX_DRAFT_BYTES / 1024))];
        return Review {
            format,
            masked: None,
            tool: Err(errors),
            warnings: Vec::new(),
            schema,
            added_arguments,
            confirms,
        };
    }
    let echoed_confirms = written.get("confirms").cloned();
    let identity = format.read_identity(&mut written, &mut findings);

    let mut lowered = written.clone();
    let credentials = credentials::take_out(&mut written, &mut lowered);
    for credential in credentials.iter().filter(|own| mask::has_text_beside_mask(&own.secret.value)) {
        findings.error(&credential.field, mask::BESIDE_MASK);
    }
    let document = format.lower(lowered, &mut findings);
    let mut in_blocks = Findings::default();
    let declaration = document
        .as_ref()
        .and_then(|document| Declaration::from_value(document).map_err(|errors| in_blocks.refuse(errors)).ok());
    if let Some(declaration) = &declaration {
        schema = placeholders::check(declaration, &credentials, &mut in_blocks);
        let names = crate::schema::properties(&schema).map(|(name, _)| name);
        added_arguments.extend(names.filter(|name| declaration.input["properties"].get(name).is_none()).cloned());
        check_schema(declaration, &mut in_blocks);
        rules::check(declaration, &identity.slug, guard, &mut in_blocks);
        confirms = declaration.confirms(&identity.slug);
    }
    if echoed_confirms.is_some_and(|echoed| echoed != serde_json::json!(confirms)) {
        in_blocks
            .warn("behavior.confirms", "is where to set confirms: the top-level field is read-only and was ignored");
    }
    let redactor = Redactor::new(in_blocks.exposed.iter().map(String::as_str));
    findings.adopt(in_blocks, format);

    let masked = declaration.is_some().then(|| redactor.value(written.clone().into()));
    let tool = match (document, declaration) {
        (Some(document), Some(declaration)) if findings.errors.is_empty() => {
            let ids = declaration.sources.into_iter().filter_map(|source| source.request.connection_id);
            let connection_ids = ids.collect::<std::collections::BTreeSet<_>>().into_iter().collect();
            let format::Identity { slug, name, description, client } = identity;
            Ok(Tool {
                slug,
                name,
                description,
                client,
                format,
                written,
                declaration: document,
                credentials,
                connection_ids,
            })
        }
        _ => Err(findings.errors),
    };
    Review { format, masked, tool, warnings: findings.warnings, schema, added_arguments, confirms }
}
