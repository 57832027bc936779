//! What all kinds of resource share: comparing a declaration with the stored record, and writing it.

use anyhow::{Result, anyhow};
use recado_api::{FieldProblem, Operation};
use recado_client::Error;
use serde_json::{Value, json};

use super::{Action, Pass, Secrets};
use crate::project::{Item, MASK, is_mask};
use crate::yaml::{self, Place};
use crate::{json, text};

const ADDRESSES: [&str; 5] =
    ["/base_url", "/auth/token_url", "/config/api_base_url", "/url", "/declaration/request/url"];

/// A declaration beside what is stored.
pub struct Comparison {
    /// With the environment's values. A secret that is stored and has no variable set is the mask.
    pub body: Value,
    /// Empty if all that the server shows is as declared.
    pub diff: Vec<String>,
    /// The values given for what the server masks, by path.
    pub secrets: Vec<(String, String)>,
}

/// `stored` is null for a resource that does not exist yet.
pub fn compare(declared: &Value, stored: &Value, place: &Place) -> Result<Comparison> {
    let (mut body, mut secrets) = (declared.clone(), Vec::new());
    json::visit_strings(&mut body, stored, "", &mut |text, stored, path| {
        let is_secret = stored.as_str().is_some_and(is_mask);
        *text = match place.variables.expand(text) {
            Ok(expanded) => expanded,
            Err(_) if is_secret => MASK.to_owned(),
            Err(name) => return Err(place.field(path).error(format!("{name} is not set"))),
        };
        secrets.extend((is_secret && !is_mask(text)).then(|| (path.to_owned(), text.clone())));
        Ok(())
    })?;

    // A value from the environment is shown by its variable's name, as it may be a secret.
    let mut shown = declared.clone();
    json::visit_strings(&mut shown, stored, "", &mut |text, stored, _| {
        if let Some(stored) = stored.as_str()
            && (is_mask(stored) || place.variables.expand(text).is_ok_and(|text| text.trim() == stored.trim()))
        {
            stored.clone_into(text);
        }
        anyhow::Ok(())
    })?;
    let diff = if stored.is_null() { Vec::new() } else { diff(stored, &shown) };
    Ok(Comparison { body, diff, secrets })
}

/// With the environment's values.
pub fn expand(declared: &Value, place: &Place) -> Result<Value> {
    Ok(compare(declared, &Value::Null, place)?.body)
}

/// Of the top-level fields that differ.
pub fn diff(old: &Value, new: &Value) -> Vec<String> {
    let added = new.as_object().into_iter().flatten().filter(|(key, _)| old.get(key).is_none());
    let mut lines = Vec::new();
    for (key, _) in old.as_object().into_iter().flatten().chain(added) {
        if !json::same(&old[key], &new[key]) {
            let text =
                |side: &Value| side.get(key).map(|field| yaml::to_text(&json!({key: field}))).unwrap_or_default();
            lines.extend(text::diff(&text(old), &text(new)).into_iter().filter(|line| line.trim().len() > 1));
        }
    }
    lines
}

/// A PATCH body that also clears the fields that are no longer declared.
pub fn replacing(stored: &Value, body: &Value) -> Value {
    let cleared = stored.as_object().into_iter().flatten().map(|(key, _)| (key.clone(), Value::Null));
    cleared.chain(body.as_object().cloned().into_iter().flatten()).collect()
}

pub fn problems(place: &Place, problems: &[FieldProblem]) -> anyhow::Error {
    let lines = problems.iter().map(|problem| place.field(&problem.field).error(&problem.message).to_string());
    anyhow!(lines.collect::<Vec<_>>().join("\n"))
}

/// The server gives a stored secret to no other origin, so its variable must be set.
pub fn require_secrets_if_moved(stored: &Value, body: &Value, place: &Place) -> Result<()> {
    let origin = |record: &Value, at: &str| {
        Some(record.pointer(at)?.as_str()?.to_lowercase().split('/').take(3).collect::<String>())
    };
    let moved =
        ADDRESSES.into_iter().find(|at| origin(stored, at).zip(origin(body, at)).is_some_and(|(old, new)| old != new));
    match moved.filter(|_| body.to_string().contains(&format!("\"{MASK}\""))) {
        Some(at) => Err(place
            .field(&at[1..].replace('/', "."))
            .error("moves to another server, so each secret's variable must be set")),
        None => Ok(()),
    }
}

impl Pass<'_> {
    /// A line for the diff, unless the record is known to have these secrets.
    pub(super) fn unconfirmed(&self, record: &Value, secrets: &Secrets) -> Option<String> {
        let paths: Vec<_> = secrets.iter().map(|(path, _)| path.as_str()).collect();
        let is_known = secrets.is_empty() || self.host.has_sent(record, secrets) == Some(true);
        (!is_known).then(|| format!("+ {}: sent again from the environment", paths.join(", ")))
    }

    /// In a pass that does not write, the server only checks the body. A refusal names the line of the file that caused it.
    pub(super) async fn write<Op: Operation>(
        &mut self,
        ids: &[&str],
        body: &Value,
        place: &Place,
    ) -> Result<Option<Op::Reply>> {
        let body = place.decode(body)?;
        let call = self.account.client.call::<Op>().at(ids).body(&body);
        let refusal = |error| match error {
            Error::Refused(problem) if problem.status == 422 && !problem.errors.is_empty() => {
                problems(place, &problem.errors)
            }
            Error::Refused(problem) => place.error(&problem.detail),
            other => other.into(),
        };
        if !self.writes {
            return call.dry_run().await.map(|()| None).map_err(refusal);
        }
        let reply = call.send().await.map_err(refusal)?;
        let warnings = json!(reply).get("warnings").and_then(Value::as_array).cloned().unwrap_or_default();
        self.warnings.extend(warnings.iter().filter_map(Value::as_str).map(|warning| format!("{place}: {warning}")));
        Ok(Some(reply))
    }

    /// Creates or edits a record whose `fields` are declared just as the API takes them. Returns the record if it
    /// exists by now.
    pub(super) async fn upsert<Create: Operation, Update: Operation<Reply = Create::Reply>>(
        &mut self,
        kind: &'static str,
        item: &Item,
        fields: &[&str],
        old: Option<Create::Reply>,
    ) -> Result<Option<Create::Reply>> {
        let (declared, record) = (json::only(&item.fields, fields), json!(old));
        let stored = if old.is_some() { json::only(&record, fields) } else { Value::Null };
        let Comparison { body, mut diff, secrets } = compare(&declared, &stored, &item.place)?;
        let saved = match record["id"].as_str() {
            None => self.write::<Create>(&[], &body, &item.place).await?,
            Some(id) => {
                diff.extend(self.unconfirmed(&record, &secrets));
                if diff.is_empty() {
                    return Ok(old);
                }
                // An agent's edits reach customers only through a version.
                if self.reach == super::Reach::Nobody && kind != "agent" {
                    self.warnings.push(format!("{}: {kind} {} is used as the server has it", item.place, item.name));
                    return Ok(old);
                }
                require_secrets_if_moved(&stored, &body, &item.place)?;
                let mut patch = replacing(&stored, &body);
                // A number's or a channel's config is edited field by field.
                if stored["config"].is_object() {
                    patch["config"] = replacing(&stored["config"], &body["config"]);
                }
                self.write::<Update>(&[id], &patch, &item.place).await?
            }
        };
        self.record(if old.is_some() { Action::Update } else { Action::Create }, kind, &item.name, diff);
        if let Some(saved) = saved.as_ref().map(|saved| json!(saved)) {
            self.host.note_sent(&saved, &compare(&declared, &saved, &item.place)?.secrets)?;
        }
        Ok(saved.or(old))
    }
}
