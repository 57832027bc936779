//! Takes the hosts and the written credentials out of tools. Each becomes a placeholder, and a call that has an
//! unfilled one fails before anything is sent.

use std::collections::{BTreeSet, HashMap};

use recado_api::Object;
use recado_config::mask::is_mask;
use recado_project::json::visit_strings;
use recado_project::project::tools::visit_requests;
use recado_project::text::unused;
use recado_tools::draft::is_credential;
use serde_json::Value;

use super::host_of;

/// In a path, a credential has at least so many letters and digits in a row, which a name of several words has not.
const SHORTEST_RANDOM_RUN: usize = 12;
const LONGEST_FIELD_NAME: usize = 40;

pub struct Host {
    pub param: String,
    pub was: String,
    pub tools: BTreeSet<String>,
}

pub struct Detacher {
    pub hosts: Vec<Host>,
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
    pub fn avoiding(params: BTreeSet<String>) -> Self {
        Self { hosts: Vec::new(), params, secrets: HashMap::new() }
    }

    /// `tool` is as its file would have it.
    pub fn detach(&mut self, slug: &str, tool: &mut Value) {
        let shared = tool["connection"].as_str().unwrap_or_default().to_owned();
        visit_requests(tool, &mut |request| self.request(slug, &shared, request));
    }

    fn request(&mut self, slug: &str, shared: &str, request: &mut Object) {
        let mut server = request.get("connection").and_then(Value::as_str).unwrap_or(shared).to_owned();
        if let Some(Value::String(url)) = request.get_mut("url") {
            let (mut origin, mut rest, mut is_hook) = (String::new(), url.trim(), false);
            if let Some((scheme, after)) = rest.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?'])) {
                let host = host_of(rest);
                is_hook = names_a_hook(host);
                // One that has a placeholder leads nowhere already, as the copy has no such param or secret.
                origin = format!("{scheme}://{host}");
                if !host.contains("{{") {
                    server = self.host(host, slug);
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
            let [from, name, value] =
                ["from", "name", "value"].map(|field| parameter[field].as_str().unwrap_or_default());
            if from == "fixed" && is_credential(name, value) {
                parameter["value"] = self.secret(&server, name, value).into();
                parameter["from"] = "secret".into();
            }
        }
    }

    /// A webhook's address is all that says whose it is, however plain its words.
    fn path_and_query(&mut self, server: &str, text: &str, mut is_hook: bool) -> String {
        let (path, query) = text.split_once('?').map_or((text, None), |(path, query)| (path, Some(query)));
        let segments = path.split('/').map(|segment| {
            let is_literal = !segment.is_empty() && !segment.contains("{{");
            let is_theirs = is_hook && is_literal || segment.split(':').any(looks_random);
            is_hook |= names_a_hook(segment);
            if is_theirs { placeholder(&self.secret(server, "path", segment)) } else { segment.to_owned() }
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
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(server, name, item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| self.value(server, name, field)),
            _ => {}
        }
    }

    /// It may not parse, since its placeholders may stand unquoted.
    fn json_text(&mut self, server: &str, text: &str) -> String {
        let mut pieces: Vec<_> = text.split('"').map(str::to_owned).collect();
        for at in (3..pieces.len()).step_by(2) {
            if pieces[at - 1].trim() == ":" {
                pieces[at] = self.text(server, &pieces[at - 2], &pieces[at]);
            }
        }
        pieces.join("\"")
    }

    fn text(&mut self, server: &str, name: &str, text: &str) -> String {
        match is_mask(text) || is_credential(name, text) {
            true => placeholder(&self.secret(server, name, text)),
            false => text.to_owned(),
        }
    }

    /// Gives the param that stands for it.
    fn host(&mut self, was: &str, slug: &str) -> String {
        if let Some(known) = self.hosts.iter_mut().find(|known| known.was.eq_ignore_ascii_case(was)) {
            known.tools.insert(slug.to_owned());
            return known.param.clone();
        }
        let param = unused("host", "_", |name| self.params.contains(name));
        self.params.insert(param.clone());
        self.hosts.push(Host { param: param.clone(), was: was.to_owned(), tools: [slug.to_owned()].into() });
        param
    }

    /// Gives the secret that stands for it.
    fn secret(&mut self, server: &str, field: &str, value: &str) -> String {
        let key = [server, field, value].map(str::to_owned);
        if let Some(name) = self.secrets.get(&key) {
            return name.clone();
        }
        let words = [server, field].map(|words| String::from_iter(words.chars().take(LONGEST_FIELD_NAME))).join("_");
        let plain = words.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = unused(plain.trim_start_matches('_'), "_", |name| self.secrets.values().any(|taken| taken == name));
        self.secrets.insert(key, name.clone());
        name
    }
}

fn placeholder(secret: &str) -> String {
    format!("{{{{secrets.{secret}}}}}")
}

fn names_a_hook(text: &str) -> bool {
    text.to_ascii_lowercase()
        .split(['.', '-', '_'])
        .any(|word| matches!(word, "hook" | "hooks" | "webhook" | "webhooks"))
}

fn looks_random(text: &str) -> bool {
    let is_random = |run: &str| run.len() >= SHORTEST_RANDOM_RUN && run.contains(|c: char| c.is_ascii_digit());
    is_credential("", text) && text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}
