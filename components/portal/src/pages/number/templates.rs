//! A number's templates, and submitting one for Meta's review.

use recado_api::phone_numbers::GetPhoneNumber;
use recado_api::templates::{CreateTemplate, ListTemplates, PreviewTemplate};
use serde_json::json;

use super::{LIST, lacks_an_account};
use crate::api::Problem;
use crate::form::Kind::{Lines, Prose, Select, Text};
use crate::form::{Field, Form};
use crate::lang::Lang;
use crate::pages::template_cards::{self, TemplateCards};
use crate::session::Visit;
use crate::view::{Button, Notice, Page, Table, redirect};
use crate::{Result, words};

pub async fn list(v: &Visit, id: &str) -> Result {
    let (l, number) = (v.l, v.api.get::<GetPhoneNumber>(&[id], &[]).await?);
    let mut page = Page::new(v, l.t("Templates", "Plantillas")).under(&number.number, &format!("{LIST}/{}", number.id)).intro(l.t(
        "Only an approved template reaches someone who has not written in 24 hours. Meta's review takes up to a day.",
        "Solo una plantilla aprobada llega a quien no ha escrito en 24 horas. La revisión de Meta tarda hasta un día.",
    ));
    if number.config.account_id.is_none() {
        return page.with(&lacks_an_account(l, &number.id))?.respond();
    }
    page = page.action(Button::link(l.t("New template", "Nueva plantilla"), format!("{}/new", v.path)).primary())?;
    let mut outcome = None;
    if v.posted {
        let message = json!({"template": template_cards::posted(&v.form)});
        outcome = Some(v.api.send::<PreviewTemplate>(&[id], &message).await.map(|preview| preview.text));
    }
    match v.api.all::<ListTemplates, _>(&[id], &[]).await {
        Ok(templates) if templates.is_empty() => {
            page.with(&Table { empty: l.t("No templates yet.", "Aún no hay plantillas."), ..Table::default() })
        }
        Ok(templates) => page.with(&TemplateCards::to_preview(v, templates, outcome)),
        Err(problem) => page.with(&Notice::new("bad", words::templates_unread(l), &[problem.in_place()?.detail])),
    }?
    .respond()
}

pub async fn create(v: &Visit, id: &str) -> Result {
    let (l, list) = (v.l, format!("{LIST}/{id}/templates"));
    let mut form = Form::new(l, &v.path, fields(l)).buttons(&[(l.t("Submit for review", "Enviar a revisión"), "")]);
    let mut page = Page::new(v, l.t("New template", "Nueva plantilla")).under(l.t("Templates", "Plantillas"), &list);
    if !v.posted {
        form.show(json!({"language": l.code()}));
        return page.with(&form)?.respond();
    }
    page.status = match v.api.send::<CreateTemplate>(&[id], &form.read(&v.form, false)?).await {
        Ok(_) => return Ok(redirect(&list)),
        // Only Meta's own words say what to change.
        Err(Problem { status, code, detail, .. }) if code == "template_refused" || code == "channel_error" => {
            form.refuse(Problem::new(status, format!("Meta: {detail}")))?
        }
        Err(problem) => form.refuse(problem)?,
    };
    page.with(&form)?.respond()
}

fn fields(l: Lang) -> Vec<Field> {
    let categories = ["utility", "marketing", "authentication"].map(|name| (name, words::category(&l, name)));
    vec![
        Text.field("name", l.t("Name", "Nombre"))
            .required()
            .example(l.t("visit_reminder", "recordatorio_cita"))
            .hint(l.t("Lower-case letters, digits and underscores.", "Minúsculas, cifras y guiones bajos.")),
        Text.field("language", l.t("Language", "Idioma"))
            .required()
            .hint(l.t("Such as en, es or pt_BR.", "Como es, en o pt_BR.")),
        Select.field("category", l.t("Category", "Categoría")).required().options(categories).hint(l.t(
            "A reminder is utility, and an offer is marketing. It sets the price, and Meta may change it.",
            "Un recordatorio es de utilidad, y una oferta es marketing. Fija el precio, y Meta puede cambiarla.",
        )),
        Text.field("header", l.t("Header", "Encabezado")).section(l.t("What it says", "Lo que dice")),
        Prose
            .field("body", l.t("Body", "Cuerpo"))
            .required()
            .example(l.t(
                "Hello {{1}}, we expect you on {{2}}. Can you come?",
                "Hola {{1}}, te esperamos el {{2}}. ¿Puedes venir?",
            ))
            .hint(l.t(
                "Write variables as {{1}} or {{first_name}}. None may open or close the text.",
                "Escribe las variables como {{1}} o {{nombre}}. Ninguna puede abrir ni cerrar el texto.",
            )),
        Lines.field("examples", l.t("Examples", "Ejemplos")).hint(l.t(
            "One on each line, for each variable in order. Meta needs them for its review.",
            "Uno por línea, para cada variable y en orden. Meta los necesita para su revisión.",
        )),
        Text.field("footer", l.t("Footer", "Pie")),
        Lines.field("buttons", l.t("Buttons", "Botones")).hint(
            l.t("One quick reply on each line, such as Confirm.", "Una respuesta rápida por línea, como Confirmar."),
        ),
    ]
}
