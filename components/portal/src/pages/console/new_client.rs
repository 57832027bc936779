//! Making a client.

use recado_api::tenants::CreateTenant;

use super::{Console, client_address};
use crate::Result;
use crate::form::Form;
use crate::form::Kind::Text;
use crate::view::redirect;

pub async fn page(console: &Console) -> Result {
    let l = console.l;
    let fields = vec![Text.field("name", l.t("Name", "Nombre")).required(), Text.field("slug", "Slug").required()];
    let (mut form, mut page) = (Form::new(l, &console.path, fields), console.page(l.t("New client", "Nuevo cliente")));
    if console.posted {
        match console.api.send::<CreateTenant>(&[], &form.read(&console.form, false)?).await {
            Ok(tenant) => return Ok(redirect(&client_address(&tenant.id))),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    }
    page.with(&form)?.respond()
}
