//! Calling the model, and outlasting its failures.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use recado_config::params::Notice;
use recado_conversation::calendar::SECOND;
use recado_conversation::history;
use recado_models::{Answer, Failure, FailureKind, Finish, Model, Remedy, Request, Settings, ToolSpec};
use recado_types::common::{NanoUsd, Timestamp, Tokens};
use recado_types::history::Message;
use recado_types::plan::ModelChoice;
use recado_types::run::{ModelCall, Outage};

use crate::calls::call_id;
use crate::{Awaiting, ModelJob, Step, Turn, Unanswered, elapsed, millis, prompt, spoken};

const CALLS_PER_TURN: u32 = 10;
const RETRY_SECONDS: u32 = 600;
/// Someone is waiting on the HTTP response.
const CALLER_RETRY_SECONDS: u32 = 8;
const HOLDING_AFTER: Timestamp = 30 * SECOND;
const LONGEST_BACKOFF: Timestamp = 30 * SECOND;
/// With less time than this before the deadline, a model call is left to the next worker.
const USUAL_CALL: Duration = Duration::from_secs(10);
const MOST_CALLS_AT_ONCE: usize = 32;

pub fn model_of(choice: &ModelChoice) -> Result<Model<'_>, String> {
    Ok(Model { provider: choice.provider.as_ref()?, name: &choice.model, settings: Settings::read(&choice.settings) })
}

impl Turn {
    fn choice(&self) -> &ModelChoice {
        let plan = &self.plan;
        plan.fallback.as_ref().filter(|_| self.progress.on_fallback).unwrap_or(&plan.model)
    }

    pub(crate) fn model(&self) -> Result<Model<'_>, String> {
        let mut model = model_of(self.choice())?;
        let names = self.progress.remedies.iter().flatten();
        for remedy in names.filter_map(|name| Remedy::named(name.strip_prefix(self.remedy_prefix())?)) {
            model.settings.remedies = model.settings.remedies.with(remedy);
        }
        Ok(model)
    }

    fn remedy_prefix(&self) -> &'static str {
        if self.progress.on_fallback { "fallback." } else { "" }
    }

    pub(crate) fn take_remedy(&mut self, remedy: Remedy) {
        let name = format!("{}{}", self.remedy_prefix(), remedy.name());
        self.progress.remedies.get_or_insert_default().push(name);
        self.warn(remedy.warning(&self.choice().model));
    }

    fn with_request<T>(&self, use_it: impl FnOnce(&Request) -> T) -> T {
        let offered: Vec<_> = self
            .tools
            .iter()
            .filter(|tool| self.offers(tool) && !self.withheld.contains(&tool.planned.slug))
            .map(|tool| (tool, self.parameters_of(tool)))
            .collect();
        let specs = offered.iter().map(|(tool, parameters)| ToolSpec {
            slug: &tool.planned.slug,
            description: &tool.planned.description,
            parameters,
        });
        let tools: Vec<_> = specs.chain(self.built_ins().map(|built_in| built_in.spec())).collect();
        let context = Message::Note(self.progress.trace.context.clone());
        let turn: Vec<_> = [context].into_iter().chain(self.progress.messages.iter().cloned()).collect();
        use_it(&Request {
            system: &self.progress.trace.system_prompt,
            tools: &tools,
            history: &self.input.history,
            turn: &turn,
            images: if self.progress.without_images { &[] } else { &self.images },
            cache_key: &self.plan.assignment.binding_id,
        })
    }

    fn call_cap(&self) -> u32 {
        self.guardrails.cap_execucion.unwrap_or(CALLS_PER_TURN)
    }

    pub(crate) fn has_calls_left(&self) -> bool {
        self.progress.calls_made + self.input.lost_calls < self.call_cap()
    }

    /// `None` when it changed course and should be asked again.
    pub(crate) fn ask_model(&mut self, now: Timestamp) -> Option<Step> {
        if let Some(step) = self.wait_out_outage(now) {
            return Some(step);
        }
        if !self.has_calls_left() {
            let cause = format!("{} model calls gave no reply", self.call_cap());
            self.judge("execution_cap", Some(cause.clone()), None);
            return Some(self.fail("execution_cap", &cause));
        }
        // A call that is cut off is billed all the same.
        let slowest = self.progress.trace.model_calls.iter().map(|call| call.duration_ms).max().unwrap_or(0);
        if let Some(step) = self.pause_for_deadline(now, USUAL_CALL.max(Duration::from_millis(slowest.into()) * 3 / 2))
        {
            return Some(step);
        }
        let sections = [self.documents_section(), self.assets_section(), self.spoken_section()].concat();
        let system = prompt::system(&self.plan, self.route(), &sections);
        if system != self.progress.trace.system_prompt {
            self.progress.trace.system_prompt = system;
            self.drop_vendor_state();
        }
        let time_left =
            self.deadline.map(|deadline| Duration::from_millis((deadline - now).max(SECOND).unsigned_abs()));
        let holding_in = self.holding_due(now).map(|at| Duration::from_millis((at - now).max(0).unsigned_abs()));
        let holding = holding_in.map(|wait| (wait, self.notice(Notice::Holding)));
        let job = self.model().and_then(|model| {
            let (request, worst_case) =
                self.with_request(|request| (model.request(request), model.worst_case(request)));
            let patience = if self.is_spoken() { spoken::LONGEST_MODEL_CALL } else { Duration::MAX };
            let timeout = time_left.unwrap_or(Duration::MAX).min(model.settings.timeout()).min(patience);
            Ok(ModelJob {
                request: request?,
                timeout,
                worst_case,
                platform_managed: model.provider.platform_managed,
                holding,
            })
        });
        match job {
            Ok(call) => {
                self.awaiting = Awaiting::Model { since: now, worst_case: call.worst_case };
                Some(Step::CallModel { checkpoint: self.checkpoint(), call })
            }
            Err(cause) => {
                self.model_answered(now, now, 0, Err(Unanswered { cause, transient: false, maybe_billed: false }))
            }
        }
    }

    pub(crate) fn model_answered(
        &mut self,
        now: Timestamp,
        since: Timestamp,
        worst_case: NanoUsd,
        response: Result<http::Response<Vec<u8>>, Unanswered>,
    ) -> Option<Step> {
        let maybe_billed = response.as_ref().is_err_and(|unanswered| unanswered.maybe_billed);
        let model = self.model();
        let answer = match (&model, response) {
            (Ok(model), Ok(response)) => self.with_request(|request| model.answer(request, &response, now)),
            (_, Err(Unanswered { cause, transient: true, .. })) => Err(Failure::new(FailureKind::Outage, cause)),
            (_, Err(Unanswered { cause, .. })) => Err(Failure::new(FailureKind::Account, cause)),
            (Err(cause), _) => Err(Failure::new(FailureKind::Account, cause.clone())),
        };
        let warnings = model.as_ref().map(|model| model.warnings(now)).unwrap_or_default();
        let (provider, price) = model.ok().map(|model| (model.provider.name.clone(), model.price())).unzip();
        let tokens = answer
            .as_ref()
            .map_or_else(|failure| failure.tokens, |answer| answer.tokens)
            .filter(|used| *used != Tokens::NONE);
        let name = self.choice().model.clone();
        warnings.into_iter().for_each(|warning| self.warn(warning));
        let cost = match (tokens, &price) {
            (Some(tokens), Some(price)) => price.cost(tokens),
            _ if answer.is_ok() || maybe_billed => {
                self.warn(format!("Model {name} reported no usage, so its worst case was charged."));
                worst_case
            }
            _ => 0,
        };
        if price.is_some_and(|price| !price.known) {
            self.warn(format!(
                "Model {name} has no known price, so a high default was charged. Set the provider's prices."
            ));
        }
        self.unsaved.cost = self.unsaved.cost.saturating_add(cost);
        let tokens = tokens.unwrap_or(Tokens::NONE);
        self.unsaved.tokens = Some(self.unsaved.tokens.unwrap_or(Tokens::NONE).plus(tokens));
        self.progress.trace.model_calls.push(ModelCall {
            provider: provider.unwrap_or_default(),
            model: name,
            started_at: since,
            duration_ms: elapsed(since, now),
            tokens,
            cost,
            text: answer.as_ref().map(|answer| answer.message.text.clone()).unwrap_or_default(),
            error: answer.as_ref().err().map(|failure| failure.message.clone()),
        });
        match answer {
            Ok(answer) => self.take_answer(now, answer),
            Err(failure) => self.take_failure(now, since, failure),
        }
    }

    fn take_answer(&mut self, now: Timestamp, Answer { mut message, finish, .. }: Answer) -> Option<Step> {
        self.progress.calls_made += 1;
        if let Some(outage) = &mut self.progress.outage {
            (outage.rounds, outage.retry_at) = (0, now);
        }
        match finish {
            Finish::Refused => Some(self.fail("refused", "the model refused to answer")),
            Finish::CutOff => self.after_cut_off(message),
            Finish::Done if message.calls.len() > MOST_CALLS_AT_ONCE => {
                self.ask_again("the model made too many calls at once", prompt::TOO_MANY_CALLS)
            }
            Finish::Done if !message.calls.is_empty() => {
                for (call, place) in message.calls.iter_mut().zip(self.progress.trace.tool_calls.len()..) {
                    call.id = call_id(&self.input.run_id, place);
                    let tool = self.tools.iter().find(|tool| tool.planned.slug == call.tool);
                    if let Some(mended) = tool.and_then(|tool| tool.declaration.mend_arguments(&call.arguments)) {
                        call.arguments = mended;
                    }
                }
                self.progress.messages.push(Message::Agent(message));
                None
            }
            Finish::Done => self.review(now, message, None),
        }
    }

    fn take_failure(&mut self, now: Timestamp, since: Timestamp, failure: Failure) -> Option<Step> {
        let model = self.model().ok();
        if let Some(remedy) = model.and_then(|model| self.with_request(|request| model.remedy_for(&failure, request))) {
            self.take_remedy(remedy);
            return None;
        }
        let progress = &mut self.progress;
        match failure.kind {
            FailureKind::BadGeneration => {
                progress.calls_made += 1;
                return self.ask_again(&failure.message, prompt::MALFORMED_CALL);
            }
            FailureKind::ContextOverflow if !progress.shortened => {
                progress.shortened = true;
                history::halve(&mut self.input.history);
                self.drop_vendor_state();
            }
            FailureKind::StateRejected if !progress.without_vendor_state => {
                progress.without_vendor_state = true;
                self.drop_vendor_state();
            }
            FailureKind::Rejected if !progress.without_images && !self.images.is_empty() => {
                progress.without_images = true;
                progress.messages.push(Message::Note(prompt::UNPERCEIVED.into()));
            }
            _ => return self.try_elsewhere_or_later(now, since, &failure),
        }
        None
    }

    fn try_elsewhere_or_later(&mut self, now: Timestamp, since: Timestamp, failure: &Failure) -> Option<Step> {
        let is_outage = failure.kind == FailureKind::Outage;
        if is_outage && self.progress.outage.is_none_or(|outage| outage.retry_at <= now) {
            self.progress.outage = Some(self.next_round(now, since, failure.retry_after));
        }
        let was_on_fallback = std::mem::take(&mut self.progress.on_fallback);
        if !was_on_fallback && self.plan.fallback.is_some() {
            self.progress.on_fallback = true;
            return None;
        }
        match self.progress.outage.filter(|outage| outage.rounds > 0 && (is_outage || outage.retry_at > since)) {
            Some(outage) if outage.retry_at <= outage.since + self.patience() => None,
            Some(_) => Some(self.fail("model_outage", &failure.message)),
            None => Some(self.fail("model_error", &failure.message)),
        }
    }

    fn patience(&self) -> Timestamp {
        let seconds = self.params.model_retry_seconds.unwrap_or(RETRY_SECONDS);
        Timestamp::from(if self.caller_waits() { seconds.min(CALLER_RETRY_SECONDS) } else { seconds }) * SECOND
    }

    fn next_round(&self, now: Timestamp, call_began: Timestamp, retry_after: Option<Duration>) -> Outage {
        let earlier = self.progress.outage;
        let (since, rounds) =
            earlier.filter(|outage| outage.rounds > 0).map_or((call_began, 0), |outage| (outage.since, outage.rounds));
        // Turns that failed together should not all come back together.
        let mut hasher = DefaultHasher::new();
        (&self.input.run_id, rounds).hash(&mut hasher);
        let backoff = (SECOND << rounds.min(5)).min(LONGEST_BACKOFF);
        let backoff = backoff / 2 + (hasher.finish() % backoff.unsigned_abs()) as Timestamp / 2;
        let last_chance = (since + self.patience()).max(now + 1);
        let retry_at = (now + backoff).min(last_chance).max(now + retry_after.map_or(0, millis));
        Outage { since, retry_at, rounds: rounds + 1 }
    }

    /// When the customer is owed a holding notice, should the model keep failing or stay silent from `now` on.
    fn holding_due(&self, now: Timestamp) -> Option<Timestamp> {
        let since = self.progress.outage.filter(|outage| outage.rounds > 0).map_or(now, |outage| outage.since);
        (!self.progress.holding_sent && !self.caller_waits()).then_some(since + HOLDING_AFTER)
    }

    fn wait_out_outage(&mut self, now: Timestamp) -> Option<Step> {
        let outage = self.progress.outage.filter(|outage| outage.rounds > 0 && !self.progress.on_fallback)?;
        if self.holding_due(now).is_some_and(|at| at <= now) {
            self.progress.holding_sent = true;
            self.unsaved.says.push(self.notice(Notice::Holding));
        }
        let until = self.holding_due(now).map_or(outage.retry_at, |at| at.min(outage.retry_at));
        (now < outage.retry_at).then(|| Step::Pause { checkpoint: self.checkpoint(), until })
    }

    /// Vendors sign what came before their reasoning, so it cannot be sent back once that has changed.
    pub(crate) fn drop_vendor_state(&mut self) {
        for message in &mut self.progress.messages {
            if let Message::Agent(agent) = message {
                agent.vendor_state = None;
            }
        }
    }
}
