//! Threads, their runs, notes, approvals and scheduled messages, opt-outs, events and usage.

mod approvals;
mod contact_export;
mod events;
mod notes;
mod opt_outs;
mod scheduled;
mod threads;
mod usage;
mod usage_csv;

use recado_api::approvals::{GetApproval, ListApprovals};
use recado_api::contacts::ExportContact;
use recado_api::events::{GetEvent, ListEvents};
use recado_api::notes::{CreateNote, DeleteNote, ListNotes};
use recado_api::opt_outs::{CreateOptOut, DeleteOptOut, GetOptOut, ListOptOuts};
use recado_api::runs::{GetRun, ListRuns};
use recado_api::scheduled::{DeleteScheduled, GetScheduled, ListScheduled};
use recado_api::threads::{
    CountThreads, DeleteThread, GetThread, ListThreads, ListTranscript, MuteThread, ResetMessages, SettleWrite,
    UpdateThread,
};
use recado_api::usage::{GetAllUsage, GetUsage};
use recado_api::webhooks::GetBacklog;
use recado_web::Router;

recado_web::component!(
    Router::new()
        .serve::<ListThreads>(threads::list)
        .serve::<CountThreads>(threads::count)
        .serve::<GetThread>(threads::get)
        .serve::<UpdateThread>(threads::update)
        .serve::<DeleteThread>(threads::erase)
        .serve::<ListTranscript>(threads::transcript)
        .serve::<MuteThread>(threads::mute)
        .serve::<ResetMessages>(threads::reset)
        .serve::<SettleWrite>(threads::settle)
        .serve::<ExportContact>(contact_export::export)
        .serve::<CreateNote>(notes::create)
        .serve::<ListNotes>(notes::list)
        .serve::<DeleteNote>(notes::delete)
        .serve::<ListRuns>(threads::runs)
        .serve::<GetRun>(threads::run)
        .serve::<GetBacklog>(threads::backlog)
        .serve::<ListApprovals>(approvals::list)
        .serve::<GetApproval>(approvals::get)
        .serve::<ListScheduled>(scheduled::list)
        .serve::<GetScheduled>(scheduled::get)
        .serve::<DeleteScheduled>(scheduled::delete)
        .serve::<CreateOptOut>(opt_outs::create)
        .serve::<ListOptOuts>(opt_outs::list)
        .serve::<GetOptOut>(opt_outs::get)
        .serve::<DeleteOptOut>(opt_outs::delete)
        .serve::<ListEvents>(events::list)
        .serve::<GetEvent>(events::get)
        .serve_raw::<GetUsage>(usage::of_tenant)
        .serve_raw::<GetAllUsage>(usage::of_all)
);
