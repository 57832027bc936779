use askama::Template;
use recado_api::Operation;
use recado_api::keys::*;
use serde_json::{Value, json};

use super::{Column, Resource, Shape};
use crate::Result;
use crate::form::Kind::{Select, Text};
use crate::form::text;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Cell, Html};

#[derive(Template)]
#[template(path = "building/keys.html")]
struct NotForStaff {
    l: Lang,
}

fn roles(l: Lang) -> [(&'static str, &'static str); 2] {
    [("inbox", l.t("Inbox only", "Solo la bandeja")), ("full", l.t("Everything", "Todo"))]
}

pub fn resource(v: &Visit) -> Result<Resource> {
    let l = v.l;
    Ok(Resource {
        title: l.t("Keys", "Claves"),
        intro: l.t(
            "A key lets a program use the API. It also opens this portal.",
            "Una clave permite a un programa usar la API. También abre este portal.",
        ),
        new: l.t("New key", "Nueva clave"),
        empty: l.t("No keys.", "No hay claves."),
        list: ListKeys::ROUTE,
        create: IssueKey::ROUTE,
        edit: None,
        delete: RevokeKey::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), Column::Made(name)),
            (l.t("Role", "Rol"), Column::among("/role", roles(l))),
            (l.t("Ends in", "Termina en"), Column::Code("/hint")),
            (l.t("Created", "Creada"), Column::Created),
            ("", Column::Made(in_use)),
        ],
        fields: vec![
            Text.field("name", l.t("Name", "Nombre")),
            Select.field("role", l.t("Role", "Rol")).required().options(roles(l)),
        ],
        defaults: json!({}),
        shown_once: Some((
            "api_key",
            l.t("Copy the key. It is shown only now.", "Copia la clave. Solo se muestra ahora."),
        )),
        subpage: None,
        buttons: delete,
        notices: vec![Html::of(&NotForStaff { l })?],
        shape: Shape::SAME,
    })
}

fn name(v: &Visit, key: &Value) -> Cell {
    Cell::Text(key["name"].as_str().unwrap_or(v.l.t("Unnamed", "Sin nombre")).into())
}

fn is_in_use(v: &Visit, key: &Value) -> bool {
    v.me.key_id == Some(text(&key["id"]))
}

fn in_use(v: &Visit, key: &Value) -> Cell {
    let label = if is_in_use(v, key) { v.l.t("You are signed in with it", "Con ella iniciaste sesión") } else { "" };
    Cell::Badge(label.into(), "info")
}

fn delete(v: &Visit, key: &Value, address: &str) -> Vec<Button> {
    let question = match is_in_use(v, key) {
        true => v.l.t(
            "You are signed in with this key. Deleting it signs you out, and you will need another key or a password to come back. Delete it?",
            "Iniciaste sesión con esta clave. Si la eliminas se cerrará tu sesión, y necesitarás otra clave o una contraseña para volver. ¿Eliminarla?",
        ),
        false => v.l.t("Whatever uses this key will stop working. Delete it?", "Lo que use esta clave dejará de funcionar. ¿Eliminarla?"),
    };
    vec![Button::delete(v.l, format!("{address}/delete")).risky(question)]
}
