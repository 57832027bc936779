use recado_types::money::{MoneyError, from_usd, to_usd};

#[test]
fn dollars_are_read_exactly_in_every_json_spelling() {
    for (usd, nano) in [
        ("0", Ok(0)),
        ("-0.0", Ok(0)),
        ("0e99999999999", Ok(0)),
        ("1", Ok(1_000_000_000)),
        ("0.07", Ok(70_000_000)),
        ("1e-05", Ok(10_000)),
        ("2.5E+2", Ok(250_000_000_000)),
        ("0.000000001", Ok(1)),
        ("0.30000000000000004", Ok(300_000_000)),
        ("0.7999999999999999", Ok(800_000_000)),
        ("999999999.999999999", Ok(999_999_999_999_999_999)),
        ("-0.01", Err(MoneyError::Negative)),
        ("1000000000.01", Err(MoneyError::TooLarge)),
        ("1e2000000000", Err(MoneyError::TooLarge)),
        ("1e99999999999", Err(MoneyError::TooLarge)),
        ("1e-10", Err(MoneyError::TooSmall)),
        ("1e-99999999999", Err(MoneyError::TooSmall)),
    ] {
        assert_eq!(from_usd(&usd.parse().unwrap()), nano, "{usd}");
    }
}

#[test]
fn amounts_are_written_without_noise() {
    let written = [0, 1, 50_000_000_000, 1_500_000_000, -250_000_000, i64::MIN].map(|nano| to_usd(nano).to_string());
    assert_eq!(written, ["0", "0.000000001", "50", "1.5", "-0.25", "-9223372036.854775808"]);
}

#[test]
fn an_amount_of_any_size_reads_back_as_itself() {
    for power in 0..15 {
        for nano in (1..1000).map(|digits| digits * 10_i64.pow(power)).flat_map(|round| [round - 1, round]) {
            assert_eq!(from_usd(&to_usd(nano)), Ok(nano));
        }
    }
}
