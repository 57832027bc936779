//! A binding's secrets, which can be set and removed but never read.

use recado_api::bindings::{GetBinding, SetSecrets};
use serde_json::json;

use crate::Result;
use crate::form::Form;
use crate::form::Kind::{Secret, Text};
use crate::session::Visit;
use crate::view::{Button, Cell, Page, Table, redirect};

pub async fn edit(v: &Visit, id: &str) -> Result {
    let l = v.l;
    let fields = vec![
        Text.field("name", l.t("Name", "Nombre"))
            .required()
            .example("erp_api_key")
            .section(l.t("Add or replace", "Añadir o reemplazar")),
        Secret.field("value", l.t("Value", "Valor")).required(),
    ];
    let mut form = Form::new(l, &v.path, fields);
    let binding = v.api.get::<GetBinding>(&[id], &[]).await?;
    let mut page = Page::new(v, format!("{} · {}", binding.name, l.t("Secrets", "Secretos")))
        .under(l.t("Bindings", "Asignaciones"), "/portal/bindings")
        .intro(l.t(
            "Tools use them. Nobody can read them back.",
            "Los usan las herramientas. Nadie puede volver a leerlos.",
        ));
    if v.posted {
        let changes = match v.form.get("remove") {
            "" => json!({v.form.get("name").trim(): form.read(&v.form, false)?["value"]}),
            name => json!({name: null}),
        };
        match v.api.send::<SetSecrets>(&[id], &json!({"secrets": changes})).await {
            Ok(_) => return Ok(redirect(&v.path)),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    }
    let rows = binding.secret_names.iter().map(|name| {
        let remove = Button::delete(l, v.path.clone()).field("remove", name);
        vec![Cell::Code(format!("{{{{secrets.{name}}}}}")), Cell::Buttons(vec![remove])]
    });
    let heads = vec![l.t("Placeholder", "Marcador"), ""];
    let table = Table {
        heads,
        rows: rows.collect(),
        empty: l.t("No secrets yet.", "Aún no hay secretos."),
        ..Table::default()
    };
    page.with(&table)?.with(&form)?.respond()
}
