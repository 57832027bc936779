//! Finds a table among a region's lines, and puts its phrases into rows and columns.

use std::collections::BTreeSet;

use super::lines::Line;
use super::phrases::Phrase;
use crate::Refusal;
use crate::table::Grid;

const MAX_COLUMNS: usize = 64;
/// In ems. A wider gap between lines ends a table.
const MAX_ROW_GAP: f32 = 4.5;
const MAX_WRAP_GAP: f32 = 1.6;
const MAX_CATEGORY_BYTES: usize = 40;

/// A column's left and right.
pub type Column = (f32, f32);

/// How many of the lines, from the first, could be one table, and whether they are. Dishes with prices are a list.
pub fn extent(lines: &[Line], is_heading: impl Fn(&Line) -> bool) -> (usize, bool) {
    let first = &lines[0];
    if first.cells.len() < 2 {
        return (1, false);
    }
    let (mut end, mut second_column) = (1, first.cells[1].left);
    let mut widest = first.cells.len();
    for (at, line) in lines.iter().enumerate().skip(1) {
        let gap = line.below(&lines[at - 1]);
        let is_lone = line.cells.len() == 1;
        let reaches_across =
            is_lone && line.cells[0].left < first.cells[0].right && line.cells[0].right > second_column;
        let is_other_shape =
            !is_lone && gap > 2.0 && !line.is_priced() && line.cells.len() != widest && lines[at - 1].is_priced();
        if gap > MAX_ROW_GAP
            || is_lone && is_heading(line) && line.size() > first.size() * 1.1
            || reaches_across && gap > MAX_WRAP_GAP && line.cells[0].text.len() > MAX_CATEGORY_BYTES
            || is_other_shape
            || at - end > 6
        {
            break;
        }
        if !is_lone {
            (end, widest) = (at + 1, widest.max(line.cells.len()));
            second_column = if line.cells.len() == widest { line.cells[1].left } else { second_column };
        } else if end == at
            && gap <= MAX_WRAP_GAP
            && (gap < 1.0
                || line.starts_in_lower_case()
                || line.style() < lines[at - 1].style()
                || line.cells[0].left > first.cells[0].right)
        {
            end = at + 1;
        }
    }
    let rows = || lines[..end].iter().filter(|line| line.cells.len() > 1);
    let wide = rows().filter(|line| line.cells.len() > 2).count();
    let has_header = !first.is_priced() && rows().skip(1).all(|line| line.cells.len() <= first.cells.len() + 1);
    let is_justified = rows()
        .all(|line| line.cells.windows(2).all(|pair| pair[1].left - pair[0].right < 1.6 * line.size()))
        && !rows().any(Line::is_priced);
    (
        end,
        rows().count() >= 2
            && !is_justified
            && widest <= MAX_COLUMNS
            && (has_header || wide >= 2 && wide * 2 > rows().count()),
    )
}

pub fn grid(lines: &[Line], columns: &[Column]) -> Result<Grid, Refusal> {
    let column_of = |cell: &Phrase| {
        let overlap = |column: &Column| column.1.min(cell.right) - column.0.max(cell.left);
        let starts_in = columns.iter().position(|column| overlap(column) > 0.0);
        starts_in
            .or((0..columns.len()).max_by(|&a, &b| overlap(&columns[a]).total_cmp(&overlap(&columns[b]))))
            .unwrap_or(0)
    };
    let owners = owners(lines, |line| column_of(&line.cells[0]));
    let tied = tied_to_previous(lines, column_of);
    let is_same_row = |above: &usize, at: &usize| {
        tied[*at] || owners[*above] == owners[*at] && (owners[*above] > *above || tied.get(at + 1) != Some(&true))
    };
    let mut grid = Grid::default();
    for (row, group) in (0..lines.len()).collect::<Vec<_>>().chunk_by(is_same_row).enumerate() {
        let mut cells = vec![(String::new(), true); columns.len()];
        for cell in group.iter().flat_map(|&at| &lines[at].cells) {
            if let Some((text, bold)) = cells.get_mut(column_of(cell)) {
                text.extend([" ", &cell.text]);
                *bold &= cell.style.bold;
            }
        }
        for (column, (text, bold)) in cells.iter().enumerate() {
            grid.put(row as u32, column as u32, text, *bold)?;
        }
    }
    Ok(grid)
}

/// The fullest lines set the columns.
pub fn columns(lines: &[Line]) -> Vec<Column> {
    let mut rows: Vec<(usize, &Line)> = lines.iter().enumerate().filter(|(_, line)| line.cells.len() > 1).collect();
    rows.sort_by_key(|(_, line)| (!line.is_priced(), std::cmp::Reverse(line.cells.len())));
    // With each, the lines that have a cell in it.
    let mut columns: Vec<(f32, f32, Vec<usize>)> = Vec::new();
    for (at, cell) in rows.iter().flat_map(|(at, line)| line.cells.iter().map(move |cell| (*at, cell))) {
        let touched: Vec<usize> =
            (0..columns.len()).filter(|&index| columns[index].0 < cell.right && cell.left < columns[index].1).collect();
        match touched[..] {
            [] if columns.len() < MAX_COLUMNS => columns.push((cell.left, cell.right, vec![at])),
            [only] => {
                let (left, right, users) = &mut columns[only];
                (*left, *right) = (left.min(cell.left), right.max(cell.right));
                users.push(at);
            }
            _ => {}
        }
    }
    columns.sort_by(|a, b| a.0.total_cmp(&b.0));
    // A name that is aligned left need not touch the figures that are aligned right below it.
    columns.dedup_by(|next, last| {
        let is_name_of = |name: &[usize], values: &[usize]| name == [0] && !values.contains(&0);
        let is_one = is_name_of(&last.2, &next.2) || is_name_of(&next.2, &last.2);
        if is_one {
            last.1 = next.1;
            last.2.append(&mut next.2);
        }
        is_one
    });
    columns.into_iter().map(|(left, right, _)| (left, right)).collect()
}

/// Tables are mostly drawn cell by cell, so lines whose drawing overlaps in time are one row.
fn tied_to_previous(lines: &[Line], column_of: impl Fn(&Phrase) -> usize) -> Vec<bool> {
    let orders = |at: usize| lines[at].cells.iter().map(|cell| cell.order);
    let mut earliest: Vec<usize> = (0..lines.len()).map(|at| orders(at).fold(usize::MAX, usize::min)).collect();
    (1..lines.len()).rev().for_each(|at| earliest[at - 1] = earliest[at - 1].min(earliest[at]));
    let (mut tied, mut start, mut latest) = (vec![false; lines.len()], 0, 0);
    for at in 0..lines.len() {
        latest = orders(at).fold(latest, usize::max);
        if earliest.get(at + 1).is_some_and(|&next| next < latest) {
            continue;
        }
        // Text that was drawn a column at a time overlaps too, but has figures under each other.
        let row = &lines[start..=at];
        let mut columns = BTreeSet::new();
        let is_one_row = row.len() < lines.len().min(12)
            && row.windows(2).all(|pair| pair[1].below(&pair[0]) <= MAX_WRAP_GAP)
            && row
                .iter()
                .flat_map(|line| &line.cells)
                .filter(|cell| cell.is_figure)
                .all(|cell| columns.insert(column_of(cell)));
        tied[start + 1..=at].fill(is_one_row);
        start = at + 1;
    }
    tied
}

/// For each line, the line whose row it is in. Text that wraps in its cell takes several.
fn owners(lines: &[Line], first_column: impl Fn(&Line) -> usize) -> Vec<usize> {
    let has_figures = lines.iter().filter(|line| line.is_priced()).count() >= 2;
    let is_main = |at: usize| {
        let line = &lines[at];
        let is_wrapped = at > 0
            && line.below(&lines[at - 1]) <= MAX_WRAP_GAP
            && (line.starts_in_lower_case() || first_column(line) > 0);
        if has_figures && line.is_priced() {
            line.cells.len() > 1 || line.is_only_figures() && !is_wrapped
        } else {
            line.cells.len() > 1 && !is_wrapped
        }
    };
    let mains: Vec<usize> = (0..lines.len()).filter(|&at| is_main(at)).collect();
    let gap = |at: usize| lines.get(at).filter(|_| at > 0).map_or(f32::MAX, |line| line.below(&lines[at - 1]));
    // The gap above a row tells a new row from a wrapped line, unless they are alike.
    let mut row_gaps: Vec<f32> = mains.iter().filter(|&&at| at > 0).map(|&at| gap(at)).collect();
    row_gaps.sort_by(f32::total_cmp);
    let row_gap = row_gaps.get(row_gaps.len() * 3 / 4).copied().unwrap_or(0.0);

    // Bold lines above a few rows are categories. Above most rows, they are the rows' names.
    let has_bold_above =
        |pair: &&[usize]| lines[pair[0] + 1..pair[1]].iter().any(|line| line.style() > lines[pair[1]].style());
    let named = mains.windows(2).filter(has_bold_above).count();
    let are_named_above = named >= 2 && named * 2 >= mains.len();

    let mut owners: Vec<usize> = (0..lines.len()).collect();
    for (index, &main) in mains.iter().enumerate() {
        let next = mains.get(index + 1).copied().unwrap_or(lines.len());
        // A cell that is centred or set low starts above its row's figures.
        let mut start = next;
        if next < lines.len() && next > main + 1 {
            let widest = (main + 1..=next).max_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(next);
            let is_close = |at: usize| {
                gap(at + 1) < gap(widest) * 0.87
                    && gap(at + 1) <= MAX_WRAP_GAP
                    && (lines[at].style() <= lines[next].style() || are_named_above || gap(at + 1) < 0.9)
            };
            while start > widest && is_close(start - 1) {
                start -= 1;
            }
            // Figures that are level with a description in smaller type have their name above it.
            let figure = lines[next].cells.iter().find(|cell| cell.is_figure);
            if figure.is_some_and(|figure| figure.size() > lines[next].size()) {
                let name = (main + 1..next).rev().find(|&at| lines[at].style() > lines[next].style());
                let name = name.filter(|&name| (name + 1..=next).all(|at| gap(at) <= MAX_WRAP_GAP));
                start = name.map_or(start, |name| name.min(start));
            }
            owners[start..next].fill(next);
        }
        for at in main + 1..start {
            let line = &lines[at];
            let continues = line.starts_in_lower_case()
                || first_column(line) > 0
                || line.style() < lines[main].style() && lines[main].is_priced()
                || gap(at) < row_gap * 0.87;
            if gap(at) > MAX_WRAP_GAP + 0.3 || !continues || line.style() > lines[main].style() {
                break;
            }
            owners[at] = main;
        }
    }
    owners
}
