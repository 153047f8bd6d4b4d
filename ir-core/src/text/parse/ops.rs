//! Ops: their results' names, the generic form, and the choice of a custom form.

use hashbrown::HashMap;

use super::{Operand, Parser, has_room};
use crate::dialect::counted;
use crate::lex::{ParseError, Parsed};
use crate::limits::MAX_PARTS;
use crate::text::hooks;
use crate::text::syntax::ByHand;
use crate::{Attr, AttrKind, Block, Dict, Location, Name, NewOp, OpName, OpTraits, Region, Type, Value};

pub(super) const GENERIC_ADVICE: &str =
    "print the input in generic form with `mlir-opt --mlir-print-op-generic`, which `--via mlir-opt` does for you";

/// The parts of the op that is being read. Its buffers are empty when a form gets it.
pub(crate) struct OpState {
    pub(crate) name: OpName,
    /// Where the op's name starts.
    pub(crate) start: usize,
    pub(crate) operands: Vec<Value>,
    pub(crate) result_types: Vec<Type>,
    pub(crate) successors: Vec<Block>,
    pub(crate) regions: Vec<Region>,
    /// In any order. Those that are inherent become properties.
    pub(crate) attributes: Vec<(Name, Attr)>,
    /// In any order.
    pub(crate) properties: Vec<(Name, Attr)>,
    /// The op's final properties and attributes, if the form knows them. The two lists above are then ignored.
    pub(crate) settled: Option<(Dict, Dict)>,
    /// Scratch space for the form.
    pub(crate) unresolved: Vec<Operand>,
    /// Scratch space for the form.
    pub(crate) types: Vec<Type>,
    /// Whether the same line could mean another op if two of its operands had one name.
    pub(crate) depends_on_names: bool,
    pub(super) raw_properties: Option<Attr>,
    /// The names before the op.
    results: Vec<ResultGroup>,
}

impl OpState {
    fn new(name: OpName) -> Self {
        Self {
            name,
            start: 0,
            operands: Vec::new(),
            result_types: Vec::new(),
            successors: Vec::new(),
            regions: Vec::new(),
            attributes: Vec::new(),
            properties: Vec::new(),
            settled: None,
            unresolved: Vec::new(),
            types: Vec::new(),
            depends_on_names: false,
            raw_properties: None,
            results: Vec::new(),
        }
    }

    fn clear(&mut self) {
        self.results.clear();
        self.operands.clear();
        self.result_types.clear();
        self.successors.clear();
        self.regions.clear();
        (self.raw_properties, self.settled, self.depends_on_names) = (None, None, false);
        self.attributes.clear();
        self.properties.clear();
        self.unresolved.clear();
        self.types.clear();
    }
}

/// How an op is written.
#[derive(Clone, Copy)]
enum Syntax {
    Generic,
    ByHand(ByHand),
    ByDefinition,
}

#[derive(Default)]
pub(super) struct Buffers<'a> {
    #[expect(clippy::vec_box, reason = "a state is taken out for each op, and a box is cheaper to move")]
    spare: Vec<Box<OpState>>,
    /// What each custom op name meant, by its spelling and, if that has no dot, the default dialect.
    spellings: HashMap<(&'a str, Option<Name>), (OpName, Syntax)>,
    /// The ops whose regions are being read, outermost first.
    pub(super) open: Vec<OpName>,
}

/// A name for some of an op's results, and their number.
type ResultGroup = (Operand, u32);

impl Parser<'_> {
    /// Reads ops up to the next label, closing brace, alias or resource section, and appends them to `block`.
    pub(super) fn ops(&mut self, block: Block) -> Parsed {
        let mut state = self
            .ops
            .spare
            .pop()
            .unwrap_or_else(|| Box::new(OpState::new(self.context_mut().op_name("builtin.module"))));
        loop {
            if self.repeated_ops(block) {
                let expanded = self.aliases.expanded;
                self.spelled_op(&mut state)?;
                // Each use of an alias must count against the limit.
                if self.aliases.expanded == expanded {
                    self.remember(&state);
                }
                self.finish_op(block, &state)?;
            }
            if matches!(self.peek(), b'^' | b'}' | b'#' | b'!' | b'{' | 0) {
                break;
            }
        }
        self.ops.spare.push(state);
        Ok(())
    }

    #[inline(never)]
    fn spelled_op(&mut self, state: &mut OpState) -> Parsed {
        state.clear();
        if self.at_operand() {
            self.result_groups(&mut state.results)?;
        }
        state.start = self.position();
        let (name, syntax) = self.op_name()?;
        state.name = name;
        self.ops.open.push(name);
        match syntax {
            Syntax::Generic => self.generic_op(state),
            Syntax::ByHand(form) => form.parse(self, state),
            Syntax::ByDefinition => {
                hooks::parse_custom(self, state).unwrap_or_else(|| Err(self.no_custom_form(state.start, name)))
            }
        }?;
        self.ops.open.pop();
        if state.settled.is_none() {
            self.settle(state, None, None)?;
        }
        Ok(())
    }

    fn result_groups(&mut self, groups: &mut Vec<ResultGroup>) -> Parsed {
        self.separated(|parser| {
            let name = parser.value_name()?;
            let count = if parser.eat(b':') { parser.integer()? } else { 1 };
            if count == 0 {
                return Err(parser.error_from(name.position(), "a name must stand for at least one result"));
            }
            groups.push((name, count));
            Ok(())
        })?;
        self.expect(b'=')
    }

    #[inline]
    fn op_name(&mut self) -> Parsed<(OpName, Syntax)> {
        let start = self.position();
        if self.peek() == b'"' {
            let text = self.keyword_or_string("an op's name")?;
            if text.is_empty() || text.contains('\0') {
                return Err(self.error_from(start, "an op's name cannot be empty or hold a null character"));
            }
            return Ok((self.context_mut().op_name(&text), Syntax::Generic));
        }
        let spelling = self.keyword("an op")?;
        if let Some(&known) = self.ops.spellings.get(&(spelling, None)) {
            return Ok(known);
        }
        let dialect = self.default_dialect().filter(|_| !spelling.contains('.'));
        if let Some(&known) = self.ops.spellings.get(&(spelling, dialect)) {
            return Ok(known);
        }
        let name = match dialect {
            Some(dialect) => format!("{}.{spelling}", self.context().name_text(dialect)),
            None => spelling.to_owned(),
        };
        let name = self.context_mut().op_name(&name);
        let known = (name, ByHand::find(self.context(), name).map_or(Syntax::ByDefinition, Syntax::ByHand));
        self.ops.spellings.insert((spelling, dialect), known);
        Ok(known)
    }

    #[cold]
    fn no_custom_form(&mut self, start: usize, name: OpName) -> ParseError {
        self.seek(start);
        let (spelling, text) = (self.peek_keyword(), self.context().op_name_text(name));
        if self.context().op_traits(name).contains(OpTraits::DEFINED) {
            let message = format!("cannot read the custom syntax of `{text}`, whose definition has no format");
            return self.error(message).with_help(GENERIC_ADVICE);
        }
        if !spelling.contains('.') {
            return self.error(format!("unknown op `{spelling}`")).with_help(format!(
                "write its dialect too, as in `func.return`; or import the dialect with `pdlvm dialect import`; or \
                 {GENERIC_ADVICE}"
            ));
        }
        self.error(format!("cannot read the custom syntax of the unknown op `{text}`")).with_help(format!(
            "import its dialect with `pdlvm dialect import` and pass the result with `--dialect`, or {GENERIC_ADVICE}"
        ))
    }

    fn generic_op(&mut self, state: &mut OpState) -> Parsed {
        let properties = self.generic_head(state)?;
        if self.peek() == b'(' {
            self.delimited(b"()", |parser| parser.region(&[]).map(|region| state.regions.push(region)))?;
        }
        let attributes = if self.at_attr_dict() { self.cached_dict(&mut state.attributes)? } else { None };
        self.expect(b':')?;
        self.cached_signature(&mut state.types, &mut state.result_types)?;
        self.resolve_all(&state.unresolved, &state.types, &mut state.operands)?;
        self.settle(state, properties, attributes)
    }

    /// The operands, successors and properties. The properties are returned if they are interned already.
    fn generic_head(&mut self, state: &mut OpState) -> Parsed<Option<Dict>> {
        self.delimited(b"()", |parser| parser.operand().map(|operand| state.unresolved.push(operand)))?;
        if self.peek() == b'[' {
            self.delimited(b"[]", |parser| parser.successor().map(|block| state.successors.push(block)))?;
        }
        if !self.eat(b'<') {
            return Ok(None);
        }
        let (start, defined) = (self.position(), self.context().op_traits(state.name).contains(OpTraits::DEFINED));
        let dict = if self.peek() == b'{' {
            self.cached_dict(&mut state.properties)?
        } else {
            let attr = self.attr()?;
            match *self.context().attr_kind(attr) {
                AttrKind::Dictionary(dict) => Some(dict),
                _ if defined => return Err(self.error_from(start, "this op's properties must be a dictionary")),
                _ => {
                    state.raw_properties = Some(attr);
                    None
                }
            }
        };
        if dict == Some(Dict::EMPTY) && !defined {
            state.raw_properties = Some(self.context_mut().intern_attr(AttrKind::Dictionary(Dict::EMPTY)));
        }
        self.expect(b'>').map(|()| dict)
    }

    /// Refuses a text that would overfill the module's tables.
    #[inline]
    pub(crate) fn check_room(&mut self, parts: usize, values: usize) -> Parsed {
        if has_room(self.module(), parts, values) { Ok(()) } else { Err(self.too_many_parts()) }
    }

    #[cold]
    pub(super) fn too_many_parts(&self) -> ParseError {
        self.error(format!("the text is past the limit of {MAX_PARTS} ops, values, blocks or regions"))
    }

    #[inline]
    fn finish_op(&mut self, block: Block, state: &OpState) -> Parsed {
        let groups = &state.results;
        let named: usize = groups.iter().map(|group| group.1 as usize).sum();
        if named != state.result_types.len() && named > 0 {
            return Err(self.wrong_result_count(state, groups[0].0, named));
        }
        let (properties, attributes) = state.settled.unwrap_or((Dict::EMPTY, Dict::EMPTY));
        self.check_room(1, state.result_types.len())?;
        let module = self.module();
        let op = module.create_op_at_end(
            &NewOp {
                name: state.name,
                operands: &state.operands,
                result_types: &state.result_types,
                properties,
                attributes,
                successors: &state.successors,
                regions: &state.regions,
                location: Location::in_source(state.start),
            },
            block,
        );
        if let Some(attr) = state.raw_properties {
            module.set_raw_properties(op, attr);
        }
        if let Some(mut first) = module.result(op, 0) {
            for &(name, count) in groups {
                self.define(name, first, count)?;
                first = first.offset(count);
            }
        }
        self.op_location(op, state.start)
    }

    /// Works out the op's final dictionaries. For one that is not given, `state` has the entries.
    fn settle(&mut self, state: &mut OpState, properties: Option<Dict>, attributes: Option<Dict>) -> Parsed {
        let properties = properties.map_or_else(|| self.intern_dict(&mut state.properties, state.start), Ok)?;
        let attributes = attributes.map_or_else(|| self.intern_dict(&mut state.attributes, state.start), Ok)?;
        state.settled = Some(self.context_mut().settle_attrs(state.name, properties, attributes));
        Ok(())
    }

    #[cold]
    fn wrong_result_count(&self, state: &OpState, first: Operand, named: usize) -> ParseError {
        let (name, count) = (self.context().op_name_text(state.name), state.result_types.len());
        let message =
            format!("this `{name}` has {}, but the names before it stand for {named}", counted(count, "result"));
        ParseError::new(first.position()..self.sigil_name_end(first.position()), message)
    }
}
