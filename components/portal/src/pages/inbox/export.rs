//! All that is held on a contact, as a file to hand to them.

use recado_api::Operation;
use recado_api::contacts::ExportContact;

use crate::session::Visit;
use crate::{Result, view};

pub async fn download(v: &Visit, id: &str) -> Result {
    let export = v.api.download(&ExportContact::ROUTE, &[id], None).await?.into_body();
    Ok(view::attachment("application/json", &format!("contact-{id}.json"), export))
}
