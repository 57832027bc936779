//! What happened then, beside what the candidate did.

use console::style;
use recado_api::Usd;
use recado_api::runs::{Run, ToolCall};
use recado_api::threads::Thread;
use recado_types::Named;
use recado_types::conversation::MutedReason;
use serde::Serialize;
use serde_json::Value;

use crate::history::Past;
use crate::{built_in, json, output, rehearsal};

/// One version's part in a turn.
#[derive(Default, Serialize)]
pub struct Side {
    tool_calls: Vec<Call>,
    /// As the model wrote it, so that a channel's markup and splitting are no difference.
    reply: Option<String>,
    blocked: Vec<String>,
    muted_reason: Option<MutedReason>,
    error: Option<String>,
    cost_usd: Usd,
}

#[derive(Serialize)]
struct Call {
    tool: String,
    arguments: Value,
    /// It waits for staff's approval.
    held: bool,
    /// The arguments that are compared.
    #[serde(skip)]
    gist: Value,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Aspect {
    ToolCalls,
    Reply,
    Blocks,
    Handoff,
    Failure,
}

#[derive(Serialize)]
struct Turn {
    customer: String,
    changed: Vec<Aspect>,
    before: Side,
    after: Side,
}

#[derive(Serialize)]
struct Stop {
    /// Counted from 1.
    turn: usize,
    reason: String,
}

#[derive(Serialize)]
pub struct Replayed {
    tenant: Option<String>,
    thread_id: String,
    pub replay_thread_id: Option<String>,
    /// Messages from staff or the business, which the candidate did not see.
    messages_left_out: usize,
    /// Those after staff answered a question or decided an approval.
    turns_left_out: usize,
    turns: Vec<Turn>,
    stopped: Option<Stop>,
}

#[derive(Serialize)]
pub struct Summary {
    conversations: usize,
    stopped: usize,
    turns: usize,
    changed_tool_calls: usize,
    changed_replies: usize,
    changed_blocks: usize,
    changed_handoffs: usize,
    changed_failures: usize,
    cost_before_usd: Usd,
    cost_after_usd: Usd,
}

impl Call {
    fn of(call: &ToolCall) -> Self {
        let (held, gist) = (rehearsal::is_held(call), built_in::gist(call));
        Self { tool: call.tool.clone(), arguments: call.arguments.clone(), held, gist }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.tool == other.tool && self.held == other.held && json::same(&self.gist, &other.gist)
    }

    fn line(&self) -> String {
        format!("call {} {}{}", self.tool, self.arguments, if self.held { ", held for approval" } else { "" })
    }
}

impl Side {
    pub fn of(run: Option<&Run>, muted_reason: Option<MutedReason>) -> Self {
        let Some(run) = run else { return Self { muted_reason, ..Self::default() } };
        let unrecorded = rehearsal::unrecorded(run);
        let calls = rehearsal::calls_made(run).chain(built_in::deeds(run)).chain(unrecorded);
        let blocked = rehearsal::blocked(run);
        let last_words = run.model_calls.last().map(|call| call.text.trim());
        let last_words = last_words.map(|words| built_in::question(run, words).unwrap_or_else(|| words.to_owned()));
        let was_sent = |text: &String| !text.is_empty() && run.error.is_none();
        Self {
            tool_calls: calls.map(Call::of).collect(),
            reply: last_words.filter(was_sent),
            blocked,
            muted_reason,
            error: run.error.clone().filter(|_| unrecorded.is_none()),
            cost_usd: run.cost_usd.unwrap_or_default(),
        }
    }

    /// In any order: parallel reads have none.
    fn calls_like(&self, other: &Self) -> bool {
        let alike = |side: &Self, call: &Call| side.tool_calls.iter().filter(|own| own.is_like(call)).count();
        self.tool_calls.iter().chain(&other.tool_calls).all(|call| alike(self, call) == alike(other, call))
    }

    fn lines(&self, changed: &[Aspect]) -> Vec<String> {
        let lines = changed.iter().flat_map(|aspect| -> Vec<String> {
            match aspect {
                Aspect::ToolCalls => self.tool_calls.iter().map(Call::line).collect(),
                Aspect::Reply => self.reply.iter().map(|reply| format!("reply: {reply}")).collect(),
                Aspect::Blocks => self.blocked.iter().map(|draft| format!("blocked: {draft}")).collect(),
                Aspect::Handoff => {
                    self.muted_reason.iter().map(|reason| format!("muted as {}", reason.name())).collect()
                }
                Aspect::Failure => self.error.iter().map(|error| format!("failed: {error}")).collect(),
            }
        });
        lines.collect()
    }
}

impl Replayed {
    pub fn new(tenant: Option<String>, thread: &Thread, past: &Past) -> Self {
        let (thread_id, messages_left_out, turns_left_out) =
            (thread.id.clone(), past.unplayable, past.turns_after_staff);
        Self {
            tenant,
            thread_id,
            replay_thread_id: None,
            messages_left_out,
            turns_left_out,
            turns: Vec::new(),
            stopped: None,
        }
    }

    pub fn add(&mut self, customer: &str, before: Side, after: Side) {
        let aspects = [
            (Aspect::ToolCalls, !before.calls_like(&after)),
            (Aspect::Blocks, before.blocked.len() != after.blocked.len()),
            (Aspect::Reply, before.reply != after.reply),
            (Aspect::Failure, before.error.is_some() != after.error.is_some()),
            (Aspect::Handoff, before.muted_reason != after.muted_reason),
        ];
        let changed = aspects.into_iter().filter_map(|(aspect, differs)| differs.then_some(aspect)).collect();
        self.turns.push(Turn { customer: customer.to_owned(), changed, before, after });
    }

    pub fn stopped(self, at: usize, reason: String) -> Self {
        Self { stopped: Some(Stop { turn: at + 1, reason }), ..self }
    }

    pub fn show(&self) {
        if self.stopped.is_none() && self.turns_left_out == 0 && self.turns.iter().all(|turn| turn.changed.is_empty()) {
            return;
        }
        let kept = self.replay_thread_id.as_ref().map(|id| format!(", replayed as {id}")).unwrap_or_default();
        let tenant = self.tenant.as_ref().map(|name| format!(" of {}", output::one_line(name))).unwrap_or_default();
        say!("\n{}{tenant}{kept}", style(&self.thread_id).bold());
        if self.messages_left_out > 0 {
            say!("  The candidate did not see {} from the business.", output::count(self.messages_left_out, "message"));
        }
        if self.turns_left_out > 0 {
            say!("  Left out: {} after staff answered or decided.", output::count(self.turns_left_out, "turn"));
        }
        for (at, turn) in self.turns.iter().enumerate().filter(|(_, turn)| !turn.changed.is_empty()) {
            say!("  {}. {}", at + 1, output::one_line(&turn.customer));
            for (sign, side) in [('-', &turn.before), ('+', &turn.after)] {
                output::show_diff(
                    &side.lines(&turn.changed).iter().map(|line| format!("{sign} {line}")).collect::<Vec<_>>(),
                );
            }
        }
        if let Some(Stop { turn, reason }) = &self.stopped {
            say!("  {} at turn {turn}: {}", style("Stopped").yellow(), output::one_line(reason));
        }
    }
}

impl Summary {
    pub fn of(replays: &[Replayed]) -> Self {
        let turns = || replays.iter().flat_map(|replayed| &replayed.turns);
        let changed = |aspect| turns().filter(|turn| turn.changed.contains(&aspect)).count();
        Self {
            conversations: replays.len(),
            stopped: replays.iter().filter(|replayed| replayed.stopped.is_some()).count(),
            turns: turns().count(),
            changed_tool_calls: changed(Aspect::ToolCalls),
            changed_replies: changed(Aspect::Reply),
            changed_blocks: changed(Aspect::Blocks),
            changed_handoffs: changed(Aspect::Handoff),
            changed_failures: changed(Aspect::Failure),
            cost_before_usd: output::total(turns().map(|turn| turn.before.cost_usd)),
            cost_after_usd: output::total(turns().map(|turn| turn.after.cost_usd)),
        }
    }

    /// A model seldom words a reply the same way twice, so that alone does not count.
    pub fn behaviour_changed(&self) -> bool {
        self.stopped + self.changed_tool_calls + self.changed_blocks + self.changed_handoffs + self.changed_failures > 0
    }

    pub fn show(&self) {
        for (what, changed) in [
            ("Tool calls", self.changed_tool_calls),
            ("Replies", self.changed_replies),
            ("Blocks", self.changed_blocks),
            ("Handoffs", self.changed_handoffs),
            ("Failures", self.changed_failures),
        ] {
            say!("  {what:<11} changed in {changed} of {}", output::count(self.turns, "turn"));
        }
        say!("  {:<11} {} of {}", "Stopped", self.stopped, output::count(self.conversations, "conversation"));
        say!("  {:<11} {} then, {} now", "Cost", output::usd(self.cost_before_usd), output::usd(self.cost_after_usd));
    }
}
