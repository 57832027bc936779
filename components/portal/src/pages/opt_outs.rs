//! The contacts who are not written to first.

use recado_api::opt_outs::{CreateOptOut, DeleteOptOut, ListOptOuts, OptOut};

use super::finder::Finder;
use crate::form::Form;
use crate::form::Kind::Text;
use crate::session::Visit;
use crate::view::{Button, Cell, Page, Table, redirect};
use crate::{Result, words};

const LIST: &str = "/portal/opt-outs";

pub async fn list(v: &Visit) -> Result {
    if v.posted {
        v.api.get::<DeleteOptOut>(&[v.form.get("remove")], &[]).await?;
        return Ok(redirect(&v.address));
    }
    let (l, mut finder) = (v.l, Finder::new(v, ""));
    let filter = ("contact", finder.contact);
    let found = finder.admit(v.api.get::<ListOptOuts>(&[], &[filter, ("cursor", v.query.get("cursor"))]).await)?;
    let table = Table {
        heads: vec![l.t("Contact", "Contacto"), l.t("State", "Estado"), l.t("How", "Cómo"), l.t("Since", "Desde"), ""],
        rows: found.data.into_iter().map(|opt_out| row(v, opt_out)).collect(),
        empty: match finder.contact {
            "" => l.t("Nobody has opted out.", "Nadie se ha dado de baja."),
            _ => l.t("No opt-out was found for that contact.", "No se encontró ninguna baja de ese contacto."),
        },
        icon: "opt-outs".into(),
        ..Table::default()
    };
    Page::new(v, l.t("Opt-outs", "Bajas"))
        .intro(l.t(
            "None of your numbers writes first to these contacts. Their questions are still answered.",
            "Ninguno de tus números escribe primero a estos contactos. Sus preguntas se siguen respondiendo.",
        ))
        .action(Button::link(l.t("Add an opt-out", "Añadir una baja"), format!("{LIST}/new")).primary())?
        .with(&finder)?
        .with(&table.next_page(v, found.next_cursor, &[filter]))?
        .respond()
}

fn row(v: &Visit, opt_out: OptOut) -> Vec<Cell> {
    let l = v.l;
    let remove = Button::post(l.t("Opt back in", "Volver a dar de alta"), &v.address).risky(words::ask_to_opt_in(&l));
    vec![
        Cell::Text(opt_out.contact.unwrap_or_else(|| l.t("An erased contact", "Un contacto borrado").into())),
        Cell::Badge(words::opt_out(&l, &opt_out.scope).into(), "warn"),
        Cell::Text(words::opted_out_by(&l, &opt_out.source).into()),
        Cell::When(opt_out.created_at),
        Cell::Buttons(vec![remove.field("remove", &opt_out.id)]),
    ]
}

pub async fn add(v: &Visit) -> Result {
    let l = v.l;
    let contact = Text.field("contact", l.t("Contact", "Contacto")).required().example("+54 9 11 5555-0100").hint(l.t(
        "With its country code. What is scheduled for this contact is dropped.",
        "Con su código de país. Se descarta lo que haya programado para este contacto.",
    ));
    let mut form = Form::new(l, &v.path, vec![contact]).buttons(&[(l.t("Opt out", "Dar de baja"), "")]);
    let mut page = Page::new(v, l.t("Add an opt-out", "Añadir una baja")).under(l.t("Opt-outs", "Bajas"), LIST);
    if v.posted {
        match v.api.send::<CreateOptOut>(&[], &form.read(&v.form, false)?).await {
            Ok(_) => return Ok(redirect(LIST)),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    }
    page.with(&form)?.respond()
}
