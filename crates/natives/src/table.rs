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

use std::cmp::Ordering;

use pdl_vm::{Natives, ReadIr, Signature};

use crate::floats::Binary as F;
use crate::integers::{Binary as I, SIGNED, UNSIGNED, Unary};
use crate::{ConstantIr, floats, integers, numbers, shapes};

/// What the table says of a native in words.
#[cfg(feature = "ir")]
pub(crate) struct Row {
    pub(crate) group: &'static str,
    pub(crate) name: &'static str,
    pub(crate) parameters: &'static [&'static str],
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

/// Adds one row to `natives`, if the set that is named first has it.
macro_rules! native {
    ($set:ident $natives:ident $name:ident($($parameter:ident: $kind:tt),*) host $host:tt $body:expr) => {
        $natives.constraint(stringify!($name), |$host: &mut H, $($parameter: parameter!($kind)),*| $body)
    };
    (for_module $natives:ident $name:ident($($parameter:ident: $kind:tt),*) module $module:tt $body:expr) => {
        $natives.constraint(stringify!($name), |$module: &H, $($parameter: parameter!($kind)),*| $body)
    };
    (for_module $natives:ident $name:ident($($parameter:ident: $kind:tt),*) cx $cx:tt $body:expr) => {
        $natives.constraint(stringify!($name), |module: &mut H, $($parameter: parameter!($kind)),*| {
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
        $name:ident($($parameter:ident: $kind:tt),*) $meaning:literal |$access:ident| $body:expr;
    )*})*) => {
        #[cfg(feature = "ir")]
        pub(crate) const ROWS: &[Row] = &[$($(Row {
            group: $group,
            name: stringify!($name),
            parameters: &[$(stringify!($parameter)),*],
            meaning: $meaning,
            is_for_any_host: matches!(stringify!($access).as_bytes(), b"host"),
        },)*)*];

        /// Each native's name, and its second name if it [has two](has_two_names).
        pub(crate) const ALIASES: &[(&str, &str)] = &[$($((stringify!($name), concat!("try_", stringify!($name))),)*)*];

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

            use crate::module::{containers, ops, types};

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
            |host| integers::is_minus_one(host, a).unwrap_or_else(|| floats::is(host, a, -1.0));
        is_pow2(a: Attr) "It is an integer with exactly one bit set."
            |host| integers::is_power_of_two(host, a) == Some(true);
        is_neg_zero(a: Attr) "It is -0.0."
            |host| floats::is(host, a, -0.0);
        is_nan(a: Attr) "It is a NaN."
            |host| floats::value(host, a).is_some_and(f64::is_nan);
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
    "Integers" {
        int_add(a: Attr, b: Attr) "The sum, wrapped."
            |host| integers::binary(host, I::Add, UNSIGNED, a, b);
        int_sub(a: Attr, b: Attr) "The difference, wrapped."
            |host| integers::binary(host, I::Sub, UNSIGNED, a, b);
        // Two signed words always have a product that fits, and two unsigned ones do not.
        int_mul(a: Attr, b: Attr) "The product, wrapped."
            |host| integers::binary(host, I::Mul, SIGNED, a, b);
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
        int_overflows(name: Attr, a: Attr, b: Attr)
            "The operation overflows: `sadd`, `uadd`, `ssub`, `usub`, `smul`, `umul`, `sshl` or `ushl`."
            |host| integers::overflows(host, name, a, b) == Some(true);
        swap_cmpi_predicate(predicate: Attr) "The predicate that holds with the operands swapped."
            |host| integers::map_predicate(host, predicate, integers::SWAPPED);
        invert_cmpi_predicate(predicate: Attr) "The predicate that holds where this one does not."
            |host| integers::map_predicate(host, predicate, integers::INVERTED);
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
        float_cmp(predicate: Attr, a: Attr, b: Attr) "The predicate of `arith.cmpf`, a number or a name, holds."
            |host| floats::compare(host, predicate, a, b) == Some(true);
    }
    "Flags" {
        has_flag(flags: Attr, name: Attr) "The set has this flag. `#arith.fastmath<fast>` has `contract`."
            |host| host.string_value(name).and_then(|name| host.has_flag(flags, &name)) == Some(true);
        flags_intersect(a: Attr, b: Attr) "The flags that both sets have."
            |cx| cx.intersect_flags(a, b);
        int_breaks_flags(flags: Attr, name: Attr, a: Attr, b: Attr)
            "`add`, `sub`, `mul` or `shl` overflows in a way that `nsw` or `nuw` makes poison."
            |host| integers::breaks_flags(host, flags, name, a, b) == Some(true);
        float_breaks_flags(flags: Attr, a: Attr) "It is a NaN under `nnan`, or an infinity under `ninf`."
            |host| floats::breaks_flags(host, flags, a) == Some(true);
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
            |host| t == u;
        is_integer(t: Type) "It is an integer type. `index` and vectors are not."
            |host| host.int_width(t).is_some() && !host.is_index(t);
        is_float(t: Type) "It is a float type."
            |host| host.float_format(t).is_some();
        is_index(t: Type) "It is `index`."
            |host| host.is_index(t);
        is_shaped(t: Type) "It is a vector, a tensor or a memref."
            |host| host.element_type(t) != t;
        is_opaque_type(t: Type, dialect: Attr, data: Attr)
            "It has this dialect and data, as `!llvm.ptr<1>` has `llvm` and `ptr<1>`."
            |cx| cx.string_value(dialect).zip(cx.string_value(data)).is_some_and(|(d, s)| cx.is_opaque_type(t, d, s));
        fits_spirv(t: Type) "It is a scalar that SPIR-V has, or a vector of 2, 3, 4, 8 or 16 of them."
            |cx| types::fits_spirv(cx, t);
        get_width(t: Type) "The bits in an integer, a float or `index`, as an `i64`."
            |host| numbers::width(host, t);
        rank(t: Type) "The number of dimensions, as an `i64`. Fails if it has no rank."
            |host| shapes::rank(host, t);
        dim(t: Type, axis: Attr) "The size of one dimension, as an `i64`. Fails on a dynamic or scalable size."
            |host| shapes::dim(host, t, axis);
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
    }
    "Ops and uses" {
        has_one_use(v: Value) "It is exactly one operand of one op."
            |host| host.users(v).take(2).count() == 1;
        same_value(v: Value, w: Value) "They are the same value. Mostly used negated."
            |host| v == w;
        is_unused(v: Value) "Nothing uses it."
            |host| host.users(v).next().is_none();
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
    }
}
