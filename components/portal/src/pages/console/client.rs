//! One client: its terms, and the people who sign in to it.

use askama::Template;
use recado_api::tenants::{GetTenant, Tenant, UpdateTenant};
use recado_api::users::{CreateTenantUser, ListTenantUsers, ResetTenantPassword, User, UserRole};
use serde_json::json;

use super::{Console, HOME, client_address, enter_button};
use crate::Result;
use crate::form::Kind::{Decimal, Number, Text};
use crate::form::{Field, Form};
use crate::lang::Lang;
use crate::pages::staff;
use crate::view::{self, Button, Page, Table, redirect};

#[derive(Template)]
#[template(path = "console/terms.html")]
struct Terms<'a> {
    l: Lang,
    tenant: &'a Tenant,
}

pub async fn show(console: &Console, id: &str) -> Result {
    let (l, tenant) = (console.l, console.api.get::<GetTenant>(&[id], &[]).await?);
    let (own, users) = (client_address(&tenant.id), console.api.all::<ListTenantUsers, _>(&[id], &[]).await?);
    let invite = match has_an_owner(&users) {
        true => l.t("Invite someone", "Invitar a alguien"),
        false => l.t("Invite its owner", "Invitar a su propietario"),
    };
    let new_link = |user: &User| vec![staff::new_link_button(l, user, format!("{own}/people/{}/reset", user.id))];
    let people = Table {
        title: l.t("People", "Personas"),
        buttons: vec![Button::link(invite, format!("{own}/invite"))],
        ..staff::table(l, &users, new_link)
    };
    console
        .page(&tenant.name)
        .under(l.t("Clients", "Clientes"), HOME)
        .intro(&tenant.slug)
        .action(Button::link(l.t("Report", "Informe"), format!("{HOME}/reports/{}", tenant.id)))?
        .action(Button::link(l.t("Settings", "Ajustes"), format!("{own}/settings")))?
        .action(enter_button(l, &tenant.id).primary())?
        .with(&Terms { l, tenant: &tenant })?
        .with(&people)?
        .respond()
}

fn has_an_owner(users: &[User]) -> bool {
    users.iter().any(|user| user.role == UserRole::Owner)
}

fn below<'a>(console: &'a Console, tenant: &Tenant, title: &str) -> Page<'a> {
    console.page(title).under(&tenant.name, &client_address(&tenant.id))
}

pub async fn invite(console: &Console, id: &str) -> Result {
    let (l, tenant) = (console.l, console.api.get::<GetTenant>(&[id], &[]).await?);
    let mut form = Form::new(l, &console.path, staff::invitation_fields(l)).buttons(&[(l.t("Invite", "Invitar"), "")]);
    let mut page = below(console, &tenant, l.t("Invite someone", "Invitar a alguien"));
    if console.posted {
        match console.api.send::<CreateTenantUser>(&[id], &form.read(&console.form, false)?).await {
            Ok(user) => return staff::show_link(l, page, &user, &client_address(&tenant.id)),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    } else if !has_an_owner(&console.api.all::<ListTenantUsers, _>(&[id], &[]).await?) {
        form.show(json!({"role": UserRole::Owner}));
    }
    page.with(&form)?.respond()
}

pub async fn new_link(console: &Console, id: &str, user_id: &str) -> Result {
    let tenant = console.api.get::<GetTenant>(&[id], &[]).await?;
    let user = console.api.send::<ResetTenantPassword>(&[id, user_id], &json!({})).await?;
    staff::show_link(console.l, below(console, &tenant, ""), &user, &client_address(&tenant.id))
}

pub async fn settings(console: &Console, id: &str) -> Result {
    let (l, tenant) = (console.l, console.api.get::<GetTenant>(&[id], &[]).await?);
    let (mut form, mut page) =
        (Form::new(l, &console.path, fields(l)), below(console, &tenant, l.t("Settings", "Ajustes")));
    if console.posted {
        let body = form.read(&console.form, true)?;
        match console.api.patch::<UpdateTenant>(&[id], console.form.get("etag"), &body).await {
            Ok(_) => return Ok(redirect(&client_address(&tenant.id))),
            Err(problem) => page.status = form.refuse_edit(problem, json!(tenant))?,
        }
    } else {
        form.show(json!(tenant));
    }
    page.with(&form)?.respond()
}

fn fields(l: Lang) -> Vec<Field> {
    vec![
        Text.field("name", l.t("Name", "Nombre")).required(),
        Decimal.field("markup_percent", l.t("Markup, in percent", "Margen, en porcentaje")).example("0").hint(l.t(
            "Your reports add it to the costs, in past months too. The client never sees it.",
            "Tus informes lo suman a los costos, también en meses pasados. El cliente nunca lo ve.",
        )),
        Number.field("retention_days", l.t("Retention, in days", "Días de conservación")).hint(l.t(
            "Older conversations are erased for good. Empty keeps them for ever.",
            "Las conversaciones más antiguas se borran definitivamente. Vacío las guarda para siempre.",
        )),
        Decimal
            .field("limits.month_usd", l.t("Dollars a month", "Dólares al mes"))
            .required()
            .section(l.t("Limits", "Límites"))
            .hint(l.t(
                "Of models, before markup. At a limit, agents stop answering.",
                "De modelos, sin el margen. Al llegar a un límite, los agentes dejan de responder.",
            )),
        Decimal.field("limits.day_usd", l.t("Dollars a day", "Dólares al día")).required(),
        Decimal.field("limits.thread_usd", l.t("Dollars a conversation", "Dólares por conversación")).required(),
        Number.field("limits.concurrent_turns", l.t("Turns at once", "Turnos a la vez")).required(),
        Number.field("limits.requests_per_minute", l.t("Requests a minute", "Peticiones por minuto")).hint(l.t(
            "For each key and person, the portal's own included. Empty is no limit.",
            "Para cada clave y persona, incluidas las del portal. Vacío es sin límite.",
        )),
    ]
}
