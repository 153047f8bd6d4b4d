//! The one table of the standard natives: the source of the sets, their listing, their PDLL declarations and their manual.
//!
//! A row is a name, the parameters, what it means, and how it is computed. The name by which the body borrows the IR says
//! which hosts have the native:
//!
//! | Name | Borrows | Hosts |
//! | --- | --- | --- |
//! | `host` | A [`ConstantIr`] | Any |
//! | `module`, `cx` | A `Module`, or its context | `Module` |
//! | `rewriter` | A `Rewriter`, so that only rewrites may call it | `Module` |
//! | `driver` | Nothing, because the convert driver brings the body | `Module` |
//!
//! Rows with one name are the signatures of one native. MLIR's PDLL has no overloads, so all but one of them are declared
//! there under the name after `as`.
//!
//! PDLL gives a bare number its type by the name of the parameter. `a` and `b` are operands of one type, `index` and `axis`
//! are `i64`, and `number` has no type.

use std::cmp::Ordering;

use pdl_vm::{Natives, ReadIr, Signature};

use crate::bits::{SIGNED, UNSIGNED};
use crate::floats::Binary as F;
use crate::integers::{Binary as I, Unary};
use crate::{ConstantIr, casts, elements, floats, integers, nesting, numbers, scalars, shapes};

/// What the table says of a native in words.
#[cfg(feature = "ir")]
pub(crate) struct Row {
    pub(crate) group: &'static str,
    pub(crate) name: &'static str,
    pub(crate) declared_name: &'static str,
    pub(crate) parameters: &'static [&'static str],
    pub(crate) kinds: &'static [pdl_vm::Kind],
    pub(crate) meaning: &'static str,
    pub(crate) is_for_any_host: bool,
}

/// In PDLL a name is a constraint or a rewrite, never both. So a native that is useful as either is also `try_NAME`.
pub(crate) fn has_two_names(signature: &Signature) -> bool {
    !signature.rewrites && !signature.results.is_empty()
}

/// The type of a parameter on the host `H`.
macro_rules! parameter {
    ([$kind:ident]) => {
        &[<H as ReadIr>::$kind]
    };
    ($kind:ident) => {
        <H as ReadIr>::$kind
    };
}

/// The kind of a parameter.
#[cfg(feature = "ir")]
macro_rules! kind {
    ([Op]) => {
        pdl_vm::Kind::Ops
    };
    ([Value]) => {
        pdl_vm::Kind::Values
    };
    ([Type]) => {
        pdl_vm::Kind::Types
    };
    ($kind:ident) => {
        pdl_vm::Kind::$kind
    };
}

/// The name under which PDLL declares a row.
macro_rules! declared_name {
    ($name:ident) => {
        stringify!($name)
    };
    ($name:ident $declared:ident) => {
        stringify!($declared)
    };
}

/// Adds one row to `natives`, if the set that is named first has it.
macro_rules! native {
    ($set:ident $natives:ident $name:ident($($parameter:ident: $kind:tt),*) host $host:tt $body:expr) => {
        $natives.overload(stringify!($name), |$host: &mut H, $($parameter: parameter!($kind)),*| $body)
    };
    (for_module $natives:ident $name:ident($($parameter:ident: $kind:tt),*) module $module:tt $body:expr) => {
        $natives.overload(stringify!($name), |$module: &mut H, $($parameter: parameter!($kind)),*| $body)
    };
    (for_module $natives:ident $name:ident($($parameter:ident: $kind:tt),*) cx $cx:tt $body:expr) => {
        $natives.overload(stringify!($name), |module: &mut H, $($parameter: parameter!($kind)),*| {
            let $cx = module.context_mut();
            $body
        })
    };
    (for_module $natives:ident $name:ident($($parameter:ident: $kind:tt),*) rewriter $rewriter:tt $body:expr) => {
        $natives.rewrite(stringify!($name), |$rewriter: &mut Rewriter<'_, H>, $($parameter: parameter!($kind)),*| $body)
    };
    (for_module $natives:ident $name:ident $parameters:tt driver $driver:tt $body:expr) => {};
    (for_host $($row:tt)*) => {};
}

macro_rules! table {
    ($($group:literal {$(
        $name:ident $(as $declared:ident)? ($($parameter:ident: $kind:tt),*) $meaning:literal |$access:ident| $body:expr;
    )*})*) => {
        #[cfg(feature = "ir")]
        pub(crate) const ROWS: &[Row] = &[$($(Row {
            group: $group,
            name: stringify!($name),
            declared_name: declared_name!($name $($declared)?),
            parameters: &[$(stringify!($parameter)),*],
            kinds: &[$(kind!($kind)),*],
            meaning: $meaning,
            is_for_any_host: matches!(stringify!($access).as_bytes(), b"host"),
        },)*)*];

        /// Each row's name, the one that PDLL declares it under, and its second there if it [has two](has_two_names).
        pub(crate) const NAMES: &[(&str, &str, &str)] = &[$($((
            stringify!($name),
            declared_name!($name $($declared)?),
            concat!("try_", declared_name!($name $($declared)?)),
        ),)*)*];

        #[expect(unused_variables, reason = "not every native needs the IR")]
        pub(crate) fn for_host<'n, H: ConstantIr + 'n>() -> Natives<'n, H> {
            let mut natives = Natives::new();
            $($(native!(for_host natives $name($($parameter: $kind),*) $access $access $body);)*)*
            natives
        }

        #[cfg(feature = "ir")]
        #[expect(unused_variables, reason = "not every native needs the IR")]
        pub(crate) fn for_module() -> Natives<'static, pdlvm_ir::Module> {
            use pdl_vm::{Convert, Rewriter};
            use pdlvm_ir::Module as H;
            use pdlvm_ir::matchers::poison;

            use crate::module::{containers, flags, ods, ops, permutations, purity, reshaping, retype, types};

            let mut natives = Natives::new();
            $($(native!(for_module natives $name($($parameter: $kind),*) $access $access $body);)*)*
            natives.extend(Convert::natives());
            natives
        }
    };
}

table! {
    "Constants" {
        is_zero(a: Attr) "It is 0, or +0.0."
            |host| numbers::is(host, a, 0);
        is_one(a: Attr) "It is 1, or 1.0."
            |host| numbers::is(host, a, 1);
        is_minus_one(a: Attr) "All its bits are set, or it is -1.0."
            |host| integers::is_minus_one(host, a).or_else(|| floats::is(host, a, -1.0)) == Some(true);
        is_pow2(a: Attr) "It is an integer with exactly one bit set."
            |host| integers::is_power_of_two(host, a) == Some(true);
        is_min_signed(a: Attr) "It is the least signed integer of its width."
            |host| integers::is_extreme(host, a, Ordering::Less) == Some(true);
        is_max_signed(a: Attr) "It is the greatest signed integer of its width."
            |host| integers::is_extreme(host, a, Ordering::Greater) == Some(true);
        is_neg_zero(a: Attr) "It is -0.0."
            |host| floats::is(host, a, -0.0) == Some(true);
        is_nan(a: Attr) "It is a NaN."
            |host| floats::test(host, a, f64::is_nan) == Some(true);
        is_constant(v: Value) "A constant-like op defines it."
            |host| host.defining_op(v).is_some_and(|op| host.is_constant_op(op));
        constant_value(v: Value) "The attribute that is the value of the constant-like op that defines it. Fails if none is."
            |host| host.op_constant(host.defining_op(v)?);
        is_poison(v: Value) "A constant-like op with a poison attribute defines it, such as `ub.poison`."
            |module| module.matches(v, poison());
        is_poison_op(o: Op) "It is a constant-like op with a poison attribute."
            |module| module.matches(o, poison());
        is_poison_attr(a: Attr) "It is `#ub.poison`, or an attribute that its dialect marks as poison."
            |module| module.matches(a, poison());
        get_zero_attr(t: Type) "0 or +0.0 of this type, or a splat of it. Fails on a dynamic shape."
            |host| numbers::constant(host, t, 0);
        get_one_attr(t: Type) "1 or 1.0 of this type, or a splat of it. Fails on a dynamic shape."
            |host| numbers::constant(host, t, 1);
        get_minus_one_attr(t: Type) "-1 or -1.0 of this type, or a splat of it. Fails on a dynamic shape."
            |host| numbers::constant(host, t, -1);
        equals(a: Attr, b: Attr) "They are the same attribute. Mostly used negated."
            |host| a == b;
    }
    "Numbers" {
        number_as(number: Attr, t: Type) "The number in this type, or a splat of it. Fails if it does not fit."
            |host| numbers::with_type(host, number, t);
        number_like(number: Attr, a: Attr) "The number in the type of `a`. Fails if it does not fit."
            |host| numbers::like(host, number, a);
        is_number(a: Attr, number: Attr) "It is the number in its own type. -1 has all bits set, and 0 is not -0.0."
            |host| numbers::equals(host, a, number) == Some(true);
        number_add(a: Attr, b: Attr) "`int_add` or `float_add`."
            |host| numbers::binary(host, I::Add, F::Add, a, b);
        number_sub(a: Attr, b: Attr) "`int_sub` or `float_sub`."
            |host| numbers::binary(host, I::Sub, F::Sub, a, b);
        number_mul(a: Attr, b: Attr) "`int_mul` or `float_mul`."
            |host| numbers::binary(host, I::Mul, F::Mul, a, b);
        number_div(a: Attr, b: Attr) "`int_divs` or `float_div`."
            |host| numbers::binary(host, I::Div, F::Div, a, b);
        number_rem(a: Attr, b: Attr) "`int_rems` or `float_rem`."
            |host| numbers::binary(host, I::Rem, F::Rem, a, b);
        number_neg(a: Attr) "`int_neg` or `float_neg`."
            |host| numbers::negate(host, a);
        number_lt(a: Attr, b: Attr) "`true` if `a < b`, signed or ordered, and else `false`. Fails if the elements disagree."
            |host| numbers::compare(host, Ordering::is_lt, a, b);
        number_le(a: Attr, b: Attr) "`true` if `a <= b`, signed or ordered, and else `false`. Fails if the elements disagree."
            |host| numbers::compare(host, Ordering::is_le, a, b);
    }
    "Integers" {
        int_add(a: Attr, b: Attr) "The sum, wrapped."
            |host| integers::binary(host, I::Add, UNSIGNED, a, b);
        int_sub(a: Attr, b: Attr) "The difference, wrapped."
            |host| integers::binary(host, I::Sub, UNSIGNED, a, b);
        // Two signed words always have a product that fits, and two unsigned ones do not.
        int_mul(a: Attr, b: Attr) "The product, wrapped."
            |host| integers::binary(host, I::Mul, SIGNED, a, b);
        int_mul_highs(a: Attr, b: Attr) "The high half of the signed product."
            |host| integers::binary(host, I::MulHigh, SIGNED, a, b);
        int_mul_highu(a: Attr, b: Attr) "The high half of the unsigned product."
            |host| integers::binary(host, I::MulHigh, UNSIGNED, a, b);
        int_and(a: Attr, b: Attr) "Bitwise and."
            |host| integers::binary(host, I::And, UNSIGNED, a, b);
        int_or(a: Attr, b: Attr) "Bitwise or."
            |host| integers::binary(host, I::Or, UNSIGNED, a, b);
        int_xor(a: Attr, b: Attr) "Bitwise exclusive or."
            |host| integers::binary(host, I::Xor, UNSIGNED, a, b);
        int_mins(a: Attr, b: Attr) "The lesser, read as signed."
            |host| integers::binary(host, I::Min, SIGNED, a, b);
        int_minu(a: Attr, b: Attr) "The lesser, read as unsigned."
            |host| integers::binary(host, I::Min, UNSIGNED, a, b);
        int_maxs(a: Attr, b: Attr) "The greater, read as signed."
            |host| integers::binary(host, I::Max, SIGNED, a, b);
        int_maxu(a: Attr, b: Attr) "The greater, read as unsigned."
            |host| integers::binary(host, I::Max, UNSIGNED, a, b);
        int_divs(a: Attr, b: Attr) "The signed quotient, rounded towards zero. Fails if `b` is 0 or it overflows."
            |host| integers::binary(host, I::Div, SIGNED, a, b);
        int_divu(a: Attr, b: Attr) "The unsigned quotient, rounded down. Fails if `b` is 0."
            |host| integers::binary(host, I::Div, UNSIGNED, a, b);
        int_ceildivs(a: Attr, b: Attr) "The signed quotient, rounded up. Fails if `b` is 0 or it overflows."
            |host| integers::binary(host, I::CeilDiv, SIGNED, a, b);
        int_ceildivu(a: Attr, b: Attr) "The unsigned quotient, rounded up. Fails if `b` is 0."
            |host| integers::binary(host, I::CeilDiv, UNSIGNED, a, b);
        int_floordivs(a: Attr, b: Attr) "The signed quotient, rounded down. Fails if `b` is 0 or it overflows."
            |host| integers::binary(host, I::FloorDiv, SIGNED, a, b);
        int_rems(a: Attr, b: Attr) "The signed remainder, with the sign of `a`. Fails if `b` is 0."
            |host| integers::binary(host, I::Rem, SIGNED, a, b);
        int_remu(a: Attr, b: Attr) "The unsigned remainder. Fails if `b` is 0."
            |host| integers::binary(host, I::Rem, UNSIGNED, a, b);
        int_shl(a: Attr, b: Attr) "`a` shifted left. Fails unless `b` is below the width."
            |host| integers::binary(host, I::Shl, UNSIGNED, a, b);
        int_shrs(a: Attr, b: Attr) "`a` shifted right, filled with its sign. Fails unless `b` is below the width."
            |host| integers::binary(host, I::Shr, SIGNED, a, b);
        int_shru(a: Attr, b: Attr) "`a` shifted right, filled with zeros. Fails unless `b` is below the width."
            |host| integers::binary(host, I::Shr, UNSIGNED, a, b);
        int_neg(a: Attr) "The negation, wrapped."
            |host| integers::unary(host, Unary::Neg, a);
        int_not(a: Attr) "Every bit flipped."
            |host| integers::unary(host, Unary::Not, a);
        int_abs(a: Attr) "The magnitude, wrapped: the least number gives itself."
            |host| integers::unary(host, Unary::Abs, a);
        int_log2(a: Attr) "The position of its only set bit. Fails unless it has exactly one."
            |host| integers::unary(host, Unary::Log2, a);
        int_exp2(a: Attr) "1 shifted left by `a`. Fails unless `a` is below the width."
            |host| integers::unary(host, Unary::Exp2, a);
        int_sext(a: Attr, t: Type) "`a` extended with its sign to `t`, which is at least as wide."
            |host| integers::resize(host, a, t, SIGNED, Ordering::Less);
        int_zext(a: Attr, t: Type) "`a` extended with zeros to `t`, which is at least as wide."
            |host| integers::resize(host, a, t, UNSIGNED, Ordering::Less);
        int_trunc(a: Attr, t: Type) "The low bits of `a` as `t`, which is at most as wide."
            |host| integers::resize(host, a, t, UNSIGNED, Ordering::Greater);
        int_cmp(predicate: Attr, a: Attr, b: Attr) "The predicate of `arith.cmpi`, a number or a name, holds."
            |host| integers::compare(host, predicate, a, b) == Some(true);
        int_compare(predicate: Attr, a: Attr, b: Attr) "What `arith.cmpi` gives: an `i1` for each pair of elements."
            |host| integers::compare_each(host, predicate, a, b);
        int_overflows(name: Attr, a: Attr, b: Attr)
            "The operation overflows: `sadd`, `uadd`, `ssub`, `usub`, `smul`, `umul`, `sshl` or `ushl`."
            |host| integers::overflows(host, name, a, b) == Some(true);
        swap_cmpi_predicate(predicate: Attr) "The predicate that holds with the operands swapped."
            |host| integers::map_predicate(host, predicate, &integers::PREDICATES, &integers::SWAPPED);
        invert_cmpi_predicate(predicate: Attr) "The predicate that holds where this one does not."
            |host| integers::map_predicate(host, predicate, &integers::PREDICATES, &integers::INVERTED);
    }
    "Floats" {
        float_add(a: Attr, b: Attr) "The sum, as `arith.addf`."
            |host| floats::binary(host, F::Add, a, b);
        float_sub(a: Attr, b: Attr) "The difference, as `arith.subf`."
            |host| floats::binary(host, F::Sub, a, b);
        float_mul(a: Attr, b: Attr) "The product, as `arith.mulf`."
            |host| floats::binary(host, F::Mul, a, b);
        float_div(a: Attr, b: Attr) "The quotient, as `arith.divf`."
            |host| floats::binary(host, F::Div, a, b);
        float_rem(a: Attr, b: Attr) "The remainder with the sign of `a`, as `arith.remf`."
            |host| floats::binary(host, F::Rem, a, b);
        float_minimum(a: Attr, b: Attr) "The lesser, or a NaN if either is one. -0.0 is below +0.0."
            |host| floats::binary(host, F::Minimum, a, b);
        float_maximum(a: Attr, b: Attr) "The greater, or a NaN if either is one. -0.0 is below +0.0."
            |host| floats::binary(host, F::Maximum, a, b);
        float_minnum(a: Attr, b: Attr) "The lesser, or the other if one is a quiet NaN, as `arith.minnumf`."
            |host| floats::binary(host, F::MinNum, a, b);
        float_maxnum(a: Attr, b: Attr) "The greater, or the other if one is a quiet NaN, as `arith.maxnumf`."
            |host| floats::binary(host, F::MaxNum, a, b);
        float_neg(a: Attr) "It with the other sign."
            |host| floats::negate(host, a);
        float_cmp(predicate: Attr, a: Attr, b: Attr)
            "The predicate of `arith.cmpf`, a number or a name, holds. `true` holds only for scalars and splats."
            |host| floats::compare(host, predicate, a, b) == Some(true);
        float_compare(predicate: Attr, a: Attr, b: Attr) "What `arith.cmpf` gives: an `i1` for each pair of elements."
            |host| floats::compare_each(host, predicate, a, b);
        signed_cmpi_predicate(predicate: Attr) "The signed one of `arith.cmpi` for this of `arith.cmpf`, if it compares."
            |host| floats::integer_predicate(host, predicate, SIGNED);
        unsigned_cmpi_predicate(predicate: Attr) "The unsigned one of `arith.cmpi` for this of `arith.cmpf`, if it compares."
            |host| floats::integer_predicate(host, predicate, UNSIGNED);
        invert_cmpf_predicate(predicate: Attr) "The predicate that holds where this one does not."
            |host| integers::map_predicate(host, predicate, &floats::PREDICATES, &floats::INVERTED);
    }
    "Casts" {
        float_convert(a: Attr, t: Type) "The nearest float of type `t`, as `arith.extf` or `arith.truncf`."
            |host| casts::float_to_float(host, a, t);
        float_convert_exactly(a: Attr, t: Type) "The same number as a float of type `t`. Fails if that would round it."
            |host| casts::float_to_float_exactly(host, a, t);
        int_to_float(a: Attr, t: Type) "The float that is nearest to `a` read as signed, as `arith.sitofp`."
            |host| casts::int_to_float(host, a, t, SIGNED);
        uint_to_float(a: Attr, t: Type) "The float that is nearest to `a` read as unsigned, as `arith.uitofp`."
            |host| casts::int_to_float(host, a, t, UNSIGNED);
        float_to_int(a: Attr, t: Type) "It without its fraction, as `arith.fptosi`. Fails unless that fits as signed."
            |host| casts::float_to_int(host, a, t, SIGNED);
        float_to_uint(a: Attr, t: Type) "It without its fraction, as `arith.fptoui`. Fails unless that fits as unsigned."
            |host| casts::float_to_int(host, a, t, UNSIGNED);
        bitcast(a: Attr, t: Type) "The same bits as `t`, which is as wide."
            |host| casts::bitcast(host, a, t);
        int_cast(a: Attr, t: Type) "The same number as `t`. Fails unless it fits. Only a type such as `ui8` is unsigned."
            |host| casts::int_to_int(host, a, t);
    }
    "Dense constants" {
        splat(a: Attr, t: Type) "The constant of type `t` whose elements are all `a`, a scalar or the scalar of a splat."
            |host| numbers::splat(host, a, t);
        is_splat(a: Attr) "It is a `dense<...>` of integers or floats that are all equal."
            |host| host.splat_element(a).is_some();
        select_elements(condition: Attr, a: Attr, b: Attr) "What `arith.select` gives for a condition of the same shape."
            |host| elements::select(host, condition, a, b);
        dense_reshape(a: Attr, t: Type) "The same elements as `t`, which has as many. A `dense_resource` is not copied."
            |module| reshaping::dense_reshape(module, a, t);
        dense_transpose(a: Attr, permutation: Attr) "Dimension `i` of the result is dimension `permutation[i]` of `a`."
            |module| reshaping::dense_transpose(module, a, permutation);
    }
    "Flags" {
        has_flag(flags: Attr, name: Attr) "The set has this flag. `#arith.fastmath<fast>` has `contract`."
            |host| host.string_value(name).and_then(|name| host.has_flag(flags, &name)) == Some(true);
        flags_intersect(a: Attr, b: Attr) "The flags that both sets have."
            |cx| cx.intersect_flags(a, b);
        flags_union(flags: Attr, other: Attr) "The flags that either set has. `other` may be the name of a flag."
            |cx| flags::union(cx, flags, other);
        flags_without(flags: Attr, other: Attr) "The flags that `other` lacks. It may be the name of a flag."
            |cx| flags::without(cx, flags, other);
        int_breaks_flags(flags: Attr, name: Attr, a: Attr, b: Attr)
            "`add`, `sub`, `mul` or `shl` overflows in a way that `nsw` or `nuw` makes poison."
            |host| integers::breaks_flags(host, flags, name, a, b) == Some(true);
        float_breaks_flags(flags: Attr, a: Attr) "It is a NaN under `nnan`, or an infinity under `ninf`."
            |host| floats::breaks_flags(host, flags, a) == Some(true);
    }
    "Arrays, dictionaries and ranges" {
        length(array: Attr) "The number of items in an array, or of entries in a dictionary, as an `i64`."
            |module| scalars::count(module, permutations::length(module, array)?);
        length as length_of_values(values: [Value]) "The number of values, as an `i64`."
            |host| scalars::count(host, values.len());
        length as length_of_types(types: [Type]) "The number of types, as an `i64`."
            |host| scalars::count(host, types.len());
        length as length_of_ops(ops: [Op]) "The number of ops, as an `i64`."
            |host| scalars::count(host, ops.len());
        value_at(values: [Value], index: Attr) "One of the values. A negative index counts from the end."
            |host| scalars::item(host, values, index);
        type_at(types: [Type], index: Attr) "One of the types. A negative index counts from the end."
            |host| scalars::item(host, types, index);
        permute(array: Attr, permutation: Attr) "Item `i` of the result is item `permutation[i]` of the array."
            |module| permutations::permute(module, array, permutation);
        invert_permutation(permutation: Attr) "The permutation that undoes it."
            |module| permutations::invert(module, permutation);
        is_identity(permutation: Attr) "It is the permutation or the affine map that changes nothing."
            |module| permutations::is_identity(module, permutation);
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
        type_of(v: Value) "The value's type."
            |host| host.value_type(v);
        type_of as type_of_attr(a: Attr) "The attribute's type, which is `none` for a plain string. Fails if it is not typed."
            |host| scalars::type_of(host, a);
        same_type(t: Type, u: Type) "They are the same type. Mostly used negated."
            |host| t == u;
        is_integer(t: Type) "It is an integer type. `index` and vectors are not."
            |host| host.int_width(t).is_some() && !host.is_index(t);
        is_float(t: Type) "It is a float type."
            |host| host.float_format(t).is_some();
        is_index(t: Type) "It is `index`."
            |host| host.is_index(t);
        has_index_elements(t: Type) "It is `index`, or a shaped type of it."
            |host| host.is_index(host.element_type(t));
        is_shaped(t: Type) "It is a vector, a tensor or a memref."
            |host| host.element_type(t) != t;
        is_narrower(t: Type, u: Type) "The elements of `t` have fewer bits than those of `u`. `index` has 64."
            |host| scalars::is_narrower(host, t, u) == Some(true);
        fits_in_float(t: Type, u: Type) "The floats of `u` hold every integer of `t` exactly, signed or not."
            |host| casts::fits_in_float(host, t, u).is_some();
        is_opaque_type(t: Type, dialect: Attr, data: Attr)
            "It has this dialect and data, as `!llvm.ptr<1>` has `llvm` and `ptr<1>`."
            |cx| cx.string_value(dialect).zip(cx.string_value(data)).is_some_and(|(d, s)| cx.is_opaque_type(t, d, s));
        fits_spirv(t: Type) "It is a scalar that SPIR-V has, or a vector of 2, 3, 4, 8 or 16 of them."
            |cx| types::fits_spirv(cx, t);
        get_width(t: Type) "The bits in an integer, a float or `index`, as an `i64`."
            |host| scalars::count(host, scalars::width(host, t)?);
        rank(t: Type) "The number of dimensions, as an `i64`. Fails if it has no rank."
            |host| shapes::rank(host, t);
        dim(t: Type, axis: Attr) "The size of one dimension, as an `i64`. Fails on a dynamic or scalable size."
            |host| shapes::dim(host, t, axis);
        has_static_shape(t: Type) "It has a rank, and no size is dynamic or scalable."
            |host| shapes::is_static(host, t);
        element_count(t: Type) "The product of its sizes, as an `i64`. Fails unless its shape is static."
            |host| scalars::count(host, shapes::elements(host, t)?);
        shape_of(t: Type) "Its sizes, as an `array<i64>`. Fails if it has no rank or a scalable size."
            |cx| reshaping::shape_of(cx, t);
        with_shape(t: Type, shape: Attr) "The same shaped type with these sizes. Fails if it cannot have them."
            |module| reshaping::with_shape(module, t, shape);
        element_type(t: Type) "The element type, or the type itself if it is not shaped."
            |host| host.element_type(t);
        with_element_type(t: Type, element: Type) "The same shape with other elements. Fails if it cannot hold them."
            |host| host.with_element_type(t, element);
        compatible_shape(t: Type, u: Type) "Neither is shaped, or their shapes could be equal at run time."
            |cx| cx.compatible_shape(t, u);
        compatible_shapes(all: [Type]) "None is shaped, or all could have one shape at run time."
            |cx| cx.compatible_shapes(all);
        flatten_types(t: Type) "The leaves of nested tuples."
            |cx| cx.flatten_types(t);
        type_satisfies(t: Type, constraint: Attr) "It meets the condition in this string, such as `tensor(f32) & ranked`."
            |cx| ods::type_satisfies(cx, t, constraint);
        attr_satisfies(a: Attr, constraint: Attr) "It meets the condition in this string, such as `integer(i64) & value > 0`."
            |cx| ods::attr_satisfies(cx, a, constraint);
    }
    "Ops and uses" {
        has_one_use(v: Value) "It is exactly one operand of one op."
            |host| host.users(v).take(2).count() == 1;
        same_value(v: Value, w: Value) "They are the same value. Mostly used negated."
            |host| v == w;
        same_op(first: Op, second: Op) "They are the same op. Mostly used negated."
            |host| first == second;
        is_unused(v: Value) "Nothing uses it."
            |host| host.users(v).next().is_none();
        is_block_argument(v: Value) "It is an argument of a block, and no op's result."
            |host| host.defining_op(v).is_none();
        is_defined_outside(v: Value, o: Op) "No region of the op holds its definition, at any depth."
            |host| nesting::is_defined_outside(host, v, o);
        function_argument(o: Op, index: Attr) "An argument of the function around it. A negative index counts from the end."
            |host| nesting::function_argument(host, o, index);
        parent_op(o: Op) "The op in whose region it stands. Fails if there is none."
            |host| nesting::parent(host, o);
        op_count(ops: [Op]) "The number of ops, such as those of a block, as an `i64`."
            |host| scalars::count(host, ops.len());
        is_pure(o: Op) "Neither it nor an op in it touches memory, can trap or can loop for ever. A terminator is not pure."
            |module| purity::is_pure(module, o);
        is_named(o: Op, names: Attr) "The array of strings has its name, or that of its dialect."
            |module| retype::is_named(module, o, names);
        has_attr(o: Op, name: Attr) "It has an attribute of this name."
            |host| host.attr_called(o, name).is_some();
        attr_or(o: Op, name: Attr, fallback: Attr) "Its attribute of this name, or else the fallback."
            |host| host.attr_called(o, name).or_else(|| host.string_value(name).map(|_| fallback));
        same_block(first: Op, second: Op) "One block holds both."
            |host| host.parent_block(first).is_some() && host.parent_block(first) == host.parent_block(second);
        is_before(first: Op, second: Op) "One block holds both, and `first` is the earlier."
            |module| module.is_before(first, second);
        copy_attrs(from: Op, to: Op) "Gives `to` each attribute of `from` that it lacks or has at its default."
            |rewriter| ops::copy_attrs(rewriter, from, to);
        move_regions(from: Op, to: Op) "Moves all regions of `from` to `to`. Fails if `to` is in them."
            |rewriter| ops::move_regions(rewriter, from, to);
        move_region(from: Op, from_index: Attr, to: Op, to_index: Attr)
            "Moves the blocks of one region to the end of another. Fails if there is no first region, or `to` is in it."
            |rewriter| ops::move_region(rewriter, (from, from_index), (to, to_index));
    }
    "Conversion" {
        convertType(t: Type) "The type that the convert driver's rules give."
            |driver| ();
        convertTypes(all: [Type]) "Each type converted."
            |driver| ();
        convertValue(v: Value) "The value as its converted type, through a cast if need be."
            |driver| ();
        convertValues(all: [Value]) "Each value converted."
            |driver| ();
        isConverted(o: Op) "Each of its operands and results has a type that the rules leave as it is."
            |driver| ();
        convertOp(o: Op) "Converts its types and constants in place, as far as its definition admits. Fails if nothing changes."
            |rewriter| retype::convert_op(rewriter, o);
    }
}
