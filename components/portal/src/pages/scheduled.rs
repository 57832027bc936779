//! All that will be written first, and what became of the rest.

use recado_api::scheduled::{DeleteScheduled, ListScheduled, ScheduledMessage};
use recado_types::scheduling::ScheduledStatus;

use super::finder::Finder;
use crate::api::link;
use crate::session::Visit;
use crate::view::{Button, Cell, Page, Table, Views, redirect};
use crate::{Result, words};

pub async fn list(v: &Visit) -> Result {
    if v.posted {
        v.api.get::<DeleteScheduled>(&[v.form.get("remove")], &[]).await?;
        return Ok(redirect(&v.address));
    }
    let (l, status) = (v.l, v.query.get("status"));
    let mut finder = Finder::new(v, status);
    let filter = [("status", status), ("contact", finder.contact)];
    let query = [&filter[..], &[("cursor", v.query.get("cursor"))]].concat();
    let found = finder.admit(v.api.get::<ListScheduled>(&[], &query).await)?;
    let tabs = [
        ("", l.t("To be sent", "Por enviar")),
        ("sent", l.t("Sent", "Enviados")),
        ("dropped", l.t("Dropped", "Descartados")),
    ];
    let tab = |(own, label)| (label, link(&v.path, &[("status", own), filter[1]]), own == status);
    let last = if status == "dropped" { l.t("Why", "Motivo") } else { "" };
    let table = Table {
        heads: vec![l.t("Contact", "Contacto"), l.t("When", "Cuándo"), l.t("Kind", "Tipo"), l.t("Text", "Texto"), last],
        rows: found.data.into_iter().map(|message| row(v, message)).collect(),
        empty: match filter {
            [(_, ""), (_, "")] => l.t(
                "Nothing is scheduled. Reminders and follow-ups are set in a binding.",
                "No hay nada programado. Los recordatorios y seguimientos se configuran en una asignación.",
            ),
            _ => l.t("Nothing here.", "No hay nada aquí."),
        },
        icon: "scheduled".into(),
        ..Table::default()
    };
    Page::new(v, l.t("Scheduled", "Programados"))
        .intro(l.t(
            "Reminders, follow-ups and other messages that the business writes first.",
            "Recordatorios, seguimientos y otros mensajes con los que el negocio escribe primero.",
        ))
        .with(&Views { label: l.t("State", "Estado"), links: tabs.map(tab).into() })?
        .with(&finder)?
        .with(&table.next_page(v, found.next_cursor, &filter))?
        .respond()
}

fn row(v: &Visit, message: ScheduledMessage) -> Vec<Cell> {
    let l = v.l;
    let last = match message.reason {
        Some(reason) => Cell::Text(words::dropped(&l, &reason).into()),
        None if message.status == ScheduledStatus::Scheduled => {
            let delete = Button::post(l.t("Delete", "Eliminar"), &v.address).risky(words::ask_to_unschedule(&l));
            Cell::Buttons(vec![delete.field("remove", &message.id)])
        }
        None => Cell::Text(String::new()),
    };
    vec![
        Cell::Link(words::contact(&l, &message.contact), format!("/portal/inbox/{}", message.thread_id)),
        Cell::When(message.send_at),
        Cell::Badge(words::scheduled(&l, &message.kind).into(), "info"),
        Cell::Text(words::said(&l, &message.text)),
        last,
    ]
}
