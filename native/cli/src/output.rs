//! Writing to the terminal. Results go to standard output; progress, warnings and errors to standard error.

use std::fmt::{Arguments, Display};
use std::io::{ErrorKind, Write};
use std::sync::LazyLock;

use console::{Alignment, measure_text_width, pad_str, style};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use recado_api::{Time, Usd};
pub use recado_project::text::count;
use serde::Serialize;

macro_rules! say {
    ($($format:tt)*) => {
        $crate::output::line(format_args!($($format)*))
    };
}

/// Unlike `println!`, it ends quietly when the reader has gone, as `head` does.
pub fn line(text: Arguments) {
    if let Err(error) = writeln!(std::io::stdout(), "{text}") {
        if error.kind() != ErrorKind::BrokenPipe {
            eprintln!("error: the output could not be written: {error}");
        }
        std::process::exit(2);
    }
}

pub fn json(value: &impl Serialize) -> anyhow::Result<()> {
    say!("{}", serde_json::to_string(value)?);
    Ok(())
}

pub fn warn(text: impl Display) {
    eprintln!("{} {}", style("warning:").for_stderr().yellow().bold(), plain(text));
}

pub fn fail(text: impl Display) {
    eprintln!("{} {}", style("error:").for_stderr().red().bold(), plain(text));
}

pub fn error(error: &anyhow::Error) {
    fail(format!("{error:#}"));
    match error.downcast_ref::<recado_client::Error>() {
        Some(recado_client::Error::Transport(_) | recado_client::Error::Unreadable { .. }) => {
            eprintln!("Check --url or RECADO_URL, and that the server runs. `recado up` starts one.");
        }
        Some(refusal) if refusal.status() == Some(401) => {
            eprintln!("Check the key: `recado tenants` takes the operator's, and the other commands a tenant's.");
        }
        _ => {}
    }
}

/// Customers and models write what is shown here, so none of it may reach the terminal as a control sequence.
pub fn plain(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

pub fn one_line(text: impl Display) -> String {
    plain(text).replace(['\n', '\t'], " ")
}

pub fn usd(amount: Usd) -> String {
    format!("${:.4}", amount.0 as f64 / 1e9)
}

pub fn total(amounts: impl IntoIterator<Item = Usd>) -> Usd {
    Usd(amounts.into_iter().fold(0, |sum, amount| sum.saturating_add(amount.0)))
}

pub fn time(time: Time) -> String {
    serde_json::json!(time).as_str().and_then(|text| text.get(..19)).map(|text| format!("{text}Z")).unwrap_or_default()
}

pub fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let head = head.map(|title| style(title).bold().to_string());
    let rows: Vec<_> = [head].into_iter().chain(rows.into_iter().map(|row| row.map(one_line))).collect();
    let width =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| measure_text_width(cell)).max();
    let widths: Vec<_> = (0..N).filter_map(width).collect();
    for row in &rows {
        let cells = row.iter().zip(&widths).map(|(cell, width)| pad_str(cell, *width, Alignment::Left, None));
        say!("{}", cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}

pub fn show_diff(lines: &[String]) {
    for line in lines {
        let text = style(one_line(line));
        match line.chars().next() {
            Some('-') => say!("    {}", text.red()),
            Some('+') => say!("    {}", text.green()),
            _ => say!("    {}", text.dim()),
        }
    }
}

/// Drawn only on a terminal.
pub fn progress(steps: usize, doing: &'static str) -> ProgressBar {
    // One step of a bar may have a bar of its own.
    static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
    let look = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len} {elapsed}");
    let bar =
        BARS.add(ProgressBar::new(steps as u64)).with_style(look.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let bar = bar.with_message(doing).with_finish(ProgressFinish::AndClear);
    bar.tick();
    bar
}

/// Says what is being done: beside the bar, or as a line where none is drawn.
pub fn tell(bar: &ProgressBar, doing: impl Display) {
    let doing = one_line(doing);
    if bar.message() != doing && bar.is_hidden() {
        eprintln!("{doing}");
    }
    bar.set_message(doing);
}
