//! Builds a `.pdlbc`. The same calls in the same order give the same bytes.

use hashbrown::HashMap;
use pdl_vm::bytecode::*;

/// A place in the code, which may be jumped to before it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(u32);

impl From<Label> for Target {
    fn from(label: Label) -> Self {
        Target(label.0)
    }
}

impl From<Label> for Head {
    fn from(label: Label) -> Self {
        Head(label.0)
    }
}

/// The program needs more registers, patterns or constants than the format can number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the patterns need more than 16,777,215 registers, constants or patterns")]
pub struct TooLarge;

/// How the ops of a template are made, beyond their names. See [`TemplateRow`].
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "they are fields of the row")]
pub struct Making {
    pub typing: Typing,
    pub omits_null: bool,
    pub regions: u8,
}

impl From<Typing> for Making {
    fn from(typing: Typing) -> Self {
        Self { typing, omits_null: false, regions: 0 }
    }
}

/// Collects code and tables. Until [`Writer::finish`], each [`Target`] and [`Head`] holds a [`Label`].
#[derive(Default)]
pub struct Writer {
    code: Vec<Instr>,
    labels: Vec<u32>,
    /// Where the last label was placed.
    last_label: usize,
    words: Vec<u32>,
    /// The words that hold labels.
    label_words: Vec<usize>,
    sections: [Vec<u8>; SECTIONS],
    strings: HashMap<Box<str>, StringId>,
    /// The row of each string in each table of names or constants.
    named_rows: HashMap<(u8, StringId), u32>,
    shapes: HashMap<ShapeRow, ShapeId>,
    shape_rows: Vec<ShapeRow>,
    templates: HashMap<(Vec<StringId>, u32), TemplateId>,
    /// By template.
    typings: Vec<Typing>,
    overflowed: bool,
}

/// A switch gets a table with gaps while that is at most this many times as long as its cases, which spares a search.
const MAX_SPREAD: usize = 8;

impl Writer {
    /// A label that is not placed yet.
    pub fn label(&mut self) -> Label {
        self.labels.push(u32::MAX);
        Label(self.labels.len() as u32 - 1)
    }

    /// Makes `label` stand for the next instruction.
    pub fn place_label(&mut self, label: Label) {
        self.last_label = self.code.len();
        self.labels[label.0 as usize] = self.code.len() as u32;
    }

    /// Appends an instruction.
    pub fn emit(&mut self, instr: Instr) {
        self.code.push(instr);
    }

    /// Appends a `finish`. If the code ends by putting a new op in another's place, all three become one instruction.
    pub fn end_rewrite(&mut self) {
        if let [.., Instr::Create { template, parts, to }, Instr::Replace { op, values }] = self.code[self.last_label..]
            && op.0 != to.0
            && let [1, only] = self.words[values.index()..]
            && self.is_all_results(Item::unpack(only), OpIn(to.0), template, parts)
        {
            self.words.truncate(values.index());
            self.code.truncate(self.code.len() - 2);
            return self.emit(Instr::ReplaceWithNew { op, template, parts });
        }
        self.emit(Instr::Finish {});
    }

    /// Whether `item` stands for all results of the op `new`, which is made from `template` and `parts`.
    fn is_all_results(&self, item: Item, new: OpIn, template: TemplateId, parts: ListId) -> bool {
        let parts = &self.words[parts.index() + 1..][..self.words[parts.index()] as usize];
        let types = parts.iter().map(|&part| Item::unpack(part).kind()).filter(|kind| kind.element() == Kind::Type);
        item == Item::Results(new)
            || item == Item::Result(new, 0)
                && self.typings[template.index()] == Typing::Listed
                && types.eq([Kind::Type])
    }

    fn row(&mut self, section: Section, words: &[u32]) -> u32 {
        let content = &mut self.sections[section as usize];
        let row = content.len() / section.row_size();
        content.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        row as u32
    }

    /// Stores a text once.
    pub fn string(&mut self, text: &str) -> StringId {
        if let Some(&string) = self.strings.get(text) {
            return string;
        }
        let all = &mut self.sections[Section::Text as usize];
        all.extend_from_slice(text.as_bytes());
        let end = all.len() as u32;
        let string = StringId(self.row(Section::StringEnds, &[end]));
        self.strings.insert(text.into(), string);
        string
    }

    fn named_row(&mut self, section: Section, text: &str) -> u32 {
        let key = (section as u8, self.string(text));
        self.named_rows.get(&key).copied().unwrap_or_else(|| {
            let row = self.row(section, &[key.1.0]);
            self.named_rows.insert(key, row);
            row
        })
    }

    /// An op name to test for.
    pub fn op_name(&mut self, text: &str) -> OpNameId {
        OpNameId(self.named_row(Section::OpNames, text))
    }

    /// An attribute name to look up.
    pub fn attr_name(&mut self, text: &str) -> AttrNameId {
        AttrNameId(self.named_row(Section::AttrNames, text))
    }

    /// A type that any instruction may use.
    pub fn type_constant(&mut self, text: &str) -> TypeId {
        TypeId(self.named_row(Section::Types, text))
    }

    /// An attribute that any instruction may use.
    pub fn attr_constant(&mut self, text: &str) -> AttrId {
        AttrId(self.named_row(Section::Attrs, text))
    }

    /// A type for the list of a rewrite instruction.
    pub fn late_type(&mut self, text: &str) -> Item {
        Item::LateType(LateId(self.named_row(Section::LateTypes, text)))
    }

    /// An attribute for the list of a rewrite instruction.
    pub fn late_attr(&mut self, text: &str) -> Item {
        Item::LateAttr(LateId(self.named_row(Section::LateAttrs, text)))
    }

    /// A shape to test for.
    pub fn shape(&mut self, shape: ShapeRow) -> ShapeId {
        self.shapes.get(&shape).copied().unwrap_or_else(|| {
            let id = ShapeId(self.row(Section::Shapes, &[shape.name.0, shape.operands, shape.results]));
            self.shapes.insert(shape, id);
            self.shape_rows.push(shape);
            id
        })
    }

    /// What [`Self::shape`] was given.
    pub fn shape_row(&self, shape: ShapeId) -> ShapeRow {
        self.shape_rows[shape.index()]
    }

    /// A kind of op to create. `pattern` and `place` are kept from its first use.
    pub fn template<'a>(
        &mut self,
        name: &'a str,
        attr_names: impl Iterator<Item = &'a str>,
        making: impl Into<Making>,
        pattern: Option<PatternIndex>,
        place: impl FnOnce(&mut Self) -> Option<PlaceId>,
    ) -> TemplateId {
        let names: Vec<StringId> = [name].into_iter().chain(attr_names).map(|text| self.string(text)).collect();
        let Making { typing, omits_null, regions } = making.into();
        let key =
            (names, typing as u32 | if omits_null { OMITS_NULL } else { 0 } | u32::from(regions) << REGIONS_SHIFT);
        self.templates.get(&key).copied().unwrap_or_else(|| {
            let attr_names = self.word_list(key.0[1..].iter().map(|name| name.0));
            // Only a template that must infer its types can be refused when linking.
            let place = (typing == Typing::Inferred).then(|| place(self)).flatten();
            let (pattern, place) = (pattern.map_or(ABSENT, |id| id.0), place.map_or(ABSENT, |id| id.0));
            let id = TemplateId(self.row(Section::Templates, &[key.0[0].0, attr_names.0, key.1, pattern, place]));
            self.templates.insert(key, id);
            self.typings.push(typing);
            id
        })
    }

    /// One call of a native, for one instruction.
    pub fn call(&mut self, call: CallRow) -> CallId {
        let (pattern, place) = (call.pattern.map_or(ABSENT, |id| id.0), call.place.map_or(ABSENT, |id| id.0));
        let name = call.name.0 | if call.has_cpp_body { CPP_BODY } else { 0 };
        CallId(self.row(Section::Calls, &[name, call.arguments.0, call.results.0, pattern, place]))
    }

    /// The next pattern. `variables` are the names of its variables, with a space between.
    pub fn pattern(&mut self, row: PatternRow, name: Option<&str>, variables: &str, place: Option<PlaceId>) {
        let name = name.map_or(ABSENT, |name| self.string(name).0);
        let variables = if variables.is_empty() { ABSENT } else { self.string(variables).0 };
        self.row(Section::Labels, &[name, variables, place.map_or(ABSENT, |id| id.0)]);
        let flags = u32::from(row.benefit) | if row.creates { CREATES } else { 0 };
        self.row(Section::Patterns, &[row.rank, row.matched_ops, flags]);
    }

    /// A file, line and column.
    pub fn place(&mut self, file: &str, line: u32, column: u32) -> PlaceId {
        let file = self.string(file);
        PlaceId(self.row(Section::Places, &[file.0, line, column]))
    }

    fn word_list(&mut self, words: impl ExactSizeIterator<Item = u32>) -> ListId {
        let list = ListId(self.words.len() as u32);
        self.words.push(words.len() as u32);
        self.words.extend(words);
        list
    }

    /// A list of items, for one instruction. The variables of a `record` must be the list after its inputs.
    pub fn list(&mut self, items: &[Item]) -> ListId {
        self.overflowed |= items.iter().any(|&item| Item::unpack(item.pack()) != item);
        self.word_list(items.iter().map(|item| item.pack()))
    }

    /// A list of block registers, for one instruction.
    pub fn blocks(&mut self, blocks: &[BlockIn]) -> BlocksId {
        BlocksId(self.word_list(blocks.iter().map(|block| block.0)).0)
    }

    /// The cases of one switch, whose `fail` is given. Of two cases with one key, the first counts.
    pub fn cases(&mut self, mut cases: Vec<(u32, Label)>, fail: Label) -> CasesId {
        cases.sort_by_key(|case| case.0);
        cases.dedup_by_key(|case| case.0);
        let id = CasesId(self.words.len() as u32);
        let first = cases.first().map_or(0, |case| case.0);
        let spread = cases.last().map_or(0, |case| (case.0 - first) as usize + 1);
        if spread <= MAX_SPREAD * cases.len() {
            self.words.extend([DENSE | spread as u32, first]);
            let start = self.words.len();
            self.words.resize(start + spread, fail.0);
            self.label_words.extend(start..start + spread);
            for (key, label) in cases {
                self.words[start + (key - first) as usize] = label.0;
            }
        } else {
            self.words.extend([cases.len() as u32, 0]);
            for (key, label) in cases {
                self.label_words.push(self.words.len() + 1);
                self.words.extend([key, label.0]);
            }
        }
        id
    }

    /// The file's bytes.
    ///
    /// # Errors
    /// If a number does not fit its field.
    pub fn finish(mut self) -> Result<Vec<u8>, TooLarge> {
        let resolve = |label: u32| self.labels[label as usize];
        for &position in &self.label_words {
            self.words[position] = resolve(self.words[position]);
        }
        let code = &mut self.sections[Section::Code as usize];
        code.reserve(self.code.len() * Section::Code.row_size());
        for instr in &self.code {
            code.extend(instr.encode(resolve).ok_or(TooLarge)?);
        }
        self.sections[Section::Words as usize] = self.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        assemble(&self.sections).filter(|_| !self.overflowed).ok_or(TooLarge)
    }
}
