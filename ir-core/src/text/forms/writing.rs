//! The phrases that the forms of several dialects write, and what they ask of an op.

use super::{SEGMENT_SIZES, require};
use crate::dialect::OpInfo;
use crate::text::{Printed, Printer, Unprintable};
use crate::{Attr, AttrKind, Block, Name, Op, Type, TypeKind, Value};

impl<'a> Printer<'a> {
    pub(super) fn info(&self, op: Op) -> Printed<&'a OpInfo> {
        Ok(self.context().syntax_info(self.module().op_name(op)).ok_or(Unprintable)?)
    }

    /// The case that `value` stands for in the op's attribute `name`, which is an enum or an array of one.
    pub(super) fn case_name(&self, op: Op, name: &str, value: Attr) -> Printed<&'a str> {
        self.info(op)?.case_name(self.context(), name, value).ok_or(Unprintable)
    }

    /// Writes a blank and the case of the enum `name`, unless that is `implied`.
    pub(super) fn case(&mut self, op: Op, name: &str, implied: &str) -> Printed {
        let case = self.case_name(op, name, self.property(op, name).ok_or(Unprintable)?)?;
        self.put_if(case != implied, &[" ", case]);
        Ok(())
    }

    /// `"a", "b"`: the cases of `items`, which are those of the op's attribute `name`.
    pub(super) fn quoted_cases(&mut self, op: Op, name: &str, items: &[Attr]) -> Printed {
        let mut last = None;
        for &item in items {
            let case = last
                .filter(|&(known, _)| known == item)
                .map_or_else(|| self.case_name(op, name, item), |last| Ok(last.1))?;
            self.put_all(&[if last.replace((item, case)).is_some() { ", \"" } else { "\"" }, case, "\""]);
        }
        Ok(())
    }

    pub(super) fn put_all(&mut self, texts: &[&str]) {
        texts.iter().for_each(|text| self.put(text));
    }

    pub(super) fn put_if(&mut self, condition: bool, texts: &[&str]) {
        self.put_all(if condition { texts } else { &[] });
    }

    /// `%a: i1, %b: i8`, each with its location if those are printed.
    pub(super) fn arguments(&mut self, arguments: &[Value]) {
        self.each(arguments, |printer, &argument| {
            printer.argument(argument);
            printer.argument_location(argument);
        });
    }

    /// The numbers in `attr`, if it is a short tensor of one dimension whose element type is spelled `element`.
    pub(super) fn dense_list(&self, attr: Attr, element: &str) -> Option<Vec<u64>> {
        const LONGEST: usize = 1024;
        let (context, values) = (self.context(), self.context().dense_values(attr)?);
        let is_list = context.type_text(context.attr_type(attr)?) == format!("tensor<{}x{element}>", values.len());
        (is_list && values.len() <= LONGEST).then(|| values.map(|bits| bits.to_u64()).collect())?
    }

    /// Writes a blank and `keyword`, if the op has the property `name`.
    pub(super) fn flag(&mut self, op: Op, keyword: &str, name: &str) {
        self.put_if(self.property(op, name).is_some(), &[" ", keyword]);
    }

    pub(super) fn type_of(&self, value: Value) -> &'a TypeKind {
        self.context().type_kind(self.module().value_type(value))
    }

    pub(super) fn are_indices(&self, values: &[Value]) -> bool {
        values.iter().all(|&value| *self.type_of(value) == TypeKind::Index)
    }

    /// `%a, %b` between two texts.
    pub(super) fn values_between(&mut self, before: &str, values: &[Value], after: &str) {
        self.put(before);
        self.values(values.iter().copied());
        self.put(after);
    }

    /// `%a, %b : i1, i8` after `opening` and before a `)`, or nothing if there are no values.
    pub(super) fn typed_clause(&mut self, opening: &str, values: &[Value]) {
        self.put_if(!values.is_empty(), &[opening]);
        self.typed_values(values);
        self.put_if(!values.is_empty(), &[")"]);
    }

    /// ` : type, type`
    pub(super) fn colon_types(&mut self, values: impl IntoIterator<Item = Value>) {
        self.put(" : ");
        self.value_types(values);
    }

    /// `^bb1` or `^bb1(%a : i1)`
    pub(super) fn destination(&mut self, block: Block, operands: &[Value]) {
        self.successor(block);
        self.typed_clause("(", operands);
    }

    /// The items of a property that is an array.
    pub(super) fn items(&self, op: Op, name: &str) -> Printed<&'a [Attr]> {
        if let Some(AttrKind::Array(items)) = self.property_kind(op, name) { Ok(items) } else { Err(Unprintable) }
    }

    pub(super) fn type_property(&self, op: Op, name: &str) -> Printed<Type> {
        if let Some(&AttrKind::Type(ty)) = self.property_kind(op, name) { Ok(ty) } else { Err(Unprintable) }
    }

    /// Writes a blank and `@name`.
    pub(super) fn own_symbol(&mut self, op: Op) -> Printed {
        let name = self.plain_string(self.module().attr_named(op, "sym_name").ok_or(Unprintable)?)?;
        self.put(" ");
        self.symbol_name(name);
        Ok(())
    }

    pub(super) fn property(&self, op: Op, name: &str) -> Option<Attr> {
        self.context().dict_get(self.module().properties(op), self.context().find_name(name)?)
    }

    pub(super) fn property_kind(&self, op: Op, name: &str) -> Option<&'a AttrKind> {
        self.property(op, name).map(|attr| self.context().attr_kind(attr))
    }

    /// The numbers in a property such as `array<i64: 1, 2>`.
    pub(super) fn array_property(&self, op: Op, name: &str) -> Printed<Vec<i64>> {
        let Some(AttrKind::DenseArray { values, .. }) = self.property_kind(op, name) else { return Err(Unprintable) };
        values.iter().map(|bits| bits.to_u64().map(u64::cast_signed).ok_or(Unprintable)).collect()
    }

    /// The text of a string that has no type.
    pub(super) fn plain_string(&self, attr: Attr) -> Printed<&'a str> {
        let context = self.context();
        require(context.attr_type(attr).is_some_and(|ty| *context.type_kind(ty) == TypeKind::None))?;
        context.string_value(attr).ok_or(Unprintable)
    }

    /// The op's operands, by group.
    pub(super) fn operand_groups<const N: usize>(&self, op: Op) -> Printed<[Vec<Value>; N]> {
        let mut operands = self.module().operands(op);
        let segments = self.module().operand_segments(op).ok_or(Unprintable)?;
        let groups: Vec<Vec<Value>> = segments.map(|segment| operands.by_ref().take(segment.len()).collect()).collect();
        groups.try_into().map_err(|_| Unprintable)
    }

    /// `%a, %b : i1, i8`, or nothing.
    pub(super) fn typed_values(&mut self, values: &[Value]) {
        self.values(values.iter().copied());
        self.put(if values.is_empty() { "" } else { " : " });
        self.value_types(values.iter().copied());
    }

    /// The attributes of `op` but for those `named` and the properties at their defaults, after `prefix`.
    pub(super) fn other_attrs(&mut self, op: Op, prefix: &str, named: &[&str]) -> Printed {
        let info = self.info(op)?;
        self.attr_dict(op, prefix, |name, value| {
            name == SEGMENT_SIZES || named.contains(&name) || info.is_default(name, value)
        })
    }

    /// Like [`Self::other_attrs`], for a form that also shows some discardable attributes.
    pub(in crate::text) fn attrs_but(&mut self, op: Op, prefix: &str, named: &[&str]) {
        let entries = self.entries_but(op, named);
        if !entries.is_empty() {
            self.put(prefix);
            self.entries(entries);
        }
    }

    /// The entries that [`Self::attrs_but`] writes, sorted.
    pub(super) fn entries_but(&self, op: Op, named: &[&str]) -> Vec<(Name, Attr)> {
        let (module, context, info) = (self.module(), self.context(), self.info(op));
        let is_other = |&(name, value): &(_, Attr)| {
            let text = context.name_text(name);
            text != SEGMENT_SIZES && !named.contains(&text) && !info.is_ok_and(|info| info.is_default(text, value))
        };
        let all =
            [module.properties(op), module.attributes(op)].into_iter().flat_map(|dict| context.dict_entries(dict));
        let mut entries: Vec<_> = all.copied().filter(is_other).collect();
        entries.sort_unstable_by_key(|entry| context.name_text(entry.0));
        entries
    }
}
