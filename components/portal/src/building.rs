//! From a builder's request to its page.

pub mod endpoint;
mod refusal;
pub mod releases;
pub mod tool_token;
pub mod warnings;

pub use self::refusal::Refusal;
use crate::pages::{
    agent, channel, events, files, gallery, import, knowledge, number, playground, start, tool, tool_editor, version,
};
use crate::session::Visit;
use crate::{Result, resources};

pub async fn page(v: &Visit, path: &[&str]) -> Result {
    match (v.posted, path) {
        (false, []) => start::home(v).await,
        (false, ["start"]) => start::show(v).await,
        (false, ["agents", id]) if *id != "new" => agent::show(v, id, None).await,
        (true, ["agents", id, "rotate-token"]) => agent::rotate_token(v, id).await,
        (true, ["agents", id, "bind"]) => releases::bind(v, id).await,
        (true, ["agents", id, "try"]) => playground::open(v, id).await,
        (_, ["agents", id, "versions", "new"]) => version::create(v, id).await,
        (false, ["agents", id, "versions", number]) => version::show(v, id, number).await,
        (true, ["agents", id, "versions", number, "delete"]) => version::delete(v, id, number).await,
        (_, ["knowledge", ..]) => knowledge::page(v, path).await,
        (false, ["files"]) => files::list(v).await,
        (_, ["files", id]) => files::edit(v, id).await,
        (true, ["files", id, "delete"]) => files::delete(v, id).await,
        (_, ["numbers", ..]) => number::page(v, path).await,
        (_, ["channels", rest @ ..]) => channel::page(v, rest).await,
        (_, ["playground"]) => playground::show(v).await,
        (false, ["tools"]) => tool::list(v).await,
        (_, ["tools", "new"]) => tool_editor::edit(v, None).await,
        (_, ["tools", "import"]) => import::show(v).await,
        (false, ["tools", "ready"]) => gallery::list(v),
        (_, ["tools", "ready", name]) => gallery::connect(v, name).await,
        (true, ["tools", "reset-sandbox"]) => tool::reset_sandbox(v).await,
        (_, ["tools", id]) => tool::show(v, id).await,
        (_, ["tools", id, "edit"]) => tool_editor::edit(v, Some(id)).await,
        (true, ["tools", id, "delete"]) => tool::delete(v, id).await,
        (_, ["bindings", id, "secrets"]) => resources::secrets::edit(v, id).await,
        (false, ["webhooks", id]) if *id != "new" => endpoint::show(v, id, None).await,
        (true, ["webhooks", id, action]) if !["edit", "delete"].contains(action) => endpoint::act(v, id, action).await,
        (false, ["events"]) => events::list(v).await,
        _ => resources::page(v, path).await,
    }
}
