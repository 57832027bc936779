use recado_api::List;
use recado_api::approvals::{Approval, GetApproval, ListApprovals};
use recado_store_client::approvals::{self, ApprovalFilter};
use recado_web::{Call, Result, views};

pub async fn list(call: Call<ListApprovals>) -> Result<List<Approval>> {
    let filter = ApprovalFilter { status: call.query.status, thread_id: call.query.thread_id };
    let page = approvals::list_approvals(call.tenant, filter, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, views::approval))
}

pub async fn get(call: Call<GetApproval>) -> Result<Approval> {
    Ok(views::approval(approvals::get_approval(call.tenant, call.id).await?))
}
