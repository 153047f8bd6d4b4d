//! Text to IR, in one pass.
//!
//! A [`Parser`] is a [`Lexer`] that also reads types, attributes, operands and regions. It allocates nothing for an op
//! once its buffers have grown, and every recursion passes through [`Parser::nested`].

mod aliases;
mod attributes;
mod cache;
mod elements;
mod locations;
mod numbers;
mod ops;
mod regions;
mod repeats;
mod resources;
mod types;
mod values;

use std::ops::{Deref, DerefMut};

pub(crate) use ops::OpState;
pub(crate) use values::{Argument, Operand};

use crate::lex::{Lexer, ParseError, Parsed};
use crate::limits::{MAX_NESTING, MAX_PARTS, MAX_TEXT_BYTES};
use crate::resources::Resources;
use crate::{Attr, Block, Context, Module, NewOp, Op, Type};

/// Where the parser puts what it reads. A lone type or attribute needs no module.
enum Target<'a> {
    Context(&'a mut Context),
    Module(&'a mut Module),
}

pub(crate) struct Parser<'a> {
    lexer: Lexer<'a>,
    target: Target<'a>,
    depth: usize,
    aliases: aliases::Aliases<'a>,
    cache: cache::Cache<'a>,
    short_types: types::ShortTypes,
    /// The bytes taken so far by elements and wide integers.
    element_bytes: usize,
    values: values::Names<'a>,
    scopes: Vec<regions::Scope<'a>>,
    ops: ops::Buffers<'a>,
    repeats: repeats::Repeats,
    deferred: locations::Deferred,
    resources: Resources,
    pub(super) handle_types: super::forms::HandleTypes,
    pub(super) subscripts: super::affine::subscripts::KnownSubscripts,
}

impl<'a> Deref for Parser<'a> {
    type Target = Lexer<'a>;

    #[inline]
    fn deref(&self) -> &Lexer<'a> {
        &self.lexer
    }
}

impl DerefMut for Parser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.lexer
    }
}

impl<'a> Parser<'a> {
    fn new(target: Target<'a>, text: &'a str) -> Parsed<Self> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(ParseError::new(0..0, "the text is past the limit of 2 GiB"));
        }
        Ok(Self {
            lexer: Lexer::new(text),
            target,
            depth: 0,
            aliases: Default::default(),
            cache: Default::default(),
            short_types: Default::default(),
            element_bytes: 0,
            values: Default::default(),
            scopes: Vec::new(),
            ops: Default::default(),
            repeats: Default::default(),
            deferred: Default::default(),
            resources: Default::default(),
            handle_types: Default::default(),
            subscripts: Default::default(),
        })
    }

    #[inline]
    pub(crate) fn context(&self) -> &Context {
        match &self.target {
            Target::Context(context) => context,
            Target::Module(module) => module.context(),
        }
    }

    #[inline]
    pub(crate) fn context_mut(&mut self) -> &mut Context {
        match &mut self.target {
            Target::Context(context) => context,
            Target::Module(module) => module.context_mut(),
        }
    }

    #[inline]
    pub(crate) fn module(&mut self) -> &mut Module {
        match &mut self.target {
            Target::Context(_) => unreachable!("types and attributes hold no ops"),
            Target::Module(module) => module,
        }
    }

    /// The lexer, and how deeply the text is nested here.
    pub(super) fn lexer_and_depth(&mut self) -> (&mut Lexer<'a>, usize) {
        (&mut self.lexer, self.depth)
    }

    /// Runs `read` one level deeper.
    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    #[inline]
    fn reach(&mut self, depth: usize) -> Parsed {
        self.aliases.deepest = self.aliases.deepest.max(depth);
        if depth > MAX_NESTING { Err(self.too_deep()) } else { Ok(()) }
    }

    #[cold]
    fn too_deep(&self) -> ParseError {
        self.error(format!("the nesting is past the limit of {MAX_NESTING} levels"))
    }

    /// One or more items with commas between them.
    #[inline]
    pub(crate) fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        loop {
            item(self)?;
            if !self.eat(b',') {
                return Ok(());
            }
        }
    }

    /// Any number of items with commas between them, inside `brackets` such as `b"()"`.
    #[inline]
    pub(crate) fn delimited(&mut self, brackets: &[u8; 2], item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        self.expect(brackets[0])?;
        if self.peek() != brackets[1] {
            self.separated(item)?;
        }
        if self.eat(brackets[1]) { Ok(()) } else { Err(self.unclosed(brackets[1])) }
    }

    #[cold]
    fn unclosed(&self, bracket: u8) -> ParseError {
        self.expected(&format!("`,` or `{}`", char::from(bracket)))
    }

    /// Like [`Self::delimited`], and collects the items.
    pub(crate) fn list<T>(
        &mut self,
        brackets: &[u8; 2],
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.delimited(brackets, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Reads the whole text as one `T`.
    fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let result = read(&mut self)?;
        if self.at_end() { Ok(result) } else { Err(self.expected("the end of the text")) }
    }

    /// Reads the ops, aliases and resources of a file, and returns its root.
    fn file(&mut self) -> Parsed<Op> {
        self.cache = cache::Cache::for_text(self.text());
        let block = self.module().create_block();
        let builtin = self.context_mut().name("builtin");
        self.open_scope(Some(builtin));
        while !self.at_end() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.at_mark("{-#") => self.resource_section()?,
                _ => self.ops(block)?,
            }
        }
        self.close_scope()?;
        self.check_all_defined()?;
        self.resolve_deferred_locations()?;
        self.module().resources = std::mem::take(&mut self.resources);
        Ok(root_of(self.module(), block))
    }
}

/// Whether the module's tables can take this many more ops or blocks, and values.
#[inline(always)]
fn has_room(module: &Module, parts: usize, values: usize) -> bool {
    let (nodes, blocks) = module.index_bounds();
    nodes.max(blocks) + parts <= MAX_PARTS && nodes + values <= MAX_PARTS
}

/// The one module in `block`, or else a new one around it.
fn root_of(module: &mut Module, block: Block) -> Op {
    let name = module.context_mut().op_name("builtin.module");
    match module.first_op(block) {
        Some(op) if module.op_name(op) == name && module.next_op(op).is_none() => {
            module.detach_op(op);
            op
        }
        _ => {
            let region = module.create_region();
            module.append_block(region, block);
            let location = module.whole_source_location();
            module.create_op(&NewOp { regions: &[region], location, ..NewOp::new(name) })
        }
    }
}

impl Module {
    /// Reads MLIR text. Unless the text is one `builtin.module`, its ops are put into one. Nothing is verified.
    ///
    /// `source_name` is the file name in the locations of ops that have none written.
    ///
    /// # Errors
    /// If the text is not well formed, or is past one of the [`limits`](crate::limits).
    pub fn parse(context: Context, source_name: &str, text: &str) -> Result<Module, ParseError> {
        Self::parse_part(context, source_name, text, 1)
    }

    /// Like [`Self::parse`], for a part of a file that starts at `first_line`.
    #[doc(hidden)]
    pub fn parse_part(context: Context, source_name: &str, text: &str, first_line: u32) -> Result<Module, ParseError> {
        if text.starts_with("ML\u{ef}R") || text.starts_with("ML\u{fffd}R") {
            return Err(
                ParseError::new(0..2, "this is MLIR's binary bytecode, not its text").with_help(ops::GENERIC_ADVICE)
            );
        }
        let mut module = Module::without_root(context);
        module.set_source(source_name, text, first_line);
        let root = Parser::new(Target::Module(&mut module), text)?.file()?;
        module.set_root(root);
        module.note_origin(text);
        Ok(module)
    }
}

impl Context {
    /// Reads a type, such as `tensor<?xf32>`.
    ///
    /// # Errors
    /// If `text` is not exactly one type.
    pub fn parse_type(&mut self, text: &str) -> Result<Type, ParseError> {
        Parser::new(Target::Context(self), text)?.whole(Parser::ty)
    }

    /// Reads an attribute, such as `1 : i32`.
    ///
    /// # Errors
    /// If `text` is not exactly one attribute.
    pub fn parse_attr(&mut self, text: &str) -> Result<Attr, ParseError> {
        Parser::new(Target::Context(self), text)?.whole(Parser::attr)
    }
}
