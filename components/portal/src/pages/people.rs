//! An owner's list of those who sign in.

use recado_api::users::{CreateUser, DeleteUser, GetUser, ListUsers, ResetPassword, UpdateUser, User};
use serde_json::json;

use super::staff;
use crate::Result;
use crate::form::Form;
use crate::routes::no_such_page;
use crate::session::Visit;
use crate::view::{Button, Page, redirect};

const LIST: &str = "/portal/people";

pub async fn page(v: &Visit, path: &[&str]) -> Result {
    match (v.posted, path) {
        (false, []) => list(v).await,
        (_, ["new"]) => invite(v).await,
        (_, [id, "edit"]) => edit(v, id).await,
        (true, [id, "reset"]) => {
            staff::show_link(v.l, below(v, ""), &v.api.send::<ResetPassword>(&[id], &json!({})).await?, LIST)
        }
        (true, [id, "delete"]) => v.api.get::<DeleteUser>(&[id], &[]).await.map(|()| redirect(LIST)),
        _ => Err(no_such_page(v.l)),
    }
}

fn below<'a>(v: &'a Visit, title: &str) -> Page<'a> {
    Page::new(v, title).under(v.l.t("People", "Personas"), LIST)
}

async fn list(v: &Visit) -> Result {
    let (l, found) = (v.l, v.api.get::<ListUsers>(&[], &[("cursor", v.query.get("cursor"))]).await?);
    let buttons = |user: &User| {
        let edit = Button::link(l.t("Edit", "Editar"), format!("{LIST}/{}/edit", user.id));
        vec![staff::new_link_button(l, user, format!("{LIST}/{}/reset", user.id)), edit]
    };
    Page::new(v, l.t("People", "Personas"))
        .intro(
            l.t(
                "Who signs in to this account, and what each may do.",
                "Quién entra en esta cuenta, y qué puede hacer.",
            ),
        )
        .action(Button::link(l.t("Invite someone", "Invitar a alguien"), format!("{LIST}/new")).primary())?
        .with(&staff::table(l, &found.data, buttons).next_page(v, found.next_cursor, &[]))?
        .respond()
}

async fn invite(v: &Visit) -> Result {
    let l = v.l;
    let mut form = Form::new(l, &v.path, staff::invitation_fields(l)).buttons(&[(l.t("Invite", "Invitar"), "")]);
    let mut page = below(v, l.t("Invite someone", "Invitar a alguien"));
    if v.posted {
        match v.api.send::<CreateUser>(&[], &form.read(&v.form, false)?).await {
            Ok(user) => return staff::show_link(l, page, &user, LIST),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    }
    page.with(&form)?.respond()
}

async fn edit(v: &Visit, id: &str) -> Result {
    let (l, user) = (v.l, v.api.get::<GetUser>(&[id], &[]).await?);
    let question = match user.id == v.me.actor.id {
        true => l.t("This is you. You will be signed out for good. Go on?", "Eres tú. Perderás el acceso. ¿Continuar?"),
        false => l.t(
            "They are signed out at once, and their conversations are unassigned. Go on?",
            "Su sesión se cierra ya, y sus conversaciones quedan sin asignar. ¿Continuar?",
        ),
    };
    let remove = Button::post(l.t("Remove", "Quitar"), format!("{LIST}/{}/delete", user.id)).risky(question);
    let mut page = below(v, &user.name).intro(&user.email).action(remove)?;
    let mut form = Form::new(l, &v.path, staff::name_and_role(l));
    if v.posted {
        match v.api.patch::<UpdateUser>(&[id], v.form.get("etag"), &form.read(&v.form, true)?).await {
            Ok(_) => return Ok(redirect(LIST)),
            Err(problem) => page.status = form.refuse_edit(problem, json!(user))?,
        }
    } else {
        form.show(json!(user));
    }
    page.with(&form)?.respond()
}
