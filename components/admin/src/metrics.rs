//! A reading in Prometheus's text format. Every name and label is a constant, so nothing needs escaping.

use std::fmt::Display;

use recado_api::Usd;
use recado_api::service::GetMetrics;
use recado_store_client::metrics::{self, Counters, Queue, Reading};
use recado_web::{RawCall, Response, Result, respond};

pub async fn serve(_: RawCall<GetMetrics>) -> Result<Response> {
    let (reading, mut page) = (metrics::take_reading().await?, Page::default());
    gauges(&mut page, &reading);
    counters(&mut page, &reading.counters);
    Ok(respond(200, "text/plain; version=0.0.4; charset=utf-8", page.text))
}

fn gauges(page: &mut Page, reading: &Reading) {
    page.family("build_info", "gauge", "The running release.").by("version", [(env!("CARGO_PKG_VERSION"), 1)]);
    let queues = [("turns", &reading.turns), ("sends", &reading.sends), ("event_deliveries", &reading.deliveries)];
    page.family("backlog", "gauge", "Work that is due and has not been taken up.")
        .by("queue", queues.map(|(name, Queue { length, .. })| (name, length)));
    page.family("backlog_age_seconds", "gauge", "How long the oldest of that work has been due.")
        .by("queue", queues.map(|(name, queue)| (name, seconds(queue.oldest_ms))));
    page.family("in_flight", "gauge", "Work that is under way.")
        .by("queue", [("turns", reading.turns_in_flight), ("sends", reading.sends_in_flight)]);
    page.family("threads_needing_attention", "gauge", "Threads that wait for a person.")
        .sample("", reading.threads_needing_attention);
    let tick_age = reading.ms_since_tick.map_or("+Inf".to_owned(), |ms| seconds(ms).to_string());
    page.family("tick_age_seconds", "gauge", "Time since a tick was noted, which happens once a minute.")
        .sample("", tick_age);
}

fn counters(page: &mut Page, counters: &Counters) {
    page.family("turn_duration_seconds", "histogram", "Time from when a turn came due until it ended.");
    for (bound, turns) in &counters.turns_within {
        page.sample(&format!("_bucket{{le=\"{}\"}}", seconds((*bound).into())), turns);
    }
    page.sample("_bucket{le=\"+Inf\"}", counters.turns);
    page.sample("_sum", seconds(counters.turn_ms));
    page.sample("_count", counters.turns);

    page.family("conversations_total", "counter", "Conversations begun.").sample("", counters.conversations);
    page.family("replies_total", "counter", "Turns that ended with a reply.").sample("", counters.replies);
    page.family("handoffs_total", "counter", "Threads handed to a person.").sample("", counters.handoffs);
    let errors = [
        ("run.failed", counters.failed_runs),
        ("tool.failed", counters.failed_tools),
        ("message.failed", counters.failed_sends),
        ("reply.blocked", counters.blocked_replies),
    ];
    page.family("errors_total", "counter", "Failures, by the type of event that describes each.").by("type", errors);
    let tokens = [
        ("input", counters.input_tokens),
        ("cached_input", counters.cached_input_tokens),
        ("output", counters.output_tokens),
    ];
    page.family("tokens_total", "counter", "Tokens that models read and wrote.").by("kind", tokens);
    page.family("cost_usd_total", "counter", "What models cost, in US dollars.").sample("", Usd(counters.cost));
}

fn seconds(ms: u64) -> f64 {
    ms as f64 / 1000.0
}

#[derive(Default)]
struct Page {
    text: String,
    family: &'static str,
}

impl Page {
    fn family(&mut self, name: &'static str, kind: &str, help: &str) -> &mut Self {
        self.text += &format!("# HELP recado_{name} {help}\n# TYPE recado_{name} {kind}\n");
        self.family = name;
        self
    }

    fn sample(&mut self, suffix: &str, value: impl Display) {
        self.text += &format!("recado_{}{suffix} {value}\n", self.family);
    }

    fn by(&mut self, label: &str, samples: impl IntoIterator<Item = (&'static str, impl Display)>) {
        for (name, value) in samples {
            self.sample(&format!("{{{label}=\"{name}\"}}"), value);
        }
    }
}
