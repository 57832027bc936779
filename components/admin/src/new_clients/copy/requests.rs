//! Takes the hosts, ids, recipients and written credentials out of tools. Each becomes a placeholder, and a call that
//! has an unfilled one fails before anything is sent.

use std::collections::{BTreeSet, HashMap};

use recado_api::Object;
use recado_api::connections::Connection;
use recado_api::new_clients::NextAction;
use recado_config::mask::is_mask;
use recado_project::json::visit_strings;
use recado_project::project::tools::visit_requests;
use recado_project::text::unused;
use recado_tools::draft::is_credential;
use serde_json::Value;

use super::host_of;
use super::telltales::{is_an_id_in_path, looks_random, names_a_hook, names_someone};

const LONGEST_FIELD_NAME: usize = 40;

/// What a new param stands for.
pub struct Taken {
    pub action: NextAction,
    field: String,
    pub param: String,
    pub was: String,
    pub tools: BTreeSet<String>,
}

pub struct Detacher {
    pub taken: Vec<Taken>,
    /// Of the tool in hand.
    slug: String,
    /// The connections whose address is a webhook's.
    hooks: BTreeSet<String>,
    /// Those that already mean something.
    params: BTreeSet<String>,
    /// By server, field and value, so that tools which shared a credential share a secret.
    secrets: HashMap<[String; 3], String>,
}

/// The first part of each path, as in `{{context.params.calendar.id}}`.
pub fn params_read_by(tool: &mut Value) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    _ = visit_strings(tool, &Value::Null, "", &mut |text, _, _| {
        let placeholders = text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
        // A recipe's parameter is the bare path.
        for path in placeholders.chain([text.as_str()]).map(|path| path.trim().trim_start_matches("context.")) {
            names.extend(path.strip_prefix("params.").and_then(|path| path.split('.').next()).map(str::to_owned));
        }
        Ok::<_, ()>(())
    });
    names
}

impl Detacher {
    pub fn avoiding(params: BTreeSet<String>, connections: &[Connection]) -> Self {
        let hooks = connections.iter().filter(|connection| connection.base_url.split('/').any(names_a_hook));
        Self {
            hooks: hooks.map(|connection| connection.name.clone()).collect(),
            taken: Vec::new(),
            slug: String::new(),
            params,
            secrets: HashMap::new(),
        }
    }

    /// `tool` is as its file would have it.
    pub fn detach(&mut self, slug: &str, tool: &mut Value) {
        let shared = tool["connection"].as_str().unwrap_or_default().to_owned();
        self.slug = slug.to_owned();
        visit_requests(tool, &mut |request| self.request(&shared, request));
    }

    fn request(&mut self, shared: &str, request: &mut Object) {
        let mut server = request.get("connection").and_then(Value::as_str).unwrap_or(shared).to_owned();
        if let Some(Value::String(url)) = request.get_mut("url") {
            let (mut origin, mut rest, mut is_hook) = (String::new(), url.trim(), self.hooks.contains(&server));
            if let Some((scheme, after)) = rest.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?'])) {
                let host = host_of(rest);
                is_hook = names_a_hook(host);
                // One that has a placeholder leads nowhere already, as the copy has no such param or secret.
                origin = format!("{scheme}://{host}");
                if !host.contains("{{") {
                    server = self.param(NextAction::SetHost, "host", host);
                    origin = format!("{scheme}://{{{{context.params.{server}}}}}");
                }
                rest = after.strip_prefix(host).unwrap_or_default();
            }
            *url = origin + &self.path_and_query(&server, rest, is_hook);
        }
        for part in ["headers", "query", "cookies", "body"] {
            request.get_mut(part).into_iter().for_each(|value| self.value(&server, part, value));
        }
        for parameter in request.get_mut("params").and_then(Value::as_array_mut).into_iter().flatten() {
            let [from, name, value] = ["from", "name", "value"].map(|field| match &parameter[field] {
                Value::Number(number) => number.to_string(),
                other => other.as_str().unwrap_or_default().to_owned(),
            });
            let (from, value) = match from.as_str() {
                "fixed" if parameter["value"].is_string() && is_credential(&name, &value) => {
                    ("secret", self.secret(&server, &name, &value))
                }
                "fixed" if names_someone(&name, &value) => {
                    ("context", format!("params.{}", self.param(NextAction::SetValue, &name, &value)))
                }
                _ => continue,
            };
            (parameter["from"], parameter["value"]) = (from.into(), value.into());
        }
    }

    /// A webhook's address is all that says whose it is, however plain its words.
    fn path_and_query(&mut self, server: &str, text: &str, mut is_hook: bool) -> String {
        let (path, query) = text.split_once('?').map_or((text, None), |(path, query)| (path, Some(query)));
        let mut last = "";
        let segments = path.split('/').map(|segment| {
            let before = std::mem::replace(&mut last, segment);
            let is_literal = !segment.is_empty() && !segment.contains("{{");
            let is_theirs = is_hook && is_literal || segment.split(':').any(looks_random);
            is_hook |= names_a_hook(segment);
            match () {
                () if is_theirs => placeholder(&self.secret(server, "path", segment)),
                () if is_literal && is_an_id_in_path(before, segment) => self.fixed(&format!("{before}_id"), segment),
                () => segment.to_owned(),
            }
        });
        let path = Vec::from_iter(segments).join("/");
        let Some(query) = query else { return path };
        let pairs = query.split('&').map(|pair| match pair.split_once('=') {
            Some((name, value)) => format!("{name}={}", self.text(server, name, value)),
            None => self.text(server, "query", pair),
        });
        format!("{path}?{}", Vec::from_iter(pairs).join("&"))
    }

    fn value(&mut self, server: &str, name: &str, value: &mut Value) {
        match value {
            Value::String(text) if text.trim_start().starts_with(['{', '[']) => *text = self.json_text(server, text),
            Value::String(text) => *text = self.text(server, name, text),
            Value::Number(number) if names_someone(name, &number.to_string()) => {
                *value = self.fixed(name, &number.to_string()).into()
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(server, name, item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| self.value(server, name, field)),
            _ => {}
        }
    }

    /// It may not parse, since its placeholders may stand unquoted.
    fn json_text(&mut self, server: &str, text: &str) -> String {
        let mut pieces: Vec<_> = text.split('"').map(str::to_owned).collect();
        for at in (2..pieces.len()).step_by(2) {
            let (name, after) = (pieces[at - 1].clone(), pieces[at].clone());
            let Some(bare) = after.trim().strip_prefix(':').map(str::trim) else { continue };
            let number = bare.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
            match pieces.get_mut(at + 1) {
                Some(quoted) if bare.is_empty() => *quoted = self.text(server, &name, quoted),
                _ if names_someone(&name, number) => pieces[at] = after.replacen(number, &self.fixed(&name, number), 1),
                _ => {}
            }
        }
        pieces.join("\"")
    }

    fn text(&mut self, server: &str, name: &str, text: &str) -> String {
        match is_mask(text) || is_credential(name, text) {
            true => placeholder(&self.secret(server, name, text)),
            false if names_someone(name, text) => self.fixed(name, text),
            false => text.to_owned(),
        }
    }

    /// Gives the placeholder that stands for it.
    fn fixed(&mut self, field: &str, was: &str) -> String {
        format!("{{{{context.params.{}}}}}", self.param(NextAction::SetValue, field, was))
    }

    /// Gives the param that stands for it.
    fn param(&mut self, action: NextAction, field: &str, was: &str) -> String {
        let is_same = |known: &&mut Taken| known.field == field && known.was.eq_ignore_ascii_case(was);
        if let Some(known) = self.taken.iter_mut().find(is_same) {
            known.tools.insert(self.slug.clone());
            return known.param.clone();
        }
        // The prefix keeps a field's name from being one of Recado's own params.
        let wanted = plain_name(&[if action == NextAction::SetValue { "own" } else { "" }, field]);
        let param = unused(&wanted, "_", |name| self.params.contains(name));
        self.params.insert(param.clone());
        let (field, was, tools) = (field.to_owned(), was.to_owned(), [self.slug.clone()].into());
        self.taken.push(Taken { action, field, param: param.clone(), was, tools });
        param
    }

    /// Gives the secret that stands for it.
    fn secret(&mut self, server: &str, field: &str, value: &str) -> String {
        let key = [server, field, value].map(str::to_owned);
        if let Some(name) = self.secrets.get(&key) {
            return name.clone();
        }
        let name = unused(&plain_name(&[server, field]), "_", |name| self.secrets.values().any(|taken| taken == name));
        self.secrets.insert(key, name.clone());
        name
    }
}

fn placeholder(secret: &str) -> String {
    format!("{{{{secrets.{secret}}}}}")
}

fn plain_name(parts: &[&str]) -> String {
    let parts = Vec::from_iter(parts.iter().map(|part| String::from_iter(part.chars().take(LONGEST_FIELD_NAME))));
    let plain = parts.join("_").to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    plain.trim_start_matches('_').to_owned()
}
