//! What a Word document's styles and numbering say about headings and lists.

use std::collections::BTreeMap;

use super::package::{Package, Relation, check_entries};
use super::xml::{Node, Tag};
use crate::Refusal;

/// The properties of a paragraph or a style that change how it is read.
#[derive(Default, Clone)]
pub struct Style {
    pub based_on: Option<String>,
    pub heading: Option<usize>,
    pub list: Option<u32>,
    pub depth: Option<usize>,
    pub hidden: bool,
}

impl Style {
    pub fn read(&mut self, name: &str, tag: &Tag) {
        match name {
            "basedOn" | "pStyle" => self.based_on = tag.get("val").map(Into::into),
            // Level 9 is body text, for which 0 stands here.
            "outlineLvl" => self.heading = tag.number("val").map(|level: usize| if level < 9 { level + 1 } else { 0 }),
            "numId" => self.list = tag.number("val"),
            "ilvl" => self.depth = tag.number("val"),
            _ => {}
        }
    }
}

#[derive(Default)]
pub struct Styles {
    by_id: BTreeMap<String, Style>,
    definition_of_list: BTreeMap<u32, u32>,
    /// The first number of each numbered level of a definition. Bulleted levels are absent.
    starts: BTreeMap<(u32, usize), u32>,
    counts: BTreeMap<u32, [u32; 9]>,
}

impl Styles {
    pub fn read(package: &mut Package, relations: &[Relation]) -> Result<Self, Refusal> {
        let mut styles = Styles::default();
        for relation in relations {
            match relation.kind.as_str() {
                "styles" if package.has(&relation.part) => styles.read_styles(package, &relation.part)?,
                "numbering" if package.has(&relation.part) => styles.read_numbering(package, &relation.part)?,
                _ => {}
            }
        }
        Ok(styles)
    }

    fn read_styles(&mut self, package: &mut Package, part: &str) -> Result<(), Refusal> {
        let (mut id, mut style) = (String::new(), Style::default());
        package.walk(part, &mut |node| {
            match node {
                Node::Start("style", tag) => {
                    (id, style) = (tag.get("styleId").unwrap_or_default().into(), Style::default())
                }
                // The ids are translated, but the names of built-in styles are always English.
                Node::Start("name", tag) => {
                    let name = tag.get("val").unwrap_or_default().to_lowercase();
                    style.heading = if name == "title" {
                        Some(1)
                    } else {
                        name.strip_prefix("heading ").and_then(|level| level.parse().ok())
                    };
                }
                Node::Start("vanish", tag) => style.hidden = tag.is_on(),
                Node::Start(name, tag) => style.read(name, &tag),
                Node::End("style") => _ = self.by_id.insert(std::mem::take(&mut id), std::mem::take(&mut style)),
                _ => {}
            }
            check_entries(self.by_id.len())
        })
    }

    fn read_numbering(&mut self, package: &mut Package, part: &str) -> Result<(), Refusal> {
        let (mut definition, mut list, mut depth, mut start) = (None, 0, 0, 1);
        package.walk(part, &mut |node| {
            let Node::Start(name, tag) = node else { return Ok(()) };
            match name {
                "abstractNum" => definition = tag.number("abstractNumId"),
                "lvl" => (depth, start) = (tag.number("ilvl").unwrap_or(0), 1),
                "start" => start = tag.number("val").unwrap_or(1),
                "numFmt" if tag.get("val").is_some_and(|format| format.starts_with("decimal")) => {
                    self.starts.extend(definition.map(|definition| ((definition, depth), start)));
                }
                "num" => (definition, list) = (None, tag.number("numId").unwrap_or(0)),
                "abstractNumId" => {
                    self.definition_of_list.extend(tag.number("val").map(|definition| (list, definition)))
                }
                _ => {}
            }
            check_entries(self.starts.len() + self.definition_of_list.len())
        })
    }

    pub fn is_hidden(&self, id: &str) -> bool {
        self.by_id.get(id).is_some_and(|style| style.hidden)
    }

    /// Fills in what a paragraph inherits.
    pub fn resolve(&self, mut own: Style) -> Style {
        let parent = |style: &Style| self.by_id.get(style.based_on.as_ref()?);
        // Styles can be based on each other in a circle.
        for style in std::iter::successors(parent(&own), |style| parent(style)).take(16) {
            own.heading = own.heading.or(style.heading);
            own.list = own.list.or(style.list);
            own.depth = own.depth.or(style.depth);
            own.hidden |= style.hidden;
        }
        own
    }

    /// The number of a list's next item, unless it has bullets.
    pub fn next_number(&mut self, list: u32, depth: usize) -> Option<u32> {
        let start = self.starts.get(&(*self.definition_of_list.get(&list)?, depth))?;
        let (count, deeper) = self.counts.entry(list).or_default().get_mut(depth..)?.split_first_mut()?;
        deeper.fill(0);
        *count += 1;
        Some(start.saturating_add(*count - 1))
    }
}
