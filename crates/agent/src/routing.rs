//! Choosing a route by menu or keyword.

use recado_config::params::Notice;
use recado_config::version::Route;
use recado_conversation::notices;
use recado_guardrails::phrases;
use recado_types::conversation::{Entry, EntryKind, Menu, MenuOption, RichContent, Utterance};

use crate::opening::questions;
use crate::questions::numbered;
use crate::{Tool, Turn};

const CHOICE_PREFIX: &str = "route:";

fn label(route: &Route) -> &str {
    route.label.as_deref().unwrap_or(&route.name)
}

impl Turn {
    pub(crate) fn route(&self) -> Option<&Route> {
        self.routing.routes.iter().find(|route| Some(&route.name) == self.progress.trace.route.as_ref())
    }

    pub(crate) fn offers(&self, tool: &Tool) -> bool {
        let narrowed = self.route().and_then(|route| route.tools.as_ref());
        narrowed.is_none_or(|slugs| slugs.iter().any(|slug| slug.split('@').next() == Some(&tool.planned.slug)))
    }

    /// A route lasts for the conversation. Only a tap on the menu changes it.
    pub(crate) fn choose_route(&mut self) {
        let routes = &self.routing.routes;
        let tapped = |entry: &Entry| {
            let name = entry.choice.as_deref()?.strip_prefix(CHOICE_PREFIX)?;
            routes.iter().find(|route| route.name == name)
        };
        let typed = |entry: &Entry| {
            let number = entry.text.trim().trim_end_matches(['.', ')']).parse::<usize>().ok();
            let picked = routes
                .iter()
                .zip(1..)
                .find(|(route, place)| number == Some(*place) || phrases::same(&entry.text, label(route)));
            let picked = picked.filter(|_| self.input.menu_offered).map(|(route, _)| route);
            picked.or_else(|| routes.iter().find(|route| phrases::contains(&entry.text, &route.keywords)))
        };
        let chosen = questions(&self.input)
            .filter_map(tapped)
            .last()
            .or(self.route())
            .or_else(|| questions(&self.input).find_map(typed));
        self.progress.trace.route = chosen.map(|route| route.name.clone());
    }

    /// The wizard's opening, when one is due.
    pub(crate) fn menu(&self) -> Option<Utterance> {
        let input = &self.input;
        let opens =
            input.replies == 0 && !input.menu_offered && input.resumed_seq.is_none_or(|seq| input.answered_seq >= seq);
        if self.params.wizard_enabled != Some(true)
            || !opens
            || self.routing.routes.is_empty()
            || self.route().is_some()
            || input
                .unread
                .iter()
                .any(|entry| entry.booking.is_some() || entry.consent.is_some_and(|consent| consent.stops))
        {
            return None;
        }
        let text_of = |notice| notices::text(notice, self.language(), &self.params).to_owned();
        let option =
            |route: &Route| MenuOption { id: format!("{CHOICE_PREFIX}{}", route.name), label: label(route).to_owned() };
        let options: Vec<_> = self.routing.routes.iter().map(option).collect();
        let menu = Menu { body: text_of(Notice::Menu), button: text_of(Notice::MenuButton), options };
        let text = numbered(&menu);
        Some(Utterance { kind: EntryKind::Menu, text, rich: Some(RichContent::Menu(menu)), for_model: true })
    }
}
