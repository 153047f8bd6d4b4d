//! The natives on constants that are too large to write out in `calls.txt`, and `std:arith` on dense constants.

use pdlvm::ir::{Attr, Module};
use pdlvm::natives::standard;
use pdlvm::vm::{Entity, Kind};

use super::{entity, payload};
use crate::sandbox::Sandbox;

fn call(module: &mut Module, name: &str, attr: Attr, kind: Kind, other: &str) -> Option<Attr> {
    let arguments = [Entity::Attr(attr), entity(module, kind, other)];
    let Entity::Attr(result) = standard().call(name, module, &arguments).unwrap()?.remove(0) else { unreachable!() };
    Some(result)
}

fn tensor(module: &mut Module, shape: &[usize], width: usize, bytes: Vec<u8>) -> Attr {
    let sizes: String = shape.iter().map(|size| format!("{size}x")).collect();
    let ty = module.context_mut().parse_type(&format!("tensor<{sizes}i{width}>")).unwrap();
    module.context_mut().dense_attr(ty, bytes)
}

fn noise(length: usize) -> Vec<u8> {
    (0..length as u32).map(|position| (position.wrapping_mul(0x9E37_79B9) >> 24) as u8).collect()
}

#[test]
fn transposing_puts_every_element_in_its_place() {
    let mut module = payload();
    let shapes: [&[usize]; 4] = [&[67, 45], &[3, 1, 700], &[5, 7, 11, 6], &[2; 11]];
    for (shape, size) in shapes.into_iter().flat_map(|shape| [1, 2, 3, 4, 6, 8, 16].map(|size| (shape, size))) {
        let (count, mut order) = (shape.iter().product::<usize>(), Vec::from_iter(0..shape.len()));
        let bytes = noise(count * size);
        let attr = tensor(&mut module, shape, 8 * size, bytes.clone());
        for turn in 0..6 {
            order.swap(turn % shape.len(), (turn * 5 / 2 + 1) % shape.len());
            let source = |mut position: usize| {
                order.iter().rev().fold(0, |offset, &axis| {
                    let coordinate = position % shape[axis];
                    position /= shape[axis];
                    offset + coordinate * shape[axis + 1..].iter().product::<usize>()
                })
            };
            let moved = (0..count).flat_map(|position| &bytes[source(position) * size..][..size]).copied().collect();
            let expected = tensor(&mut module, &Vec::from_iter(order.iter().map(|&axis| shape[axis])), 8 * size, moved);
            let result = call(&mut module, "dense_transpose", attr, Kind::Attr, &format!("{order:?}"));
            assert_eq!(result, Some(expected), "{shape:?} of {size} bytes by {order:?}");
        }
    }
}

#[test]
fn a_cast_cannot_fill_the_memory() {
    let mut module = payload();
    let attr = tensor(&mut module, &[10_000], 8, noise(10_000));
    assert!(call(&mut module, "int_sext", attr, Kind::Type, "i128").is_some());
    assert_eq!(call(&mut module, "int_sext", attr, Kind::Type, "i65536"), None);
}

#[test]
fn std_arith_folds_only_what_holds_for_every_element() {
    let sandbox = Sandbox::new();
    for (op, element, a, b, folded) in [
        ("cmpf olt, %a, %b", "f32", "[1.0, 4.0]", "3.0", Some("[true, false]")),
        ("cmpf olt, %a, %b", "f32", "[0x7FC00000, 4.0]", "3.0", Some("false")),
        ("cmpf olt, %a, %b", "f32", "[1.0, 2.0]", "3.0", Some("true")),
        ("cmpi slt, %a, %b", "i8", "[1, 4]", "3", Some("[true, false]")),
        ("cmpi slt, %a, %b", "i8", "[3, 4]", "3", Some("false")),
        ("addi %a, %b overflow<nsw>", "i8", "[1, 127]", "1", None),
        ("addi %a, %b overflow<nuw>", "i8", "[1, 127]", "1", Some("[2, -128]")),
        ("divsi %a, %b exact", "i8", "[4, 5]", "2", None),
        ("divsi %a, %b exact", "i8", "[4, 6]", "2", Some("[2, 3]")),
        ("shrui %a, %b exact", "i8", "[4, 5]", "1", None),
        ("divf %a, %b fastmath<ninf>", "f32", "1.0", "[1.0, 0.0]", None),
    ] {
        let ty = format!("vector<2x{element}>");
        let result = if op.starts_with("cmp") { "vector<2xi1>" } else { &ty };
        let text = format!(
            "%a = arith.constant dense<{a}> : {ty}  %b = arith.constant dense<{b}> : {ty}
             %r = arith.{op} : {ty}  \"t.sink\"(%r) : ({result}) -> ()"
        );
        let output = sandbox.write("in", &text).output("pdlvm apply std:arith in");
        assert_eq!(output.contains(op.split(' ').next().unwrap()), folded.is_none(), "{text} gives {output}");
        assert!(folded.is_none_or(|folded| output.contains(&format!("dense<{folded}>"))), "{text} gives {output}");
    }
}
