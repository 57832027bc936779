//! Finds what a visitor cannot see. A closed tab or accordion is one click away, and counts as seen.

use std::collections::HashSet;

use scraper::node::Element;

use super::{Node, attribute, elements, texts};

const HIDING_CLASSES: &[&str] =
    &["hidden", "d-none", "hide", "is-hidden", "invisible", "sr-only", "visually-hidden", "screen-reader-text"];
const PANEL_WORDS: &[&str] =
    &["tab-", "tabs", "tabpane", "tabcontent", "accordion", "collapse", "panel", "answer", "faq", "toggle"];

/// The classes and ids that the page's own style sheets hide, and never show again.
pub struct Hidden<'a> {
    classes: HashSet<&'a str>,
    ids: HashSet<&'a str>,
    /// The ids that a tab or button opens.
    opened: HashSet<&'a str>,
}

impl<'a> Hidden<'a> {
    pub fn of(root: Node<'a>) -> Self {
        let mut hidden =
            Hidden { classes: HIDING_CLASSES.iter().copied().collect(), ids: HashSet::new(), opened: HashSet::new() };
        let mut shown = Vec::new();
        for (node, element) in elements(root) {
            let target = attribute(element, "href").and_then(|address| address.strip_prefix('#'));
            hidden.opened.extend(attribute(element, "aria-controls").or(target));
            if element.name() == "style" && attribute(element, "media") != Some("print") {
                texts(node).for_each(|sheet| hidden.read_sheet(sheet, &mut shown));
            }
        }
        for name in shown.into_iter().filter(|name| !HIDING_CLASSES.contains(name)) {
            hidden.classes.remove(name);
            hidden.ids.remove(name);
        }
        hidden
    }

    fn read_sheet(&mut self, sheet: &'a str, shown: &mut Vec<&'a str>) {
        let mut depth = 0_usize;
        for rule in sheet.split('}').take(50_000) {
            depth += rule.matches('{').count();
            let mut parts = rule.rsplit('{');
            if let (Some(style), Some(selectors)) = (parts.next(), parts.next()) {
                let selectors = selectors.rsplit("*/").next().unwrap_or_default();
                if !hides(style) && style.contains("display") {
                    shown.extend(
                        selectors.split(['.', '#', ',', ' ', ':', '>', '\n']).filter(|name| !name.is_empty()).take(32),
                    );
                // A rule inside another, such as `@media`, holds only on some screens.
                } else if hides(style) && depth == 1 {
                    for selector in selectors.split(',').map(str::trim).take(32) {
                        self.classes.extend(selector.strip_prefix('.'));
                        self.ids.extend(selector.strip_prefix('#'));
                    }
                }
            }
            depth = depth.saturating_sub(1);
        }
    }

    pub fn contains(&self, element: &Element) -> bool {
        let (class, id) = (attribute(element, "class").unwrap_or(""), attribute(element, "id").unwrap_or(""));
        let classes = || class.split_ascii_whitespace();
        let is_responsive = |name: &str| {
            (name.contains(':') || name.starts_with("d-"))
                && ["block", "flex", "grid", "inline", "cell", "row", "table"].iter().any(|end| name.ends_with(end))
        };
        let is_hidden = attribute(element, "hidden").is_some_and(|value| value != "until-found")
            || attribute(element, "style").is_some_and(hides)
            || self.ids.contains(id)
            || classes().any(|name| self.classes.contains(name)) && !classes().any(is_responsive);
        let is_panel = || {
            attribute(element, "role") == Some("tabpanel")
                || !id.is_empty() && self.opened.contains(id)
                || PANEL_WORDS.iter().any(|word| class.contains(word))
        };
        // Pages hide their body until a script has run.
        is_hidden && !is_panel() && !matches!(element.name(), "html" | "body")
    }
}

fn hides(style: &str) -> bool {
    style.split(';').filter_map(|rule| rule.split_once(':')).any(|(property, value)| {
        let value = value.split('!').next().unwrap_or_default().trim();
        let is =
            |name: &str, wanted: &str| property.trim().eq_ignore_ascii_case(name) && value.eq_ignore_ascii_case(wanted);
        is("display", "none") || is("visibility", "hidden") || is("mso-hide", "all")
    })
}
