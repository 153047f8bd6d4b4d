//! Turns `pdl` ops into [`Pattern`](crate::pattern::Pattern)s, and refuses those that mean nothing.
//!
//! The IR's verifier has checked each op's shape, and the builder checks what the pattern means as a whole.

mod declarations;

pub(crate) use declarations::pattern;

use pdl_vm::{Kind, Place};
use pdlvm_ir::{Attr, AttrKind, Context, Module, Op, Value};

use crate::Source;
use crate::pattern::export::{CPP_NATIVES, ODS_CONSTRAINTS};
use crate::pattern::{Origin, Site, Text, Var};

/// Something in a module that is compiled by itself.
pub(crate) enum Unit {
    Pattern(Op),
    /// `pdl_interp.func @matcher`
    Matcher(Op),
    /// Any other `pdl_interp.func`, which runs only if a match names it.
    OtherFunction(Op),
}

/// What is known of some handles of one type, by their `index`.
struct Known<T>(Vec<Option<T>>);

impl<T> Default for Known<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Known<T> {
    #[inline]
    fn entry(&mut self, index: usize) -> &mut Option<T> {
        if index >= self.0.len() {
            self.0.resize_with((index + 1).next_multiple_of(64), || None);
        }
        &mut self.0[index]
    }
}

/// Reads the parts of `pdl` and `pdl_interp` ops, and spells each constant once.
pub(crate) struct Reader<'m> {
    pub(crate) module: &'m Module,
    pub(crate) source: &'m Source,
    /// By type.
    type_texts: Known<Text>,
    kinds: Known<Option<Kind>>,
    /// By attribute.
    attr_texts: Known<Text>,
    strings: Known<Text>,
    /// By value. No pattern can use another's, since the verifier has checked that each is isolated.
    vars: Known<Var>,
}

impl<'m> Reader<'m> {
    pub(crate) fn new(module: &'m Module, source: &'m Source) -> Self {
        let (type_texts, attr_texts, strings, kinds, vars) = Default::default();
        Self { module, source, type_texts, attr_texts, strings, kinds, vars }
    }

    /// The units in source order.
    pub(crate) fn units(&self) -> Vec<Unit> {
        let module = self.module;
        let (mut units, mut pending) = (Vec::new(), vec![module.root()]);
        while let Some(op) = pending.pop() {
            match module.op_name_text(op) {
                "pdl.pattern" => units.push(Unit::Pattern(op)),
                "pdl_interp.func" if self.symbol(op) == Some("matcher") => units.push(Unit::Matcher(op)),
                "pdl_interp.func" => units.push(Unit::OtherFunction(op)),
                _ => {
                    let start = pending.len();
                    pending.extend(self.children(op).filter(|&child| !module.regions(child).is_empty()));
                    pending[start..].reverse();
                }
            }
        }
        units
    }

    /// The ops directly in `op`.
    pub(crate) fn children(&self, op: Op) -> impl Iterator<Item = Op> + use<'m> {
        let module = self.module;
        module.regions(op).iter().flat_map(|&region| module.blocks(region)).flat_map(|&block| module.ops(block))
    }

    /// Like [`Self::children`], but quicker, for `pdl.pattern` and `pdl.rewrite`, which have one block at most.
    #[inline]
    fn body(&self, op: Op) -> impl Iterator<Item = Op> + use<'m> {
        let module = self.module;
        let block = module.regions(op).first().and_then(|&region| module.blocks(region).first());
        std::iter::successors(block.and_then(|&block| module.first_op(block)), |&op| module.next_op(op))
    }

    /// The number of variables that a pattern declares.
    fn count_variables(&self, pattern: Op) -> usize {
        let results = |op: Op| self.module.result_count(op);
        self.body(pattern).map(|op| results(op) + self.body(op).map(results).sum::<usize>()).sum()
    }

    #[inline(always)]
    pub(crate) fn site(&self, op: Op) -> Site {
        let location = self.module.location(op);
        let written = self.module.written_position(location);
        let offset = self.module.source_offset(location).unwrap_or(0) as u32;
        let origin = written.map(|(file, at)| Box::new(Origin::Location(Place::new(file, at.line, at.column))));
        Site { span: offset..offset, origin }
    }

    /// What a handle stands for. `None` if its type is not one of PDL's.
    pub(crate) fn kind(&mut self, value: Value) -> Option<Kind> {
        let ty = self.module.value_type(value);
        *self.kinds.entry(ty.index()).get_or_insert_with(|| match self.module.context().type_text(ty).as_str() {
            "!pdl.operation" => Some(Kind::Op),
            "!pdl.value" => Some(Kind::Value),
            "!pdl.type" => Some(Kind::Type),
            "!pdl.attribute" => Some(Kind::Attr),
            "!pdl.range<operation>" => Some(Kind::Ops),
            "!pdl.range<value>" => Some(Kind::Values),
            "!pdl.range<type>" => Some(Kind::Types),
            _ => None,
        })
    }

    #[inline(always)]
    pub(crate) fn property(&self, op: Op, name: &str) -> Option<Attr> {
        let context = self.module.context();
        let entries = context.dict_entries(self.module.properties(op));
        entries.iter().find(|entry| context.name_text(entry.0) == name).map(|entry| entry.1)
    }

    pub(crate) fn symbol(&self, op: Op) -> Option<&'m str> {
        self.module.context().string_value(self.module.attr_named(op, "sym_name")?)
    }

    /// The elements of an array attribute.
    pub(crate) fn array(&self, attr: Option<Attr>) -> &'m [Attr] {
        match attr.map(|attr| self.module.context().attr_kind(attr)) {
            Some(AttrKind::Array(elements)) => elements,
            _ => &[],
        }
    }

    /// An `i32` property, read as unsigned like MLIR does.
    #[inline(always)]
    pub(crate) fn number(&self, op: Op, name: &str) -> Option<u32> {
        self.module.context().int_value(self.property(op, name)?).map(|number| number as u32)
    }

    /// The content of a string attribute.
    pub(crate) fn string(&mut self, attr: Attr) -> Text {
        let context = self.module.context();
        let spell = || match context.attr_kind(attr) {
            AttrKind::String { bytes, .. } => {
                str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into(), Text::from)
            }
            _ => context.attr_text(attr).into(),
        };
        self.strings.entry(attr.index()).get_or_insert_with(spell).clone()
    }

    #[inline(always)]
    pub(crate) fn string_property(&mut self, op: Op, name: &str) -> Option<Text> {
        self.property(op, name).map(|attr| self.string(attr))
    }

    /// The text of a constant, which means the same in any module. An error gives the reason why there is none.
    pub(crate) fn attr_text(&mut self, attr: Attr) -> Result<Text, String> {
        exported(self.module, self.attr_texts.entry(attr.index()), |context| context.attr_text(attr))
    }

    /// The same for the type in a type attribute.
    pub(crate) fn type_text(&mut self, attr: Attr) -> Result<Text, String> {
        match *self.module.context().attr_kind(attr) {
            AttrKind::Type(ty) => {
                exported(self.module, self.type_texts.entry(ty.index()), |context| context.type_text(ty))
            }
            _ => self.attr_text(attr),
        }
    }

    /// The same for the types in an array of type attributes.
    pub(crate) fn type_texts(&mut self, array: Attr) -> Result<Vec<Text>, String> {
        self.array(Some(array)).iter().map(|&attr| self.type_text(attr)).collect()
    }

    /// Whether the PDLL that the patterns were made from gives the native called `name` a body in C++.
    pub(crate) fn has_cpp_body(&self, name: &str) -> bool {
        let listed = self.array(self.module.attr_named(self.module.root(), CPP_NATIVES));
        listed.iter().any(|&native| self.module.context().string_value(native) == Some(name))
    }

    /// The standard native and its second argument that test the ODS constraint called `name`, if the PDL was exported.
    fn ods_test(&mut self, name: &str) -> Option<(Text, Text)> {
        let context = self.module.context();
        let AttrKind::Dictionary(tests) =
            context.attr_kind(self.module.attr_named(self.module.root(), ODS_CONSTRAINTS)?)
        else {
            return None;
        };
        let &[native, test] = self.array(context.dict_get(*tests, context.find_name(name)?)) else { return None };
        Some((self.string(native), self.attr_text(test).ok()?))
    }

    /// The first `N` groups of operands of an op with sized segments.
    pub(crate) fn groups<'a, T, const N: usize>(&self, op: Op, operands: &'a [T]) -> [&'a [T]; N] {
        let Some(mut segments) = self.module.operand_segments(op) else { return [&[]; N] };
        std::array::from_fn(|_| segments.next().and_then(|group| operands.get(group)).unwrap_or_default())
    }
}

fn exported(module: &Module, known: &mut Option<Text>, spell: impl FnOnce(&Context) -> String) -> Result<Text, String> {
    match known {
        Some(text) => Ok(text.clone()),
        None => Ok(known.insert(module.export_constant(spell(module.context()))?.into()).clone()),
    }
}
