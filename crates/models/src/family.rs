//! What each family of models accepts. The text is searched where it lies, so an instance has nothing to set up.

use std::ops::RangeInclusive;

use crate::names;
use crate::settings::EFFORTS;

const FAMILIES: &str = include_str!("families.txt");

#[derive(Debug)]
pub(crate) struct Family {
    pub sampling: Sampling,
    /// From least to most.
    pub efforts: Vec<&'static str>,
    pub budget: Option<RangeInclusive<u32>>,
    pub thinks_by_default: bool,
    pub adaptive: bool,
    pub has_phase: bool,
    pub max_output_tokens: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sampling {
    Any,
    UnlessThinking,
    OneUnlessThinking,
    Never,
}

impl Family {
    pub fn of(model: &str) -> Option<Self> {
        let name = names::of_model(model);
        let bare = names::without_gateway(&name);
        let prefixes =
            [bare].into_iter().chain(bare.rmatch_indices(['-', ':', '@']).filter_map(|(at, _)| bare.get(..at)));
        let mut rows = prefixes.filter_map(|prefix| names::row(FAMILIES, prefix));
        Self::parse(rows.next()?)
    }

    fn parse(row: &'static str) -> Option<Self> {
        let mut cells = row.split(' ');
        let sampling = match cells.next()? {
            "any" => Sampling::Any,
            "idle" => Sampling::UnlessThinking,
            "idle-one" => Sampling::OneUnlessThinking,
            "never" => Sampling::Never,
            _ => return None,
        };
        let efforts = match cells.next()? {
            "-" => Vec::new(),
            "?" => EFFORTS.to_vec(),
            listed => listed.split(',').collect(),
        };
        let budget = match cells.next()?.split_once('-')? {
            ("", "") => None,
            (least, most) => Some(least.parse().ok()?..=most.parse().ok()?),
        };
        let has = |flag| cells.clone().any(|cell| cell == flag);
        Some(Self {
            sampling,
            efforts,
            budget,
            thinks_by_default: has("thinks"),
            adaptive: has("adaptive"),
            has_phase: !has("no-phase"),
            max_output_tokens: cells.clone().find_map(|cell| cell.strip_prefix("max=")?.parse().ok()),
        })
    }

    pub fn can_stop_thinking(&self) -> bool {
        self.efforts.contains(&"none")
    }

    /// Among those that leave thinking on. Of two as near, the lower.
    pub fn nearest_effort(&self, wanted: &str) -> Option<&'static str> {
        let rank = |effort: &str| EFFORTS.iter().position(|known| *known == effort).unwrap_or_default();
        let graded = self.efforts.iter().copied().filter(|effort| *effort != "none");
        graded.min_by_key(|effort| rank(effort).abs_diff(rank(wanted)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_read_and_lists_known_efforts_in_order() {
        for line in FAMILIES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (name, cells) = line.split_once(' ').unwrap();
            assert_eq!(names::row(FAMILIES, name), Some(cells), "{name} is listed twice");
            let efforts = Family::of(name).unwrap_or_else(|| panic!("{line}")).efforts;
            assert_eq!(
                efforts,
                EFFORTS.iter().copied().filter(|it| efforts.contains(it)).collect::<Vec<_>>(),
                "{line}"
            );
        }
    }
}
