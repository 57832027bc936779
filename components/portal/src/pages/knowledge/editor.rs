//! The forms that add and edit a document.

use recado_api::documents::{CreateDocument, DEFAULT_REFRESH_HOURS, KnowledgeDocument, UpdateDocument};
use recado_api::knowledge::GetKnowledgeBase;
use serde_json::json;

use super::{base_address, document, document_address};
use crate::Result;
use crate::api::Problem;
use crate::form::Kind::{Number, Prose, Text};
use crate::form::{Field, Form};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Notice, Page, redirect};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Text,
    Pair,
    Site,
    File,
}

impl Source {
    pub fn of(document: &KnowledgeDocument) -> Self {
        match (&document.question, &document.url, &document.filename) {
            (Some(_), ..) => Self::Pair,
            (_, Some(_), _) => Self::Site,
            (.., Some(_)) => Self::File,
            _ => Self::Text,
        }
    }

    pub fn fields(self, l: Lang) -> Vec<Field> {
        match self {
            Self::Text => vec![Prose.field("text", l.t("Text", "Texto")).required().hint(l.t(
                "Plain text or Markdown. Headings and tables help the search. Keep each price on one line with its item.",
                "Texto o Markdown. Los títulos y las tablas ayudan a la búsqueda. Deja cada precio en la línea de su artículo.",
            ))],
            Self::Pair => vec![
                // A box that wraps, so that no part of a question is saved unseen.
                Prose.field("question", l.t("Question", "Pregunta"))
                    .required()
                    .example(l.t("Is there parking?", "¿Hay estacionamiento?")),
                Prose.field("answer", l.t("Answer", "Respuesta")).required(),
            ],
            Self::Site => vec![
                Text.field("url", "URL").required().example("https://clinic.example/prices"),
                Number.field("max_pages", l.t("Pages to read", "Páginas a leer")).required().hint(l.t(
                    "Up to 100. Above 1, links are followed within the same site and folder.",
                    "Hasta 100. Con más de 1, se siguen los enlaces del mismo sitio y carpeta.",
                )),
                Number
                    .field("refresh_hours", l.t("Hours between readings", "Horas entre lecturas"))
                    .required()
                    .hint(l.t("0 is never.", "0 es nunca.")),
            ],
            Self::File => Vec::new(),
        }
    }
}

fn title(l: Lang) -> Field {
    Text.field("title", l.t("Title", "Título")).hint(l.t("The agent sees it too.", "El agente también lo ve."))
}

pub async fn add(v: &Visit, base: &str, source: Source) -> Result {
    let (l, base) = (v.l, v.api.get::<GetKnowledgeBase>(&[base], &[]).await?);
    let mut fields = source.fields(l);
    match source {
        Source::Text => fields.insert(0, title(l).required().example(l.t("Price list", "Lista de precios"))),
        _ => fields.push(title(l)),
    }
    let heading = match source {
        Source::Pair => l.t("Add a question and answer", "Añadir pregunta y respuesta"),
        Source::Site => l.t("Add a URL", "Añadir una URL"),
        Source::Text | Source::File => l.t("Paste text", "Pegar texto"),
    };
    let mut form = Form::new(l, &v.path, fields).buttons(&[(l.t("Add", "Añadir"), "")]);
    let mut page = Page::new(v, heading).under(&base.name, &base_address(&base.id));
    if v.posted {
        match async { v.api.send::<CreateDocument>(&[&base.id], &form.read(&v.form, false)?).await }.await {
            Ok(_) => return Ok(redirect(&base_address(&base.id))),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    } else {
        form.show(json!({"max_pages": 1, "refresh_hours": DEFAULT_REFRESH_HOURS}));
    }
    page.with(&form)?.respond()
}

/// With `becoming`, the document is given another kind of source.
pub async fn edit(v: &Visit, base: &str, id: &str, becoming: Option<Source>) -> Result {
    let (l, document) = (v.l, document::load(v, base, id).await?);
    let (address, own) = (document_address(base, id), Source::of(&document));
    let source = becoming.unwrap_or(own);
    let lock = (source == Source::Text && !document::can_edit_text(&document)).then(|| lock(l, &document));
    // A form that was opened before the lock keeps its text, and is refused.
    let has_source = lock.is_none() || !v.form.all("text").is_empty();
    let fields = [title(l).required()].into_iter().chain(source.fields(l).into_iter().filter(|_| has_source));
    let mut form = Form::new(l, &v.path, fields.collect());
    let mut page = match source == own {
        true => Page::new(v, l.t("Edit the document", "Editar el documento")),
        false => Page::new(v, l.t("Correct the text", "Corregir el texto")).intro(l.t(
            "Your text takes the place of the file or the URL, which is then no longer read.",
            "Tu texto ocupa el lugar del archivo o la URL, que ya no se vuelve a leer.",
        )),
    }
    .under(&document.title, &address);
    let stored = json!(document);
    if v.posted {
        let saving = async {
            let mut body = form.read(&v.form, false)?;
            if let Some(reason) = lock.filter(|_| has_source) {
                return Err(Problem::new(409, reason));
            }
            // So a new title sends no text again, and a title that was the question goes on following it.
            if let Some(fields) = body.as_object_mut() {
                fields.retain(|name, value| stored[name] != *value);
            }
            v.api.patch::<UpdateDocument>(&[base, id], v.form.get("etag"), &body).await
        };
        match saving.await {
            Ok(_) => return Ok(redirect(&address)),
            // The API's own check, of an edit that came in while this one was being read.
            Err(problem) if problem.code == "stale" => page.status = form.refuse(Problem::coded(409, "changed"))?,
            Err(problem) => page.status = form.refuse_edit(problem, stored)?,
        }
    } else {
        form.show(stored);
    }
    if let Some(reason) = lock.filter(|_| !has_source) {
        page = page.with(&Notice::new("info", reason, &[]))?;
    }
    page.with(&form)?.respond()
}

fn lock(l: Lang, document: &KnowledgeDocument) -> &'static str {
    match document::is_cut(document) {
        true => l.t(
            "This text is too long to edit here. Replace it with a file, on the document's page.",
            "Este texto es demasiado largo para editarlo aquí. Reemplázalo con un archivo, en la página del documento.",
        ),
        false => l.t(
            "The document is being read. Its text can be edited once that ends.",
            "El documento se está leyendo. Su texto se podrá editar cuando termine.",
        ),
    }
}
