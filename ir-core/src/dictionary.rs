//! Interned lists of named attributes.
//!
//! Entries are sorted by the text of their names, so the order in which they were written does not count.

use crate::handles::Interned;
use crate::interner::HandleIndex;
use crate::{Attr, Context, Dict, Name};

#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
}

pub(crate) struct Dictionaries {
    spans: Vec<Span>,
    entries: Vec<(Name, Attr)>,
    index: HandleIndex<Dict>,
}

impl Default for Dictionaries {
    fn default() -> Self {
        Self { spans: vec![Span { start: 0, end: 0 }], entries: Vec::new(), index: HandleIndex::default() }
    }
}

impl Dictionaries {
    #[inline]
    fn entries(&self, dict: Dict) -> &[(Name, Attr)] {
        let span = self.spans[dict.index()];
        &self.entries[span.start as usize..span.end as usize]
    }

    /// Interns entries that are already sorted and distinct.
    #[inline]
    pub(crate) fn intern_sorted(&mut self, entries: &[(Name, Attr)]) -> Dict {
        if entries.is_empty() {
            return Dict::EMPTY;
        }
        let hash = self.index.hash(entries);
        self.index.find(hash, |dict| self.entries(dict) == entries).unwrap_or_else(|| self.add(hash, entries))
    }

    fn add(&mut self, hash: u32, entries: &[(Name, Attr)]) -> Dict {
        let dict = Dict::from_index(self.spans.len());
        let start = self.entries.len() as u32;
        self.entries.extend_from_slice(entries);
        let end = u32::try_from(self.entries.len()).expect("the context's table of dictionaries is full");
        self.spans.push(Span { start, end });
        self.index.insert(hash, dict);
        dict
    }
}

impl Context {
    /// Interns a dictionary. Of two entries with one name, the later counts.
    pub fn dict(&mut self, entries: impl IntoIterator<Item = (Name, Attr)>) -> Dict {
        let mut entries: smallvec::SmallVec<[(Name, Attr); 8]> = entries.into_iter().collect();
        entries.reverse();
        entries.sort_by(|a, b| self.name_text(a.0).cmp(self.name_text(b.0)));
        entries.dedup_by_key(|entry| entry.0);
        self.dicts.intern_sorted(&entries)
    }

    /// A dictionary's entries, sorted by name.
    #[inline]
    pub fn dict_entries(&self, dict: Dict) -> &[(Name, Attr)] {
        self.dicts.entries(dict)
    }

    /// The entry called `name`.
    #[inline]
    pub fn dict_get(&self, dict: Dict, name: Name) -> Option<Attr> {
        self.dict_entries(dict).iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// `dict` with the entry called `name` added or changed.
    pub fn dict_with(&mut self, dict: Dict, name: Name, value: Attr) -> Dict {
        let entries = self.dict_entries(dict).to_vec();
        self.dict(entries.into_iter().chain([(name, value)]))
    }
}
