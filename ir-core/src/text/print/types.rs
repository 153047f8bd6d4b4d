//! Types.

use super::Writer;
use super::writer::Packed;
use crate::lex::lexer::is_pretty_data;
use crate::{Context, Dim, Name, Signedness, Type, TypeKind};

impl Context {
    /// The type's canonical text, with no aliases. [`Self::parse_type`] gives the same type back, within the limit
    /// that [`Self::attr_text`] has.
    pub fn type_text(&self, ty: Type) -> String {
        let mut writer = Writer::new(self);
        writer.ty(ty);
        writer.into_string()
    }
}

impl<'a> Writer<'a> {
    pub(crate) fn ty(&mut self, ty: Type) {
        match self.context.type_kind(ty) {
            &TypeKind::Integer { width: width @ ..1000, signedness: Signedness::Signless } => {
                self.packed(Packed::digits(width.into()).after("i"));
            }
            TypeKind::Integer { width, signedness } => {
                self.put(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.unsigned((*width).into());
            }
            TypeKind::Index => self.put("index"),
            TypeKind::Float(kind) => self.put(kind.keyword()),
            TypeKind::None => self.put("none"),
            TypeKind::Opaque { dialect, data } => self.dialect_symbol("!", *dialect, data),
            TypeKind::Function { inputs, results } => self.nested(|writer| writer.function_type(inputs, results)),
            TypeKind::Complex(element) => self.container("complex<", Some(&[]), &[*element], &[]),
            TypeKind::Tuple(elements) => self.container("tuple<", Some(&[]), elements, &[]),
            TypeKind::Vector { shape, element } => self.container("vector<", Some(shape), &[*element], &[]),
            TypeKind::Tensor { shape, element, encoding } => {
                self.container("tensor<", shape.as_deref(), &[*element], &[(*encoding, false)]);
            }
            TypeKind::MemRef { shape, element, layout, memory_space } => {
                self.container("memref<", shape.as_deref(), &[*element], &[(*layout, true), (*memory_space, true)]);
            }
        }
    }

    /// With each of `attrs` comes whether its type may be left out.
    fn container(
        &mut self,
        opening: &str,
        shape: Option<&[Dim]>,
        elements: &[Type],
        attrs: &[(Option<crate::Attr>, bool)],
    ) {
        self.put(opening);
        if shape.is_none() {
            self.put("*x");
        }
        for &dim in shape.unwrap_or_default() {
            match dim {
                Dim::Fixed(size) => self.unsigned(size),
                Dim::Scalable(size) => self.put(&format!("[{size}]")),
                Dim::Dynamic => self.put("?"),
            }
            self.put("x");
        }
        self.nested(|writer| {
            writer.each(elements, |writer, &element| writer.ty(element));
            for (attr, is_brief) in attrs.iter().filter_map(|&(attr, is_brief)| Some((attr?, is_brief))) {
                writer.put(", ");
                if is_brief { writer.brief_attr(attr) } else { writer.attr(attr) }
            }
        });
        self.put(">");
    }

    fn function_type(&mut self, inputs: &[Type], results: &[Type]) {
        let is_bare = matches!(results, [only] if !self.is_function(*only));
        self.put("(");
        self.each(inputs, |writer, &ty| writer.ty(ty));
        self.put(if is_bare { ") -> " } else { ") -> (" });
        self.each(results, |writer, &ty| writer.ty(ty));
        self.put(if is_bare { "" } else { ")" });
    }

    #[inline]
    pub(super) fn is_function(&self, ty: Type) -> bool {
        matches!(self.context.type_kind(ty), TypeKind::Function { .. })
    }

    pub(super) fn dialect_symbol(&mut self, sigil: &str, dialect: Name, data: &'a str) {
        let (before, after) = if is_pretty_data(data) { (".", "") } else { ("<", ">") };
        for part in [sigil, self.context.name_text(dialect), before] {
            self.put(part);
        }
        self.data(data);
        self.put(after);
    }
}
