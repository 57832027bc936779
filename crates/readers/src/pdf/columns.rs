//! Cuts a page into the regions that are read one after another.
//!
//! A strip of white lies between two columns of a menu, but also between dishes and their prices, and between the
//! columns of a table. So a strip is cut only when each side makes sense without the other.

use std::collections::BTreeSet;
use std::ops::Range;

use super::lines::{self, Line};
use super::phrases::Phrase;
use crate::figures::is_price;

const MAX_DEPTH: usize = 24;
const POSITIONS_TRIED: usize = 160;
/// A region with more phrases than this is a table, a map or a drawing.
const MAX_PHRASES: usize = 4000;

pub fn regions(lines: Vec<Line>) -> Vec<Vec<Line>> {
    let (mut regions, mut pending) = (Vec::new(), vec![(lines, 0)]);
    while let Some((mut lines, depth)) = pending.pop() {
        match (depth < MAX_DEPTH).then(|| best_cut(&lines)).flatten() {
            Some((x, band)) => {
                let below = lines.split_off(band.end);
                let band = lines.split_off(band.start);
                let (left, right) = band.into_iter().flat_map(|line| line.cells).partition(|cell| cell.left < x);
                pending.extend([below, lines::group(right), lines::group(left), lines].map(|part| (part, depth + 1)));
            }
            None if lines.is_empty() => {}
            None => regions.push(lines),
        }
    }
    regions
}

/// The position and the lines of the cut that parts the most text.
fn best_cut(lines: &[Line]) -> Option<(f32, Range<usize>)> {
    let mut edges: Vec<f32> = lines.iter().flat_map(|line| &line.cells).map(|cell| cell.left).collect();
    if edges.len() > MAX_PHRASES {
        return None;
    }
    edges.sort_by(f32::total_cmp);
    let step = (edges.last()? - edges.first()?) / POSITIONS_TRIED as f32;
    edges.dedup_by(|next, last| *next - *last <= step);
    let mut best: Option<((usize, usize), f32, Range<usize>)> = None;
    for x in edges.into_iter().skip(1).map(|edge| edge - 0.5) {
        let mut start = 0;
        for end in (0..=lines.len()).filter(|&at| lines.get(at).is_none_or(|line| crosses(line, x))) {
            while start < end {
                let band = first_section(lines, start..end, x);
                start = band.end;
                let cells = || lines[band.clone()].iter().flat_map(|line| &line.cells);
                // Of two cuts that part the same text, the one where more lines start is a column's edge.
                let size = (cells().count(), cells().filter(|cell| (x..x + cell.size()).contains(&cell.left)).count());
                if best.as_ref().is_none_or(|(most, ..)| size > *most) && are_columns(&lines[band.clone()], x) {
                    best = Some((size, x, band));
                }
            }
            start = end + 1;
        }
    }
    best.map(|(_, x, band)| (x, band))
}

fn halves(line: &Line, x: f32) -> (&[Phrase], &[Phrase]) {
    line.cells.split_at(line.cells.partition_point(|cell| cell.left < x))
}

fn crosses(line: &Line, x: f32) -> bool {
    match halves(line, x) {
        (left, _) if left.iter().any(|cell| cell.right > x) => true,
        // A price that was drawn straight after a name belongs to it.
        (left @ [.., name], right @ [price, ..]) => {
            price.is_figure
                && price.order == name.order + 1
                && !left.iter().any(|cell| cell.is_priced)
                && (right.len() == 1 || is_price(&price.text))
        }
        _ => false,
    }
}

/// Narrows a band to the lines under one heading, where headings stand over both sides without reaching across.
fn first_section(lines: &[Line], mut band: Range<usize>, x: f32) -> Range<usize> {
    let orders = |range: Range<usize>, side: usize| {
        lines[range].iter().flat_map(move |line| <[_; 2]>::from(halves(line, x))[side]).map(|cell| cell.order)
    };
    let is_lone = |at: usize| lines[at].cells.len() == 1 && !lines[at].is_priced();
    // A title on the right that was drawn before all of the left side is above both.
    let first_left = orders(band.clone(), 0).min();
    while band.len() > 1 && is_lone(band.start) && Some(lines[band.start].cells[0].order) < first_left {
        band.start += 1;
    }
    let mut sizes: Vec<_> = lines[band.clone()].iter().filter(|line| line.is_priced()).map(Line::style).collect();
    sizes.sort_unstable();
    let Some(&usual) = sizes.get(sizes.len() / 2) else { return band };
    let (mut latest_above, mut priced_on_right) = (0, false);
    for at in band.clone() {
        let order = lines[at].cells[0].order;
        let is_heading = is_lone(at) && lines[at].style() > usual;
        if is_heading && priced_on_right && order > latest_above && orders(at..band.end, 0).all(|below| below >= order)
        {
            return band.start..at;
        }
        latest_above = lines[at].cells.iter().map(|cell| cell.order).fold(latest_above, usize::max);
        priced_on_right |= halves(&lines[at], x).1.iter().any(|cell| cell.is_priced);
    }
    // Headings on the last line are those of what follows.
    let last = &lines[band.end - 1];
    band.start..band.end - usize::from(band.len() > 1 && !last.is_priced() && last.style() > usual)
}

/// One side of a possible cut.
struct Side<'a> {
    lines: Vec<&'a [Phrase]>,
    priced: usize,
    wordy: usize,
}

impl<'a> Side<'a> {
    fn new(lines: impl Iterator<Item = &'a [Phrase]>) -> Self {
        let lines: Vec<_> = lines.filter(|cells| !cells.is_empty()).collect();
        let count = |test: fn(&Phrase) -> bool| lines.iter().filter(|cells| cells.iter().any(test)).count();
        Side { priced: count(|cell| cell.is_priced), wordy: count(Phrase::is_wordy), lines }
    }

    fn cells(&self) -> impl Iterator<Item = &'a Phrase> {
        self.lines.iter().copied().flatten()
    }

    fn has_prices(&self) -> bool {
        self.priced > 0 && self.priced * 8 >= self.lines.len()
    }

    fn figures_come_first(&self) -> bool {
        self.lines
            .iter()
            .filter(|cells| matches!(cells, [figure, name, ..] if figure.is_figure && name.is_wordy()))
            .count()
            * 2
            > self.priced
    }

    /// Its prices stand to the left of its words, and so belong to something further left.
    fn has_stray_prices(&self) -> bool {
        let mut starts: Vec<f32> = self.cells().filter(|cell| cell.is_wordy()).map(|cell| cell.left).collect();
        starts.sort_by(f32::total_cmp);
        let Some(&words_start) = starts.get(starts.len() / 4) else { return true };
        self.lines.iter().filter(|cells| cells[0].is_figure && cells[0].right < words_start).count() * 4 > self.priced
    }

    fn is_prose(&self) -> bool {
        let is_long = |cells: &&&[Phrase]| cells.iter().map(|cell| cell.text.split(' ').count()).sum::<usize>() >= 4;
        let runs_on = self.lines.iter().filter(|cells| cells[0].text.starts_with(char::is_lowercase)).count();
        self.lines.iter().filter(is_long).count() * 3 >= self.lines.len() * 2 && runs_on * 3 >= self.lines.len()
    }

    /// Its first words differ from line to line, as dishes do and units do not.
    fn has_names(&self) -> bool {
        let priced = self.lines.iter().filter(|cells| cells.iter().any(|cell| cell.is_priced));
        let names: Vec<_> =
            priced.filter_map(|cells| cells.iter().find(|cell| cell.is_wordy())).map(|cell| &cell.text).collect();
        names.iter().collect::<BTreeSet<_>>().len() * 4 >= names.len().max(1) * 3
    }

    /// It says only "Bottle 18", "Bottle 24" and so on, about things that are named on the other side.
    fn has_one_label(&self) -> bool {
        let mut labels = self
            .cells()
            .filter(|cell| cell.is_wordy())
            .map(|cell| cell.text.trim_end_matches(|each: char| !each.is_alphabetic()));
        let first = labels.next();
        self.priced >= 2 && self.wordy >= 2 && labels.all(|label| Some(label) == first)
    }

    fn has_money(&self) -> bool {
        self.cells().any(|cell| cell.is_priced && (!cell.is_figure || is_price(&cell.text)))
    }
}

fn are_columns(band: &[Line], x: f32) -> bool {
    let pairs = || band.iter().map(|line| halves(line, x));
    let (left, right) = (Side::new(pairs().map(|pair| pair.0)), Side::new(pairs().map(|pair| pair.1)));
    let stands_alone =
        |side: &Side| side.lines.len() >= 2 && side.wordy * 2 >= side.priced.max(1) && !side.has_one_label();
    if !stands_alone(&left) || !stands_alone(&right) {
        return false;
    }
    let is_mirrored = left.figures_come_first() && right.figures_come_first();
    if right.has_stray_prices() && !is_mirrored {
        return false;
    }

    let shared = || pairs().filter(|(left, right)| !left.is_empty() && !right.is_empty());
    // Columns are mostly drawn one after the other, and tables row by row.
    let mut drawn: Vec<_> =
        left.cells().map(|cell| (cell.order, false)).chain(right.cells().map(|cell| (cell.order, true))).collect();
    drawn.sort_unstable();
    let crossings = drawn.windows(2).filter(|pair| pair[0].1 != pair[1].1).count();
    let is_drawn_apart = crossings <= 2.max(shared().count() / 4);
    let is_priced = |cells: &[Phrase]| cells.iter().any(|cell| cell.is_priced);
    let is_level = |(left, right): &(&[Phrase], &[Phrase])| (left[0].y - right[0].y).abs() < 0.1 * left[0].size();

    match (left.has_prices(), right.has_prices()) {
        (true, true) => {
            let ends_with_price =
                left.lines.iter().filter(|cells| cells[cells.len() - 1].is_priced).count() * 2 > left.priced;
            let is_whole = if left.figures_come_first() { is_mirrored } else { ends_with_price };
            let both_priced = || shared().filter(|(left, right)| is_priced(left) && is_priced(right));
            let is_staggered = both_priced().count() * 2 < left.priced.min(right.priced);
            let repeats =
                both_priced().filter(|(left, right)| is_repetition(left, right)).count() * 2 > both_priced().count();
            let is_header = |(left, right): (&[Phrase], &[Phrase])| {
                left.len() > 1
                    && right.len() > 1
                    && !is_priced(left)
                    && !is_priced(right)
                    && !left.iter().any(|name| right.iter().take(16).any(|other| name.text == other.text))
            };
            let are_alike = left.has_money() == right.has_money()
                && left.has_names()
                && right.has_names()
                && !shared().take(2).any(is_header);
            is_whole && (is_drawn_apart || are_alike && (is_staggered || repeats))
        }
        (false, false) => {
            let is_row_for_row = shared().filter(is_level).count() == left.lines.len().max(right.lines.len());
            let (left_prose, right_prose) = (left.is_prose(), right.is_prose());
            left_prose && right_prose && band.len() > 5
                || is_drawn_apart && (!is_row_for_row || left_prose || right_prose)
        }
        (left_is_priced, _) => {
            let (priced, other) = if left_is_priced { (&left, &right) } else { (&right, &left) };
            let paired = shared().filter(is_level).filter(|(left, right)| is_priced(left) || is_priced(right)).count();
            let has_own_names = priced.wordy >= priced.priced && (!priced.figures_come_first() || left_is_priced);
            is_drawn_apart && has_own_names && (paired * 5 < priced.priced * 4 || other.is_prose())
        }
    }
}

/// One side has the same kinds of cells as the other, once or several times over.
fn is_repetition(left: &[Phrase], right: &[Phrase]) -> bool {
    let (short, long) = if left.len() <= right.len() { (left, right) } else { (right, left) };
    long.len().is_multiple_of(short.len())
        && long.iter().zip(short.iter().cycle()).all(|(a, b)| a.is_figure == b.is_figure)
}
