use recado_config::rollout::includes;

const BINDING: &str = "bnd_01900000-0000-7000-8000-000000000001";

fn included(percent: u8, binding: &str) -> Vec<u32> {
    (0..2000).filter(|serial| includes(percent, binding, &format!("54115555{serial:04}"))).collect()
}

#[test]
fn ten_percent_reaches_8_to_12_percent_of_2000_contacts() {
    let count = included(10, BINDING).len();
    assert!((160..=240).contains(&count), "{count}");
}

#[test]
fn raising_the_percent_moves_nobody_back() {
    let steps = [0, 1, 10, 11, 50, 99, 100].map(|percent| included(percent, BINDING));
    for (before, after) in steps.iter().zip(&steps[1..]) {
        assert!(before.iter().all(|contact| after.binary_search(contact).is_ok()));
    }
    assert_eq!((steps[0].len(), steps[6].len()), (0, 2000));
}

#[test]
fn each_binding_tries_its_version_on_different_contacts() {
    assert_ne!(included(10, BINDING), included(10, "bnd_01900000-0000-7000-8000-000000000002"));
}

#[test]
fn a_contact_keeps_its_bucket_across_releases() {
    // The SHA-256 of "binding/contact" modulo 100, computed with Python's hashlib.
    let bucket = 78;
    assert!(!includes(bucket, BINDING, "541155550100") && includes(bucket + 1, BINDING, "541155550100"));
}
