//! Built-in tools that are the reply itself, with something to tap. Their words are checked as any draft is.

use recado_channels::CHOICE_PREFIX;
use recado_config::params::Notice;
use recado_config::slug::{END_CALL, OFFER_CHOICES, REQUEST_LOCATION, REQUEST_PHONE, SEARCH_KNOWLEDGE};
use recado_conversation::history::open_calls;
use recado_types::common::Timestamp;
use recado_types::conversation::{EntryKind, Menu, MenuOption, RichContent, Utterance};
use recado_types::history::{AgentMessage, Message, ToolCall};
use recado_types::one_line;
use recado_types::run::CallStatus;
use serde_json::{Value, json};

use crate::{Step, Turn};

const MOST_CHOICES: usize = 10;
const LONGEST_CHOICE: usize = 72;
const NOT_SENT: &str = r#"{"success":false,"error":"This was not sent."}"#;

pub enum Button {
    Choices(Vec<String>),
    Location,
    Phone,
}

pub fn request_parameters() -> Value {
    json!({ "type": "object", "required": ["text"], "properties": { "text": { "type": "string" } } })
}

pub fn choice_parameters() -> Value {
    json!({ "type": "object", "required": ["text", "choices"], "properties": {
        "text": { "type": "string" },
        "choices": { "type": "array", "items": { "type": "string" }, "description": "Up to 10, best under 20 characters" },
    } })
}

impl Turn {
    pub(crate) fn offer_choices(&mut self, now: Timestamp, call: &ToolCall) -> Option<Step> {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let mut labels = Vec::new();
        for choice in arguments["choices"].as_array().into_iter().flatten().take(2 * MOST_CHOICES) {
            let label =
                choice.as_str().map(one_line).or(choice.as_number().map(ToString::to_string)).unwrap_or_default();
            labels.extend((!labels.contains(&label)).then_some(label));
        }
        let fits = |label: &String| (1..=LONGEST_CHOICE).contains(&label.encode_utf16().count());
        if !(1..=MOST_CHOICES).contains(&labels.len()) || !labels.iter().all(fits) {
            self.refuse_call(
                now,
                call,
                &format!("choices must be 1 to {MOST_CHOICES} texts of at most {LONGEST_CHOICE} characters."),
            );
            return None;
        }
        self.ask_with_button(now, call, Button::Choices(labels))
    }

    pub(crate) fn ask_with_button(&mut self, now: Timestamp, call: &ToolCall, button: Button) -> Option<Step> {
        let (written, body) = match self.words_for(call) {
            Ok(words) => words,
            Err(cause) => {
                self.refuse_call(now, call, &cause);
                return None;
            }
        };
        let (kind, text, rich, draft) = match button {
            Button::Location => (EntryKind::LocationRequest, body, RichContent::LocationRequest, written),
            Button::Phone => (EntryKind::PhoneRequest, body, RichContent::PhoneRequest, written),
            Button::Choices(labels) => {
                // Numbers before them would be read as figures.
                let draft =
                    format!("{written}\n{}", String::from_iter(labels.iter().map(|label| format!("\n- {label}"))));
                let option = |label: String| MenuOption { id: format!("{CHOICE_PREFIX}{label}"), label };
                let options = labels.into_iter().map(option).collect();
                let menu = Menu { body, button: self.notice(Notice::MenuButton).text, options };
                (EntryKind::Choices, numbered(&menu), RichContent::Menu(menu), draft)
            }
        };
        self.accept_call(now, call, "It was sent.");
        let draft = AgentMessage { text: draft, calls: Vec::new(), vendor_state: None };
        self.review(now, draft, Some(Utterance { kind, text, rich: Some(rich), for_model: false }))
    }

    /// Otherwise its words would have been written without the other calls' results.
    pub(crate) fn require_alone(&self) -> Result<(), String> {
        let is_blind =
            |other: &ToolCall| self.built_in(&other.tool).is_none_or(|built_in| built_in.slug == SEARCH_KNOWLEDGE);
        if open_calls(&self.progress.messages).len() > 1
            || self.last_response().is_some_and(|response| response.calls.iter().any(is_blind))
        {
            return Err("This was not sent. Call it alone, once you have the other results.".into());
        }
        Ok(())
    }

    pub(crate) fn written_for(&self, call: &ToolCall) -> String {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let given = arguments["text"].as_str().filter(|text| !text.trim().is_empty());
        given.or(self.last_response().map(|response| response.text.as_str())).unwrap_or_default().trim().to_owned()
    }

    /// As the model wrote them, and as the channel will show them.
    fn words_for(&self, call: &ToolCall) -> Result<(String, String), String> {
        self.require_alone()?;
        let written = self.written_for(call);
        let longest = self.channel.rules().longest_caption;
        match &self.utterances(&written, EntryKind::Text)[..] {
            [body] if body.text.encode_utf16().count() <= longest => Ok((written, body.text.clone())),
            _ => Err(format!("text must have 1 to {longest} characters.")),
        }
    }

    /// If the turn goes on after such a call, its reply was blocked or came too late, and its result must say so.
    pub(crate) fn take_back_question(&mut self) {
        let is_question = |slug: &str| [OFFER_CHOICES, REQUEST_LOCATION, REQUEST_PHONE, END_CALL].contains(&slug);
        let traced = self.progress.trace.tool_calls.last_mut().filter(|traced| traced.revision.is_none());
        if let (Some(Message::Tool(result)), Some(traced)) = (self.progress.messages.last_mut(), traced)
            && is_question(&result.tool)
            && !result.failed
        {
            (result.content, result.failed) = (NOT_SENT.into(), true);
            (traced.outcome, traced.status) = (NOT_SENT.into(), CallStatus::Refused);
        }
    }
}

/// For a channel that has no buttons.
pub fn numbered(menu: &Menu) -> String {
    let lines = menu.options.iter().zip(1..).map(|(option, place)| format!("{place}. {}", option.label));
    format!("{}\n\n{}", menu.body, Vec::from_iter(lines).join("\n"))
}
