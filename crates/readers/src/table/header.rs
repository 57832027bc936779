//! Decides whether a row names its columns. In doubt it is data, since a dish taken for a header would be
//! repeated above every other.

use std::collections::BTreeSet;

use super::grid::Row;
use crate::figures::{has_digit, is_figure, is_price};

/// How many of the rows below are compared with a candidate.
const SAMPLE: usize = 12;
const MAX_NAME_BYTES: usize = 300;

/// Common names of columns in English, Spanish, Portuguese, French, German and Italian.
const COLUMN_NAMES: &str = "\
    address amount answer brand category city code contact cost date day days description details dish doctor \
    duration email fee hours id item items location model name notes phone price prices product products qty \
    quantity question rate ref role service services size sku status stock time title treatment type unit value \
    artículo articulo cantidad categoría categoria ciudad código codigo concepto costo descripción descripcion \
    detalle dirección direccion duración día dia días especialidad fecha horario importe marca nombre plato precio \
    precios pregunta producto respuesta servicio sucursal tarifa teléfono telefono tipo tratamiento unidad valor \
    descrição endereço horário nome pergunta prato preço preco produto resposta serviço telefone adresse désignation \
    horaires jour nom prix produit réponse tarif antwort artikel beschreibung bezeichnung frage leistung preis \
    produkt tag domanda prezzo prodotto risposta";

/// Names of a column whose value is often typed only in the first row of its group.
const GROUP_NAMES: &str = "\
    category group section department categoría categoria grupo sección seccion familia rubro seção catégorie \
    groupe famille kategorie gruppe gruppo sezione";

/// What stands in a column of figures in a row of data.
const IN_PLACE_OF_A_FIGURE: &str = "\
    ask call closed free included market mp n/a na poa quote sold tbc tbd upon varies agotado cerrado consultar \
    consulte cotizar gratis gratuito gratuita incluido s/m según sin fechado grátis sob fermé gratuit offert anfrage \
    geschlossen kostenlos request";

fn is_listed(list: &str, word: &str) -> bool {
    word.len() < 16 && {
        let word = word.trim_matches(|each: char| !each.is_alphanumeric()).to_lowercase();
        list.split(' ').any(|each| each == word)
    }
}

pub fn names_groups(name: &str) -> bool {
    is_listed(GROUP_NAMES, name)
}

fn is_placeholder(text: &str) -> bool {
    !text.chars().any(char::is_alphanumeric) && text.starts_with(['-', '–', '—', '?'])
        || text.starts_with('#') && text.ends_with(['!', '?', 'A'])
        || text.split(' ').take(3).any(|word| is_listed(IN_PLACE_OF_A_FIGURE, word))
}

fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year: u16| (1990..2100).contains(&year))
}

fn has_known_names(row: &Row) -> bool {
    let starts_known =
        |text: &&str| text.split([' ', '_', '/']).next().is_some_and(|word| is_listed(COLUMN_NAMES, word));
    let texts = || row.texts().take(32);
    texts().any(|text| is_listed(COLUMN_NAMES, text)) || texts().filter(starts_known).count() * 2 > texts().count()
}

fn could_be_names(row: &Row) -> bool {
    row.texts().all(|text| text.len() <= MAX_NAME_BYTES && !is_price(text))
}

pub fn has_figures(row: &Row) -> bool {
    row.texts().any(is_figure)
}

fn sample<'a>(below: &'a [Row<'a>]) -> impl Iterator<Item = &'a Row<'a>> {
    below.iter().take(SAMPLE * 2).filter(|row| !row.is_lone()).take(SAMPLE)
}

/// The columns where this row has a word and the rows below have figures.
fn contrasts(row: &Row, below: &[Row]) -> usize {
    let differs = |column, name: &str| {
        let values = || sample(below).filter_map(|row| row.at(column));
        let figures = values().filter(|value| is_figure(value) || !has_digit(name) && has_digit(value)).count();
        let strict = values().any(is_figure) || values().all(|value| value.starts_with(char::is_numeric));
        strict && figures * 2 >= values().count().max(1) && !is_figure(name) && !is_placeholder(name)
    };
    row.cells.iter().take(64).filter(|cell| differs(cell.column, row.text(cell))).count()
}

fn stands_out(row: &Row, below: &[Row]) -> bool {
    row.is_marked() && sample(below).any(|row| !row.is_marked())
}

/// The top of a grid that has figures down its side too, as a blind's widths and drops.
fn is_scale(row: &Row, below: &[Row]) -> bool {
    row.cells.len() > 2
        && !has_digit(row.text(&row.cells[0]))
        && sample(below).count() > 1
        && sample(below).all(|next| next.at(row.cells[0].column).is_some_and(is_figure))
}

/// For the first row of a table. `below` starts with the next row.
pub fn is_header(row: &Row, below: &[Row]) -> bool {
    if row.is_lone() || !could_be_names(row) {
        return false;
    }
    if has_figures(row) {
        // Years, sizes or quantities, as in "Size | 38 | 40".
        let is_named = row.texts().next().is_some_and(|first| is_listed(COLUMN_NAMES, first));
        let has_years = row.texts().filter(|text| is_figure(text)).all(is_year);
        let years = sample(below).flat_map(|row| row.texts()).filter(|text| is_year(text)).count();
        let is_series = has_years && years == 0 && row.texts().filter(|text| is_year(text)).count() > 1;
        return stands_out(row, below)
            || is_series
            || is_named && (row.cells.len() > 2 || has_years)
            || is_scale(row, below);
    }
    let has_empty_corner = sample(below).next().is_some_and(|next| next.cells[0].column < row.cells[0].column);
    stands_out(row, below)
        || has_known_names(row)
        || contrasts(row, below) > 0
        || has_empty_corner && row.cells.len() > 2
        || row.texts().all(|text| text.contains('_') && !text.contains(' '))
}

/// For a row among the data, which needs more proof. `apart` tells that a blank row or a title is above it.
pub fn starts_another_table(row: &Row, below: &[Row], apart: bool) -> bool {
    if row.is_lone() || !could_be_names(row) || has_figures(row) && !(apart && row.is_marked()) {
        return false;
    }
    if !apart && sample(below).next().is_none_or(|next| !has_figures(next)) {
        return false;
    }
    let contrasts = contrasts(row, below);
    let is_distinct = || row.texts().collect::<BTreeSet<_>>().len() == row.cells.len();
    match apart {
        true => stands_out(row, below) || contrasts > 0 && is_distinct() || has_known_names(row),
        false => {
            contrasts > 0
                && (stands_out(row, below)
                    || has_known_names(row) && !row.texts().any(|text| is_placeholder(text) || has_digit(text)))
        }
    }
}

/// Whether two rows are one header, as "Price" above "Small" and "Large".
pub fn are_tiers(upper: &Row, lower: &Row, below: &[Row]) -> bool {
    if !lower.follows(upper) || upper.texts().any(|text| is_figure(text) && !is_year(text)) {
        return false;
    }
    let has_merged_stub = lower.cells[0].repeated && upper.has_merged_cell();
    if !could_be_names(upper)
        || !could_be_names(lower)
        || has_figures(lower) && !has_merged_stub && !stands_out(lower, below)
    {
        return false;
    }
    let is_indented = upper.cells[0].column > lower.cells[0].column;
    if upper.is_lone() {
        return is_indented && upper.has_merged_cell() && is_header(lower, below);
    }
    let upper_has_gaps = lower.cells.iter().any(|cell| upper.at(cell.column).is_none());
    let upper_repeats = upper.texts().zip(upper.texts().skip(1)).any(|(a, b)| a == b);
    let has_units = lower.texts().all(|text| text.starts_with(['(', '[']) || text.chars().count() < 4);
    let lacks_stub = lower.cells[0].column > upper.cells[0].column;
    if has_merged_stub || lacks_stub && (has_units || contrasts(lower, below) > 0) {
        return true;
    }
    // "Updated: | May" above a header is a note.
    let is_note = upper.texts().any(|text| text.ends_with(':'))
        || upper.is_pair() && !is_indented && !upper.has_merged_cell() && !has_known_names(upper);
    let is_grouped = upper.has_merged_cell() || upper_has_gaps || upper_repeats;
    !is_note && is_header(lower, below) && (is_grouped || stands_out(lower, below) && upper.is_marked())
}

/// A name for each column. A name in an upper tier reaches right until the next one, merged or not.
pub fn names(tiers: &[Row], columns: &[u16]) -> Vec<String> {
    let name = |column: u16| {
        let mut parts: Vec<&str> = Vec::new();
        for (index, tier) in tiers.iter().enumerate() {
            let lower = tiers.get(index + 1);
            let reaching = || {
                let cell = tier.cells[..tier.cells.partition_point(|cell| cell.column < column)].last()?;
                let lower = lower.filter(|_| !tier.has_merged_cell())?;
                lower.at(column).and(lower.at(cell.column)).map(|_| tier.text(cell))
            };
            parts.extend(tier.at(column).or_else(reaching));
        }
        parts.dedup();
        parts.join(" ")
    };
    columns.iter().map(|&column| name(column)).collect()
}
