//! The one table of the standard natives: the source of the set, its listing, its PDLL declarations and its manual.
//!
//! A row is a name, the parameters, what it means, and how it is computed. The body borrows the IR as `cx` (the context,
//! for interning), `ir` (the module) or `rewriter`, which also makes it a native that only rewrites may call. The
//! convert `driver` brings its own.

use std::cmp::Ordering;

use pdl_vm::{Convert, Natives, Rewriter, Signature};
use pdlvm_ir::matchers::{constant, one, poison, zero};
use pdlvm_ir::{Attr, Module, Op, Type, TypeKind, Value};

use super::floats::Binary as F;
use super::integers::{Binary as I, SIGNED, UNSIGNED, Unary};
use super::{containers, floats, integers, literals, ops, scalars, types};

/// What the table says of a native in words.
pub(super) struct Row {
    pub(super) group: &'static str,
    pub(super) name: &'static str,
    pub(super) parameters: &'static [&'static str],
    pub(super) meaning: &'static str,
}

/// In PDLL a name is a constraint or a rewrite, never both. So a native that is useful as either is also `try_NAME`.
pub(super) fn has_two_names(signature: &Signature) -> bool {
    !signature.rewrites && !signature.results.is_empty()
}

macro_rules! native {
    ($natives:ident $name:ident $parameters:tt driver $driver:tt $body:expr) => {};
    ($natives:ident $name:ident($($parameter:ident: $type:ty),*) cx $cx:tt $body:expr) => {
        $natives.constraint(stringify!($name), |ir: &mut Module, $($parameter: $type),*| {
            let $cx = ir.context_mut();
            $body
        })
    };
    ($natives:ident $name:ident($($parameter:ident: $type:ty),*) ir $ir:tt $body:expr) => {
        $natives.constraint(stringify!($name), |$ir: &Module, $($parameter: $type),*| $body)
    };
    ($natives:ident $name:ident($($parameter:ident: $type:ty),*) rewriter $rewriter:tt $body:expr) => {
        $natives.rewrite(stringify!($name), |$rewriter: &mut Rewriter<'_, Module>, $($parameter: $type),*| $body)
    };
}

macro_rules! table {
    ($($group:literal {$(
        $name:ident($($parameter:ident: $type:ty),*) $meaning:literal |$access:ident| $body:expr;
    )*})*) => {
        pub(super) const ROWS: &[Row] = &[$($(Row {
            group: $group,
            name: stringify!($name),
            parameters: &[$(stringify!($parameter)),*],
            meaning: $meaning,
        },)*)*];

        #[expect(unused_variables, reason = "not every native needs the IR or all its arguments")]
        pub(super) fn register(natives: &mut Natives<'_, Module>) {
            $($(native!(natives $name($($parameter: $type),*) $access $access $body);)*)*
            natives.extend(Convert::natives());
            for (name, alias) in [$($((stringify!($name), concat!("try_", stringify!($name))),)*)*] {
                if natives.signature(name).is_some_and(has_two_names) {
                    natives.alias(alias, name);
                }
            }
        }
    };
}

table! {
    "Constants" {
        is_zero(a: Attr) "It is 0, or +0.0."
            |ir| ir.matches(a, zero());
        is_one(a: Attr) "It is 1, or 1.0."
            |ir| ir.matches(a, one());
        is_minus_one(a: Attr) "All its bits are set, or it is -1.0."
            |cx| integers::is_minus_one(cx, a) || scalars::is_float(cx, a, -1.0);
        is_pow2(a: Attr) "It is an integer with exactly one bit set."
            |cx| integers::is_power_of_two(cx, a);
        is_neg_zero(a: Attr) "It is -0.0."
            |cx| scalars::is_float(cx, a, -0.0);
        is_nan(a: Attr) "It is a NaN."
            |cx| scalars::float(cx, a).is_some_and(f64::is_nan);
        is_constant(v: Value) "A constant-like op defines it."
            |ir| ir.matches(v, constant());
        constant_value(v: Value) "The attribute that is the value of the constant-like op that defines it. Fails if none is."
            |ir| ir.constant_value(v);
        is_poison(v: Value) "A constant-like op with a poison attribute defines it, such as `ub.poison`."
            |ir| ir.matches(v, poison());
        is_poison_op(o: Op) "It is a constant-like op with a poison attribute."
            |ir| ir.matches(o, poison());
        is_poison_attr(a: Attr) "It is `#ub.poison`, or an attribute that its dialect marks as poison."
            |ir| ir.matches(a, poison());
        get_zero_attr(t: Type) "0 or +0.0 of this type, or a splat of it. Fails on a dynamic shape."
            |cx| scalars::constant(cx, t, 0);
        get_one_attr(t: Type) "1 or 1.0 of this type, or a splat of it. Fails on a dynamic shape."
            |cx| scalars::constant(cx, t, 1);
        get_minus_one_attr(t: Type) "-1 or -1.0 of this type, or a splat of it. Fails on a dynamic shape."
            |cx| scalars::constant(cx, t, -1);
        equals(a: Attr, b: Attr) "They are the same attribute. Mostly used negated."
            |ir| a == b;
    }
    "Integers" {
        int_add(a: Attr, b: Attr) "The sum, wrapped."
            |cx| integers::binary(cx, I::Add, UNSIGNED, a, b);
        int_sub(a: Attr, b: Attr) "The difference, wrapped."
            |cx| integers::binary(cx, I::Sub, UNSIGNED, a, b);
        // Two signed words always have a product that fits, and two unsigned ones do not.
        int_mul(a: Attr, b: Attr) "The product, wrapped."
            |cx| integers::binary(cx, I::Mul, SIGNED, a, b);
        int_and(a: Attr, b: Attr) "Bitwise and."
            |cx| integers::binary(cx, I::And, UNSIGNED, a, b);
        int_or(a: Attr, b: Attr) "Bitwise or."
            |cx| integers::binary(cx, I::Or, UNSIGNED, a, b);
        int_xor(a: Attr, b: Attr) "Bitwise exclusive or."
            |cx| integers::binary(cx, I::Xor, UNSIGNED, a, b);
        int_mins(a: Attr, b: Attr) "The lesser, read as signed."
            |cx| integers::binary(cx, I::Min, SIGNED, a, b);
        int_minu(a: Attr, b: Attr) "The lesser, read as unsigned."
            |cx| integers::binary(cx, I::Min, UNSIGNED, a, b);
        int_maxs(a: Attr, b: Attr) "The greater, read as signed."
            |cx| integers::binary(cx, I::Max, SIGNED, a, b);
        int_maxu(a: Attr, b: Attr) "The greater, read as unsigned."
            |cx| integers::binary(cx, I::Max, UNSIGNED, a, b);
        int_divs(a: Attr, b: Attr) "The signed quotient, rounded towards zero. Fails if `b` is 0 or it overflows."
            |cx| integers::binary(cx, I::Div, SIGNED, a, b);
        int_divu(a: Attr, b: Attr) "The unsigned quotient, rounded down. Fails if `b` is 0."
            |cx| integers::binary(cx, I::Div, UNSIGNED, a, b);
        int_ceildivs(a: Attr, b: Attr) "The signed quotient, rounded up. Fails if `b` is 0 or it overflows."
            |cx| integers::binary(cx, I::CeilDiv, SIGNED, a, b);
        int_ceildivu(a: Attr, b: Attr) "The unsigned quotient, rounded up. Fails if `b` is 0."
            |cx| integers::binary(cx, I::CeilDiv, UNSIGNED, a, b);
        int_floordivs(a: Attr, b: Attr) "The signed quotient, rounded down. Fails if `b` is 0 or it overflows."
            |cx| integers::binary(cx, I::FloorDiv, SIGNED, a, b);
        int_rems(a: Attr, b: Attr) "The signed remainder, with the sign of `a`. Fails if `b` is 0."
            |cx| integers::binary(cx, I::Rem, SIGNED, a, b);
        int_remu(a: Attr, b: Attr) "The unsigned remainder. Fails if `b` is 0."
            |cx| integers::binary(cx, I::Rem, UNSIGNED, a, b);
        int_shl(a: Attr, b: Attr) "`a` shifted left. Fails unless `b` is below the width."
            |cx| integers::binary(cx, I::Shl, UNSIGNED, a, b);
        int_shrs(a: Attr, b: Attr) "`a` shifted right, filled with its sign. Fails unless `b` is below the width."
            |cx| integers::binary(cx, I::Shr, SIGNED, a, b);
        int_shru(a: Attr, b: Attr) "`a` shifted right, filled with zeros. Fails unless `b` is below the width."
            |cx| integers::binary(cx, I::Shr, UNSIGNED, a, b);
        int_neg(a: Attr) "The negation, wrapped."
            |cx| integers::unary(cx, Unary::Neg, a);
        int_not(a: Attr) "Every bit flipped."
            |cx| integers::unary(cx, Unary::Not, a);
        int_abs(a: Attr) "The magnitude, wrapped: the least number gives itself."
            |cx| integers::unary(cx, Unary::Abs, a);
        int_log2(a: Attr) "The position of its only set bit. Fails unless it has exactly one."
            |cx| integers::unary(cx, Unary::Log2, a);
        int_exp2(a: Attr) "1 shifted left by `a`. Fails unless `a` is below the width."
            |cx| integers::unary(cx, Unary::Exp2, a);
        int_sext(a: Attr, t: Type) "`a` extended with its sign to `t`, which is at least as wide."
            |cx| integers::resize(cx, a, t, SIGNED, Ordering::Less);
        int_zext(a: Attr, t: Type) "`a` extended with zeros to `t`, which is at least as wide."
            |cx| integers::resize(cx, a, t, UNSIGNED, Ordering::Less);
        int_trunc(a: Attr, t: Type) "The low bits of `a` as `t`, which is at most as wide."
            |cx| integers::resize(cx, a, t, UNSIGNED, Ordering::Greater);
        int_cmp(predicate: Attr, a: Attr, b: Attr) "The predicate of `arith.cmpi`, a number or a name, holds."
            |cx| integers::compare(cx, predicate, a, b) == Some(true);
        int_overflows(name: Attr, a: Attr, b: Attr)
            "The operation overflows: `sadd`, `uadd`, `ssub`, `usub`, `smul`, `umul`, `sshl` or `ushl`."
            |cx| integers::overflows(cx, name, a, b) == Some(true);
        swap_cmpi_predicate(predicate: Attr) "The predicate that holds with the operands swapped."
            |cx| integers::map_predicate(cx, predicate, integers::SWAPPED);
        invert_cmpi_predicate(predicate: Attr) "The predicate that holds where this one does not."
            |cx| integers::map_predicate(cx, predicate, integers::INVERTED);
    }
    "Floats" {
        float_add(a: Attr, b: Attr) "The sum, as `arith.addf`."
            |cx| floats::binary(cx, F::Add, a, b);
        float_sub(a: Attr, b: Attr) "The difference, as `arith.subf`."
            |cx| floats::binary(cx, F::Sub, a, b);
        float_mul(a: Attr, b: Attr) "The product, as `arith.mulf`."
            |cx| floats::binary(cx, F::Mul, a, b);
        float_div(a: Attr, b: Attr) "The quotient, as `arith.divf`."
            |cx| floats::binary(cx, F::Div, a, b);
        float_rem(a: Attr, b: Attr) "The remainder with the sign of `a`, as `arith.remf`."
            |cx| floats::binary(cx, F::Rem, a, b);
        float_minimum(a: Attr, b: Attr) "The lesser, or a NaN if either is one. -0.0 is below +0.0."
            |cx| floats::binary(cx, F::Minimum, a, b);
        float_maximum(a: Attr, b: Attr) "The greater, or a NaN if either is one. -0.0 is below +0.0."
            |cx| floats::binary(cx, F::Maximum, a, b);
        float_minnum(a: Attr, b: Attr) "The lesser, or the other if one is a quiet NaN, as `arith.minnumf`."
            |cx| floats::binary(cx, F::MinNum, a, b);
        float_maxnum(a: Attr, b: Attr) "The greater, or the other if one is a quiet NaN, as `arith.maxnumf`."
            |cx| floats::binary(cx, F::MaxNum, a, b);
        float_neg(a: Attr) "It with the other sign."
            |cx| floats::negate(cx, a);
        float_cmp(predicate: Attr, a: Attr, b: Attr) "The predicate of `arith.cmpf`, a number or a name, holds."
            |cx| floats::compare(cx, predicate, a, b) == Some(true);
    }
    "Flags" {
        has_flag(flags: Attr, name: Attr) "The set has this flag. `#arith.fastmath<fast>` has `contract`."
            |cx| literals::has_flag(cx, flags, name);
        flags_intersect(a: Attr, b: Attr) "The flags that both sets have."
            |cx| cx.intersect_flags(a, b);
        int_breaks_flags(flags: Attr, name: Attr, a: Attr, b: Attr)
            "`add`, `sub`, `mul` or `shl` overflows in a way that `nsw` or `nuw` makes poison."
            |cx| integers::breaks_flags(cx, flags, name, a, b) == Some(true);
        float_breaks_flags(flags: Attr, a: Attr) "It is a NaN under `nnan`, or an infinity under `ninf`."
            |cx| floats::breaks_flags(cx, flags, a) == Some(true);
    }
    "Arrays and dictionaries" {
        array_get(array: Attr, index: Attr) "An item of `[...]` or of `array<...>`. Fails past the end."
            |cx| containers::array_get(cx, array, index);
        array_set(array: Attr, index: Attr, item: Attr) "The array with one item changed. Fails past the end."
            |cx| containers::array_set(cx, array, index, item);
        dict_get(dict: Attr, key: Attr) "The entry with this key. Fails if there is none."
            |cx| containers::dict_get(cx, dict, key);
        dict_set(dict: Attr, key: Attr, item: Attr) "The dictionary with one entry added or changed."
            |cx| containers::dict_set(cx, dict, key, item);
    }
    "Types" {
        same_type(t: Type, u: Type) "They are the same type. Mostly used negated."
            |ir| t == u;
        is_integer(t: Type) "It is an integer type. `index` and vectors are not."
            |cx| matches!(cx.type_kind(t), TypeKind::Integer { .. });
        is_float(t: Type) "It is a float type."
            |cx| matches!(cx.type_kind(t), TypeKind::Float(_));
        is_index(t: Type) "It is `index`."
            |cx| matches!(cx.type_kind(t), TypeKind::Index);
        is_shaped(t: Type) "It is a vector, a tensor or a memref."
            |cx| cx.is_shaped(t);
        is_opaque_type(t: Type, dialect: Attr, data: Attr)
            "It has this dialect and data, as `!llvm.ptr<1>` has `llvm` and `ptr<1>`."
            |cx| cx.string_value(dialect).zip(cx.string_value(data)).is_some_and(|(d, s)| cx.is_opaque_type(t, d, s));
        fits_spirv(t: Type) "It is a scalar that SPIR-V has, or a vector of 2, 3, 4, 8 or 16 of them."
            |cx| types::fits_spirv(cx, t);
        get_width(t: Type) "The bits in an integer, a float or `index`, as an `i64`."
            |cx| types::width(cx, t);
        rank(t: Type) "The number of dimensions, as an `i64`. Fails if it has no rank."
            |cx| types::rank(cx, t);
        dim(t: Type, axis: Attr) "The size of one dimension, as an `i64`. Fails on a dynamic or scalable size."
            |cx| types::dim(cx, t, axis);
        element_type(t: Type) "The element type, or the type itself if it is not shaped."
            |cx| cx.element_type(t);
        with_element_type(t: Type, element: Type) "The same shape with other elements. Fails if it cannot hold them."
            |cx| cx.with_element_type(t, element);
        compatible_shape(t: Type, u: Type) "Neither is shaped, or their shapes could be equal at run time."
            |cx| cx.compatible_shape(t, u);
        compatible_shapes(all: &[Type]) "None is shaped, or all could have one shape at run time."
            |cx| cx.compatible_shapes(all);
        flatten_types(t: Type) "The leaves of nested tuples."
            |cx| cx.flatten_types(t);
    }
    "Ops and uses" {
        has_one_use(v: Value) "It is exactly one operand of one op."
            |ir| ir.users(v).take(2).count() == 1;
        same_value(v: Value, w: Value) "They are the same value. Mostly used negated."
            |ir| v == w;
        is_unused(v: Value) "Nothing uses it."
            |ir| !ir.is_used(v);
        has_attr(o: Op, name: Attr) "It has an attribute of this name."
            |ir| ir.context().string_value(name).and_then(|name| ir.attr_named(o, name)).is_some();
        attr_or(o: Op, name: Attr, fallback: Attr) "Its attribute of this name, or else the fallback."
            |ir| ir.context().string_value(name).map(|name| ir.attr_named(o, name).unwrap_or(fallback));
        same_block(first: Op, second: Op) "One block holds both."
            |ir| ir.parent_block(first).is_some() && ir.parent_block(first) == ir.parent_block(second);
        is_before(first: Op, second: Op) "One block holds both, and `first` is the earlier."
            |ir| ir.is_before(first, second);
        copy_attrs(from: Op, to: Op) "Gives `to` each attribute of `from` that it lacks or has at its default."
            |rewriter| ops::copy_attrs(rewriter, from, to);
        move_regions(from: Op, to: Op) "Moves all regions of `from` to `to`. Fails if `to` is in them."
            |rewriter| ops::move_regions(rewriter, from, to);
    }
    "Conversion" {
        convertType(t: Type) "The type that the convert driver's rules give."
            |driver| ();
        convertTypes(all: &[Type]) "Each type converted."
            |driver| ();
        convertValue(v: Value) "The value as its converted type, through a cast if need be."
            |driver| ();
        convertValues(all: &[Value]) "Each value converted."
            |driver| ();
    }
}
