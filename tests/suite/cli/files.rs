//! Files as people save them, and faults that name their line.

use super::*;

async fn starter() -> Desk {
    let server = Server::shared().await;
    let desk = Desk::with_key(&server, &new_tenant(&server).await);
    desk.run("init").await.ok();
    desk
}

#[tokio::test]
async fn a_bom_crlf_blank_lines_and_loose_accents_change_nothing() {
    let desk = starter().await;
    desk.edit("prompts/reception.md", "dental clinic", "clínica");
    desk.apply("").await;
    desk.edit("prompts/reception.md", "í", "i\u{301}");
    for file in ["recado.yaml", "prompts/reception.md", "tools/find_invoices.yaml"] {
        let spaced = if file.ends_with(".md") { "\r\n" } else { "\r\n\r\n" };
        desk.write(file, format!("\u{feff}\r\n{}\r\n  \r\n", desk.read(file).replace('\n', spaced)));
    }
    std::fs::rename(desk.path("tools/find_invoices.yaml"), desk.path("tools/Find.YML")).unwrap();
    std::fs::rename(desk.path("recado.yaml"), desk.path("recado.yml")).unwrap();
    assert_eq!(desk.apply("").await, [""; 0]);
}

#[tokio::test]
async fn a_fault_names_its_file_line_and_cause() {
    let bomb: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    let (bomb, deep) =
        (format!("a0: &a0 lol\n{bomb}agents:"), format!("a: {}{}\nagents:", "[".repeat(99), "]".repeat(99)));
    let (manifest, tool, scenario) = ("recado.yaml", "tools/find_invoices.yaml", "scenarios/booking.yaml");
    for (file, old, new, expected) in [
        (manifest, "    model:", "    modle:", "recado.yaml:5: agents[0].modle: unknown field `modle`"),
        (manifest, "    model:", "    provider:", "recado.yaml:5: `provider` is given twice"),
        (manifest, "    model:", "\tmodel:", "recado.yaml:5: "),
        (manifest, "agents:", "```yaml\nagents:", "Remove the Markdown fence"),
        (manifest, "provider: openai", "provider:\u{a0}openai", "there is a no-break space"),
        (manifest, "provider: openai", "provider:", "recado.yaml:4: agents[0].provider: has no value"),
        (manifest, "name: front-desk", "name: ${DESK}", "recado.yaml:18: bindings[0].name: cannot come from the"),
        (manifest, "# secrets:", "secrets: {key: ${KEY}}", "put ${NAME} in quotes"),
        (manifest, "Monday to Friday,", "Weekdays:", "Put text that has a colon in quotes"),
        (manifest, "reception.md", "gone.md", "recado.yaml:6: agents[0].prompt: ./prompts/gone.md cannot be read"),
        (manifest, "sandbox.agenda.book", "book", "recado.yaml:11: agents[0].tools[2]: `book` is neither"),
        (manifest, "timezone: UTC", "timezone: Mars", "recado.yaml:20: bindings[0].params.timezone: "),
        (manifest, "agents:", &bomb, "aliases make this file too large"),
        (manifest, "agents:", &deep, "recado.yaml:1: values are nested"),
        (tool, "\"{{context.contact.phone}}\"", "{{context.contact.phone}}", "find_invoices.yaml:10: text that starts"),
        (tool, "https://", "http://", "find_invoices.yaml:8: declaration.request.url: "),
        (scenario, "reply_contains: A", "reply_has: A", "booking.yaml:25: turns[1].expect.reply_has: unknown field"),
        (scenario, "not_called: sandbox", "not_called: sandbx", "booking.yaml:19: turns[0].expect.not_called: the"),
    ] {
        let desk = starter().await;
        desk.edit(file, old, new);
        desk.run(if file == scenario { "test" } else { "apply" }).await.exits(2).says(expected);
    }
    let desk = starter().await;
    desk.write("prompts/reception.md", b"Atiende la recepci\xf3n");
    desk.run("apply").await.exits(2).says("reception.md is not UTF-8");
}
