use proptest::prelude::*;
use recado_channels::whatsapp::contact::{self, key, other_spelling};
use recado_types::conversation::Contact;

#[test]
fn every_spelling_of_a_mobile_has_one_key() {
    let spellings: [(&str, &[&str]); 7] = [
        ("5531985550100", &["+55 31 98555-0100", "553185550100", "+55 (031) 98555-0100", "0055 31 8555 0100"]),
        ("541155550100", &["5491155550100", "+54 11 5555-0100", "+54 011 15 5555-0100", "+54 9 011 5555 0100"]),
        ("543515550100", &["+54 9 351 555-0100", "+54 0351 15 555-0100"]),
        ("542966550100", &["5492966550100", "+54 2966 15 55-0100"]),
        ("525555550100", &["5215555550100", "+52 55 5555 0100", "(+52) 1 55.5555.0100"]),
        ("41795550100", &["+41 (0)79 555 01 00", "0041 079/555 01 00", "\u{202a}+41\u{a0}79\u{2011}5550100\u{202c}"]),
        ("390655550100", &["+39 06 5555 0100", "tel:+39-06-5555-0100"]),
    ];
    for (expected, spellings) in spellings {
        for spelling in spellings {
            assert_eq!(key(spelling).as_deref(), Some(expected), "{spelling}");
        }
    }
}

#[test]
fn a_brazilian_landline_is_never_merged_with_a_mobile() {
    assert_ne!(key("+55 31 3555-0100"), key("+55 31 93555-0100"));
    assert_eq!(other_spelling("553135550100"), None);
    assert_eq!(other_spelling("5531935550100"), None);
}

#[test]
fn a_user_id_is_kept_whole() {
    assert_eq!(key(" US.13491208655302741918 ").as_deref(), Some("US.13491208655302741918"));
    assert_eq!(key("AR.5491155550100").as_deref(), Some("AR.5491155550100"));
    assert_ne!(key("BR.a1"), key("BR.A1"));
}

#[test]
fn what_names_nobody_has_no_key() {
    for text in ["", "+", "ana", "12345", "011 5555-0100", "+54 11 5555 0100 ext 2", "1234567890123456", "US.", "U1.22"]
    {
        assert_eq!(key(text), None, "{text}");
        assert_eq!(contact::typed(text), None, "{text}");
    }
}

#[test]
fn a_typed_number_is_addressed_as_typed_with_a_plus() {
    let phone = |typed| contact::typed(typed).unwrap().phone;
    assert_eq!(phone("+54 9 11 5555-0100").as_deref(), Some("+5491155550100"));
    assert_eq!(phone("0055 31 8555-0100").as_deref(), Some("+553185550100"));
    assert_eq!(phone("54 011 15 5555 0100").as_deref(), Some("+5491155550100"));
    assert_eq!(contact::typed("BR.77"), Some(Contact { user_id: Some("BR.77".into()), ..Contact::UNKNOWN }));
}

#[test]
fn the_other_spelling_goes_both_ways() {
    let pairs =
        [("5491155550100", "541155550100"), ("+5215555550100", "+525555550100"), ("5531985550100", "553185550100")];
    for (long, short) in pairs {
        assert_eq!(other_spelling(long).as_deref(), Some(short));
        assert_eq!(other_spelling(short).as_deref(), Some(long));
    }
    assert_eq!(other_spelling("16505551234"), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn respelling_a_number_never_changes_its_key(phone in "(54|549|52|521|55|55[1-9]{2}9)[1-8][0-9]{7,9}") {
        let typed = contact::typed(&phone).unwrap();
        prop_assert_eq!(contact::keys(&typed), [key(&phone).unwrap()]);
        if let Some(other) = other_spelling(&phone) {
            prop_assert_ne!(&other, &phone);
            prop_assert_eq!(key(&other), key(&phone));
        }
    }
}
