//! How a turn begins or resumes, and what it settles without a model.

use recado_domain::params::{Notice, Params};
use recado_domain::version::{GuardrailsConfig, Routing};
use recado_guardrails::{phrases, urgency};
use recado_lifecycle::MOST_TRIES;
use recado_lifecycle::history::{self, messages_of};
use recado_models::{Image, Settings};
use recado_tools::Declaration;
use recado_types::common::Timestamp;
use recado_types::conversation::{Entry, EntryKind, MutedReason, Source};
use recado_types::history::Message;
use recado_types::run::{Brief, Progress, Trace};

use crate::{Awaiting, Step, Tool, Turn, Unsaved, prompt};

const REPLIES_PER_CONVERSATION: u32 = 20;
const REPLIES_WHEN_PLATFORM_MANAGED: u32 = 30;
const MOST_IMAGES: usize = 4;

/// The channel's ids for the pictures that the turn would show its model.
pub fn wanted_images(brief: &Brief) -> Vec<&str> {
    let given_up =
        brief.crashes >= MOST_TRIES || brief.progress.as_ref().is_some_and(|progress| progress.without_images);
    let taken = brief.progress.iter().flat_map(|progress| &progress.messages).filter_map(|message| match message {
        Message::Customer(customer) => customer.image_id.as_deref(),
        _ => None,
    });
    let unread =
        questions(brief).filter(|entry| entry.kind == EntryKind::Image).filter_map(|entry| entry.media_id.as_deref());
    let wanted: Vec<_> = taken.chain(unread).take(MOST_IMAGES).collect();
    if wanted.is_empty() || given_up || Settings::read(&brief.plan.model.settings).vision == Some(false) {
        Vec::new()
    } else {
        wanted
    }
}

/// The customer's unread messages that nobody has answered.
pub(crate) fn questions(brief: &Brief) -> impl Iterator<Item = &Entry> {
    brief.unread.iter().filter(|entry| entry.source == Source::Customer && entry.seq > brief.answered_seq)
}

impl Turn {
    /// `images` are those of [`wanted_images`] that could be fetched.
    pub fn open(mut brief: Brief, images: Vec<Image>, deadline: Option<Timestamp>) -> Self {
        let assignment = &brief.plan.assignment;
        Self {
            params: Params::read(&assignment.params),
            guardrails: GuardrailsConfig::read(&assignment.guardrails_config),
            routing: Routing::read(&brief.plan.routing),
            memory: serde_json::from_str(&brief.knowledge.memory).unwrap_or_default(),
            progress: brief.progress.take().unwrap_or_else(|| blank_progress(brief.route.clone())),
            tools: Vec::new(),
            images,
            deadline,
            unsaved: Unsaved::default(),
            awaiting: Awaiting::Start,
            has_acted: false,
            under_way: None,
            brief,
        }
    }

    pub(crate) fn start(&mut self, now: Timestamp) -> Option<Step> {
        if self.brief.crashes >= MOST_TRIES {
            return Some(self.fail("crashed", "the turn was cut off three times"));
        }
        for planned in std::mem::take(&mut self.brief.plan.tools) {
            match Declaration::read(&planned.declaration) {
                Ok(declaration) => self.tools.push(Tool { planned, declaration }),
                Err(cause) => self.warn(format!("Tool {} was left out: {cause}", planned.slug)),
            }
        }
        self.take_over_writes();
        if !self.progress.messages.is_empty() {
            self.resume();
            return self.urgency_of_burst().map(|category| self.stop_for_urgency(category));
        }
        self.choose_route();
        self.progress.trace.context = self.context_note(now);
        if let Some(category) = self.urgency_of_burst() {
            return Some(self.stop_for_urgency(category));
        }
        if self.brief.replies >= self.reply_cap() {
            return Some(self.stop_at_limit("conversation_cap", MutedReason::ConversationCap));
        }
        self.judge("conversation_cap", None, None);
        if questions(&self.brief).next().is_none() && self.brief.resumed_seq.is_none() {
            // The customer took the message back.
            return Some(self.reply_with(Vec::new()));
        }
        if let Some(notice) = self.nothing_readable() {
            return Some(self.reply_with(vec![self.notice(notice)]));
        }
        self.menu().map(|menu| self.reply_with(vec![menu]))
    }

    fn resume(&mut self) {
        self.progress.trace.error = None;
        if self.progress.shortened {
            history::halve(&mut self.brief.history);
        }
        let trace = &self.progress.trace;
        if trace.verdicts.last().is_some_and(|verdict| verdict.check == "output_safety" && verdict.passed) {
            let draft = trace.model_calls.last().map(|call| call.text.clone());
            self.judge("freshness", Some("the thread moved on before the reply was queued".into()), draft);
        }
    }

    /// Each message was screened as it came, but people split one sentence over several.
    fn urgency_of_burst(&self) -> Option<&'static str> {
        let screen = |text: &str| {
            let built_in = urgency::screen(text).map(urgency::Category::name);
            built_in.or_else(|| phrases::contains(text, &self.guardrails.urgency_phrases).then_some("custom"))
        };
        // Staff have seen what came before a note of resumption.
        let since_note = self.progress.messages.rsplit(|message| matches!(message, Message::Note(_))).next();
        let taken = since_note.into_iter().flatten().filter_map(|message| match message {
            Message::Customer(customer) => Some(customer.text.as_str()),
            _ => None,
        });
        let unread = questions(&self.brief)
            .filter(|entry| Some(entry.seq) > self.brief.resumed_seq && entry.kind == EntryKind::Text)
            .map(|entry| entry.text.as_str());
        let mut texts: Vec<_> = taken.chain(unread).collect();
        if texts.len() < 2 {
            return None;
        }
        // One that matches alone and did not mute matches in words that are not the customer's, like an ad's.
        texts.retain(|text| screen(text).is_none());
        screen(&texts.join(" "))
    }

    fn reply_cap(&self) -> u32 {
        let platform_managed = self.brief.plan.model.provider.as_ref().is_ok_and(|provider| provider.platform_managed);
        let default = if platform_managed { REPLIES_WHEN_PLATFORM_MANAGED } else { REPLIES_PER_CONVERSATION };
        self.params.cap_conversacion.or(self.guardrails.cap_conversacion).unwrap_or(default)
    }

    /// The request to type, when a model would have nothing to go on.
    fn nothing_readable(&self) -> Option<Notice> {
        let notices: Option<Vec<_>> = questions(&self.brief)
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
        let unperceived = questions(&self.brief).any(|entry| match entry.kind {
            EntryKind::Image => !self.can_see(entry),
            kind => matches!(kind, EntryKind::VoiceUntranscribed | EntryKind::Unreadable),
        });
        self.append_unread(unperceived);
    }

    pub(crate) fn append_unread(&mut self, unperceived: bool) {
        let (brief, messages) = (&mut self.brief, &mut self.progress.messages);
        let mut resumed_seq = brief.resumed_seq.filter(|_| messages.is_empty());
        let resumption =
            Message::Note(prompt::resumption(resumed_seq.is_some_and(|seq| brief.answered_seq < seq)).into());
        for entry in std::mem::take(&mut brief.unread) {
            if resumed_seq.take_if(|seq| entry.seq > *seq).is_some() {
                messages.push(resumption.clone());
            }
            messages.extend(messages_of(&entry));
        }
        messages.extend(resumed_seq.map(|_| resumption));
        messages.extend(unperceived.then(|| Message::Note(prompt::UNPERCEIVED.into())));
        self.progress.through_seq = brief.last_seq;
    }
}

fn blank_progress(route: Option<String>) -> Progress {
    Progress {
        through_seq: 0,
        cause: None,
        messages: Vec::new(),
        calls_made: 0,
        announced: Vec::new(),
        outage: None,
        holding_sent: false,
        milestone: None,
        corrected: false,
        shortened: false,
        without_images: false,
        without_vendor_state: false,
        on_fallback: false,
        trace: Trace {
            system_prompt: String::new(),
            context: String::new(),
            route,
            model_calls: Vec::new(),
            tool_calls: Vec::new(),
            verdicts: Vec::new(),
            warnings: Vec::new(),
            error: None,
        },
    }
}
