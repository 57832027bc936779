//! Built-in tools that add a file or a place to the reply. Neither may come from the model's imagination.

use std::fmt::Write;

use recado_config::slug::SEND_FILE;
use recado_models::defuse;
use recado_types::common::Timestamp;
use recado_types::conversation::{EntryKind, FileKind, LinkedFile, Place, RichContent, Utterance};
use recado_types::history::{Message, ToolCall};
use recado_types::one_line;
use recado_types::plan::PlannedAsset;
use serde_json::{Value, json};

use crate::{Step, Turn};

/// Each is a message that the business may pay for.
const MOST_ENCLOSURES: usize = 5;
const LONGEST_URL: usize = 2048;
const NAME_CHARS: usize = 200;
/// About ten metres, which allows for rounding.
const DEGREES_APART: f64 = 0.0001;
const ENCLOSED: &str = "It goes out with your reply, so write that now, with no link to it.";
const UNKNOWN_FILE: &str =
    "There is no such file. Give the name of one of the business's files, or a URL exactly as a tool returned it.";
const UNKNOWN_PLACE: &str =
    "Those coordinates are in no instruction, document or tool result. Give the address in words instead.";

pub fn file_parameters() -> Value {
    json!({ "type": "object", "required": ["file"], "properties": {
        "file": { "type": "string", "description": "The name of one of the business's files, or a URL that a tool returned" },
    } })
}

pub fn place_parameters() -> Value {
    json!({ "type": "object", "required": ["latitude", "longitude"], "properties": {
        "latitude": { "type": "number" }, "longitude": { "type": "number" },
        "name": { "type": "string" }, "address": { "type": "string" },
    } })
}

impl Turn {
    /// For the system prompt.
    pub(crate) fn assets_section(&self) -> String {
        let mut section = String::new();
        for PlannedAsset { name, description, .. } in
            self.plan.assets.iter().filter(|_| self.built_in(SEND_FILE).is_some())
        {
            if section.is_empty() {
                _ = write!(section, "\n\nThe business's files, which {SEND_FILE} sends:");
            }
            _ = write!(section, "\n- {}", Value::from(defuse(name)));
            description.iter().for_each(|description| _ = write!(section, ": {}", defuse(&one_line(description))));
        }
        section
    }

    pub(crate) fn send_file(&mut self, now: Timestamp, call: &ToolCall) -> Option<Step> {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let wanted = arguments["file"].as_str().unwrap_or_default().trim();
        let assets = self.plan.assets.iter();
        let is_like = |name: &str| name.to_lowercase() == wanted.to_lowercase();
        let asset = assets.clone().find(|asset| asset.name == wanted);
        let asset = asset.or_else(|| { assets }.find(|asset| is_like(&asset.name) || is_like(&asset.file.filename)));
        match asset.map(|asset| asset.file.clone()).or_else(|| self.returned_file(wanted)) {
            Some(file) => self.enclose(now, call, of_file(file)),
            None => self.refuse_call(now, call, UNKNOWN_FILE),
        }
        None
    }

    /// A result that only repeats the model's own argument vouches for nothing.
    fn returned_file(&self, url: &str) -> Option<LinkedFile> {
        let path = url.strip_prefix("https://").or(url.strip_prefix("http://")).filter(|_| url.len() <= LONGEST_URL)?;
        let mut mentions = self.results().filter(|(arguments, result)| has_url(arguments, url) || has_url(result, url));
        mentions.next().filter(|(arguments, _)| !has_url(arguments, url))?;
        let last = path.split(['?', '#']).next()?.rsplit('/').next()?;
        let filename = one_line(&percent_encoding::percent_decode_str(last).decode_utf8_lossy());
        let kind = self.channel.channel().file_kind(&filename);
        let filename = if filename.is_empty() { "file".into() } else { filename.chars().take(NAME_CHARS).collect() };
        Some(LinkedFile { kind, url: url.to_owned(), filename, caption: None })
    }

    /// The arguments and the result of each call that a tenant's tool has answered, the oldest first.
    fn results(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut calls: &[ToolCall] = &[];
        let made = self.input.history.iter().chain(&self.progress.messages).filter_map(move |message| match message {
            Message::Agent(agent) => {
                calls = &agent.calls;
                None
            }
            Message::Tool(result) if !result.failed && self.built_in(&result.tool).is_none() => {
                Some((calls.iter().find(|call| call.id == result.call_id)?.arguments.as_str(), result.content.as_str()))
            }
            _ => None,
        });
        let receipts = self.input.knowledge.receipts.iter();
        made.chain(receipts.map(|receipt| (receipt.arguments.as_str(), receipt.outcome.as_str())))
    }

    fn instructions(&self) -> impl Iterator<Item = &str> {
        let documents = self.whole_documents().iter().map(|document| document.text.as_str());
        [self.plan.system_prompt.as_str(), &self.plan.reglas, &self.plan.routing].into_iter().chain(documents)
    }

    pub(crate) fn may_know_a_place(&self) -> bool {
        !self.tools.is_empty() || self.can_search() || self.instructions().any(|text| degrees(text, 3).next().is_some())
    }

    pub(crate) fn send_location(&mut self, now: Timestamp, call: &ToolCall) -> Option<Step> {
        match self.place(now, &serde_json::from_str(&call.arguments).unwrap_or_default()) {
            Ok(place) => {
                let pin = format!("https://maps.google.com/?q={},{}", place.latitude, place.longitude);
                let text = Vec::from_iter(place.name.iter().chain(&place.address).cloned().chain([pin])).join("\n");
                let rich = Some(RichContent::Location(place));
                self.enclose(now, call, Utterance { kind: EntryKind::Location, text, rich, for_model: false });
            }
            Err(cause) => self.refuse_call(now, call, cause),
        }
        None
    }

    fn place(&self, now: Timestamp, arguments: &Value) -> Result<Place, &'static str> {
        let number = |name: &str, most: f64| {
            let value = &arguments[name];
            value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|degrees| degrees.abs() <= most)
        };
        let (latitude, longitude) = number("latitude", 90.0).zip(number("longitude", 180.0)).ok_or(UNKNOWN_PLACE)?;
        let has = |text: &str, wanted: f64| degrees(text, 1).any(|found| (found - wanted).abs() <= DEGREES_APART);
        let passages = self.passages_found();
        let results = self.results().filter(|(arguments, _)| !has(arguments, latitude)).map(|(_, result)| result);
        let from_business =
            self.input.history.iter().chain(&self.progress.messages).filter_map(|message| match message {
                Message::Business(text) | Message::Note(text) => Some(text.as_str()),
                _ => None,
            });
        let mut sources = self
            .instructions()
            .chain(results)
            .chain(from_business)
            .chain(passages.iter().map(|(_, text)| text.as_str()));
        if !sources.any(|text| has(text, latitude) && has(text, longitude)) {
            return Err(UNKNOWN_PLACE);
        }
        let [name, address] = ["name", "address"].map(|field| {
            let line = arguments[field].as_str().map(one_line).filter(|line| !line.is_empty());
            line.map(|line| String::from_iter(line.chars().take(NAME_CHARS)))
        });
        let verdict = self.check_reply(now, &Vec::from_iter(name.iter().chain(&address).cloned()).join("\n"));
        if verdict.blocks() || verdict.is_in_doubt() {
            return Err("name and address must be as the business gives them, and say nothing else.");
        }
        Ok(Place { latitude: latitude.to_string(), longitude: longitude.to_string(), name, address })
    }

    fn enclose(&mut self, now: Timestamp, call: &ToolCall, enclosure: Utterance) {
        let enclosures = self.progress.enclosures.get_or_insert_default();
        enclosures.retain(|other| *other != enclosure);
        if enclosures.len() >= MOST_ENCLOSURES {
            return self.refuse_call(now, call, &format!("One reply can have {MOST_ENCLOSURES} files and places."));
        }
        enclosures.push(enclosure);
        self.accept_call(now, call, ENCLOSED);
    }

    /// The whole reply, in as few messages as the channel allows.
    pub(crate) fn with_enclosures(&self, mut words: Vec<Utterance>) -> Vec<Utterance> {
        let enclosures = self.progress.enclosures.iter().flatten().cloned();
        let (notices, mut reply): (Vec<_>, Vec<_>) = enclosures.partition(|part| part.kind == EntryKind::Notice);
        let (rules, units) = (self.channel.rules(), |text: &str| text.encode_utf16().count());
        for notice in notices {
            match words.last_mut().filter(|last| last.rich.is_none()) {
                Some(last) if units(&last.text) + units(&notice.text) + 2 <= rules.longest_text => {
                    _ = write!(last.text, "\n\n{}", notice.text);
                }
                _ => words.push(notice),
            }
        }
        let takes_caption =
            |part: &Utterance| matches!(&part.rich, Some(RichContent::File(file)) if file.kind != FileKind::Audio);
        if let ([only], Some(last)) = (&words[..], reply.last_mut().filter(|last| takes_caption(last)))
            && only.kind == EntryKind::Text
            && units(&only.text) <= rules.longest_caption
            && let Some(RichContent::File(file)) = last.rich.take()
        {
            *last = of_file(LinkedFile { caption: words.pop().map(|only| only.text), ..file });
        }
        reply.extend(words);
        reply
    }
}

fn of_file(file: LinkedFile) -> Utterance {
    let text = Vec::from_iter(file.caption.iter().chain([&file.url]).map(String::as_str)).join("\n");
    Utterance { kind: EntryKind::File, text, rich: Some(RichContent::File(file)), for_model: false }
}

/// Whole, and not as the start or the end of a longer one.
fn has_url(json: &str, url: &str) -> bool {
    let is_edge = |letter: char| letter.is_whitespace() || "\"\\<>()[]".contains(letter);
    json.replace("\\/", "/").split(is_edge).any(|word| word.trim_end_matches(['.', ',', ';']) == url || word == url)
}

/// The numbers that have at least so many decimals. A price has two, and a coordinate usually more.
fn degrees(text: &str, fewest: usize) -> impl Iterator<Item = f64> {
    let words = text.split(|letter: char| !letter.is_ascii_digit() && !matches!(letter, '.' | '-'));
    let precise = words
        .map(|word| word.trim_end_matches('.'))
        .filter(move |word| word.split_once('.').is_some_and(|(_, decimals)| decimals.len() >= fewest));
    precise.filter_map(|word| word.parse().ok())
}
