//! What Meta charges for messages, and how much of its monthly allowance is left.

use askama::Template;
use recado_api::usage::{FreeMessages, Usage, UsageRow};

use crate::lang::Lang;
use crate::{view, words};

#[derive(Template)]
#[template(path = "channel_usage.html")]
pub struct ChannelUsage<'a> {
    l: Lang,
    totals: &'a UsageRow,
    free: &'a [FreeMessages],
}

impl<'a> ChannelUsage<'a> {
    pub fn of(l: Lang, usage: &'a Usage) -> Self {
        Self { l, totals: &usage.totals, free: &usage.free_messages }
    }

    fn billable(&self) -> u64 {
        self.totals.billable_messages.values().sum()
    }
}
