//! The pretend clinic's website. It has an origin of its own, as a customer's would.

use std::sync::{Arc, OnceLock};

/// The page, once the web chat exists.
#[derive(Clone, Default)]
pub struct Site(Arc<OnceLock<String>>);

impl Site {
    pub fn publish(&self, embed: &str) {
        let shown = embed.replace('&', "&amp;").replace('<', "&lt;");
        self.0.get_or_init(|| include_str!("site.html").replace("{{shown}}", &shown).replace("{{embed}}", embed));
    }

    pub fn page(&self) -> Option<String> {
        self.0.get().cloned()
    }
}
