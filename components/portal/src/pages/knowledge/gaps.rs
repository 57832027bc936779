//! Questions that the knowledge did not answer, for a person to answer or dismiss.

use recado_api::bindings::{Binding, GetBinding, ListBindings};
use recado_api::gaps::{AcceptGap, DismissGap, Gap, GapQuestion, GapSource, GetGap, ListGaps};
use recado_api::knowledge::{KnowledgeBase, ListKnowledgeBases};
use serde_json::json;

use super::BASES;
use super::editor::Source;
use crate::Result;
use crate::api::link;
use crate::form::Kind::Select;
use crate::form::{Field, Form};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Cell, Notice, Page, Table, redirect};

const GAPS: &str = "/portal/knowledge/gaps";

pub async fn list(v: &Visit) -> Result {
    let l = v.l;
    let gaps = v.api.get::<ListGaps>(&[], &[("cursor", v.query.get("cursor"))]).await?;
    let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?;
    let table = Table {
        heads: vec![
            l.t("Question", "Pregunta"),
            l.t("Times", "Veces"),
            l.t("Suggestion", "Sugerencia"),
            l.t("Binding", "Asignación"),
            l.t("Last asked", "Última vez"),
            "",
        ],
        rows: gaps.data.into_iter().map(|gap| gap_row(l, gap, &bindings)).collect(),
        empty: l.t(
            "Nothing to review. A search that finds nothing, or a question that the agent puts to staff, will show here.",
            "Nada que revisar. Aquí aparecerá una búsqueda sin resultados, o una pregunta del agente al equipo.",
        ),
        icon: "knowledge".into(),
        ..Table::default()
    };
    let mut page = Page::new(v, l.t("Knowledge", "Conocimiento")).intro(l.t(
        "What customers asked and the documents did not answer. Like questions are grouped.",
        "Lo que preguntaron los clientes y los documentos no respondieron. Las preguntas parecidas se agrupan.",
    ));
    page.address = v.query.get("cursor").is_empty().then(|| GAPS.into());
    page.parts.push(super::tabs(v).await?);
    if !v.query.get("accepted").is_empty() {
        let added =
            l.t("The answer was added to the knowledge base.", "La respuesta se añadió a la base de conocimiento.");
        page = page.with(&Notice::new("good", added, &[]))?;
    }
    page.with(&table.next_page(v, gaps.next_cursor, &[]))?.respond()
}

fn gap_row(l: Lang, gap: Gap, bindings: &[Binding]) -> Vec<Cell> {
    let address = format!("{GAPS}/{}", gap.id);
    let binding = bindings.iter().find(|binding| binding.id == gap.binding_id);
    vec![
        Cell::Link(gap.question, address.clone()),
        Cell::Text(gap.count.to_string()),
        Cell::Badge(gap.answer.map_or("", |_| l.t("Staff answered", "Respondió el equipo")).into(), "good"),
        Cell::Text(binding.map(|binding| binding.name.clone()).unwrap_or_default()),
        Cell::When(gap.last_asked_at),
        Cell::Buttons(vec![Button::link(l.t("Review", "Revisar"), &address), dismiss_button(l, &address)]),
    ]
}

fn dismiss_button(l: Lang, address: &str) -> Button {
    Button::post(l.t("Dismiss", "Descartar"), format!("{address}/dismiss"))
        .risky(l.t("Dismiss these questions for good?", "¿Descartar estas preguntas definitivamente?"))
}

pub async fn review(v: &Visit, id: &str) -> Result {
    let (l, gap) = (v.l, v.api.get::<GetGap>(&[id], &[]).await?);
    let binding = v.api.get::<GetBinding>(&[&gap.binding_id], &[]).await?;
    let bases = v.api.all::<ListKnowledgeBases, _>(&[], &[]).await?;
    // All are required, so an emptied one is refused. Left out, the API would take the gap's own, which nobody reviewed.
    let fields = Source::Pair.fields(l).into_iter().chain([base_field(l, &bases, &binding)]);
    let mut form = Form::new(l, &v.path, fields.collect()).buttons(&[(l.t("Accept", "Aceptar"), "")]);
    let intro = match gap.answer {
        Some(_) => l.t(
            "Staff's answer is only a suggestion. The agent gets what you accept here.",
            "La respuesta del equipo es solo una sugerencia. El agente recibe lo que aceptes aquí.",
        ),
        None => l.t(
            "Nobody has answered this yet. The agent gets what you accept here.",
            "Nadie la ha respondido aún. El agente recibe lo que aceptes aquí.",
        ),
    };
    let mut page = Page::new(v, l.t("Review a gap", "Revisar una laguna"))
        .under(l.t("Gaps", "Lagunas"), GAPS)
        .intro(intro)
        .action(dismiss_button(l, &format!("{GAPS}/{}", gap.id)))?;
    if v.posted {
        match async { v.api.send::<AcceptGap>(&[id], &form.read(&v.form, false)?).await }.await {
            Ok(_) => return Ok(redirect(&link(GAPS, &[("accepted", "1")]))),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    } else {
        form.show(json!(gap));
    }
    let page = if bases.is_empty() {
        let empty =
            l.t("An answer needs a knowledge base to go in.", "Una respuesta necesita una base donde guardarse.");
        let add = Button::link(l.t("New knowledge base", "Nueva base de conocimiento"), format!("{BASES}/new"));
        page.with(&Table { empty, buttons: vec![add.primary()], ..Table::default() })?
    } else {
        let reminder = l.t(
            "Take out names, numbers and anything else about one customer. The agent may tell this to anyone.",
            "Quita nombres, números y todo lo que sea de un cliente. El agente puede decírselo a cualquiera.",
        );
        page.with(&Notice::new("warn", reminder, &[]))?.with(&form)?
    };
    page.with(&questions(l, gap))?.respond()
}

fn base_field(l: Lang, bases: &[KnowledgeBase], binding: &Binding) -> Field {
    let option = |base: &KnowledgeBase| match binding.knowledge_base_ids.contains(&base.id) {
        true => (base.id.clone(), base.name.clone()),
        false => (base.id.clone(), format!("{} ({} {})", base.name, l.t("not used by", "no la usa"), binding.name)),
    };
    Select
        .field("knowledge_base_id", l.t("Knowledge base", "Base de conocimiento"))
        .required()
        .options(bases.iter().map(option))
}

fn questions(l: Lang, gap: Gap) -> Table {
    let row = |question: GapQuestion| {
        let source = match question.source {
            GapSource::Search => l.t("Not found", "Sin resultados"),
            GapSource::Staff => l.t("Put to staff", "Consultada al equipo"),
        };
        vec![
            Cell::Text(question.text),
            question.answer.map_or(Cell::Badge(source.into(), ""), Cell::Text),
            Cell::When(question.asked_at),
            Cell::Link(l.t("Conversation", "Conversación").into(), format!("/portal/inbox/{}", question.thread_id)),
        ]
    };
    Table {
        title: match gap.questions.len() < gap.count as usize {
            true => l.t("The latest times that it came up", "Las últimas veces que surgió"),
            false => l.t("Each time that it came up", "Cada vez que surgió"),
        },
        heads: vec![
            l.t("Question", "Pregunta"),
            l.t("Staff's answer", "Respuesta del equipo"),
            l.t("When", "Cuándo"),
            "",
        ],
        rows: gap.questions.into_iter().map(row).collect(),
        ..Table::default()
    }
}

pub async fn dismiss(v: &Visit, id: &str) -> Result {
    v.api.get::<DismissGap>(&[id], &[]).await?;
    Ok(redirect(GAPS))
}
