//! Prints recall and false alarms for labelled JSONL files: `evaluate [--errors] FILE...`

#[path = "../tests/guardrails/labelled.rs"]
mod labelled;

use std::process::ExitCode;

fn main() -> ExitCode {
    let (flags, files): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    if files.is_empty() || flags.iter().any(|flag| flag != "--errors") {
        eprintln!("usage: evaluate [--errors] FILE.jsonl...");
        return ExitCode::from(2);
    }
    for file in files {
        let text = std::fs::read_to_string(&file).map_err(|error| error.to_string());
        let report = match text.and_then(|text| labelled::measure(&text)) {
            Ok(report) => report,
            Err(error) => {
                eprintln!("{file}: {error}");
                return ExitCode::FAILURE;
            }
        };
        println!("{file}");
        for (figure, (count, total)) in &report.figures {
            println!("  {figure:<42} {count:>4} of {total:<4} {:>5.1}%", 100.0 * *count as f64 / *total as f64);
        }
        if !flags.is_empty() {
            report.errors.iter().for_each(|error| println!("  {error}"));
        }
    }
    ExitCode::SUCCESS
}
