//! Attributes.

use super::Writer;
use crate::elements::ElementLayout;
use crate::lex::hex;
use crate::text::{alias_names, floats};
use crate::{Attr, AttrKind, Bits, Context, FloatKind, LocationKind, Name, Position, Signedness, Type, TypeKind};

/// More numbers than this are written as one hexadecimal string, as MLIR does.
const MOST_LISTED_ELEMENTS: usize = 100;

/// When an attribute's type is left out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Elide {
    Never,
    /// If it is the type that a number gets by default.
    Default,
    Always,
}

impl Context {
    /// The attribute's canonical text, with no aliases. [`Self::parse_attr`] gives the same attribute back.
    ///
    /// Only if the text is past [`MAX_UNALIASED_BYTES`](crate::limits::MAX_UNALIASED_BYTES) are parts of it left out, and
    /// it is then refused.
    pub fn attr_text(&self, attr: Attr) -> String {
        let mut writer = Writer::new(self);
        writer.attr(attr);
        writer.into_string()
    }
}

impl Writer<'_> {
    pub(crate) fn attr(&mut self, attr: Attr) {
        self.attr_eliding(attr, Elide::Never);
    }

    /// Leaves out `: i64` and `: f64`.
    pub(crate) fn brief_attr(&mut self, attr: Attr) {
        self.attr_eliding(attr, Elide::Default);
    }

    /// Leaves out `: type`, which the reader must know.
    pub(crate) fn attr_without_type(&mut self, attr: Attr) {
        self.attr_eliding(attr, Elide::Always);
    }

    fn attr_eliding(&mut self, attr: Attr, elide: Elide) {
        let context = self.context;
        let (ty, is_default) = match context.attr_kind(attr) {
            AttrKind::Integer { ty, bits } | AttrKind::Float { ty, bits } => {
                let is_decimal = self.scalar(*ty, bits);
                match context.type_kind(*ty) {
                    TypeKind::Integer { width: 1, signedness: Signedness::Signless } => return,
                    TypeKind::Integer { width: 64, signedness: Signedness::Signless } => (*ty, true),
                    kind => (*ty, is_decimal && *kind == TypeKind::Float(FloatKind::F64)),
                }
            }
            _ => {
                self.nested(|writer| writer.attr_body(attr));
                let Some(ty) = context.attr_type(attr).filter(|&ty| *context.type_kind(ty) != TypeKind::None) else {
                    return;
                };
                (ty, false)
            }
        };
        if elide == Elide::Never || (elide == Elide::Default && !is_default) {
            self.put(" : ");
            self.ty(ty);
        }
    }

    /// Writes one number with no type. Returns `false` if that took hexadecimal.
    pub(crate) fn scalar(&mut self, ty: Type, bits: &Bits) -> bool {
        match *self.context.type_kind(ty) {
            TypeKind::Float(kind) => return floats::write(&mut self.out, kind, bits.to_u128().unwrap_or(u128::MAX)),
            TypeKind::Integer { width: 1, signedness: Signedness::Signless } => {
                self.put(if bits.to_u64() == Some(0) { "false" } else { "true" });
            }
            TypeKind::Integer { signedness: Signedness::Unsigned, .. } => self.wide_integer(bits, None),
            _ => self.wide_integer(bits, self.context.int_width(ty)),
        }
        true
    }

    /// All but the type.
    fn attr_body(&mut self, attr: Attr) {
        match self.context.attr_kind(attr) {
            AttrKind::Unit => self.put("unit"),
            AttrKind::Integer { .. } | AttrKind::Float { .. } => self.attr_without_type(attr),
            AttrKind::String { bytes, .. } => self.string(bytes),
            AttrKind::Type(ty) => self.ty(*ty),
            AttrKind::Array(items) => {
                self.enclosed("[", "]", |writer| writer.each(items, |writer, &item| writer.brief_attr(item)))
            }
            AttrKind::Dictionary(dict) => self.entries(self.context.dict_entries(*dict).iter().copied()),
            AttrKind::SymbolRef(path) => {
                for (position, &name) in path.iter().enumerate() {
                    self.put(if position > 0 { "::" } else { "" });
                    self.symbol_name(self.context.name_text(name));
                }
            }
            AttrKind::DenseArray { element, values } => self.enclosed("array<", ">", |writer| {
                writer.ty(*element);
                writer.put(if values.is_empty() { "" } else { ": " });
                writer.each(values, |writer, bits| _ = writer.scalar(*element, bits));
            }),
            AttrKind::Splat { .. } | AttrKind::Dense { .. } | AttrKind::DenseStrings { .. } => {
                self.enclosed("dense<", ">", |writer| writer.elements(attr, true));
            }
            AttrKind::DenseResource { key, .. } => {
                let key = self.context.name_text(*key);
                self.blobs.iter_mut().for_each(|blobs| blobs.push(key.into()));
                self.enclosed("dense_resource<", ">", |writer| writer.keyword_or_string(key));
            }
            AttrKind::Sparse { indices, values, .. } => {
                self.enclosed("sparse<", ">", |writer| writer.sparse(*indices, *values))
            }
            AttrKind::AffineMap { .. } | AttrKind::AffineSet { .. } => self.affine_or_alias(attr),
            AttrKind::Strided { strides, offset } => {
                self.enclosed("strided<", ">", |writer| writer.strided(strides, *offset))
            }
            AttrKind::Distinct { id, attr } => self.enclosed(&format!("distinct[{id}]<"), ">", |writer| {
                if *writer.context.attr_kind(*attr) != AttrKind::Unit {
                    writer.attr(*attr);
                }
            }),
            AttrKind::Location(_) => self.enclosed("loc(", ")", |writer| writer.location(attr, None)),
            AttrKind::Opaque { dialect, data, .. } => self.dialect_symbol("#", *dialect, data),
        }
    }

    pub(super) fn enclosed(&mut self, before: &str, after: &str, write: impl FnOnce(&mut Self)) {
        self.put(before);
        write(self);
        self.put(after);
    }

    /// `{a = 1 : i32, b}`
    pub(crate) fn entries(&mut self, entries: impl IntoIterator<Item = (Name, Attr)>) {
        self.put("{");
        self.each(entries, |writer, (name, attr)| {
            writer.keyword_or_string(writer.context.name_text(name));
            if !matches!(writer.context.attr_kind(attr), AttrKind::Unit) {
                writer.put(" = ");
                writer.attr(attr);
            }
        });
        self.put("}");
    }

    fn affine_or_alias(&mut self, attr: Attr) {
        let is_set = matches!(self.context.attr_kind(attr), AttrKind::AffineSet { .. });
        if let Some(lists) = &mut self.discovered {
            let list = &mut lists[usize::from(is_set)];
            self.aliases.entry(attr).or_insert_with(|| {
                list.push(attr);
                list.len() as u32 - 1
            });
        }
        match self.aliases.get(&attr) {
            Some(&number) => self.alias(if is_set { alias_names::SET } else { alias_names::MAP }, number),
            None => self.affine(attr),
        }
    }

    /// `#map`, `#map1` and so on.
    pub(super) fn alias(&mut self, stem: &str, number: u32) {
        self.put(stem);
        if number > 0 {
            self.unsigned(number.into());
        }
    }

    pub(super) fn affine(&mut self, attr: Attr) {
        match self.context.attr_kind(attr) {
            AttrKind::AffineMap { text, .. } => self.enclosed("affine_map<", ">", |writer| writer.put(text)),
            AttrKind::AffineSet { text } => self.enclosed("affine_set<", ">", |writer| writer.put(text)),
            _ => self.attr(attr),
        }
    }

    fn strided(&mut self, strides: &[Option<i64>], offset: Option<i64>) {
        let size = |writer: &mut Self, size: Option<i64>| match size {
            Some(size) => writer.integer(size),
            None => writer.put("?"),
        };
        self.enclosed("[", "]", |writer| writer.each(strides.iter().copied(), size));
        if offset != Some(0) {
            self.put(", offset: ");
            size(self, offset);
        }
    }

    fn sparse(&mut self, indices: Attr, values: Attr) {
        let shape = self.context.attr_type(indices).and_then(|ty| self.context.static_shape(ty));
        let Some((shape, _)) = shape.filter(|(shape, _)| shape.first() != Some(&0)) else { return };
        match self.context.attr_kind(indices) {
            // A lone number stands for one index with a coordinate for each dimension.
            AttrKind::Splat { element, .. } if !matches!(shape[..], [1, _]) => {
                self.rows(&shape, |writer, _| writer.attr_without_type(*element));
            }
            AttrKind::Dense { data, .. } if data.is_empty() => self.rows(&shape[..1], |writer, _| writer.put("[]")),
            _ => self.elements(indices, false),
        }
        self.put(", ");
        self.elements(values, true);
    }

    /// What stands in `dense<...>`.
    fn elements(&mut self, attr: Attr, may_use_hex: bool) {
        let context = self.context;
        let Some((shape, element)) = context.attr_type(attr).and_then(|ty| context.static_shape(ty)) else { return };
        let count = shape.iter().fold(1u64, |count, &size| count.saturating_mul(size));
        let shape_for = |stored: usize| if stored as u64 == count && stored > 1 { &shape[..] } else { &[] };
        match (context.attr_kind(attr), context.element_layout(element)) {
            (AttrKind::Splat { element, .. }, _) => self.attr_without_type(*element),
            (AttrKind::DenseStrings { values, .. }, _) if !values.is_empty() => {
                self.rows(shape_for(values.len()), |writer, index| writer.string(&values[index]));
            }
            (AttrKind::Dense { data, .. }, Some(layout)) if data.len() >= layout.bytes() => {
                let (size, stored) = (layout.bytes(), data.len() / layout.bytes());
                let is_too_deep = shape.len() > crate::limits::MAX_NESTING;
                if may_use_hex && ((stored > MOST_LISTED_ELEMENTS && layout.width > 1) || is_too_deep) {
                    self.enclosed("\"0x", "\"", |writer| hex::encode(data, &mut writer.out));
                } else {
                    self.rows(shape_for(stored), |writer, index| writer.element(layout, &data[index * size..][..size]));
                }
            }
            _ => {}
        }
    }

    fn element(&mut self, layout: ElementLayout, bytes: &[u8]) {
        let (before, after) = if layout.is_complex { ("(", ")") } else { ("", "") };
        for (position, part) in bytes.chunks(layout.scalar_bytes()).enumerate() {
            self.put(if position == 0 { before } else { "," });
            self.scalar(layout.scalar, &Bits::from_bytes(part));
        }
        self.put(after);
    }

    /// Nested lists of this shape, in which no size is 0.
    fn rows(&mut self, shape: &[u64], mut write: impl FnMut(&mut Self, usize)) {
        let (mut coordinates, mut brackets) = (vec![0; shape.len()], shape.len());
        for index in 0.. {
            self.out.extend(std::iter::repeat_n(b'[', brackets));
            write(self, index);
            brackets = 0;
            for (coordinate, &size) in coordinates.iter_mut().zip(shape).rev() {
                *coordinate += 1;
                if *coordinate < size {
                    break;
                }
                (*coordinate, brackets) = (0, brackets + 1);
            }
            self.out.extend(std::iter::repeat_n(b']', brackets));
            if brackets == shape.len() {
                break;
            }
            self.put(", ");
        }
    }

    /// What stands in `loc(...)`. Its parts are written as aliases where `numbers` has one.
    pub(super) fn location(&mut self, attr: Attr, numbers: Option<&hashbrown::HashMap<Attr, u32>>) {
        let part = |writer: &mut Self, part: Attr| match numbers.and_then(|numbers| numbers.get(&part)) {
            Some(&number) => writer.alias(alias_names::LOCATION, number),
            None => writer.nested(|writer| writer.location(part, numbers)),
        };
        let AttrKind::Location(kind) = self.context.attr_kind(attr) else { return self.attr(attr) };
        match kind {
            LocationKind::Unknown => self.put("unknown"),
            LocationKind::File { name, start, end } => self.file_range(self.context.name_text(*name), *start, *end),
            LocationKind::Named { name, child } => {
                self.string(self.context.name_text(*name).as_bytes());
                if let Some(child) = child {
                    self.enclosed("(", ")", |writer| part(writer, *child));
                }
            }
            LocationKind::CallSite { callee, caller } => {
                self.enclosed("callsite(", " at ", |writer| part(writer, *callee));
                self.enclosed("", ")", |writer| part(writer, *caller));
            }
            LocationKind::Fused { metadata, parts } => {
                self.put("fused");
                if let Some(metadata) = metadata {
                    self.enclosed("<", ">", |writer| writer.attr(*metadata));
                }
                self.enclosed("[", "]", |writer| writer.each(parts.iter().copied(), part));
            }
        }
    }

    pub(super) fn file_range(&mut self, file: &str, start: Position, end: Position) {
        self.string(file.as_bytes());
        for number in [start.line, start.column] {
            self.put(":");
            self.unsigned(number.into());
        }
        if end != start {
            self.put(" to ");
            if end.line != start.line {
                self.unsigned(end.line.into());
            }
            self.put(":");
            self.unsigned(end.column.into());
        }
    }
}
