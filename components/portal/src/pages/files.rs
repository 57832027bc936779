//! The assets: files that agents may send. `/portal/assets` is the portal's own scripts and styles.

use askama::Template;
use recado_api::MAX_PAGE_SIZE;
use recado_api::assets::{Asset, DeleteAsset, GetAsset, ListAssets, UpdateAsset};
use recado_types::conversation::FileKind;
use serde_json::json;

use super::upload::DropZone;
use crate::api::link;
use crate::form::Form;
use crate::form::Kind::{Note, Text};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Page, redirect};
use crate::{Result, words};

const LIST: &str = "/portal/files";

#[derive(Template)]
#[template(path = "files.html")]
struct Files {
    l: Lang,
    assets: Vec<Asset>,
    next_page: Option<String>,
}

#[derive(Template)]
#[template(path = "asset.html")]
struct Content<'a> {
    l: Lang,
    asset: &'a Asset,
    drop_zone: DropZone,
}

pub async fn list(v: &Visit) -> Result {
    let (l, limit) = (v.l, MAX_PAGE_SIZE.to_string());
    let found = v.api.get::<ListAssets>(&[], &[("limit", &limit), ("cursor", v.query.get("cursor"))]).await?;
    let next_page = found.next_cursor.map(|cursor| link(LIST, &[("cursor", &cursor)]));
    Page::new(v, l.t("Files", "Archivos"))
        .intro(l.t(
            "What agents may send to customers, such as a menu. To have them answer from a file, add it under Knowledge.",
            "Lo que los agentes pueden enviar a los clientes, como un menú. Para que respondan con un archivo, añádelo en Conocimiento.",
        ))
        .with(&DropZone::adding(l, LIST).of_assets())?
        .with(&Files { l, assets: found.data, next_page })?
        .respond()
}

pub async fn edit(v: &Visit, id: &str) -> Result {
    let (l, asset) = (v.l, v.api.get::<GetAsset>(&[id], &[]).await?);
    let fields = vec![
        Text.field("name", l.t("Name", "Nombre")).required().hint(l.t(
            "What the model calls it. The customer sees the file's own name.",
            "Cómo lo llama el modelo. El cliente ve el nombre del archivo.",
        )),
        Note.field("description", l.t("Description", "Descripción"))
            .hint(l.t("Tells the model when to send it.", "Le dice al modelo cuándo enviarlo.")),
        Text.field("client", l.t("Client", "Cliente")).hint(
            l.t("Only this client's agents may then send it.", "Así solo podrán enviarlo los agentes de este cliente."),
        ),
    ];
    let mut form = Form::new(l, &v.path, fields);
    let mut page = Page::new(v, &asset.name)
        .under(l.t("Files", "Archivos"), LIST)
        .action(Button::delete(l, format!("{}/delete", v.path)))?;
    if v.posted {
        match v.api.patch::<UpdateAsset>(&[id], v.form.get("etag"), &form.read(&v.form, true)?).await {
            Ok(_) => return Ok(redirect(LIST)),
            Err(problem) => page.status = form.refuse_edit(problem, json!(asset))?,
        }
    } else {
        form.show(json!(asset));
    }
    page.with(&form)?
        .with(&Content { l, asset: &asset, drop_zone: DropZone::replacing(l, &v.path).of_assets() })?
        .respond()
}

pub async fn delete(v: &Visit, id: &str) -> Result {
    v.api.get::<DeleteAsset>(&[id], &[]).await?;
    Ok(redirect(LIST))
}

fn about(l: &Lang, asset: &Asset) -> String {
    let kind = match asset.kind {
        FileKind::Image => l.t("Picture", "Imagen"),
        FileKind::Audio => "Audio",
        FileKind::Video => l.t("Video", "Vídeo"),
        FileKind::Document => l.t("Document", "Documento"),
    };
    format!("{kind} · {}", words::size(*l, asset.size.into()))
}
