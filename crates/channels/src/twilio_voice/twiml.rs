//! What Twilio is told to do next.

use html_escape::{encode_double_quoted_attribute, encode_text};
use recado_types::common::Language;
use recado_types::one_line;

use super::{HINTS, LANGUAGE, Step, VOICE};
use crate::call::{Answer, Next, TRANSFER_TO};
use crate::settings::Config;

const RING_SECONDS: &str = "25";

pub struct Twiml<'a> {
    pub config: &'a Config,
    /// The webhook's, with no query.
    pub url: &'a str,
    /// For when `config` names none.
    pub language: Language,
    /// Of the request that is being answered.
    pub step: Step,
}

impl Twiml<'_> {
    pub fn can_transfer(&self) -> bool {
        TRANSFER_TO.text(self.config).is_some()
    }

    pub fn then(&self, words: &[String], next: Next) -> String {
        let onward = self.address(Step { turn: self.step.turn + 1, ..Step::default() });
        let last = match (next, TRANSFER_TO.text(self.config)) {
            (Next::HangUp, _) => element("Hangup", &[], ""),
            (Next::Transfer, Some(to)) => {
                let noun = element(if to.starts_with("sip:") { "Sip" } else { "Number" }, &[], &encode_text(to));
                element("Dial", &[("action", Some(&onward)), ("timeout", Some(RING_SECONDS))], &noun)
            }
            _ => return self.listen(words, 0),
        };
        response(&(self.say(words) + &last))
    }

    /// The caller can interrupt the words.
    pub fn listen(&self, words: &[String], silences: u64) -> String {
        let action = self.address(Step { turn: self.step.turn + 1, silences, waits: None });
        let hints = HINTS.text(self.config).map(|hints| one_line(&hints.replace('\n', ", ")));
        let attributes = [
            ("input", Some("speech dtmf")),
            ("action", Some(action.as_str())),
            ("actionOnEmptyResult", Some("true")),
            ("speechTimeout", Some("auto")),
            ("language", Some(self.locale())),
            ("hints", hints.as_deref()),
        ];
        response(&element("Gather", &attributes, &self.say(words)))
    }

    /// Speaks the words, and comes back for the rest of the answer.
    pub fn wait(&self, words: &[String], answer: Answer) -> String {
        let waits = Some((answer, self.step.waits.map_or(1, |(_, waits)| waits + 1)));
        response(
            &(self.say(words) + &element("Redirect", &[], &encode_text(&self.address(Step { waits, ..self.step })))),
        )
    }

    fn say(&self, words: &[String]) -> String {
        let attributes = [("language", Some(self.locale())), ("voice", VOICE.text(self.config))];
        words.iter().map(|text| element("Say", &attributes, &encode_text(text))).collect()
    }

    fn address(&self, step: Step) -> String {
        format!("{}?{}", self.url, step.query())
    }

    fn locale(&self) -> &str {
        LANGUAGE.text(self.config).unwrap_or(match self.language {
            Language::Es => "es-ES",
            Language::Pt => "pt-BR",
            Language::En => "en-US",
            Language::De => "de-DE",
        })
    }
}

fn response(verbs: &str) -> String {
    // XML has no way to write these two.
    format!(r#"<?xml version="1.0" encoding="UTF-8"?>{}"#, element("Response", &[], verbs))
        .replace(['\u{fffe}', '\u{ffff}'], "")
}

fn element(name: &str, attributes: &[(&str, Option<&str>)], content: &str) -> String {
    let write = |(name, value): &(&str, Option<&str>)| {
        Some(format!(r#" {name}="{}""#, encode_double_quoted_attribute((*value)?)))
    };
    format!("<{name}{}>{content}</{name}>", String::from_iter(attributes.iter().filter_map(write)))
}
