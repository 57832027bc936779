//! The built-in prices. The text is searched where it lies, so an instance has nothing to set up.

use super::{Price, Rates, nano_usd};
use crate::names;

const TABLE: &str = include_str!("table.txt");

pub(super) fn find(model: &str) -> Option<Price> {
    parse(names::row_of_model(TABLE, model)?)
}

fn parse(row: &str) -> Option<Price> {
    let (row, audio) = row.split_once(" audio ").map_or((row, None), |(row, audio)| (row, Some(audio)));
    let cells: Vec<_> = row.split(' ').collect();
    let amount = |cell: &str| nano_usd(cell.parse().ok()?);
    let rates = |cells: [&str; 4]| {
        let [input, cached_input, cache_write, output] = cells.map(amount);
        Some(Rates { input: input?, cached_input: cached_input?, cache_write: cache_write?, output: output? })
    };
    let audio_input = audio.and_then(amount);
    let by_tokens = |rates, long_context| Price { rates, long_context, audio_input, audio_hour: None, known: true };
    Some(match cells[..] {
        ["hour", price] => Price { audio_hour: Some(amount(price)?), known: true, ..Price::DEFAULT },
        [a, b, c, d] => by_tokens(rates([a, b, c, d])?, None),
        [a, b, c, d, "above", tokens, e, f, g, h] => {
            by_tokens(rates([a, b, c, d])?, Some((tokens.parse().ok()?, rates([e, f, g, h])?)))
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_under_its_own_name_and_none_is_free() {
        for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (name, cells) = line.split_once(' ').unwrap();
            let price = find(name).unwrap_or_else(|| panic!("{line}"));
            assert_eq!(Some(price), parse(cells), "{name} is listed twice");
            assert!(price.rates.input > 0 && price.rates.output > 0 && price.audio_hour != Some(0), "{line}");
        }
    }
}
