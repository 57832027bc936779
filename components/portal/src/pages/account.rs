//! A user's own password.

use recado_api::sessions::ChangePassword;
use serde_json::json;

use super::password::{self, PasswordForm};
use super::staff;
use crate::Result;
use crate::session::Visit;
use crate::view::{Notice, Page};

pub async fn page(v: &Visit) -> Result {
    let (l, email) = (v.l, v.me.email.as_deref().unwrap_or_default());
    let about = format!("{} · {}", staff::name(&l, &v.me.actor), staff::role(&l, &v.me.acts_as));
    let mut page = Page::new(v, l.t("Your account", "Tu cuenta")).intro(about);
    let mut form = PasswordForm { l, action: &v.path, email, asks_current: true, refusal: None };
    if v.posted {
        match change(v).await {
            Ok(()) => {
                let changed = l.t(
                    "Your password is changed, and your other browsers are signed out.",
                    "Tu contraseña cambió, y se cerraron tus sesiones en otros navegadores.",
                );
                let links = l.t(
                    "Invitations and reset links that you made and nobody has used have ended too.",
                    "También caducaron las invitaciones y los enlaces que creaste y nadie había usado.",
                );
                page = page.with(&Notice::new("good", changed, v.is_owner().then(|| links.to_owned()).as_slice()))?;
            }
            Err(problem) => {
                let (status, words) = password::refusal(l, problem)?;
                (page.status, form.refusal) = (status, Some(words));
            }
        }
    }
    page.with(&form)?.respond()
}

async fn change(v: &Visit) -> Result<()> {
    let (current, new) = (v.form.get("current_password"), password::chosen(v.l, &v.form)?);
    v.api.send::<ChangePassword>(&[], &json!({"current_password": current, "password": new})).await
}
