//! A scenario's results, for the terminal and for CI.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use console::style;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use recado_api::Usd;
use serde::Serialize;

use crate::output;

/// One go at a scenario. It ends at the first turn with a fault.
#[derive(Default)]
pub struct Attempt {
    pub faults: Vec<String>,
    pub cost: Usd,
    pub duration: Duration,
    pub thread_id: Option<String>,
}

#[derive(Serialize)]
pub struct Outcome {
    name: String,
    pub passed: bool,
    passes: usize,
    runs: usize,
    /// Each is listed once, however often it happened.
    failures: Vec<String>,
    pub cost_usd: Usd,
    duration_ms: u64,
    /// Of the conversations that were kept.
    thread_ids: Vec<String>,
}

impl Outcome {
    pub fn of(name: String, attempts: Vec<Attempt>, pass_rate: u8, kept: bool) -> Self {
        let (passes, runs) = (attempts.iter().filter(|attempt| attempt.faults.is_empty()).count(), attempts.len());
        let mut failures: Vec<_> = attempts.iter().flat_map(|attempt| attempt.faults.clone()).collect();
        failures.sort();
        failures.dedup();
        Self {
            name,
            passed: passes * 100 >= runs * usize::from(pass_rate),
            passes,
            runs,
            failures,
            cost_usd: output::total(attempts.iter().map(|attempt| attempt.cost)),
            duration_ms: attempts.iter().map(|attempt| attempt.duration.as_millis() as u64).sum(),
            thread_ids: attempts.into_iter().filter_map(|attempt| attempt.thread_id).filter(|_| kept).collect(),
        }
    }

    pub fn show(&self) {
        let verdict = if self.passed { style("pass").green() } else { style("FAIL").red().bold() };
        let rate = if self.runs > 1 { format!(" ({})", self.rate()) } else { String::new() };
        say!("{verdict}  {}{rate}", output::one_line(&self.name));
        for line in self.failures.iter().chain(&self.thread_ids) {
            say!("      {}", output::one_line(line));
        }
    }

    fn rate(&self) -> String {
        format!("{} of {} runs passed", self.passes, self.runs)
    }
}

pub fn write_junit(path: &Path, outcomes: &[Outcome]) -> Result<()> {
    let cases = outcomes.iter().map(|outcome| {
        let mut status = TestCaseStatus::success();
        if !outcome.passed {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_message(outcome.rate()).set_description(outcome.failures.join("\n"));
        }
        let mut case = TestCase::new(outcome.name.as_str(), status);
        case.set_classname("scenarios").set_time(Duration::from_millis(outcome.duration_ms));
        case
    });
    let (mut report, mut suite) = (Report::new("recado"), TestSuite::new("scenarios"));
    suite.add_test_cases(cases);
    report.add_test_suite(suite);
    let xml = report.to_string()?;
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, xml));
    written.with_context(|| format!("{} cannot be written", path.display()))
}
