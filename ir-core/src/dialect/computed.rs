//! The result types of the built-in ops that have the trait `computes-types`, because no `type` line can give them.

use super::conform::sizes_in;
use super::definition::OPERAND_SEGMENT_SIZES;
use super::type_rules::dimensions;
use crate::{Attr, Context, Dict, Dim, Module, Op, OpName, Signedness, Type, TypeKind, Value};

const I1: TypeKind = TypeKind::Integer { width: 1, signedness: Signedness::Signless };

fn fixed(dim: Dim) -> Option<u64> {
    if let Dim::Fixed(size) = dim { Some(size) } else { None }
}

/// An op whose results are not known yet.
struct Inputs<'m> {
    module: &'m Module,
    context: &'m Context,
    operands: &'m [Value],
    attrs: Dict,
}

impl Inputs<'_> {
    fn ty(&self, operand: usize) -> Option<Type> {
        Some(self.module.value_type(*self.operands.get(operand)?))
    }

    fn kind(&self, operand: usize) -> Option<&TypeKind> {
        Some(self.context.type_kind(self.ty(operand)?))
    }

    fn shape(&self, operand: usize) -> Option<&[Dim]> {
        dimensions(self.kind(operand)?)
    }

    fn element(&self) -> Option<Type> {
        Some(self.context.element_type(self.ty(0)?))
    }

    fn attr(&self, name: &str) -> Option<Attr> {
        self.context.dict_get(self.attrs, self.context.find_name(name)?)
    }

    fn count(&self, array: &str) -> usize {
        sizes_in(self.context, self.attr(array)).len()
    }

    fn axis(&self) -> Option<usize> {
        self.context.int_value(self.attr("axis")?)?.try_into().ok()
    }

    fn vector(&self, shape: impl IntoIterator<Item = Dim>) -> Option<TypeKind> {
        let shape: Box<[Dim]> = shape.into_iter().collect();
        let is_valid = shape.iter().all(|dim| matches!(dim, Dim::Fixed(1..) | Dim::Scalable(1..)));
        is_valid.then_some(TypeKind::Vector { shape, element: self.element()? })
    }

    fn tensor(&self, shape: Option<Vec<Dim>>) -> Option<TypeKind> {
        Some(TypeKind::Tensor { shape: shape.map(Vec::into), element: self.element()?, encoding: None })
    }

    /// The first operand's vector type, with its last size changed.
    fn resized(&self, change: impl Fn(u64) -> Option<u64>) -> Option<TypeKind> {
        let (last, leading) = self.shape(0)?.split_last().unwrap_or((&Dim::Fixed(1), &[]));
        let last = match *last {
            Dim::Scalable(size) => Dim::Scalable(change(size)?),
            other => Dim::Fixed(change(fixed(other)?)?),
        };
        self.vector(leading.iter().copied().chain([last]))
    }

    fn results(&self, op_name: &str) -> Option<Vec<TypeKind>> {
        let context = self.context;
        let only = match op_name {
            "bufferization.dealloc" => {
                let retained = sizes_in(context, self.attr(OPERAND_SEGMENT_SIZES)).last()?.to_u64()?;
                return Some(vec![I1; self.operands.len().min(retained as usize)]);
            }
            "llvm.cmpxchg" => {
                let data = format!("struct<({}, i1)>", context.member_text(self.ty(2)?));
                TypeKind::Opaque { dialect: context.find_name("llvm")?, data: data.into() }
            }
            "llvm.extractvalue" => {
                context.type_kind(context.llvm_member(self.ty(0)?, sizes_in(context, self.attr("position")))?).clone()
            }
            "llvm.shufflevector" => self.resized(|_| Some(self.count("mask") as u64))?,
            "memref.extract_strided_metadata" => {
                let TypeKind::MemRef { shape: Some(ref shape), element, memory_space, .. } = *self.kind(0)? else {
                    return None;
                };
                let base = TypeKind::MemRef { shape: Some([].into()), element, layout: None, memory_space };
                return Some([base].into_iter().chain(vec![TypeKind::Index; 1 + 2 * shape.len()]).collect());
            }
            "tosa.concat" => self.tensor(self.concatenated()?)?,
            "tosa.equal" => {
                let shape = self.shape(0).zip(self.shape(1)).and_then(|(a, b)| broadcast(a, b));
                TypeKind::Tensor { shape, element: context.types.find(&I1)?, encoding: None }
            }
            "tosa.reshape" => self.tensor(Some(self.reshaped()?))?,
            _ if op_name.starts_with("tosa.reduce_") => {
                let (mut shape, axis) = (self.shape(0).map(<[Dim]>::to_vec), self.axis()?);
                let reduced = shape.as_mut().and_then(|shape| shape.get_mut(axis)).map(|dim| *dim = Dim::Fixed(1));
                self.tensor(reduced.and(shape))?
            }
            "vector.deinterleave" => return Some(vec![self.resized(|size| (size % 2 == 0).then_some(size / 2))?; 2]),
            "vector.extract" => match self.shape(0)?.get(self.count("static_position")..)? {
                [] => context.type_kind(self.element()?).clone(),
                rest => self.vector(rest.iter().copied())?,
            },
            "vector.interleave" => self.resized(|size| size.checked_mul(2))?,
            "vector.shuffle" => {
                let length = Dim::Fixed(self.count("mask") as u64);
                self.vector([length].into_iter().chain(self.shape(0)?.iter().copied().skip(1)))?
            }
            _ => return None,
        };
        Some(vec![only])
    }

    /// The shape of `tosa.concat`, which is unknown if no operand has a rank.
    fn concatenated(&self) -> Option<Option<Vec<Dim>>> {
        let (axis, shapes) = (self.axis()?, (0..self.operands.len()).map(|operand| self.shape(operand)));
        let Some(mut joined) = shapes.clone().flatten().next().map(<[Dim]>::to_vec) else { return Some(None) };
        for shape in shapes.clone().flatten() {
            for (_, (known, &dim)) in joined.iter_mut().zip(shape).enumerate().filter(|pair| pair.0 != axis) {
                known.is_compatible_with(dim).then_some(())?;
                *known = if dim == Dim::Dynamic { *known } else { dim };
            }
        }
        let sum = shapes.into_iter().try_fold(0u64, |sum, shape| sum.checked_add(fixed(*shape?.get(axis)?)?));
        *joined.get_mut(axis)? = sum.map_or(Dim::Dynamic, Dim::Fixed);
        Some(Some(joined))
    }

    /// The shape of `tosa.reshape`. A size of -1 takes what the others leave.
    fn reshaped(&self) -> Option<Vec<Dim>> {
        let TypeKind::Opaque { data, .. } = self.kind(1)? else { return None };
        let rank: u16 = super::spellings::parameters(data)?.parse().ok()?;
        let Some(sizes) = self.module.constant_value(self.operands[1]).and_then(|attr| self.context.dense_values(attr))
        else {
            return Some(vec![Dim::Dynamic; rank.into()]);
        };
        let size = |bits: crate::Bits| bits.to_u64().filter(|&size| size.cast_signed() >= 0);
        let sizes: Vec<Option<u64>> = sizes.take(rank.into()).map(size).collect();
        let all = self.shape(0).and_then(|shape| shape.iter().try_fold(1u64, |all, &dim| all.checked_mul(fixed(dim)?)));
        let rest = all.and_then(|all| sizes.iter().flatten().try_fold(all, |rest, &size| rest.checked_div(size)));
        Some(sizes.into_iter().map(|size| size.or(rest).map_or(Dim::Dynamic, Dim::Fixed)).collect())
    }
}

/// The shape that both can be stretched to, where a size of 1 gives way to the other's.
fn broadcast(a: &[Dim], b: &[Dim]) -> Option<Box<[Dim]>> {
    let rank = a.len().max(b.len());
    let at = |shape: &[Dim], position: usize| {
        (position + shape.len()).checked_sub(rank).map_or(Dim::Fixed(1), |at| shape[at])
    };
    let join = |position| match (at(a, position), at(b, position)) {
        (Dim::Fixed(1), dim) | (dim, Dim::Fixed(1)) => Some(dim),
        (Dim::Dynamic, dim) | (dim, Dim::Dynamic) => Some(dim),
        (first, second) => (first == second).then_some(first),
    };
    (0..rank).map(join).collect()
}

impl Module {
    /// The result types of an op with these operands and inherent attributes, if they are fit for it.
    pub(super) fn computed_types(&self, name: OpName, operands: &[Value], attrs: Dict) -> Option<Vec<TypeKind>> {
        Inputs { module: self, context: self.context(), operands, attrs }.results(self.context().op_name_text(name))
    }

    pub(crate) fn interned_computed_types(
        &mut self,
        name: OpName,
        operands: &[Value],
        attrs: Dict,
    ) -> Result<Vec<Type>, String> {
        // `tosa.equal` looks this type up.
        self.context_mut().intern_type(I1);
        let Some(kinds) = self.computed_types(name, operands, attrs) else {
            let types: Vec<Type> = operands.iter().map(|&value| self.value_type(value)).collect();
            return Err(format!("has attributes that do not fit operands of {}", self.context().quote_types(&types)));
        };
        Ok(kinds.into_iter().map(|kind| self.context_mut().intern_type(kind)).collect())
    }

    pub(crate) fn has_computed_types(&self, op: Op) -> bool {
        let kinds = self.computed_types(self.op_name(op), &Vec::from_iter(self.operands(op)), self.properties(op));
        let actual = self.results(op).map(|result| self.context().type_kind(self.value_type(result)));
        kinds.is_some_and(|kinds| actual.eq(&kinds))
    }
}
