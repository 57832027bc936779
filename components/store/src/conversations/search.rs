//! Finding threads by what was said, and when. It reads one short row for each thread, the most recently active first,
//! and rests between slices so that it holds nobody up.

use std::time::Duration;

use recado_conversation::search::{Search, is_part_of_a_number};
use recado_types::common::{Page, StoreError};

use super::threads::{Place, filter_of};
use super::words::{has_stale_words, refresh_words};
use crate::db::{self, Result, Tx, Value, bind};
use crate::exports::threads::ThreadFilter;
use crate::{params, record};

const SLICE: usize = 4000;
const REST: Duration = Duration::from_millis(1);
const LONGEST_REFRESH: Duration = Duration::from_secs(5);

/// One more than a page of them, if there are so many.
pub async fn find(tenant: &str, wanted: &ThreadFilter, page: &Page) -> Result<Vec<Place>> {
    if db::read(|tx| has_stale_words(tx, tenant)).await?
        && !db::in_slices(tenant, LONGEST_REFRESH, |tx| refresh_words(tx, tenant)).await?
    {
        // Otherwise it would leave threads out and not say so.
        return Err(StoreError::conflict(
            "indexing",
            "Conversations are still being readied for search. Try again shortly.",
        ));
    }
    let mut from = db::cursor(page)?.or(Some(Place { active_at: i64::MAX, id: String::new() }));
    let (mut found, most) = (Vec::new(), page.limit as usize + 1);
    while let Some(start) = from.filter(|_| found.len() < most) {
        let (matches, end) = db::read(|tx| slice(tx, tenant, wanted, &start, most - found.len())).await?;
        found.extend(matches);
        from = end;
        spin_sdk::time::sleep(REST).await;
    }
    Ok(found)
}

/// The matches after `start`, and where the next slice starts.
fn slice(
    tx: &Tx,
    tenant: &str,
    wanted: &ThreadFilter,
    start: &Place,
    most: usize,
) -> Result<(Vec<Place>, Option<Place>)> {
    let select = "SELECT w.thread_id AS id, w.active_at FROM thread_words w WHERE w.tenant_id = ?1";
    let order = "ORDER BY w.active_at DESC, w.thread_id DESC";
    let read = |row: &mut db::Row| Ok(record!(row, Place { id, active_at }));
    let place =
        |params: &mut Vec<Value>, at: &Place| format!("({}, {})", bind(params, at.active_at), bind(params, &at.id));
    let floor = Place { active_at: wanted.said_from.unwrap_or(i64::MIN), id: String::new() };
    let between = |params: &mut Vec<Value>, end: &Place| {
        format!(
            "(w.active_at, w.thread_id) < {} AND (w.active_at, w.thread_id) >= {}",
            place(params, start),
            place(params, end)
        )
    };

    let mut params = params![tenant];
    let sql = format!("{select} AND {} {order} LIMIT 1 OFFSET {SLICE}", between(&mut params, &floor));
    let end = tx.first(&sql, params, read)?;

    let filter = filter_of(tenant, wanted);
    let params = &mut filter.values.clone();
    let mut conditions = vec![between(params, end.as_ref().unwrap_or(&floor))];
    conditions.extend(wanted.search.as_deref().map(|typed| matching(params, &Search::read(typed))));
    if wanted.said_from.is_some() || wanted.said_before.is_some() {
        let (from, before) = (bind(params, floor.active_at), bind(params, wanted.said_before.unwrap_or(i64::MAX)));
        conditions.push(format!(
            "w.first_at < {before} AND EXISTS (SELECT 1 FROM entries e WHERE e.thread_id = w.thread_id
                AND e.written_at >= {from} AND e.written_at < {before})"
        ));
    }
    let thread = format!("EXISTS (SELECT 1 FROM threads t WHERE t.id = w.thread_id AND {})", filter.sql);
    let sql = format!("{select} AND {} AND {thread} {order} LIMIT {most}", conditions.join(" AND "));
    Ok((tx.all(&sql, std::mem::take(params), read)?, end))
}

/// Numbers and words hold nothing that `LIKE` reads as a wildcard.
fn matching(params: &mut Vec<Value>, Search { numbers, words }: &Search) -> String {
    let begins = |word: &String| {
        // As in "ana 0100".
        let is_of_number = numbers.is_empty() && is_part_of_a_number(word);
        let number = is_of_number.then(|| format!(" OR w.numbers LIKE {}", bind(params, format!("%{word}%"))));
        format!(
            "(w.words LIKE {0} OR w.names LIKE {0}{1})",
            bind(params, format!("% {word}%")),
            number.unwrap_or_default()
        )
    };
    let all_words =
        if words.is_empty() { "1 = 0".into() } else { Vec::from_iter(words.iter().map(begins)).join(" AND ") };
    let holds = |number: &String| format!(" OR w.numbers LIKE {}", bind(params, format!("%{number}%")));
    format!("({all_words}{})", String::from_iter(numbers.iter().map(holds)))
}
