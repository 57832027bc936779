//! An index in memory.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::convert::Infallible;

use recado_knowledge::cutting::cut;
use recado_knowledge::postings::Builder;
use recado_knowledge::search::{Candidate, Frequency, Index, Place, search};
use recado_knowledge::vectors::{self, Sketches};
use recado_types::library::{Findings, IndexedPassage, Posting, QueryVector};

pub const MODEL: &str = "own/model";

#[derive(Default)]
pub struct Shelf {
    documents: Vec<(String, Vec<IndexedPassage>)>,
    postings: BTreeMap<i64, Vec<(u64, Posting)>>,
    size: (u64, u64),
    pub postings_read: Cell<u64>,
}

impl Shelf {
    /// A document's id is its place.
    pub fn of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut shelf = Self::default();
        texts.into_iter().for_each(|text| shelf.add("", text.as_ref(), |_| None));
        shelf
    }

    pub fn add(&mut self, title: &str, text: &str, embed: impl Fn(&str) -> Option<Vec<f32>>) {
        let (mut builder, mut sketches, mut passages) = (Builder::default(), Sketches::default(), Vec::new());
        for cut in cut(text, usize::MAX).unwrap() {
            let (place, text, lead) =
                (builder.passages, cut.text(), if cut.is_row { cut.lead.len() as u32 } else { 0 });
            let vector = embed(&text).map(|vector| vectors::pack(&vector)).inspect(|packed| sketches.add(packed));
            builder.add(title, &text);
            passages.push(IndexedPassage { place, text, lead, vector: vector.unwrap_or_default() });
        }
        self.size = (self.size.0 + u64::from(builder.passages), self.size.1 + builder.terms);
        for posting in builder.finish().into_iter().chain(sketches.finish()) {
            self.postings.entry(posting.term).or_default().push((self.documents.len() as u64, posting));
        }
        self.documents.push((title.into(), passages));
    }

    pub fn search(&self, query: &str) -> Findings {
        search(self, query, &[], 5).unwrap()
    }

    pub fn search_near(&self, query: &str, values: Vec<f32>) -> Findings {
        search(self, query, &[QueryVector { model: MODEL.into(), values }], 5).unwrap()
    }
}

impl Index for Shelf {
    type Error = Infallible;

    fn size(&self) -> Result<(u64, u64), Infallible> {
        Ok(self.size)
    }

    fn frequencies(&self, terms: &[i64]) -> Result<Vec<Frequency>, Infallible> {
        let frequency = |(term, lists): (&i64, &Vec<(u64, Posting)>)| Frequency {
            term: *term,
            passages: lists.iter().map(|(_, list)| u64::from(list.passages)).sum(),
            documents: lists.len() as u64,
        };
        Ok(terms.iter().filter_map(|term| self.postings.get_key_value(term)).map(frequency).collect())
    }

    fn postings(&self, terms: &[i64]) -> Result<Vec<(u64, Posting)>, Infallible> {
        let lists = Vec::from_iter(terms.iter().flat_map(|term| self.postings[term].clone()));
        self.postings_read.set(lists.iter().map(|(_, list)| u64::from(list.passages)).sum());
        Ok(lists)
    }

    fn sketches(&self, _: &str, visit: &mut dyn FnMut(u64, &Posting)) -> Result<(), Infallible> {
        self.postings.range(..0).flat_map(|(_, blocks)| blocks).for_each(|(edition, block)| visit(*edition, block));
        Ok(())
    }

    fn passages(&self, places: &[Place]) -> Result<Vec<Candidate>, Infallible> {
        let candidate = |&(edition, place): &Place| {
            let (title, passages) = &self.documents[edition as usize];
            let passage = passages[place as usize].clone();
            let embedded_by = (!passage.vector.is_empty()).then(|| MODEL.into());
            Candidate { edition, document_id: edition.to_string(), title: title.clone(), embedded_by, passage }
        };
        Ok(places.iter().map(candidate).collect())
    }
}
