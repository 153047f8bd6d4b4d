//! Dense elements: how they are stored, made and read.

use std::borrow::Cow;

use crate::{Attr, AttrKind, Bits, Context, Dim, Module, Type, TypeKind};

/// How one element lies in [`AttrKind::Dense`].
#[derive(Clone, Copy)]
pub(crate) struct ElementLayout {
    pub(crate) scalar: Type,
    pub(crate) width: u32,
    pub(crate) is_complex: bool,
}

impl ElementLayout {
    pub(crate) fn scalar_bytes(self) -> usize {
        self.width.div_ceil(8).max(1) as usize
    }

    pub(crate) fn bytes(self) -> usize {
        self.scalar_bytes() << u8::from(self.is_complex)
    }
}

impl Context {
    /// `None` if elements of this type are strings.
    pub(crate) fn element_layout(&self, element: Type) -> Option<ElementLayout> {
        let (scalar, is_complex) = match *self.type_kind(element) {
            TypeKind::Complex(part) => (part, true),
            _ => (element, false),
        };
        Some(ElementLayout { scalar, width: self.scalar_width(scalar)?, is_complex })
    }

    /// The sizes and the element type of a shaped type, if all sizes are known.
    pub(crate) fn static_shape(&self, ty: Type) -> Option<(Vec<u64>, Type)> {
        let (TypeKind::Vector { shape, element }
        | TypeKind::Tensor { shape: Some(shape), element, .. }
        | TypeKind::MemRef { shape: Some(shape), element, .. }) = self.type_kind(ty)
        else {
            return None;
        };
        let size = |dim: &Dim| match *dim {
            Dim::Fixed(size) | Dim::Scalable(size) => Some(size),
            Dim::Dynamic => None,
        };
        Some((shape.iter().map(size).collect::<Option<_>>()?, *element))
    }

    /// The one representation of the numbers in `data`.
    pub(crate) fn dense_kind(&mut self, ty: Type, element: Type, mut data: Vec<u8>) -> AttrKind {
        if let Some(layout) = self.element_layout(element)
            && let Some(rest) = data.get(layout.bytes()..)
            && data.starts_with(rest)
        {
            data.truncate(layout.bytes());
            if !layout.is_complex {
                return AttrKind::Splat {
                    ty,
                    element: self.intern_attr(self.scalar_kind(element, Bits::from_bytes(&data))),
                };
            }
        }
        AttrKind::Dense { ty, data: data.into() }
    }

    /// The dense elements of the shaped type `ty` with these bytes, laid out as in [`AttrKind::Dense`].
    #[doc(hidden)]
    pub fn dense_attr(&mut self, ty: Type, data: Vec<u8>) -> Attr {
        let kind = self.dense_kind(ty, self.element_type(ty), data);
        self.intern_attr(kind)
    }

    /// The integers or floats `values`, as the dense elements of a `vector<Nxelement>`.
    pub(crate) fn dense_vector(&mut self, element: Type, values: &[Bits]) -> Attr {
        let ty = self.intern_type(TypeKind::Vector { shape: [Dim::Fixed(values.len() as u64)].into(), element });
        self.dense_of(ty, element, values)
    }

    /// The integers `values`, as the dense elements of a `tensor<Nxelement>`.
    pub(crate) fn dense_list(&mut self, element: Type, values: impl Iterator<Item = u64>) -> Attr {
        let values: Vec<Bits> = values.map(Bits::from).collect();
        let shape = Some([Dim::Fixed(values.len() as u64)].into());
        let ty = self.intern_type(TypeKind::Tensor { shape, element, encoding: None });
        self.dense_of(ty, element, &values)
    }

    fn dense_of(&mut self, ty: Type, element: Type, values: &[Bits]) -> Attr {
        let (size, mut data) = (self.element_layout(element).map_or(0, ElementLayout::bytes), Vec::new());
        values.iter().for_each(|value| value.append_bytes(size, &mut data));
        self.dense_attr(ty, data)
    }

    /// Each integer or float in a `dense<...>` attribute, in row-major order. A splat is repeated as the iterator
    /// advances, so check how many you expect before you collect them.
    pub fn dense_values(&self, attr: Attr) -> Option<impl ExactSizeIterator<Item = Bits>> {
        let (shape, element) = self.static_shape(self.attr_type(attr)?)?;
        let size = self.element_layout(element).filter(|layout| !layout.is_complex)?.bytes();
        let (splat, data, count) = match self.attr_kind(attr) {
            AttrKind::Dense { data, .. } => (None, &data[..], data.len() / size),
            AttrKind::Splat { element, .. } => {
                let (AttrKind::Integer { bits, .. } | AttrKind::Float { bits, .. }) = self.attr_kind(*element) else {
                    return None;
                };
                let count = shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size.try_into().ok()?))?;
                (Some(bits), &[][..], count)
            }
            _ => return None,
        };
        Some(
            (0..count)
                .map(move |index| splat.cloned().unwrap_or_else(|| Bits::from_bytes(&data[index * size..][..size]))),
        )
    }
}

impl Module {
    /// The bytes of at most `limit` elements of an [`AttrKind::Dense`], or of a `dense_resource` whose data the module has
    /// and is laid out alike.
    #[doc(hidden)]
    pub fn dense_bytes(&self, attr: Attr, limit: usize) -> Option<Cow<'_, [u8]>> {
        let context = self.context();
        let layout = context.element_layout(context.attr_element_type(attr)?)?;
        let wanted = limit.saturating_mul(layout.bytes());
        match *context.attr_kind(attr) {
            AttrKind::Dense { ref data, .. } => Some(Cow::Borrowed(&data[..wanted.min(data.len())])),
            AttrKind::DenseResource { ty, key } => {
                let shape = context.static_shape(ty)?.0;
                let length = shape.iter().fold(layout.bytes() as u64, |length, &size| length.saturating_mul(size));
                let bytes = self.blob_bytes(key, length.try_into().ok()?, wanted)?;
                let top_width = layout.width + 8 - 8 * layout.scalar_bytes() as u32;
                let mut tops = bytes.iter().skip(layout.scalar_bytes() - 1).step_by(layout.scalar_bytes());
                (top_width == 8 || tops.all(|top| top >> top_width == 0)).then_some(Cow::Owned(bytes))
            }
            _ => None,
        }
    }
}
