//! A month of all clients, for the agency, and of one, to be sent with an invoice.

use recado_api::tenants::GetTenant;
use recado_api::usage::GetAllUsage;

use super::Console;
use crate::Result;
use crate::api::link;
use crate::pages::report::{self, Amounts, Key, Month, Report};

const ALL: &str = "/portal/admin/reports";

pub async fn of_all(console: &Console) -> Result {
    let (l, month) = (console.l, Month::asked(console.l, &console.query)?);
    let usage = report::load::<GetAllUsage>(&console.api, &month.period(), &[("group_by", "tenant")]).await?;
    let report = Report::new(l, usage, Key::Client(ALL), Amounts::Both).of(month);
    let page = console.page(l.t("Reports", "Informes")).intro(l.t(
        "This page has your costs and markup. A client's own report has neither.",
        "Esta página tiene tus costos y tu margen. El informe de cada cliente no los tiene.",
    ));
    report.respond(page, &console.path, &console.query, "clients")
}

pub async fn of_client(console: &Console, id: &str) -> Result {
    let (l, month) = (console.l, Month::asked(console.l, &console.query)?);
    let tenant = console.api.get::<GetTenant>(&[id], &[]).await?;
    let query = [("group_by", "agent"), ("tenant_id", &tenant.id)];
    let usage = report::load::<GetAllUsage>(&console.api, &month.period(), &query).await?;
    let all = link(ALL, &[("month", &month.to_string())]);
    let page = console.page(&tenant.name).under(l.t("Reports", "Informes"), &all);
    Report::new(l, usage, Key::Agent, Amounts::Billed).of(month).respond(
        page,
        &console.path,
        &console.query,
        &tenant.slug,
    )
}
