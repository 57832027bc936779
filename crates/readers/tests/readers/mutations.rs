//! Damaged input is read or refused, and never panics. `RECADO_READERS_ROUNDS` asks for a longer run.

use fastrand::Rng;
use recado_readers::read_file;

use crate::{build, fixtures};

fn rounds() -> impl Iterator<Item = Rng> {
    (0..std::env::var("RECADO_READERS_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap())).map(Rng::with_seed)
}

/// Pieces, which are given with `~` between them, in a random order.
fn soup(random: &mut Rng, pieces: &str, most: usize) -> String {
    let pieces: Vec<&str> = pieces.split('~').collect();
    (0..random.usize(..most)).map(|_| *random.choice(&pieces).unwrap()).collect()
}

/// Whatever is read has tables whose rows are as wide as their header.
fn check(name: &str, bytes: &[u8]) {
    let Ok(reading) = read_file(name, bytes) else { return };
    let width = |line: &str| line.replace("\\|", "").matches('|').count();
    for block in reading.text.split("\n\n").filter(|block| block.contains("\n|---|") && !name.ends_with(".md")) {
        assert!(block.lines().all(|line| width(line) == width(block.lines().next().unwrap())), "{block}");
    }
}

#[test]
fn changed_bytes() {
    let names =
        ["prices.xls", "prices.xlsx", "menus/row-by-row.pdf", "menus/owner-password.pdf", "menus/dot-leaders.pdf"];
    let files = names.map(|name| (name, std::fs::read(fixtures().join(name)).unwrap()));
    for mut random in rounds() {
        let (name, mut bytes) = random.choice(&files).unwrap().clone();
        for _ in 0..random.usize(1..12) {
            let (at, any) = (random.usize(..bytes.len()), random.u8(..));
            bytes[at] = random.choice([0, 255, b'9', any]).unwrap();
        }
        check(name, &bytes);
    }
}

#[test]
fn shuffled_text_and_markup() {
    let text = ",~,~,~;~\n~\n~\n\n~\"~Item~Price~Tea~ñ~2.50~12~€~|~\t~---~**~![~](~)~# ~....~sep=";
    let html = "<table>~</table>~<tr>~<td>~<td>~<th colspan=2>~<td rowspan=3>~<div>~</div>~<b>~</b>~<li>~<ol>~<h2>~<pre>~\
                <sup>50</sup>~<sup>~<dd>~<span class=price>~<template>~<svg>~<select>~Tea~2.50~12~€~.~ñ";
    for mut random in rounds() {
        check("a.csv", soup(&mut random, text, 120).as_bytes());
        check("a.md", soup(&mut random, text, 60).as_bytes());
        check("a.html", soup(&mut random, html, 80).as_bytes());
    }
}

#[test]
fn shuffled_office_parts() {
    let code =
        "0~#~?~,~.~%~/~E+~;~\"~\\~_~*~@~[~]~[h]~[$€-407]~[>5]~yyyy~mm~d~h~ss~.000~AM/PM~General~ñ~ ~9999999999~b2~e";
    let values = ["0", "-1", "0.5", "1e13", "1e300", "-1e-300", "NaN", "2958465.9", "60", "99999.99999"];
    let cell = "<tc><p><r><t>Tea</t></r></p></tc>~<tc><vMerge/></tc>~<tc><gridSpan val='3'/><p><r><t>2</t></r></p></tc>~\
                </tr><tr>~<gridBefore val='2'/>~<tbl><tr><tc><tc/></tc></tr></tbl>~<p><numId val='1'/><ilvl val='99'/></p>";
    for mut random in rounds() {
        let mut sheet = String::new();
        for _ in 0..20 {
            let mut place =
                || format!("{}{}", random.char('A'..='F'), random.choice([1, 2, 3, 4, 6, u32::MAX]).unwrap());
            let (at, from, to) = (place(), place(), place());
            sheet +=
                &format!("<c r='{at}'><v>{}</v></c><mergeCell ref='{from}:{to}'/>", random.choice(values).unwrap());
        }
        check("a.xlsx", &build::xlsx(&sheet, &soup(&mut random, code, 10)));
        check("a.docx", &build::docx(&format!("<tbl><tr>{}</tr></tbl>", soup(&mut random, cell, 30))));
    }
}

#[test]
fn shuffled_drawing() {
    let drawing = "(Tea) Tj ~(and cake) Tj ~(2.50) Tj ~(12) Tj ~($) Tj ~(....) Tj ~(- ) Tj ~90 0 Td ~90 0 Td ~-180 -12 Td ~\
                   -90 -12 Td ~0 -12 Td ~0 -5 Td ~0 24 Td ~/F 6 Tf ~/F 10 Tf ~/F 16 Tf ~3 Ts ~0 Ts ~q ~Q ~EMC ~\
                   /S <</ActualText (x)>> BDC ~/S <</ActualText ()>> BDC ~1 0 0 1 200 600 Tm ";
    let extreme = "~~~0 Tz ~/F 0 Tf ~/F 99999999999999999999.0 Tf ~0 0 0 0 0 0 cm ~-1 0 0 1 500 0 cm ~/F 0.000001 Tf ";
    for mut random in rounds() {
        let [first, second] = [(); 2].map(|()| soup(&mut random, drawing, 150));
        let page = format!("BT /F 10 Tf 200 700 Td {first}{}{second}", soup(&mut random, extreme, 2));
        check("a.pdf", &build::pdf(&[page.as_bytes()]));
    }
}
