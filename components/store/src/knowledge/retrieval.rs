//! The index as a search reads it, in one view of the database.

use recado_knowledge::search::{self, Candidate, Frequency, Index, Place};
use recado_types::common::StoreError;
use recado_types::library::{Findings, IndexedPassage, Posting, QueryVector};
use recado_types::plan::SearchScope;

use crate::db::{self, Result, Row, Tx, bind_all};
use crate::exports::retrieval::Guest;
use crate::{Store, configuration, params, record};

/// The sketches of a document with more passages are read by themselves, which bounds the memory.
const FEW_PASSAGES: u64 = 32;

/// Numbers are written into its statements, so that Postgres plans for their values.
struct Shelf<'a> {
    tx: &'a Tx<'a>,
    /// A condition on `base_number`.
    in_bases: String,
}

impl Shelf<'_> {
    /// All that follows `FROM`. Few editions are out of use, so those are the ones that are listed.
    fn postings_where(&self, condition: &str) -> String {
        let in_bases = &self.in_bases;
        format!(
            "postings WHERE {in_bases} AND {condition}
             AND edition + 0 NOT IN (SELECT id FROM editions WHERE {in_bases} AND stage IN ('building', 'void'))"
        )
    }
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn read_posting(row: &mut Row) -> Result<(u64, Posting)> {
    Ok((row.get("edition")?, record!(row, Posting { term, passages, packed })))
}

impl Index for Shelf<'_> {
    type Error = StoreError;

    fn size(&self) -> Result<(u64, u64)> {
        let sql = format!(
            "SELECT CAST(COALESCE(SUM(passages), 0) AS BIGINT) AS passages, CAST(COALESCE(SUM(terms), 0) AS BIGINT) AS terms
             FROM editions WHERE {} AND stage = 'live'",
            self.in_bases
        );
        Ok(self.tx.first(&sql, params![], |row| Ok((row.get("passages")?, row.get("terms")?)))?.unwrap_or_default())
    }

    fn frequencies(&self, terms: &[i64]) -> Result<Vec<Frequency>> {
        let from = self.postings_where(&format!("term IN ({})", list(terms)));
        let sql = format!(
            "SELECT term, CAST(SUM(passages) AS BIGINT) AS passages, COUNT(*) AS documents FROM {from} GROUP BY term"
        );
        self.tx.all(&sql, params![], |row| Ok(record!(row, Frequency { term, passages, documents })))
    }

    fn postings(&self, terms: &[i64]) -> Result<Vec<(u64, Posting)>> {
        let from = self.postings_where(&format!("term IN ({})", list(terms)));
        self.tx.all(&format!("SELECT edition, term, passages, packed FROM {from}"), params![], read_posting)
    }

    fn sketches(&self, model: &str, visit: &mut dyn FnMut(u64, &Posting)) -> Result<()> {
        let sql = format!(
            "SELECT id, passages FROM editions WHERE {} AND stage = 'live' AND embedded_by = ?1",
            self.in_bases
        );
        let editions =
            self.tx.all(&sql, params![model], |row| Ok((row.get::<u64>("id")?, row.get::<u64>("passages")?)))?;
        let (large, small): (Vec<_>, Vec<_>) = editions.into_iter().partition(|(_, passages)| *passages > FEW_PASSAGES);
        for some in large.chunks(1).chain(small.chunks(1000)) {
            let ids = list(some.iter().map(|(id, _)| id));
            let sql =
                format!("SELECT edition, term, passages, packed FROM postings WHERE edition IN ({ids}) AND term < 0");
            self.tx.all(&sql, params![], |row| read_posting(row).map(|(edition, block)| visit(edition, &block)))?;
        }
        Ok(())
    }

    fn passages(&self, places: &[Place]) -> Result<Vec<Candidate>> {
        let wanted = list(places.iter().map(|(edition, place)| format!("({edition}, {place})")));
        let sql = format!(
            "SELECT p.edition, p.place, p.text, p.lead_bytes, p.vector, e.embedded_by, e.document_id, d.title
             FROM (VALUES {wanted}) w CROSS JOIN passages p CROSS JOIN editions e CROSS JOIN documents d
             WHERE p.edition = w.column1 AND p.place = w.column2 AND e.id = p.edition AND d.id = e.document_id"
        );
        self.tx.all(&sql, params![], |row| {
            let passage = record!(row, IndexedPassage { place, text, lead: row.get("lead_bytes")?, vector });
            Ok(record!(row, Candidate { edition, document_id, title, embedded_by, passage: passage }))
        })
    }
}

impl Guest for Store {
    async fn open_scope(tenant: String, base_id: String) -> Result<SearchScope> {
        db::read(|tx| configuration::search_scope(tx, &tenant, base_id)).await
    }

    async fn search(
        tenant: String,
        base_ids: Vec<String>,
        query: String,
        vectors: Vec<QueryVector>,
        limit: u32,
    ) -> Result<Findings> {
        db::snapshot(|tx| {
            let mut params = params![tenant];
            let sql = format!(
                "SELECT number FROM knowledge_bases WHERE tenant_id = ?1 AND id IN ({})",
                bind_all(&mut params, base_ids)
            );
            let numbers: Vec<u64> = tx.all(&sql, params, Row::only)?;
            if numbers.is_empty() {
                return Err(StoreError::not_found("knowledge base"));
            }
            search::search(
                &Shelf { tx, in_bases: format!("base_number IN ({})", list(numbers)) },
                &query,
                &vectors,
                limit as usize,
            )
        })
        .await
    }
}
