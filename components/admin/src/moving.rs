use recado_api::Operation;
use recado_api::calls::{CompleteChat, ReceiveTwilioCall};
use recado_api::moving::*;
use recado_api::web_chat::GetChatPage;
use recado_store_client::{moving as store, tenants};
use recado_web::{Call, Problem, Result, Router, variables};

pub fn routes(router: Router) -> Router {
    let exports = router.serve(begin_export).serve(read_part).serve(finish_export).serve(abandon_export).serve(resume);
    exports.serve(begin_import).serve(add_part).serve(abandon_import)
}

async fn begin_export(call: Call<BeginExport>) -> Result<Export> {
    Ok(Export { id: store::begin_export(call.body.tenant_id).await? })
}

async fn read_part(call: Call<ReadExportPart>) -> Result<ExportPart> {
    let store::ExportedPart { part, next_cursor } =
        store::export_part(call.id, call.body.key, call.body.cursor).await?;
    if part.len() > LARGEST_PART {
        let detail = format!("One of the tenant's records is too large for a part of {} MiB.", LARGEST_PART >> 20);
        return Err(Problem::new(409, "too_large", detail));
    }
    Ok(ExportPart { part, next_cursor })
}

async fn finish_export(call: Call<FinishExport>) -> Result<()> {
    Ok(store::finish_export(call.id).await?)
}

async fn abandon_export(call: Call<AbandonExport>) -> Result<()> {
    Ok(store::abandon_export(call.id).await?)
}

async fn resume(call: Call<ResumeTenant>) -> Result<()> {
    Ok(store::resume(call.id).await?)
}

async fn begin_import(call: Call<BeginImport>) -> Result<Import> {
    let NewImport { export_id, key, part, slug } = call.body;
    Ok(Import { id: store::begin_import(export_id, key, part, slug).await?, imported: None })
}

async fn add_part(call: Call<AddImportPart>) -> Result<Import> {
    let (id, public_url) = (call.id, variables::public_url().await?);
    let Some(whole) = store::import_part(id.clone(), call.body.key, call.body.part).await? else {
        return Ok(Import { id, imported: None });
    };
    let addresses = whole.channels.into_iter().map(|channel| address(public_url, &whole.tenant, channel)).collect();
    let tenant = crate::tenants::show(tenants::get(whole.tenant).await?);
    Ok(Import { id, imported: Some(Imported { tenant, addresses, warnings: whole.warnings }) })
}

async fn abandon_import(call: Call<AbandonImport>) -> Result<()> {
    Ok(store::abandon_import(call.id).await?)
}

fn address(public_url: &str, tenant: &str, channel: store::ImportedChannel) -> NewAddress {
    let store::ImportedChannel { id, kind, name } = channel;
    let path = match kind.as_str() {
        "web" => GetChatPage::ROUTE.path.replace("{id}", &id),
        "voice" => CompleteChat::ROUTE.path.trim_end_matches("/chat/completions").replace("{id}", &id),
        "twilio_voice" => ReceiveTwilioCall::ROUTE.path.replace("{id}", &id),
        of_meta => format!("/webhooks/{of_meta}/{tenant}"),
    };
    NewAddress { kind, name, url: format!("{public_url}{path}") }
}
