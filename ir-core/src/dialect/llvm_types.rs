//! LLVM's pointers, arrays, structs and function types.
//!
//! They are stored as text, like any other dialect's types, but in the spelling that MLIR prints. The types that they
//! are made of are interned with them, because the syntax of several ops leaves those out.

use super::constraint::mnemonic;
use super::spellings::{bytes_with_depth, parameters, split_outside_brackets, without_blanks};
use crate::lex::Lexer;
use crate::{Bits, Context, Name, Type, TypeKind};

/// A type with more brackets open is kept as it is written. That bounds the recursion.
const MAX_DEPTH: usize = 64;

/// The types that need no `!llvm.` inside another.
const KEYWORDS: [&str; 11] =
    ["array", "func", "label", "metadata", "ppc_fp128", "ptr", "struct", "target", "token", "void", "x86_amx"];

pub(crate) enum Members {
    Struct(Box<[Type]>),
    Array { length: u64, element: Type },
    Function { result: Type, inputs: Box<[Type]>, is_variadic: bool },
}

fn number(text: &str) -> Option<u64> {
    let mut lexer = Lexer::new(text);
    lexer.integer().ok().filter(|_| lexer.at_end())
}

/// Splits `head (list)`.
fn head_and_list(text: &str) -> Option<(&str, &str)> {
    let (open, ..) = bytes_with_depth(text).find(|&(_, byte, depth)| byte == b'(' && depth == 0)?;
    Some((text[..open].trim(), text[open + 1..].strip_suffix(')')?))
}

impl Context {
    /// Interns `data` in its one spelling, if it is one of these types.
    pub(super) fn read_llvm_type(&mut self, dialect: Name, data: &str) -> Option<Type> {
        if self.name_text(dialect) != "llvm" || bytes_with_depth(data).any(|(_, _, depth)| depth > MAX_DEPTH) {
            return None;
        }
        let data = without_blanks(data);
        let body = parameters(&data)?;
        let (text, members) = match mnemonic(&data) {
            "ptr" => match number(body)? {
                0 => return Some(self.llvm_type("ptr")),
                space => (format!("ptr<{space}>"), None),
            },
            "array" => {
                let (length, element) = body.split_once('x')?;
                let (length, element) = (number(length)?, self.read_member(element)?);
                (format!("array<{length} x {}>", self.member_text(element)), Some(Members::Array { length, element }))
            }
            "struct" => {
                let (head, list) = head_and_list(body)?;
                let fields = self.read_members(split_outside_brackets(list))?;
                let (name, packed) = head.strip_suffix("packed").map_or((head, ""), |name| (name, "packed "));
                let gap = if name.is_empty() { "" } else { " " };
                let text = format!("struct<{name}{gap}{packed}({})>", self.member_texts(&fields).join(", "));
                (text, Some(Members::Struct(fields)))
            }
            "func" => {
                let (result, list) = head_and_list(body)?;
                let mut items: Vec<&str> = split_outside_brackets(list).collect();
                let is_variadic = items.pop_if(|last| *last == "...").is_some();
                let (result, inputs) = (self.read_member(result)?, self.read_members(items.into_iter())?);
                return Some(self.llvm_function_type(result, &inputs, is_variadic));
            }
            _ => return None,
        };
        Some(self.intern_with_members(text, members))
    }

    fn intern_with_members(&mut self, text: String, members: Option<Members>) -> Type {
        let dialect = self.name("llvm");
        let ty = self.types.intern(TypeKind::Opaque { dialect, data: text.into() });
        self.llvm_members.extend(members.map(|members| (ty, members)));
        ty
    }

    fn read_member(&mut self, text: &str) -> Option<Type> {
        if KEYWORDS.contains(&mnemonic(text)) { Some(self.llvm_type(text)) } else { self.parse_type(text).ok() }
    }

    fn read_members<'t>(&mut self, texts: impl Iterator<Item = &'t str>) -> Option<Box<[Type]>> {
        texts.map(|text| self.read_member(text)).collect()
    }

    /// How `ty` is written inside one of LLVM's types.
    pub(super) fn member_text(&self, ty: Type) -> String {
        match self.type_kind(ty) {
            TypeKind::Opaque { dialect, data }
                if self.name_text(*dialect) == "llvm" && KEYWORDS.contains(&mnemonic(data)) =>
            {
                data.to_string()
            }
            _ => self.type_text(ty),
        }
    }

    fn member_texts(&self, types: &[Type]) -> Vec<String> {
        types.iter().map(|&ty| self.member_text(ty)).collect()
    }

    /// The type `!llvm.DATA`.
    pub(crate) fn llvm_type(&mut self, data: &str) -> Type {
        let dialect = self.name("llvm");
        self.intern_dialect_type(dialect, data.into())
    }

    pub(crate) fn llvm_function_type(&mut self, result: Type, inputs: &[Type], is_variadic: bool) -> Type {
        let mut items = self.member_texts(inputs);
        items.extend(is_variadic.then(|| "...".to_owned()));
        let text = format!("func<{} ({})>", self.member_text(result), items.join(", "));
        self.intern_with_members(text, Some(Members::Function { result, inputs: inputs.into(), is_variadic }))
    }

    /// The type that the indices in `path` lead to, through structs and arrays.
    pub(crate) fn llvm_member(&self, container: Type, path: &[Bits]) -> Option<Type> {
        path.iter().try_fold(container, |ty, index| match (self.llvm_members.get(&ty)?, index.to_u64()?) {
            (Members::Struct(fields), index) => fields.get(usize::try_from(index).ok()?).copied(),
            (Members::Array { length, element }, index) => (index < *length).then_some(*element),
            _ => None,
        })
    }
}
