use super::*;

#[tokio::test]
async fn a_file_that_cannot_be_read_says_why_and_leaves_the_earlier_text_in_use() {
    let clinic = Clinic::open().await;
    let base = Base::create(&clinic, json!({})).await;
    let list = base
        .add(file(
            "Lista.CSV",
            "\u{feff}Aranceles 2027;\r\n;\r\nTratamiento;Precio\r\nLimpieza;30,50\r\nConsulta;12\r\n",
        ))
        .await;
    assert_says(&list["text"], r"| Tratamiento | Precio |\n|---|---|\n| Limpieza | 30,50 |");

    assert_eq!(base.edit(&list, list.clone()).await["filename"], "Lista.CSV");
    let failed = base.edit(&list, file("lista.xlsx", b"PK\x03\x04 cut short")).await;

    assert_eq!((failed["status"].text(), &failed["in_use"], &failed["text"]), ("failed", &json!(true), &list["text"]));
    assert_says(&failed["error"], "damaged");
    assert_eq!(base.finds("limpieza").await, list["text"]);
    assert_eq!(clinic.events("document.failed").await[0]["properties"]["document_id"], list["id"]);
    assert_eq!(clinic.api.list(&format!("{}?status=failed", base.documents())).await.len(), 1);
}

#[tokio::test]
async fn every_sample_file_is_read_or_refused_with_its_cause() {
    let Some(folder) = recado_outside_data::folder("knowledge/files") else { return };
    let clinic = Clinic::open().await;
    let base = Base::create(&clinic, json!({})).await;
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let document = base.add(file(&name, std::fs::read(entry.path()).unwrap())).await;
        match name.as_str() {
            "images-only.pdf" => assert_says(&document["error"], "pdf_model"),
            "password.pdf" => assert_says(&document["error"], "password"),
            _ => assert!(document["status"] == "ready" && document["text"].text().len() > 300, "{document}"),
        }
    }
}

/// One page that holds one picture.
fn scan() -> Vec<u8> {
    let stream = |head: &str, data: &str| format!("<< {head} /Length {} >>\nstream\n{data}\nendstream", data.len());
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".into(),
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /XObject << /I 5 0 R >> >> >>".into(),
        stream("", "q 595 0 0 842 0 0 cm /I Do Q"),
        stream("/Type /XObject /Subtype /Image /Width 2 /Height 2 /ColorSpace /DeviceGray /BitsPerComponent 8", "abcd"),
    ];
    let (mut pdf, mut table) = (String::from("%PDF-1.4\n"), String::from("xref\n0 6\n0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{pdf}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", pdf.len()).into()
}

#[tokio::test]
async fn a_scan_is_refused_until_the_base_names_a_model_that_reads_it() {
    let clinic = Clinic::open().await;
    let base = Base::create(&clinic, json!({})).await;
    let refused = base.add(file("carta.pdf", scan())).await;
    assert_says(&refused["error"], "pdf_model");

    clinic.model.will([says(PRICES)]);
    clinic.api.patch(&base.path, json!({"pdf_model": {"provider": "mock", "model": MODEL}})).await.expect(200);

    let read = base.settled(&refused).await;
    assert_eq!((read["status"].text(), read["text"].text()), ("ready", PRICES));
    assert_says(&read["warnings"], "Check its text");
    assert_says(
        &clinic.model.last_prompt().body,
        &format!("data:application/pdf;base64,{}", BASE64_STANDARD.encode(scan())),
    );
    assert_usd(clinic.api.get("/v1/usage").await.expect(200)["totals"]["cost_usd"].number(), 0.000_018);
    assert_eq!(base.edit(&read, json!({"title": "Carta"})).await["warnings"], read["warnings"]);
    assert_eq!(clinic.model.call_count(), 1);
}
