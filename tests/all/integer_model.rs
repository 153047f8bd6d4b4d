//! What the integer binary ops of `arith` mean, written apart from the natives.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

/// Each op with each of its flags.
pub(crate) fn variants() -> Vec<(&'static str, &'static str)> {
    let groups: [(&str, &[&str]); 3] = [
        ("addi subi muli shli", &["", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"]),
        ("divsi divui shrsi shrui", &["", "exact"]),
        ("ceildivsi ceildivui floordivsi remsi remui andi ori xori minsi minui maxsi maxui", &[""]),
    ];
    let pairs = |(ops, flags): (&'static str, &'static [&'static str])| {
        ops.split(' ').flat_map(move |op| flags.iter().map(move |&flag| (op, flag)))
    };
    groups.into_iter().flat_map(pairs).collect()
}

pub(crate) fn signed(bits: &BigInt, width: u32) -> BigInt {
    if bits.bit(u64::from(width) - 1) { bits - (BigInt::from(1) << width) } else { bits.clone() }
}

pub(crate) fn wrap(number: &BigInt, width: u32) -> BigInt {
    number & ((BigInt::from(1) << width) - 1)
}

/// The bits of the result, or `None` if it is undefined or poison.
pub(crate) fn evaluate(op: &str, flags: &str, width: u32, a: &BigInt, b: &BigInt) -> Option<BigInt> {
    let amount = b.to_u32().filter(|&amount| amount < width);
    let exact = |as_signed: bool| -> Option<BigInt> {
        let (a, b) = if as_signed { (signed(a, width), signed(b, width)) } else { (a.clone(), b.clone()) };
        let b = if op.starts_with("sh") { BigInt::from(1) << amount? } else { b };
        if !["div", "rem", "shr"].iter().any(|word| op.contains(word)) {
            return Some(match op {
                "addi" => a + b,
                "subi" => a - b,
                "muli" | "shli" => a * b,
                "andi" => a & b,
                "ori" => a | b,
                "xori" => a ^ b,
                "minsi" | "minui" => a.min(b),
                _ => a.max(b),
            });
        }
        let (quotient, rest) = (a.checked_div(&b)?, &a % &b);
        let (lost, is_negative) = (!rest.is_zero(), a.is_negative() != b.is_negative());
        match op {
            _ if lost && flags.contains("exact") => None,
            "remsi" | "remui" => Some(rest),
            "ceildivsi" | "ceildivui" => Some(quotient + u8::from(lost && !is_negative)),
            "floordivsi" | "shrsi" => Some(quotient - u8::from(lost && is_negative)),
            _ => Some(quotient),
        }
    };
    let bits = wrap(&exact(op.ends_with("si"))?, width);
    let keeps_sign = !(flags.contains("nsw") || op.ends_with("divsi")) || exact(true)? == signed(&bits, width);
    (keeps_sign && (!flags.contains("nuw") || exact(false)? == bits)).then_some(bits)
}
