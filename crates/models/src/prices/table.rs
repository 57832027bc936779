//! The built-in prices. The text is searched where it lies, so an instance has nothing to set up.

use super::{Price, Rates, nano_usd};

/// The day on which `table.txt` was drawn up.
pub const AS_OF: &str = "2026-12-25";
const TABLE: &str = include_str!("table.txt");

pub(super) fn find(model: &str) -> Option<Price> {
    // Gateways write `anthropic/claude-sonnet-4.5` for `claude-sonnet-4-5`.
    let name = model.to_ascii_lowercase().replace('.', "-");
    let bare = name.rsplit('/').next().unwrap_or(&name);
    let undated = without_date(bare);
    [name.as_str(), bare, undated].into_iter().find_map(row)
}

/// A dated snapshot costs what its model does, unless it has a row of its own.
fn without_date(name: &str) -> &str {
    let is_date =
        |date: &str| matches!(date.len(), 6 | 8) && date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    name.rsplit_once("-20").filter(|(_, date)| is_date(date)).map_or(name, |(model, _)| model)
}

fn row(name: &str) -> Option<Price> {
    let (_, rest) = TABLE.split_once(&format!("\n{name} "))?;
    parse(rest.lines().next()?)
}

fn parse(row: &str) -> Option<Price> {
    let cells: Vec<_> = row.split(' ').collect();
    let amount = |cell: &str| nano_usd(cell.parse().ok()?);
    let rates = |cells: [&str; 4]| {
        let [input, cached_input, cache_write, output] = cells.map(amount);
        Some(Rates { input: input?, cached_input: cached_input?, cache_write: cache_write?, output: output? })
    };
    let by_tokens = |rates, long_context| Price { rates, long_context, audio_hour: None, known: true };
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
        assert!(TABLE.contains(AS_OF));
        for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (name, cells) = line.split_once(' ').unwrap();
            let price = find(name).unwrap_or_else(|| panic!("{line}"));
            assert_eq!(Some(price), parse(cells), "{name} is listed twice");
            assert!(price.rates.input > 0 && price.rates.output > 0 && price.audio_hour != Some(0), "{line}");
        }
    }
}
