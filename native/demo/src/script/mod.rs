//! The stand-in for a model: a script that reads a Chat Completions request by keywords. It keeps no state.

mod agenda;
mod knowledge;
mod own_tool;
mod staff;
mod tables;
mod wish;

use jiff::civil::Date;
use serde_json::Value;

use self::staff::News;
use self::wish::Wish;

const NOTE: &str = "<recado_note>";
const BUILT_INS: [&str; 9] = [
    "escalate_to_human",
    staff::ASK,
    knowledge::SEARCH,
    agenda::OFFER,
    "stop_messages",
    "send_file",
    "send_location",
    "request_location",
    "request_phone",
];

#[derive(Debug, PartialEq)]
pub enum Move {
    Say(String),
    /// A tool's name on the wire, and its arguments.
    Call(String, Value),
}

#[derive(Default)]
struct Talk {
    system: String,
    /// The customer's last message.
    written: String,
    wish: Wish,
    is_spanish: bool,
    /// This turn's tool results, by the name of the tool.
    results: Vec<(String, Value)>,
    /// The free slots that were last looked up, in any turn.
    offer: Option<Value>,
    /// What staff have said since the last reply.
    news: Vec<News>,
}

pub fn next(request: &Value) -> Move {
    let talk = Talk::read(list(&request["messages"]));
    if let Some(next) = staff::next(&talk) {
        return next;
    }
    let mut tools = list(&request["tools"]).iter().map(|tool| &tool["function"]);
    if let Some(next) = knowledge::next(&talk, tools.clone().any(|tool| tool["name"] == knowledge::SEARCH)) {
        return next;
    }
    if tools.clone().any(|tool| text(&tool["name"]).starts_with(agenda::PREFIX)) {
        return agenda::next(&talk);
    }
    if tools.clone().any(|tool| tool["name"] == tables::BOOK) {
        return tables::next(&talk);
    }
    match tools.find(|tool| !BUILT_INS.contains(&text(&tool["name"]))) {
        Some(tool) => own_tool::next(&talk, tool),
        None => talk.say("I am a scripted stand-in, and I have no tools.", "Soy un guion de prueba, sin herramientas."),
    }
}

fn read_out(result: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match result.as_object() {
        Some(_) if result["error"].is_string() => plain(&result["error"]),
        Some(_) if result["message"].is_string() => plain(&result["message"]),
        Some(fields) => {
            fields.iter().map(|(name, value)| format!("{name}: {}", plain(value))).collect::<Vec<_>>().join(", ")
        }
        None => plain(result),
    }
}

impl Talk {
    fn read(messages: &[Value]) -> Self {
        let mut talk = Self::default();
        let today = messages.iter().rev().find_map(|message| today(text(&message["content"])));
        let mut called = "";
        for message in messages {
            let content = text(&message["content"]);
            match text(&message["role"]) {
                "system" | "developer" => talk.system.push_str(content),
                "user" if !content.starts_with(NOTE) => {
                    let content = talk.chosen(content).unwrap_or_else(|| content.to_owned());
                    content.clone_into(&mut talk.written);
                    talk.wish = Wish::read(&content, today);
                    talk.is_spanish = talk.wish.is_spanish().unwrap_or(talk.is_spanish);
                    talk.results.clear();
                }
                "user" => content.split(NOTE).for_each(|note| News::read(note, &mut talk.news)),
                "assistant" => {
                    called = text(&message["tool_calls"][0]["function"]["name"]);
                    talk.news.clear();
                }
                "tool" => {
                    let result: Value = content.parse().unwrap_or_else(|_| content.into());
                    talk.offer = Some(&result).filter(|result| result["slots"].is_array()).cloned().or(talk.offer);
                    talk.results.push((called.into(), result));
                }
                _ => {}
            }
        }
        talk
    }

    /// A chat has no buttons, so it numbers the choices.
    fn chosen(&self, written: &str) -> Option<String> {
        self.results.last().filter(|(called, _)| called == agenda::OFFER)?;
        let place = written.trim().parse::<usize>().ok()?.checked_sub(1)?;
        agenda::times(self.offer.as_ref()?).get(place).map(|time| (*time).to_owned())
    }

    fn say(&self, english: impl Into<String>, spanish: impl Into<String>) -> Move {
        Move::Say(if self.is_spanish { spanish.into() } else { english.into() })
    }
}

/// From the note that tells a model the time: "It is … (2027-03-09, UTC+00:00)".
fn today(content: &str) -> Option<Date> {
    let (before, _) = content.strip_prefix(NOTE)?.split_once(", UTC")?;
    before.rsplit_once('(')?.1.parse().ok()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
