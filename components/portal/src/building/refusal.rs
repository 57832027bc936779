//! Why something was refused, with the records in its way by name and with links.

use askama::Template;
use recado_api::RecordInTheWay;

use crate::api::Problem;
use crate::lang::Lang;
use crate::words;

#[derive(Template)]
#[template(path = "building/refusal.html")]
pub struct Refusal {
    reason: String,
    /// Each with its kind, its name and its page.
    records: Vec<(&'static str, String, Option<String>)>,
}

impl askama::filters::HtmlSafe for Refusal {}

impl Refusal {
    pub fn of(l: &Lang, problem: &Problem) -> Self {
        if problem.records.is_empty() {
            return Self { reason: words::problem(l, problem).into(), records: Vec::new() };
        }
        let named = |record: &RecordInTheWay| {
            (words::record_kind(*l, &record.kind), words::record_name(*l, record), address(record))
        };
        Self { reason: words::obstacle(*l, problem), records: problem.records.iter().map(named).collect() }
    }

    /// For where no link can go.
    pub fn in_one_line(&self) -> String {
        let records: Vec<_> = self.records.iter().map(|(kind, name, _)| format!("{kind}: {name}")).collect();
        format!("{} {}", self.reason, records.join(", ")).trim_end().into()
    }
}

fn address(record: &RecordInTheWay) -> Option<String> {
    let id = &record.id;
    let path = match record.kind.as_str() {
        "agent" => format!("agents/{id}"),
        "version" => format!("agents/{}/versions/{id}", record.agent_id.as_ref()?),
        "binding" => format!("bindings/{id}/edit"),
        "tool" => format!("tools/{id}"),
        "provider" => format!("providers/{id}/edit"),
        "phone_number" => format!("numbers/{id}"),
        "channel" => format!("channels/{id}"),
        "connection" => format!("connections/{id}/edit"),
        "alert" => format!("alerts/{id}/edit"),
        "asset" => format!("files/{id}"),
        "knowledge_base" => format!("knowledge/{id}"),
        "thread" => format!("inbox/{id}"),
        "user" => format!("people/{id}/edit"),
        "message" => "scheduled".into(),
        _ => return None,
    };
    Some(format!("/portal/{path}"))
}
