//! Puts a history into the shape that every vendor accepts, borrowing all it can.
//!
//! It starts and ends on the user's side, the model never speaks twice running, no text is blank, and each call has
//! a legal name, an object for arguments and exactly one result.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io;

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use recado_types::Named;
use recado_types::history::{AgentMessage, CustomerMessage, Message, ToolResult};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::{Model, Request, ToolSpec, names, notes};

const NO_RESULT: &str = r#"{"error":"No result was recorded for this call, so its outcome is unknown."}"#;
const NO_NEW_MESSAGE: &str = "The customer wrote nothing here.";
/// What vendors add around each message, call or tool, and once for their own tool instructions.
const FRAME_TOKENS: usize = 48;
const PREAMBLE_TOKENS: usize = 1024;
const MAX_CACHE_KEY: usize = 64;

pub(crate) struct Conversation<'a> {
    pub system: Option<&'a str>,
    pub tools: &'a [ToolSpec<'a>],
    pub entries: Vec<Entry<'a>>,
    /// How many entries belong to finished turns, and so will open the next request too.
    pub settled: usize,
    cache_key: &'a str,
}

pub(crate) enum Entry<'a> {
    User { text: Cow<'a, str>, image: Option<Media<'a>> },
    Step(Step<'a>),
}

/// One reply of the model, with the results of its calls.
pub(crate) struct Step<'a> {
    pub text: Option<&'a str>,
    pub calls: Vec<Call<'a>>,
    /// What this same model's adapter asked to keep.
    state: Option<&'a RawValue>,
}

pub(crate) struct Call<'a> {
    /// The vendor's id if it gave one that is unique in the request, else Recado's.
    pub id: Cow<'a, str>,
    pub vendor_id: Option<String>,
    pub name: Cow<'a, str>,
    pub arguments: Arguments<'a>,
    pub result: Cow<'a, str>,
    pub failed: bool,
}

/// `VendorState::raw`. A turn in progress is stored, so this is a stored format.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saved<'a, Data> {
    pub kind: &'a str,
    /// The vendor's id for each call, in order; empty where it gave none.
    pub ids: Vec<String>,
    pub data: Data,
}

impl<'a> Conversation<'a> {
    pub fn new(model: &Model, request: &Request<'a>) -> Self {
        let mut builder = Builder { model, request, entries: Vec::new(), vendor_ids: HashSet::new() };
        builder.entries.reserve(request.history.len() + request.turn.len());
        builder.add(request.history, false);
        let settled = builder.entries.len();
        builder.add(request.turn, true);
        builder.give_model_the_floor();
        let Request { system, tools, cache_key, .. } = *request;
        Self { system: unless_blank(system), tools, entries: builder.entries, settled, cache_key }
    }

    pub fn cache_key(&self) -> Option<Cow<'a, str>> {
        let key = unless_blank(self.cache_key)?;
        Some(if key.len() <= MAX_CACHE_KEY { key.into() } else { names::digest(key).into() })
    }

    pub fn steps_of_this_turn(&self) -> impl Iterator<Item = &Step<'a>> {
        self.entries.iter().skip(self.settled).filter_map(|entry| match entry {
            Entry::Step(step) => Some(step),
            Entry::User { .. } => None,
        })
    }

    pub fn most_tokens(&self, per_image: usize) -> u32 {
        let tools = self.tools.iter().map(|tool| {
            let mut schema = ByteCount(0);
            // Counting cannot fail.
            let _ = serde_json::to_writer(&mut schema, tool.parameters);
            tool.slug.len() + tool.description.len() + schema.0
        });
        let entries = self.entries.iter().map(|entry| match entry {
            Entry::User { text, image } => text.len() + image.map_or(0, |_| per_image),
            Entry::Step(step) => step.most_tokens(),
        });
        let fixed = PREAMBLE_TOKENS + self.system.map_or(0, str::len);
        let total = tools.chain(entries).fold(fixed, |total, size| total.saturating_add(size + FRAME_TOKENS));
        total.try_into().unwrap_or(u32::MAX)
    }
}

impl<'a> Step<'a> {
    pub fn state<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.state?.get()).ok()
    }

    /// The reply as the vendor wrote it, for vendors that match results to the ids inside it.
    pub fn verbatim(&self) -> Option<Vec<&'a RawValue>> {
        let ids_hold = self.calls.iter().all(|call| call.vendor_id.as_deref() == Some(&call.id));
        self.state().filter(|items: &Vec<_>| ids_hold && !items.is_empty())
    }

    fn most_tokens(&self) -> usize {
        let call = |call: &Call| call.name.len() + call.arguments.text().len() + call.result.len() + 2 * FRAME_TOKENS;
        let state = self.state.map_or(0, |state| state.get().len());
        self.text.map_or(0, str::len) + state + self.calls.iter().map(call).sum::<usize>()
    }
}

struct Builder<'a, 'b> {
    model: &'b Model<'b>,
    request: &'b Request<'a>,
    entries: Vec<Entry<'a>>,
    vendor_ids: HashSet<String>,
}

impl<'a> Builder<'a, '_> {
    fn add(&mut self, messages: &'a [Message], this_turn: bool) {
        let mut rest = messages.iter();
        while let Some(message) = rest.next() {
            match message {
                Message::Customer(customer) => self.add_customer(customer),
                Message::Business(text) => self.add_note(notes::business(text)),
                Message::Note(text) => self.add_note(notes::note(text)),
                Message::Agent(agent) => self.add_step(agent, rest.as_slice(), this_turn),
                // It went with its call, or has none and would be refused.
                Message::Tool(_) => {}
            }
        }
    }

    fn add_note(&mut self, text: String) {
        self.entries.push(Entry::User { text: text.into(), image: None });
    }

    fn add_customer(&mut self, customer: &'a CustomerMessage) {
        let named = customer.image_id.as_ref().and_then(|id| self.request.images.iter().find(|image| image.id == *id));
        let image = named
            .filter(|image| self.model.can_see(image))
            .and_then(|image| Some(Media { media_type: image.media_type()?, bytes: &image.bytes }));
        let placeholder = if customer.image_id.is_some() { "[image]" } else { "[empty message]" };
        let text = notes::defuse(unless_blank(&customer.text).unwrap_or(placeholder));
        self.entries.push(Entry::User { text, image });
    }

    fn add_step(&mut self, agent: &'a AgentMessage, following: &'a [Message], this_turn: bool) {
        let text = unless_blank(&agent.text);
        if text.is_none() && agent.calls.is_empty() {
            return;
        }
        let saved = if this_turn { self.own_state(agent) } else { None };
        let state = saved.as_ref().map(|saved| saved.data);
        let mut vendor_ids = saved.into_iter().flat_map(|saved| saved.ids);
        let results = if agent.calls.is_empty() { HashMap::new() } else { results_by_call(following) };
        let calls = agent.calls.iter().map(|call| {
            let vendor_id = vendor_ids.next().filter(|id| !id.is_empty());
            let unique = vendor_id.clone().filter(|id| self.vendor_ids.insert(id.clone()));
            let result = results.get(call.id.as_str());
            Call {
                id: unique.map_or(Cow::Borrowed(&call.id), Cow::Owned),
                vendor_id,
                name: names::wire_name(&call.tool),
                arguments: Arguments::new(&call.arguments),
                result: notes::defuse(result.map_or(NO_RESULT, |result| unless_blank(&result.content).unwrap_or("{}"))),
                failed: result.is_none_or(|result| result.failed),
            }
        });
        let step = Step { text, calls: calls.collect(), state };
        self.give_model_the_floor();
        self.entries.push(Entry::Step(step));
    }

    fn own_state(&self, agent: &'a AgentMessage) -> Option<Saved<'a, &'a RawValue>> {
        let Model { provider, name, .. } = self.model;
        let state =
            agent.vendor_state.as_ref().filter(|state| state.provider == provider.name && state.model == *name)?;
        let saved: Saved<_> = serde_json::from_str(&state.raw).ok()?;
        (saved.kind == self.model.kind().name() && saved.ids.len() == agent.calls.len()).then_some(saved)
    }

    fn give_model_the_floor(&mut self) {
        match self.entries.last() {
            Some(Entry::User { .. }) => {}
            Some(Entry::Step(step)) if !step.calls.is_empty() => {}
            _ => self.add_note(notes::note(NO_NEW_MESSAGE)),
        }
    }
}

fn results_by_call(following: &[Message]) -> HashMap<&str, &ToolResult> {
    let before_next_step = following.iter().take_while(|message| !matches!(message, Message::Agent(_)));
    let results = before_next_step.filter_map(|message| match message {
        Message::Tool(result) => Some((result.call_id.as_str(), result)),
        _ => None,
    });
    results.collect()
}

pub(crate) fn unless_blank(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.trim_start().is_empty())
}

/// A JSON object. Anything else becomes `{}`, since servers refuse it in a history; its result tells what was wrong.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a>(Option<&'a RawValue>);

impl<'a> Arguments<'a> {
    pub fn new(written: &'a str) -> Self {
        Self(serde_json::from_str(written).ok().filter(|json: &&RawValue| json.get().starts_with('{')))
    }

    pub fn text(self) -> &'a str {
        self.0.map_or("{}", RawValue::get)
    }
}

impl Serialize for Arguments<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Some(object) => object.serialize(serializer),
            None => serde_json::Map::new().serialize(serializer),
        }
    }
}

/// Serialises as base64, straight into the body.
#[derive(Clone, Copy)]
pub(crate) struct Media<'a> {
    pub media_type: &'a str,
    pub bytes: &'a [u8],
}

impl Media<'_> {
    /// OpenAI's APIs want one.
    pub const PDF_NAME: &'static str = "document.pdf";

    pub fn is_pdf(self) -> bool {
        self.media_type == crate::PDF
    }
}

impl Serialize for Media<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Base64Display::new(self.bytes, &STANDARD))
    }
}

pub(crate) struct DataUrl<'a>(pub Media<'a>);

impl Serialize for DataUrl<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Media { media_type, bytes } = self.0;
        serializer.collect_str(&format_args!("data:{media_type};base64,{}", Base64Display::new(bytes, &STANDARD)))
    }
}

struct ByteCount(usize);

impl io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.saturating_add(bytes.len());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
