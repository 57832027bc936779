//! How a turn begins or resumes, and what it settles without a model.

use recado_channels::Kind;
use recado_config::params::{Notice, Params};
use recado_config::version::{GuardrailsConfig, Routing};
use recado_conversation::history::{self, messages_of};
use recado_conversation::timers::CLOCK_SKEW;
use recado_conversation::{MOST_TRIES, burst};
use recado_models::Image;
use recado_tools::Declaration;
use recado_types::common::Timestamp;
use recado_types::conversation::{Entry, EntryKind, MutedReason, Source};
use recado_types::history::Message;
use recado_types::plan::{ModelChoice, TurnPlan};
use recado_types::run::{Progress, Trace, TurnInput};

use crate::asking::model_of;
use crate::{Awaiting, Step, Tool, Turn, Unsaved, prompt};

const REPLIES_PER_CONVERSATION: u32 = 20;
const REPLIES_WHEN_PLATFORM_MANAGED: u32 = 30;
const MOST_IMAGES: usize = 4;
/// Of the unread messages together. The transcript keeps them whole.
const MOST_UNREAD_BYTES: usize = 96 << 10;

/// The channel's ids for the pictures and PDFs that the turn would show its model.
pub fn wanted_images<'a>(input: &'a TurnInput, plan: &TurnPlan) -> Vec<&'a str> {
    let given_up =
        input.crashes >= MOST_TRIES || input.progress.as_ref().is_some_and(|progress| progress.without_images);
    let taken = input.progress.iter().flat_map(|progress| &progress.messages).filter_map(|message| match message {
        Message::Customer(customer) => customer.image_id.as_deref(),
        _ => None,
    });
    let unread = questions(input).filter_map(history::shown_file);
    let wanted: Vec<_> = taken.chain(unread).take(MOST_IMAGES).collect();
    let sees = |choice: &ModelChoice| model_of(choice).is_ok_and(|model| model.takes_images());
    if wanted.is_empty() || given_up || !(sees(&plan.model) || plan.fallback.as_ref().is_some_and(sees)) {
        Vec::new()
    } else {
        wanted
    }
}

/// The customer's unread messages that nobody has answered.
pub(crate) fn questions(input: &TurnInput) -> impl Iterator<Item = &Entry> {
    input.unread.iter().filter(|entry| entry.source == Source::Customer && entry.seq > input.answered_seq)
}

impl Turn {
    /// `images` are those of [`wanted_images`] that could be fetched.
    pub fn open(mut input: TurnInput, plan: TurnPlan, images: Vec<Image>, deadline: Option<Timestamp>) -> Self {
        clip_unread(&mut input.unread);
        let assignment = &plan.assignment;
        let params = Params::read(&assignment.params);
        Self {
            hours: params.opening_hours(),
            params,
            guardrails: GuardrailsConfig::read(&assignment.guardrails_config),
            routing: Routing::read(&plan.routing),
            memory: serde_json::from_str(&input.knowledge.memory).unwrap_or_default(),
            progress: input.progress.take().unwrap_or_else(|| blank_progress(input.route.clone())),
            tools: Vec::new(),
            withheld: Default::default(),
            images,
            deadline,
            unsaved: Unsaved::default(),
            awaiting: Awaiting::Start,
            has_acted: false,
            under_way: None,
            channel: Kind::named(&input.channel),
            input,
            plan,
        }
    }

    pub(crate) fn start(&mut self, now: Timestamp) -> Option<Step> {
        if self.input.crashes >= MOST_TRIES {
            return Some(self.fail("crashed", "the turn was cut off three times"));
        }
        for planned in std::mem::take(&mut self.plan.tools) {
            match Declaration::read(&planned.declaration) {
                Ok(declaration) => self.tools.push(Tool { planned, declaration }),
                Err(cause) => self.warn(format!("Tool {} was left out: {cause}", planned.slug)),
            }
        }
        self.withheld = self.tools_to_withhold();
        self.take_over_writes();
        self.open_knowledge();
        if !self.progress.messages.is_empty() {
            self.resume(now);
            return self.urgency_of_burst().map(|category| self.stop_for_urgency(category));
        }
        self.choose_route();
        self.progress.trace.context = self.context_note(now);
        if let Some(category) = self.urgency_of_burst() {
            return Some(self.stop_for_urgency(category));
        }
        if self.input.replies >= self.reply_cap() {
            return Some(self.stop_at_limit("conversation_cap", MutedReason::ConversationCap));
        }
        self.judge("conversation_cap", None, None);
        if self.input.unread.iter().any(|entry| entry.kind.is_news() && entry.seq > self.input.answered_seq) {
            // Only the model can pass it on.
            return None;
        }
        if questions(&self.input).next().is_none() && self.input.resumed_seq.is_none() {
            // The customer took the message back.
            return Some(self.reply_with(Vec::new()));
        }
        if questions(&self.input).next().is_some()
            && questions(&self.input).all(|entry| entry.consent.is_some_and(|consent| consent.is_all))
        {
            self.note_taps_and_consent();
            return Some(self.reply_with(self.with_enclosures(Vec::new())));
        }
        if let Some(notice) = self.nothing_readable() {
            return Some(self.reply_with(vec![self.notice(notice)]));
        }
        let menu = self.menu()?;
        self.note_taps_and_consent();
        Some(self.reply_with(self.with_enclosures(vec![menu])))
    }

    fn resume(&mut self, now: Timestamp) {
        self.progress.trace.error = None;
        self.take_back_question();
        // The clock was ahead when it began.
        self.progress.outage.take_if(|outage| outage.since > now + CLOCK_SKEW);
        if self.progress.shortened {
            history::halve(&mut self.input.history);
        }
        let trace = &self.progress.trace;
        if trace.verdicts.last().is_some_and(|verdict| verdict.check == "output_safety" && verdict.passed) {
            let draft = trace.model_calls.last().map(|call| call.text.clone());
            self.judge("freshness", Some("the thread moved on before the reply was queued".into()), draft);
        }
    }

    fn urgency_of_burst(&self) -> Option<&'static str> {
        let unread = questions(&self.input).filter(|entry| Some(entry.seq) > self.input.resumed_seq);
        burst::urgency(&self.progress.messages, unread, &self.guardrails.urgency_phrases)
    }

    fn reply_cap(&self) -> u32 {
        let platform_managed = self.plan.model.provider.as_ref().is_ok_and(|provider| provider.platform_managed);
        let default = if platform_managed { REPLIES_WHEN_PLATFORM_MANAGED } else { REPLIES_PER_CONVERSATION };
        self.params.cap_conversacion.or(self.guardrails.cap_conversacion).unwrap_or(default)
    }

    /// The request to type, when a model would have nothing to go on.
    fn nothing_readable(&self) -> Option<Notice> {
        let notices: Option<Vec<_>> = questions(&self.input)
            .map(|entry| match entry.kind {
                EntryKind::VoiceUntranscribed => Some(Notice::VoiceNote),
                EntryKind::Unreadable => Some(Notice::Unreadable),
                EntryKind::Image if entry.text == "[image]" && !self.can_see(entry) => Some(Notice::Unreadable),
                _ => None,
            })
            .collect();
        notices?.pop()
    }

    fn can_see(&self, entry: &Entry) -> bool {
        let image = self.images.iter().find(|image| Some(&image.id) == entry.media_id.as_ref());
        image.zip(self.model().ok()).is_some_and(|(image, model)| model.can_see(image))
    }

    /// Appends what was said since the turn last looked. Every call has its result by now.
    pub(crate) fn take_in_unread(&mut self) {
        self.choose_route();
        let unperceived = questions(&self.input).any(|entry| match entry.kind {
            _ if history::shown_file(entry).is_some() => !self.can_see(entry),
            kind => matches!(kind, EntryKind::VoiceUntranscribed | EntryKind::Unreadable),
        });
        self.note_taps_and_consent();
        self.append_unread(unperceived);
    }

    pub(crate) fn append_unread(&mut self, unperceived: bool) {
        let (input, messages) = (&mut self.input, &mut self.progress.messages);
        let mut resumed_seq = input.resumed_seq.filter(|_| messages.is_empty());
        let resumption =
            Message::Note(prompt::resumption(resumed_seq.is_some_and(|seq| input.answered_seq < seq)).into());
        for entry in std::mem::take(&mut input.unread) {
            if resumed_seq.take_if(|seq| entry.seq > *seq).is_some() {
                messages.push(resumption.clone());
            }
            messages.extend(messages_of(&entry));
        }
        messages.extend(resumed_seq.map(|_| resumption));
        messages.extend(unperceived.then(|| Message::Note(prompt::UNPERCEIVED.into())));
        self.progress.through_seq = input.last_seq;
    }
}

/// Cuts the middle out of the longest, until they fit.
fn clip_unread(unread: &mut [Entry]) {
    let mut by_length: Vec<_> = unread.iter_mut().map(|entry| &mut entry.text).collect();
    by_length.sort_by_key(|text| text.len());
    let (mut left, count) = (MOST_UNREAD_BYTES, by_length.len());
    for (place, text) in by_length.into_iter().enumerate() {
        let share = left / (count - place);
        left -= text.len().min(share);
        if text.len() > share {
            let middle = text.floor_char_boundary(share / 2)..text.ceil_char_boundary(text.len() - share / 2);
            text.replace_range(middle, " [too long: the middle is left out] ");
        }
    }
}

fn blank_progress(route: Option<String>) -> Progress {
    Progress {
        through_seq: 0,
        cause: None,
        messages: Vec::new(),
        calls_made: 0,
        announced: Vec::new(),
        enclosures: None,
        tapped: None,
        outage: None,
        holding_sent: false,
        milestone: None,
        corrected: false,
        shortened: false,
        without_images: false,
        without_vendor_state: false,
        remedies: None,
        on_fallback: false,
        trace: Trace {
            system_prompt: String::new(),
            context: String::new(),
            route,
            model_calls: Vec::new(),
            tool_calls: Vec::new(),
            passages: None,
            verdicts: Vec::new(),
            warnings: Vec::new(),
            error: None,
        },
    }
}
