//! What is known of ops and constants: the dialects, and what the includes so far have added.

use std::rc::Rc;

use hashbrown::HashMap;
use pdl_vm::Kind;
use pdlvm_ir::{Context, DialectError, Dialects, GroupDefinition, Module};
use pdlvm_ods::{Ods, Subject};
use pdlvm_pattern::Text;

use super::value::Callable;

pub(super) struct Definitions {
    pub(super) dialects: Dialects,
    /// Where constants are read.
    pub(super) module: Module,
    pub(super) included: Vec<Ods>,
    pub(super) has_failed_include: bool,
    ops: HashMap<Text, Option<Rc<OpInfo>>>,
    /// The one spelling of each attribute or type, by how it was written.
    constants: [HashMap<Box<str>, Text>; 2],
}

/// What the definition of an op says of its lists.
pub(super) struct OpInfo {
    /// Whether an include defines it. Only then are its lists written group by group, and its results known by name.
    pub(super) is_included: bool,
    pub(super) operands: Groups,
    pub(super) results: Groups,
}

pub(super) struct Groups {
    pub(super) list: Vec<Group>,
    pub(super) has_segments: bool,
}

pub(super) struct Group {
    pub(super) name: Box<str>,
    pub(super) is_single: bool,
    pub(super) is_variadic: bool,
}

impl Groups {
    fn new<'d>(groups: impl Iterator<Item = GroupDefinition<'d>>, has_segments: bool) -> Self {
        let group = |group: GroupDefinition<'_>| {
            let (least, most) = group.bounds();
            Group { name: group.name().into(), is_single: least == 1, is_variadic: most.is_none() }
        };
        Self { list: groups.map(group).collect(), has_segments }
    }

    /// The number of values, if it is always the same.
    pub(super) fn fixed_count(&self) -> Option<usize> {
        self.list.iter().all(|group| group.is_single).then_some(self.list.len())
    }
}

impl Definitions {
    pub(super) fn new(dialects: Dialects) -> Self {
        let module = Module::new(Context::with_dialects(dialects.clone()));
        Self {
            dialects,
            module,
            included: Vec::new(),
            has_failed_include: false,
            ops: HashMap::new(),
            constants: Default::default(),
        }
    }

    pub(super) fn include(&mut self, ods: Ods) -> Result<(), DialectError> {
        if let Some(text) = ods.definitions() {
            self.dialects.load_fallback(text)?;
            (self.module, self.constants) =
                (Module::new(Context::with_dialects(self.dialects.clone())), Default::default());
        }
        self.included.push(ods);
        self.ops.clear();
        Ok(())
    }

    /// The name in the one copy that all its uses share, and the op's definition if it has one.
    pub(super) fn op(&mut self, name: &str) -> (Text, Option<Rc<OpInfo>>) {
        if let Some((name, info)) = self.ops.get_key_value(name) {
            return (name.clone(), info.clone());
        }
        let info = self.dialects.op(name).map(|op| OpInfo {
            is_included: self.included.iter().any(|ods| ods.defines_op(name)),
            operands: Groups::new(op.operands(), op.has_operand_segments()),
            results: Groups::new(op.results(), op.has_result_segments()),
        });
        self.ops.insert(name.into(), info.map(Rc::new));
        self.op(name)
    }

    /// The attribute that `cases` name, or all cases if they are wrong. `None` if the op's `attr` is no enum.
    pub(super) fn enum_attr(&self, op: &str, attr: &str, cases: &str) -> Option<Result<String, Vec<String>>> {
        self.dialects.op(op)?.attributes().find(|inherent| inherent.name() == attr)?.enum_attr(cases)
    }

    pub(super) fn constraint(&self, name: &str) -> Option<Callable> {
        let found = self.included.iter().find_map(|ods| ods.constraint(name))?;
        let subject = match found.subject {
            Subject::Type => Kind::Type,
            Subject::Attr => Kind::Attr,
            Subject::Op => Kind::Op,
        };
        Some(Callable::Ods { name: name.into(), subject, test: found.test.map(Text::from) })
    }

    pub(super) fn constraint_names(&self) -> impl Iterator<Item = &str> {
        self.included.iter().flat_map(Ods::constraint_names)
    }

    pub(super) fn is_in_op_base(&self, name: &str) -> bool {
        Ods::built_in("mlir/IR/OpBase.td").is_some_and(|ods| ods.constraint(name).is_some())
    }

    /// An attribute or a type as MLIR prints it. An error says why it is none.
    pub(super) fn constant(&mut self, kind: Kind, text: &str) -> Result<Text, String> {
        let known = &mut self.constants[usize::from(kind == Kind::Type)];
        if let Some(spelling) = known.get(text) {
            return Ok(spelling.clone());
        }
        let context = self.module.context_mut();
        let spelling = match kind {
            Kind::Type => context.parse_type(text).map(|ty| context.type_text(ty)),
            _ => context.parse_attr(text).map(|attr| context.attr_text(attr)),
        };
        let spelling = self.module.export_constant(spelling.map_err(|error| error.message().to_owned())?)?;
        Ok(known.entry(text.into()).or_insert(spelling.into()).clone())
    }
}
