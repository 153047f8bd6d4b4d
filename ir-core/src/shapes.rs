//! Questions about shaped types, tuples and lists of types.
//!
//! Vectors, tensors and memrefs are *shaped*. Shapes are *compatible* if they could be equal at run time.

use crate::{Attr, Context, Dim, Module, Op, Type, TypeKind, Value};

impl Dim {
    /// Whether the two are equal, or one is dynamic.
    pub fn is_compatible_with(self, other: Dim) -> bool {
        self == other || self == Dim::Dynamic || other == Dim::Dynamic
    }

    /// Whether all of `dims` that are not dynamic are equal.
    pub fn all_compatible(dims: impl IntoIterator<Item = Dim>) -> bool {
        let mut known = dims.into_iter().filter(|&dim| dim != Dim::Dynamic);
        known.next().is_none_or(|first| known.all(|dim| dim == first))
    }

    /// Whether two shapes have one rank and compatible dimensions.
    pub fn compatible_shape(first: &[Dim], second: &[Dim]) -> bool {
        first.len() == second.len() && first.iter().zip(second).all(|(a, &b)| a.is_compatible_with(b))
    }
}

impl Context {
    /// Whether `ty` is a vector, a tensor or a memref.
    #[inline]
    pub fn is_shaped(&self, ty: Type) -> bool {
        self.element_type(ty) != ty
    }

    /// The dimensions of a shaped type that has a rank.
    pub fn shape(&self, ty: Type) -> Option<&[Dim]> {
        crate::dialect::dimensions(self.type_kind(ty))
    }

    /// The element type of a shaped type, or else `ty` itself.
    #[inline]
    pub fn element_type(&self, ty: Type) -> Type {
        match self.type_kind(ty) {
            TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => {
                *element
            }
            _ => ty,
        }
    }

    /// The [element type](Self::element_type) of a typed attribute's type.
    pub fn attr_element_type(&self, attr: Attr) -> Option<Type> {
        Some(self.element_type(self.attr_type(attr)?))
    }

    /// `ty` with another element type, or `element` itself if `ty` is not shaped. It is `None` if `ty` cannot hold such
    /// elements, as a vector cannot hold tensors.
    pub fn with_element_type(&mut self, ty: Type, element: Type) -> Option<Type> {
        let inner = self.type_kind(element);
        let in_vector =
            matches!(inner, TypeKind::Integer { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::Opaque { .. });
        let in_tensor = in_vector || matches!(inner, TypeKind::Complex(_) | TypeKind::Vector { .. });
        let mut kind = self.type_kind(ty).clone();
        let (slot, fits) = match &mut kind {
            TypeKind::Vector { element: slot, .. } => (slot, in_vector),
            TypeKind::Tensor { element: slot, .. } => (slot, in_tensor),
            TypeKind::MemRef { element: slot, .. } => (slot, in_tensor || self.is_shallow_memref(element)),
            _ => return Some(element),
        };
        *slot = element;
        fits.then(|| self.intern_type(kind))
    }

    /// Memrefs nest, and what nests too deep cannot be printed and read again.
    fn is_shallow_memref(&self, ty: Type) -> bool {
        let nested = std::iter::successors(Some(ty), |&ty| Some(self.element_type(ty)));
        let memrefs = nested.take_while(|&ty| matches!(self.type_kind(ty), TypeKind::MemRef { .. }));
        (1..crate::limits::MAX_NESTING / 2).contains(&memrefs.count())
    }

    /// Whether neither type is shaped, or both are and either has no rank or their shapes are compatible. Element types
    /// do not count.
    pub fn compatible_shape(&self, first: Type, second: Type) -> bool {
        crate::dialect::compatible_shapes(self.type_kind(first), self.type_kind(second))
    }

    /// Whether two lists are equally long, and their shapes are compatible pair by pair.
    pub fn compatible_shape_pairs(&self, first: &[Type], second: &[Type]) -> bool {
        first.len() == second.len() && first.iter().zip(second).all(|(&a, &b)| self.compatible_shape(a, b))
    }

    /// Whether all of `types` could have one shape. `?x2`, `3x?` and `4x2` cannot.
    pub fn compatible_shapes(&self, types: &[Type]) -> bool {
        if !types.iter().all(|&ty| self.is_shaped(ty)) {
            return !types.iter().any(|&ty| self.is_shaped(ty));
        }
        let shapes = || types.iter().filter_map(|&ty| self.shape(ty));
        let rank = shapes().next().map_or(0, <[Dim]>::len);
        shapes().all(|shape| shape.len() == rank)
            && (0..rank).all(|axis| Dim::all_compatible(shapes().map(|shape| shape[axis])))
    }

    /// The leaves of nested tuples, in order. A type that is no tuple is its own leaf.
    pub fn flatten_types(&self, ty: Type) -> Vec<Type> {
        let (mut leaves, mut pending) = (Vec::new(), vec![ty]);
        while let Some(ty) = pending.pop() {
            match self.type_kind(ty) {
                TypeKind::Tuple(parts) => pending.extend(parts.iter().rev()),
                _ => leaves.push(ty),
            }
        }
        leaves
    }

    /// Whether `ty` is of another dialect and has exactly this data. `!llvm.ptr<1>` has `llvm` and `ptr<1>`.
    pub fn is_opaque_type(&self, ty: Type, dialect: &str, data: &str) -> bool {
        matches!(self.type_kind(ty), TypeKind::Opaque { dialect: own, data: text }
            if self.name_text(*own) == dialect && **text == *data)
    }
}

impl Module {
    /// The [element type](Context::element_type) of a value's type.
    pub fn value_element_type(&self, value: Value) -> Type {
        self.context().element_type(self.value_type(value))
    }

    /// The [element type](Context::element_type) of each operand.
    pub fn operand_element_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator {
        self.operands(op).map(|value| self.value_element_type(value))
    }

    /// The [element type](Context::element_type) of each result.
    pub fn result_element_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator {
        self.results(op).map(|value| self.value_element_type(value))
    }
}

/// `types` with each new type put before the old one at its index. The length of `types` as an index appends.
///
/// It is `None` if the indices are not sorted, or one is beyond the length.
pub fn insert_types(types: &[Type], insertions: &[(usize, Type)]) -> Option<Vec<Type>> {
    let (mut all, mut copied) = (Vec::with_capacity(types.len() + insertions.len()), 0);
    for &(index, ty) in insertions {
        all.extend_from_slice(types.get(copied..index)?);
        all.push(ty);
        copied = index;
    }
    all.extend_from_slice(&types[copied..]);
    Some(all)
}

/// `types` without those for which `mask` is true. Types past the end of the mask stay.
pub fn filter_types_out(types: &[Type], mask: &[bool]) -> Vec<Type> {
    types.iter().enumerate().filter(|&(index, _)| mask.get(index) != Some(&true)).map(|(_, &ty)| ty).collect()
}
