use recado_api::List;
use recado_api::opt_outs::*;
use recado_store_client::opt_outs;
use recado_types::conversation::Contact;
use recado_web::{Call, Problem, Result, views};

fn contact(typed: &str) -> Result<Contact> {
    recado_channels::typed_contact(typed).map_err(|error| Problem::invalid(error.field, error.message))
}

pub async fn create(call: Call<CreateOptOut>) -> Result<OptOut> {
    Ok(views::opt_out(opt_outs::create(call.tenant, contact(&call.body.contact)?, call.actor.person()).await?))
}

pub async fn list(call: Call<ListOptOuts>) -> Result<List<OptOut>> {
    let page = opt_outs::list(call.tenant, call.query.contact.as_deref().map(contact).transpose()?, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, views::opt_out))
}

pub async fn get(call: Call<GetOptOut>) -> Result<OptOut> {
    Ok(views::opt_out(opt_outs::get(call.tenant, call.id).await?))
}

pub async fn delete(call: Call<DeleteOptOut>) -> Result<()> {
    Ok(opt_outs::delete(call.tenant, call.id, call.actor.person()).await?)
}
