//! Which spellings of a type or an attribute are one, and what an affine map holds.

use pdlvm_ir::{AffineConstraint, AffineExpr, Context, Module};

use super::context_of;

const DEFINITIONS: &str = "pdlvm-dialect 1
defaults !toy.ptr 0
defaults #toy.tile #toy.block rows = 1, name = \"a, b\"
op toy.use
  operand pair: !toy.pair<1, 2>
";

fn are_equal(context: &mut Context, texts: [&str; 2]) -> bool {
    let [first, second] = texts.map(|text| context.parse_attr(text).unwrap());
    first == second
}

#[test]
fn blanks_and_defaults_do_not_count_in_a_known_dialect() {
    for texts in [
        ["!llvm.ptr<0>", "!llvm.ptr"],
        ["!llvm<ptr< 0x3 >>", "!llvm.ptr<3>"],
        ["!llvm.struct<\"a\",packed(!llvm.ptr<0>,vector<2 x i8>)>", "!llvm.struct<\"a\", packed (ptr, vector<2xi8>)>"],
        ["!llvm.func<!llvm.void(array< 2 x i8 >,...)>", "!llvm.func<void (array<2 x i8>, ...)>"],
        ["!tosa.shape< 2 >", "!tosa.shape<2>"],
        ["#llvm.dereferenceable<mayBeNull=false,bytes=4>", "#llvm.dereferenceable<bytes = 4>"],
        ["#nvvm.target<O = 2>", "#nvvm.target"],
        ["#llvm.fastmath<ninf,nnan>", "#llvm.fastmath<nnan, ninf>"],
        ["!toy.ptr<i8, 0>", "!toy.ptr<i8>"],
        ["!toy.grid<4 x ? x f32>", "!toy.grid<4x?xf32>"],
        ["#toy.tile<rows = 1, // one\n columns = 2, name = \"a, b\">", "#toy.tile<columns=2>"],
    ] {
        assert!(are_equal(&mut context_of(DEFINITIONS), texts), "{texts:?}");
    }
}

#[test]
fn all_else_counts() {
    for texts in [
        ["!other.ptr<1,2>", "!other.ptr<1, 2>"],
        ["!llvm.struct<\"a b\", ()>", "!llvm.struct<\"ab\", ()>"],
        ["!llvm.struct<(i8)>", "!llvm.struct<packed (i8)>"],
        ["!toy.list<1 2>", "!toy.list<12>"],
        ["!toy.ptr<0, i8>", "!toy.ptr<i8>"],
        ["!toy.record<a = i1, b = i8>", "!toy.record<b = i8, a = i1>"],
        ["#toy.tile<rows = 2>", "#toy.tile"],
        ["#toy.other<rows = 1>", "#toy.other"],
    ] {
        assert!(!are_equal(&mut context_of(DEFINITIONS), texts), "{texts:?}");
    }
}

#[test]
fn a_type_of_llvm_is_printed_as_mlir_prints_it_and_any_other_as_it_was_first_written() {
    let mut context = context_of(DEFINITIONS);
    let mut printed = |text| context.parse_type(text).map(|ty| context.type_text(ty)).unwrap();
    assert_eq!(printed("!llvm.struct<(!llvm.ptr<0>,array<2  x i8>)>"), "!llvm.struct<(ptr, array<2 x i8>)>");
    assert_eq!(["!toy.pair<1 ,2>", "!toy.pair<1,2>"].map(&mut printed), ["!toy.pair<1 ,2>"; 2]);
    let deep = format!("!llvm.{}i8{}", "array<1 x ".repeat(20_000), ">".repeat(20_000));
    assert_eq!(printed(&deep), deep);
    let text = "%0 = \"t.make\"() : () -> !toy.pair<1,2>\n\"toy.use\"(%0) : (!toy.pair<1,2>) -> ()";
    Module::parse(context, "", text).unwrap().verify().unwrap();
}

#[test]
fn maps_and_sets_give_their_expressions() {
    use AffineExpr::{Add, Constant, Dimension, Mod, Mul, Symbol};
    let mut context = Context::new();
    let attr = context.parse_attr("affine_map<(i, j)[n] -> (j - n, i mod 4)>").unwrap();
    let mut map = context.affine_map(attr).unwrap();
    let difference = Add([Dimension(1), Mul([Symbol(0), Constant(-1)].into())].into());
    assert_eq!((map.dimensions, map.symbols), (2, 1));
    assert_eq!(map.results, [difference.clone(), Mod([Dimension(0), Constant(4)].into())]);
    assert_eq!((context.affine_map_attr(&map), context.affine_set(attr)), (Ok(attr), None));
    map.results.push(Dimension(2));
    assert!(context.affine_map_attr(&map).unwrap_err().message().contains("`d2`"));

    let attr = context.parse_attr("affine_set<(i, j)[n] : (j >= n, i == 0)>").unwrap();
    let constraints = [AffineConstraint::NonNegative(difference), AffineConstraint::Zero(Dimension(0))];
    assert_eq!(context.affine_set(attr).unwrap().constraints, constraints);

    for (results, projected, is_whole) in
        [("j, i", Some(vec![1, 0]), true), ("j", Some(vec![1]), false), ("i, i", None, false)]
    {
        let attr = context.parse_attr(&format!("affine_map<(i, j) -> ({results})>")).unwrap();
        let map = context.affine_map(attr).unwrap();
        assert_eq!((map.projected_permutation(), map.permutation().is_some()), (projected, is_whole));
    }
}
