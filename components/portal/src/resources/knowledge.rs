use recado_api::Operation;
use recado_api::bindings::{Binding, ListBindings};
use recado_api::knowledge::*;
use serde_json::{Value, json};

use super::agents::provider_options;
use super::{Column, Resource, Shape};
use crate::form::Kind::{Select, Text};
use crate::form::{Field, text};
use crate::lang::Lang;
use crate::pages::knowledge::{base_address, tabs};
use crate::session::Visit;
use crate::view::Cell;
use crate::{Result, words};

pub async fn resource(v: &Visit) -> Result<Resource> {
    let (l, bindings) = (v.l, v.api.all::<ListBindings, _>(&[], &[]).await?);
    let name = Column::Made(|_, base| Cell::Link(text(&base["name"]), base_address(&text(&base["id"]))));
    Ok(Resource {
        title: l.t("Knowledge", "Conocimiento"),
        intro: l.t(
            "The menus, price lists and pages that an agent answers from. A binding chooses its bases.",
            "Los menús, listas de precios y páginas con los que responde un agente. Cada asignación elige sus bases.",
        ),
        new: l.t("New knowledge base", "Nueva base de conocimiento"),
        empty: l.t(
            "No knowledge bases yet. Make one, and drop your files in it.",
            "Aún no hay bases de conocimiento. Crea una y suelta en ella tus archivos.",
        ),
        list: ListKnowledgeBases::ROUTE,
        create: CreateKnowledgeBase::ROUTE,
        edit: Some((GetKnowledgeBase::ROUTE, UpdateKnowledgeBase::ROUTE)),
        delete: DeleteKnowledgeBase::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), name),
            (l.t("Documents", "Documentos"), Column::Made(|v, base| typed(base, |base| counts(v.l, base)))),
            (l.t("Text", "Texto"), Column::Made(|v, base| typed(base, |base| words::size(v.l, base.text_bytes)))),
            (
                l.t("Reaches the agent", "Llega al agente"),
                Column::Made(|v, base| typed(base, |base| words::reach(&v.l, base).into())),
            ),
            (l.t("Used by", "En uso en"), Column::With(Box::new(move |base| users(l, base, &bindings)))),
        ],
        fields: fields(l, provider_options(v).await?),
        defaults: json!({}),
        shown_once: None,
        subpage: Some(("", l.t("Documents", "Documentos"))),
        buttons: |_, _, _| Vec::new(),
        notices: vec![tabs(v).await?],
        shape: Shape::SAME,
    })
}

fn typed(base: &Value, write: impl Fn(&KnowledgeBase) -> String) -> Cell {
    Cell::Text(serde_json::from_value(base.clone()).map(|base| write(&base)).unwrap_or_default())
}

fn counts(l: Lang, base: &KnowledgeBase) -> String {
    let DocumentCounts { processing, ready, failed } = base.documents;
    let unready = [(processing, l.t("being read", "en lectura")), (failed, l.t("failed", "con error"))];
    let unready = unready.into_iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}"));
    match unready.collect::<Vec<_>>().join(", ") {
        unready if unready.is_empty() => ready.to_string(),
        unready => format!("{ready} (+ {unready})"),
    }
}

fn users(l: Lang, base: &Value, bindings: &[Binding]) -> Cell {
    let id = text(&base["id"]);
    let users = bindings.iter().filter(|binding| binding.knowledge_base_ids.contains(&id));
    match users.map(|binding| binding.name.as_str()).collect::<Vec<_>>().as_slice() {
        [] => Cell::Badge(l.t("No binding yet", "Sin asignaciones").into(), "warn"),
        names => Cell::Text(names.join(", ")),
    }
}

fn fields(l: Lang, providers: Vec<(String, String)>) -> Vec<Field> {
    vec![
        Text.field("name", l.t("Name", "Nombre")).required().example(l.t("Prices and services", "Precios y servicios")),
        Text.field("client", l.t("Client", "Cliente"))
            .hint(l.t("Only this client's agents may then use it.", "Así solo podrán usarla los agentes de este cliente.")),
        Select.field("embedding.provider", l.t("Embedding provider", "Proveedor de embeddings"))
            .section(l.t("Search by meaning", "Búsqueda por significado"))
            .options(providers.clone())
            .hint(l.t(
                "Search works without it. With it, a question in other words or another language is found too.",
                "La búsqueda funciona sin él. Con él, también se encuentra una pregunta con otras palabras o en otro idioma.",
            )),
        Text.field("embedding.model", l.t("Embedding model", "Modelo de embeddings"))
            .example("text-embedding-3-small")
            .hint(l.t(
                "It is charged to your budget. A change indexes every document again.",
                "Se carga a tu presupuesto. Un cambio vuelve a indexar todos los documentos.",
            )),
        Select.field("pdf_model.provider", l.t("Provider for scans", "Proveedor para escaneos"))
            .section(l.t("Scanned PDFs", "PDF escaneados"))
            .options(providers)
            .hint(l.t(
                "A scan holds only pictures of text, so it is sent to a model that reads PDFs.",
                "Un escaneo solo tiene imágenes del texto, así que se envía a un modelo que lea PDF.",
            )),
        Text.field("pdf_model.model", l.t("Model for scans", "Modelo para escaneos")).example("gpt-5.4-mini").hint(l.t(
            "It is charged to your budget. A change tries the failed documents again.",
            "Se carga a tu presupuesto. Un cambio reintenta los documentos con error.",
        )),
    ]
}
