//! The phrases that the forms of several dialects read.

use super::SEGMENT_SIZES;
use crate::lex::Parsed;
use crate::text::{OpState, Operand, Parser};
use crate::{Attr, AttrKind, Bits, Type, TypeKind};

impl Parser<'_> {
    /// Gives the op an inherent attribute.
    pub(super) fn set(&mut self, state: &mut OpState, name: &str, attr: Attr) {
        state.properties.push((self.context_mut().name(name), attr));
    }

    pub(super) fn set_kind(&mut self, state: &mut OpState, name: &str, kind: AttrKind) {
        let attr = self.context_mut().intern_attr(kind);
        self.set(state, name, attr);
    }

    /// Gives the op a unit attribute, if `keyword` is next.
    pub(super) fn flag(&mut self, state: &mut OpState, keyword: &str, name: &str) {
        if self.eat_keyword(keyword) {
            self.set_kind(state, name, AttrKind::Unit);
        }
    }

    pub(super) fn set_array(
        &mut self,
        state: &mut OpState,
        name: &str,
        width: u32,
        values: impl IntoIterator<Item = u64>,
    ) {
        let element = self.context_mut().int_type(width);
        self.set_kind(
            state,
            name,
            AttrKind::DenseArray { element, values: values.into_iter().map(Bits::from).collect() },
        );
    }

    pub(super) fn set_segments(&mut self, state: &mut OpState, sizes: &[usize]) {
        self.set_array(state, SEGMENT_SIZES, 32, sizes.iter().map(|&size| size as u64));
    }

    pub(super) fn add_operand(&mut self, state: &mut OpState, operand: Operand, ty: Type) -> Parsed {
        self.resolve(operand, ty).map(|value| state.operands.push(value))
    }

    /// Reads `@name`, which is the op's own.
    pub(super) fn own_symbol(&mut self, state: &mut OpState) -> Parsed {
        let name = self.symbol_name_attr()?;
        state.attributes.push((self.context_mut().name("sym_name"), name));
        Ok(())
    }

    pub(super) fn index_type(&mut self) -> Type {
        self.context_mut().intern_type(TypeKind::Index)
    }

    /// The attribute that the op has been given so far under `name`.
    pub(super) fn given(&self, state: &OpState, name: &str) -> Option<Attr> {
        let name = self.context().find_name(name)?;
        state.properties.iter().chain(&state.attributes).find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The value for `case` of the op's attribute `name`, which is an enum or an array of one.
    pub(super) fn case_attr(&mut self, state: &OpState, name: &str, case: &str) -> Option<Attr> {
        self.context().syntax_info(state.name)?.clone().case_attr(self.context_mut(), name, case)
    }

    /// Gives the op the enum `name`, if one of its cases is next, or else the case `otherwise`.
    pub(super) fn optional_case(&mut self, state: &mut OpState, name: &str, otherwise: Option<&str>) {
        let keyword = self.peek_keyword();
        let written = if keyword.is_empty() { None } else { self.case_attr(state, name, keyword) };
        if written.is_some() {
            self.advance(keyword.len());
        }
        if let Some(value) = written.or_else(|| self.case_attr(state, name, otherwise?)) {
            self.set(state, name, value);
        }
    }

    /// Reads `KEYWORD(...)` with `inside`, if the keyword is next.
    pub(super) fn clause<T>(
        &mut self,
        keyword: &str,
        inside: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        if !self.eat_keyword(keyword) {
            return Ok(None);
        }
        self.expect(b'(')?;
        let found = inside(self)?;
        self.expect(b')').map(|()| Some(found))
    }

    /// `: type, type`
    pub(super) fn colon_types<const N: usize>(&mut self) -> Parsed<[Type; N]> {
        self.expect(b':')?;
        let mut types = [self.ty()?; N];
        for ty in &mut types[1..] {
            self.expect(b',')?;
            *ty = self.ty()?;
        }
        Ok(types)
    }

    /// `, %a`, if a comma is next.
    pub(super) fn further_operand(&mut self) -> Parsed<Option<Operand>> {
        self.eat(b',').then(|| self.operand()).transpose()
    }

    /// Reads `%a`, which is of type `ty`.
    pub(super) fn operand_of(&mut self, state: &mut OpState, ty: Type) -> Parsed {
        self.operand().and_then(|operand| self.add_operand(state, operand, ty))
    }

    pub(super) fn add_indices(&mut self, state: &mut OpState, operands: &[Operand]) -> Parsed {
        let index = self.index_type();
        operands.iter().try_for_each(|&operand| self.add_operand(state, operand, index))
    }

    /// Reads `^bb1` or `^bb1(%a : i1)`, and returns the number of operands.
    pub(super) fn destination(&mut self, state: &mut OpState) -> Parsed<usize> {
        state.successors.push(self.successor()?);
        if !self.eat(b'(') {
            return Ok(0);
        }
        let count = self.typed_operands(state)?;
        self.expect(b')').map(|()| count)
    }

    /// Reads `%a, %b : i1, i8`, or nothing. Returns the number of operands, whose types stay in the state's scratch.
    pub(super) fn typed_operands(&mut self, state: &mut OpState) -> Parsed<usize> {
        state.unresolved.clear();
        state.types.clear();
        if self.at_operand() {
            self.operands(&mut state.unresolved)?;
            self.expect(b':')?;
            self.types(&mut state.types)?;
            self.resolve_all(&state.unresolved, &state.types, &mut state.operands)?;
        }
        Ok(state.unresolved.len())
    }
}
