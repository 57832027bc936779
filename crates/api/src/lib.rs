//! Recado's public contract: every route, with the types of its request and reply. No I/O.
//!
//! Components can serve a route only through its [`Operation`], so none can be missing from the OpenAPI document.

#[macro_use]
mod operation;
pub mod internal;
#[cfg(feature = "openapi")]
pub mod openapi;
mod shared;

pub use operation::{Access, BODY_LIMIT, Operation, Refusals, Route};
pub use shared::*;

resources! {
    agents,
    versions,
    bindings,
    messages,
    scheduled,
    opt_outs,
    threads,
    notes,
    contacts,
    approvals,
    alerts,
    push,
    knowledge,
    documents,
    gaps,
    runs,
    events,
    usage,
    webhooks,
    channels,
    web_chat,
    calls,
    llm_providers,
    phone_numbers,
    templates,
    signup,
    assets,
    checks,
    connections,
    webhook_endpoints,
    import,
    users,
    sessions,
    keys,
    tenants,
    overview,
    new_clients,
    moving,
    service,
    tools,
    sandbox,
}
