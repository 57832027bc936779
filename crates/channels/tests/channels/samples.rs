//! Webhook bodies published by Meta and by pywa, which are kept outside the repository.

use recado_channels::whatsapp::{contact, webhook};
use recado_types::conversation::{EntryKind, Source};
use recado_types::incoming::{ArrivalKind, ContactChange, Reported, Update};

const UNREADABLE: &str = "Unreadable [a message that could not be read]";

/// Each file's updates, as `describe` writes them.
const EXPECTED: &[(&str, &str)] = &[
    ("meta-button_message", "Text Unsubscribe"),
    ("meta-contact_sharing_message", "Text [contact: Lucía Gómez, +1 (983) 555-2319]"),
    ("meta-image_message", "Image [image] Taj Mahal"),
    ("meta-interactive_button_reply_message", "Text Cancel"),
    ("meta-interactive_list_reply_message", "Text Priority Mail Express: Next Day to 2 Days"),
    (
        "meta-location_message",
        "Text [location: Philz Coffee, 101 Forest Ave, Palo Alto, CA 94301, 37.44221496582, -122.1…",
    ),
    ("meta-order_message", "Text [order]\n2 × di9ozbzfi4 at 30 USD\n1 × nqryix03ez at 25 USD"),
    ("meta-reaction_message", "Silent [reaction: 👍]"),
    ("meta-system_message", "changed 16505551234 to 12195555358; Silent [system: User…"),
    ("meta-text_message", "Text Does it come in another color?"),
    ("meta-text_message_from_click_to_whatsapp_ad", "Text [from an ad: Chat with us, Summer…"),
    ("meta-text_message_with_context_product_inquiry", "Text [about product: di9ozbzfi4] Is this still available?"),
    ("meta-unsupported_message", UNREADABLE),
    ("pywa-call_connect-user_initiated", "call"),
    ("pywa-call_permission_update-accept", "Silent [call permission: accept]"),
    ("pywa-call_permission_update-reject", "Silent [call permission: reject]"),
    ("pywa-callback_button-button", "Text title"),
    ("pywa-callback_button-quick_reply", "Text title [button payload: callback_data]"),
    ("pywa-callback_button-quick_reply_without_context", "Text title [button payload: callback_data]"),
    ("pywa-callback_selection-callback", "Text title"),
    ("pywa-callback_selection-description", "Text title: description"),
    ("pywa-deleted_message-revoke", "Revoke [deleted a message]"),
    ("pywa-edited_message-image", "Edit [image] Updated image caption"),
    (
        "pywa-flow_completion-completion",
        "Text [form]\ncomment_text: Comment Text\ndelivery_rating: 4\npurchase_rating…",
    ),
    ("pywa-flow_completion-without_flow_token", "Text [form]\ncomment_text: Comment Text\ndelivery_rating: 4\n…"),
    ("pywa-message-animated_sticker", "Text [sticker]"),
    ("pywa-message-audio", "Voice [forwarded] [voice note, not transcribed]"),
    ("pywa-message-chosen_location", "Text [forwarded] [location: Facebook HQ, 1 Hacker Way…"),
    ("pywa-message-contacts", "Text [contact: Chandler Bing, +1 555-555-5555]\n[contact: Monica…"),
    ("pywa-message-current_location", "Text [forwarded] [location: 12.25089, 43.90539]"),
    ("pywa-message-document", "Text [forwarded] [document: filename.pdf] caption"),
    ("pywa-message-forwarded", "Text [forwarded] forwarded text"),
    ("pywa-message-forwarded_many_times", "Text [forwarded] text forwarded many times"),
    ("pywa-message-image", "Image [image]"),
    ("pywa-message-interactive_message_with_err", UNREADABLE),
    ("pywa-message-media_with_url", "Image [image]"),
    ("pywa-message-order", "Text [order]\n3 × HAMBURGER at 30 ILS\n…"),
    ("pywa-message-reaction", "Silent [reaction: 😮]"),
    ("pywa-message-referral", "Text [from an ad: AD_TITLE, AD_DESCRIPTION, AD_OR_POST_FB_URL] BODY"),
    ("pywa-message-reply", "Text replied text"),
    ("pywa-message-static_sticker", "Text [sticker]"),
    ("pywa-message-text", "Text Body Text"),
    ("pywa-message-unreaction_empty", "Silent [reaction removed]"),
    ("pywa-message-unreaction_no_emoji", "Silent [reaction removed]"),
    ("pywa-message-unsupported", UNREADABLE),
    ("pywa-message-unsupported_with_type", UNREADABLE),
    ("pywa-message-video", "Text [forwarded] [video] caption"),
    ("pywa-message-voice", "Voice [voice note, not transcribed]"),
    ("pywa-message_status-delivered", "Delivered"),
    ("pywa-message_status-failed", "Failed Some(130472) Fail"),
    ("pywa-message_status-played", "Read"),
    ("pywa-message_status-read", "Read"),
    ("pywa-message_status-sent", "Sent"),
    ("pywa-message_status-with_tracker", "Sent"),
    ("pywa-outgoing_message-delete", "echo to 972123456789 Revoke [deleted a message]"),
    ("pywa-outgoing_message-edit", "echo to 972123456789 Edit Text was edited"),
    ("pywa-outgoing_message-text", "echo to 972987654321 Text Test message"),
    ("pywa-system-identity_change", "Silent [system: User identity changed]"),
    ("pywa-system-phone_number_change", "changed 972987654321 to 972912345678; Silent [system: User…"),
    ("pywa-template_category_update-marketing", "template my_message_template he: marketing"),
    ("pywa-template_status_update-approved", "template order_confirmation en_US: approved…"),
    (
        "pywa-template_status_update-rejected",
        "template abandoned_cart en: rejected marketing Your template has parameters…",
    ),
    ("pywa-user_marketing_preferences-resume", "16505551234 stops marketing: false"),
    ("pywa-user_marketing_preferences-signup", "16505551234 stops marketing: false"),
];

/// Prefixes of the files that must yield no update.
const UNUSED: &[&str] = &[
    "meta-group_",
    "pywa-account_update-",
    "pywa-call_connect-business_initiated",
    "pywa-call_status-",
    "pywa-call_terminate-",
    "pywa-message_status-group",
    "pywa-template_components_update-",
    "pywa-template_quality_update-",
];

#[test]
fn every_published_body_gets_the_right_outcome() {
    let Some(folder) = recado_outside_data::folder("whatsapp") else { return };
    let files = folder.read_dir().unwrap();
    let mut checked = 0;
    for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "json"))
    {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let body = std::fs::read_to_string(&path).unwrap().replace("<WHATSAPP_USER_PHONE_NUMBER>", "972987654321");
        let [change] = webhook::parse(body.as_bytes()).unwrap().try_into().unwrap();
        assert_eq!(change.external_id.is_some(), body.contains("\"phone_number_id\""), "{name}");

        let actual = change.updates.iter().map(describe).collect::<Vec<_>>().join("; ");
        let listed = EXPECTED.iter().find(|(file, _)| *file == name).map(|(_, expected)| *expected);
        let expected = listed.or(UNUSED.iter().any(|prefix| name.starts_with(prefix)).then_some("")).expect(name);
        match expected.strip_suffix('…') {
            Some(start) => assert!(actual.starts_with(start), "{name}: {actual}"),
            None => assert_eq!(actual, expected, "{name}"),
        }
        checked += 1;
    }
    assert_eq!(checked, 90);
}

/// A variant's name, without its type or what it holds.
fn variant(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").split('(').next().unwrap().rsplit("::").next().unwrap().into()
}

fn describe(update: &Update) -> String {
    match update {
        Update::Message(message) => {
            assert!(message.written_at.is_some());
            let has_file = matches!(message.kind, ArrivalKind::New(EntryKind::Voice | EntryKind::Image))
                || message.kind == ArrivalKind::New(EntryKind::Text)
                    && ["[video", "[document", "[sticker"].iter().any(|tag| message.text.contains(tag));
            assert_eq!((message.media_id.is_some(), message.attachment.is_some()), (has_file, has_file), "{message:?}");
            let kind = if let ArrivalKind::New(kind) = &message.kind { variant(kind) } else { variant(&message.kind) };
            match message.source {
                Source::Customer => format!("{kind} {}", message.text),
                _ => format!("echo to {} {kind} {}", contact::keys(&message.contact)[0], message.text),
            }
        }
        Update::Status(status) => match &status.reported {
            Reported::Failed(refusal) => format!("Failed {:?} {}", refusal.code, variant(&refusal.remedy)),
            reported => variant(reported),
        },
        Update::ContactChanged(ContactChange { previous, current, .. }) => {
            format!("changed {} to {}", contact::keys(previous)[0], contact::keys(current)[0])
        }
        Update::Call(_) => "call".into(),
        Update::Marketing(wish) => format!("{} stops marketing: {}", contact::keys(&wish.contact)[0], wish.stops),
        Update::Template(change) => {
            let parts = [&change.status, &change.category, &change.reason].into_iter().flatten().cloned();
            format!("template {} {}: {}", change.name, change.language, Vec::from_iter(parts).join(" "))
        }
    }
}
