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
    /// The only entry, if there is one. Most dictionaries are such, and this spares looking further.
    only: Option<(Name, Attr)>,
}

pub(crate) struct Dictionaries {
    spans: Vec<Span>,
    entries: Vec<(Name, Attr)>,
    index: HandleIndex<Dict>,
    /// By attribute.
    of_one: Vec<OfOne>,
}

/// Dictionaries that hold one attribute and nothing else.
#[derive(Clone, Copy, Default)]
struct OfOne {
    /// It is found only here. So a new constant costs no visit to the index, which can be far larger than the cache.
    first: Option<(Name, Dict)>,
    /// The one of the others that was last asked for.
    latest: Option<(Name, Dict)>,
}

impl Default for Dictionaries {
    fn default() -> Self {
        Self {
            spans: vec![Span { start: 0, end: 0, only: None }],
            of_one: Vec::new(),
            entries: Vec::new(),
            index: HandleIndex::default(),
        }
    }
}

impl Dictionaries {
    pub(crate) fn count(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    fn entries(&self, dict: Dict) -> &[(Name, Attr)] {
        let span = self.spans[dict.index()];
        &self.entries[span.start as usize..span.end as usize]
    }

    /// Interns entries that are already sorted and distinct.
    #[inline]
    pub(crate) fn intern_sorted(&mut self, entries: &[(Name, Attr)]) -> Dict {
        match *entries {
            [] => Dict::EMPTY,
            [(name, attr)] => match self.of_one.get(attr.index()) {
                Some(&OfOne { first: Some((known, dict)), .. } | &OfOne { latest: Some((known, dict)), .. })
                    if known == name =>
                {
                    dict
                }
                _ => self.intern_one(name, attr),
            },
            _ => self.intern_by_hash(entries),
        }
    }

    /// Interns a dictionary of one entry that its [`OfOne`] does not hold.
    #[inline(never)]
    fn intern_one(&mut self, name: Name, attr: Attr) -> Dict {
        self.of_one.resize(self.of_one.len().max(attr.index() + 1), OfOne::default());
        let is_first = self.of_one[attr.index()].first.is_none();
        let dict = if is_first { self.add(&[(name, attr)]) } else { self.intern_by_hash(&[(name, attr)]) };
        let OfOne { first, latest } = &mut self.of_one[attr.index()];
        *if is_first { first } else { latest } = Some((name, dict));
        dict
    }

    fn intern_by_hash(&mut self, entries: &[(Name, Attr)]) -> Dict {
        let hash = self.index.hash(entries);
        self.index.find(hash, |dict| self.entries(dict) == entries).unwrap_or_else(|| {
            let dict = self.add(entries);
            self.index.insert(hash, dict);
            dict
        })
    }

    fn add(&mut self, entries: &[(Name, Attr)]) -> Dict {
        let dict = Dict::from_index(self.spans.len());
        let start = self.entries.len() as u32;
        self.entries.extend_from_slice(entries);
        let end = u32::try_from(self.entries.len()).expect("the context's table of dictionaries is full");
        self.spans.push(Span { start, end, only: if let [only] = *entries { Some(only) } else { None } });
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
    #[inline(always)]
    pub fn dict_get(&self, dict: Dict, name: Name) -> Option<Attr> {
        match self.dicts.spans[dict.index()].only {
            Some(only) => (only.0 == name).then_some(only.1),
            None => self.dict_entries(dict).iter().find(|entry| entry.0 == name).map(|entry| entry.1),
        }
    }

    /// `dict` with the entry called `name` added or changed.
    pub fn dict_with(&mut self, dict: Dict, name: Name, value: Attr) -> Dict {
        let entries = self.dict_entries(dict).to_vec();
        self.dict(entries.into_iter().chain([(name, value)]))
    }
}
