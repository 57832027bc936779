//! Noise that comes as rightly signed messages.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Map, Value, json};

use super::loads::Work;
use super::scene::{Scene, until};
use crate::clinic;
use crate::load::{APP_SECRET, QUESTION, Webhook, message, phone, text};

const CHECKED_TOOL: &str = "look_up";

/// One question from each contact.
pub fn questions(contacts: Range<u64>) -> Result<Vec<Webhook>> {
    contacts.map(|contact| Webhook::from(contact, [message(contact, 0, text(QUESTION))])).collect()
}

pub fn history(scene: &Scene) -> Result<Work<'_>> {
    const PER_THREAD: u64 = 50;
    let contacts = scene.size(15_000 / PER_THREAD);
    let thread = |contact| {
        let messages = (0..PER_THREAD).map(|number| message(contact, number, text(QUESTION)));
        json!({"id": phone(contact), "messages": Value::from_iter(messages)})
    };
    let history = json!([{"metadata": {"phase": 0}, "threads": Value::from_iter((0..contacts).map(thread))}]);
    let webhook = Webhook::for_number("history", json!({"history": history}), APP_SECRET)?;
    Ok(Box::pin(async move {
        scene.deliver(&[webhook]).await?;
        until(async || Ok(scene.noisy_rows("entries", "")? >= contacts * PER_THREAD)).await?;
        let stored = scene.noisy_rows("entries", "")?;
        ensure!(stored == contacts * PER_THREAD, "{stored} messages were stored");
        Ok(format!("{stored} messages stored"))
    }))
}

pub fn burst(scene: &Scene) -> Result<Work<'_>> {
    let webhooks = questions(0..scene.size(300))?;
    Ok(Box::pin(async move {
        scene.converse(&webhooks).await?;
        Ok(format!("{} answered", webhooks.len()))
    }))
}

pub fn long_texts(scene: &Scene, contacts: u64) -> Result<Work<'_>> {
    let (count, long) = (scene.size(40), format!("{QUESTION}. ").repeat(64_000 / (QUESTION.len() + 2)));
    let webhooks = (0..count).map(|n| Webhook::from(n % contacts, [message(n % contacts, n, text(&long))]));
    let webhooks = webhooks.collect::<Result<Vec<_>>>()?;
    let get =
        async |path: &str| clinic::call(scene.noisy.request(&scene.client, &scene.server, Method::GET, path)).await;
    Ok(Box::pin(async move {
        scene.deliver(&webhooks).await?;
        until(async || Ok(scene.noisy_rows("entries", "AND source = 'CUSTOMER'")? == count)).await?;
        for thread in get("agent-threads?limit=500").await?["data"].as_array().context("no threads")? {
            let path = format!("agent-threads/{}", thread["id"].as_str().context("no id")?);
            until(async || Ok(get(&path).await?["busy"] == false)).await?;
        }
        let spoken_to = "AND id IN (SELECT thread_id FROM entries WHERE source <> 'CUSTOMER')";
        let answered = scene.noisy_rows("threads", &format!("AND attention IS NULL {spoken_to}"))?;
        let flagged = scene.noisy_rows("threads", "AND attention IS NOT NULL")?;
        let outcome = format!("{count} stored; of {contacts} contact(s), {answered} answered and {flagged} flagged");
        ensure!(answered + flagged == contacts, outcome);
        Ok(outcome)
    }))
}

/// A call to the tool of [`patterns`], with this value in each field.
pub fn call(fields: usize, value: &str) -> (&'static str, Value) {
    (CHECKED_TOOL, (0..fields).map(|n| (format!("field{n}"), value)).collect())
}

/// Saving the tool is part of the load.
pub fn patterns(scene: &Scene, patterns: Vec<String>) -> Result<Work<'_>> {
    let field = |(n, pattern)| (format!("field{n}"), json!({"type": "string", "pattern": pattern}));
    let properties: Map<_, _> = patterns.into_iter().enumerate().map(field).collect();
    let request = json!({"method": "GET", "url": scene.noisy_mocks.url("/tool")});
    let declaration = json!({"input": {"type": "object", "properties": properties}, "request": request});
    let webhooks = questions(0..scene.size(20))?;
    Ok(Box::pin(async move {
        if !scene.noisy.equip(&scene.client, &scene.server, CHECKED_TOOL, declaration).await? {
            return Ok("refused at save with 422".into());
        }
        scene.converse(&webhooks).await?;
        let passed = scene.noisy_mocks.counts.tool_calls.load(Relaxed);
        Ok(format!("{} answered; {passed} calls passed the check", webhooks.len()))
    }))
}

pub fn photos(scene: &Scene) -> Result<Work<'_>> {
    let photo = |id: u64| json!({"type": "image", "image": {"id": (9000 + id).to_string(), "mime_type": "image/jpeg"}});
    let album = |contact| Webhook::from(contact, (0..4).map(|n| message(contact, n, photo(4 * contact + n))));
    let webhooks = (0..scene.size(100)).map(album).collect::<Result<Vec<_>>>()?;
    Ok(Box::pin(async move {
        scene.converse(&webhooks).await?;
        let (seen, sent) = (scene.noisy_mocks.counts.pictures.load(Relaxed), 4 * webhooks.len() as u64);
        let outcome = format!("{} answered; the model saw {seen} pictures of {sent}", webhooks.len());
        ensure!(seen >= sent, outcome);
        Ok(outcome)
    }))
}
