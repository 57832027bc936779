//! An Instagram account's messages, which have Messenger's formats.

use recado_types::plan::ChannelAccess;

use crate::Rules;
use crate::messenger::{ACCESS_TOKEN, APP_SECRET, Platform, SHARED_RULES, VERIFY_TOKEN};
use crate::settings::{Form, optional, required};
use crate::text::Limit;

const MOST_BYTES: usize = 1000;

pub static RULES: Rules = Rules {
    // So many units fit, whatever they are.
    longest_text: MOST_BYTES / 3,
    settings: &[
        required("account_id", Form::ExternalId),
        ACCESS_TOKEN,
        APP_SECRET,
        VERIFY_TOKEN,
        optional("api_base_url", Form::ApiUrl("https://graph.instagram.com/v25.0")),
    ],
    ..SHARED_RULES
};

pub struct Instagram;

impl Platform for Instagram {
    const OBJECT: &'static str = "instagram";
    const LIMIT: Limit = Limit::Bytes(MOST_BYTES);

    fn sender(access: &ChannelAccess) -> &str {
        &access.external_id
    }
}
