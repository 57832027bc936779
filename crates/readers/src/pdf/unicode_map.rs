//! A font's `ToUnicode` map. The library's parser rejects the slightly wrong ones that CorelDRAW and others write,
//! so this one looks only at the entries.

use std::collections::BTreeMap;

const MAX_UNITS: usize = 16;

/// The last code of each range and the UTF-16 of its first, by that first code.
#[derive(Default)]
pub struct UnicodeMap(BTreeMap<u16, (u16, Vec<u16>)>);

impl UnicodeMap {
    pub fn parse(bytes: &[u8]) -> Self {
        let mut map = BTreeMap::new();
        for section in String::from_utf8_lossy(bytes).split("beginbf").skip(1) {
            let is_ranges = section.starts_with("range");
            let mut strings = hex_strings(section.split("endbf").next().unwrap_or_default()).peekable();
            while let Some(first) = strings.next().and_then(code) {
                let last = if is_ranges { strings.next().and_then(code).unwrap_or(first) } else { first };
                if strings.peek().is_some_and(|(in_list, _)| *in_list) {
                    for code in first..=last {
                        let Some((_, units)) = strings.next_if(|(in_list, _)| *in_list) else { break };
                        map.insert(code, (code, units));
                    }
                } else {
                    map.extend(strings.next().map(|(_, units)| (first, (last, units))));
                }
            }
        }
        UnicodeMap(map)
    }

    pub fn get(&self, code: u16) -> Option<String> {
        let (first, (_, units)) = self.0.range(..=code).next_back().filter(|(_, (last, _))| code <= *last)?;
        let mut units = units.clone();
        let last = units.last_mut()?;
        *last = last.wrapping_add(code - first);
        (units != [0]).then(|| String::from_utf16_lossy(&units))
    }
}

fn code((_, units): (bool, Vec<u16>)) -> Option<u16> {
    units.last().copied()
}

/// Each `<…>`, and whether it stands between square brackets.
fn hex_strings(text: &str) -> impl Iterator<Item = (bool, Vec<u16>)> {
    let mut in_list = false;
    text.split('>').filter_map(move |piece| {
        let (before, hex) = piece.split_once('<')?;
        in_list = before.contains('[') || in_list && !before.contains(']');
        let digits: Vec<u32> = hex.chars().filter_map(|digit| digit.to_digit(16)).take(MAX_UNITS * 4).collect();
        Some((
            in_list,
            digits.chunks(4).map(|unit| unit.iter().fold(0, |sum, digit| sum << 4 | *digit as u16)).collect(),
        ))
    })
}
