//! What can be told of includes without LLVM. The tests that run TableGen are in the `mlir` set.

use pdlvm_ir::{Condition, Context, Source};
use pdlvm_ods::{Ods, OdsConstraint, Subject, Tablegen};

#[test]
fn a_built_in_file_knows_its_own_names_and_those_of_its_includes() {
    let [core, base, ops] =
        ["mlir/IR/OpBase.td", "mlir/Dialect/Arith/IR/ArithBase.td", "mlir/Dialect/Arith/IR/ArithOps.td"]
            .map(|name| Ods::built_in(name).unwrap());
    assert!(ops.defines_op("arith.addi") && !base.defines_op("arith.addi") && !ops.defines_op("I32"));
    assert!(base.constraint("Arith_FastMathAttr").is_some() && core.constraint("Arith_FastMathAttr").is_none());
    assert_eq!(ops.constraint("ArithFastMathInterface"), Some(OdsConstraint { subject: Subject::Op, test: None }));
    for (name, test) in [("I32", "i32"), ("AnyRankedTensor", "tensor & ranked"), ("I64Attr", "integer(i64)")] {
        assert_eq!(ops.constraint(name).unwrap().test, Some(test));
    }
    assert!(ops.definitions().is_none() && ops.files().is_empty() && ops.constraint("arith.addi").is_none());
    assert!(
        ["I32", "ArithOps.td", "mlir/Dialect/GPU/IR/GPUOps.td", ""].iter().all(|name| Ods::built_in(name).is_none())
    );
}

#[test]
fn the_constraints_of_a_dialect_file_mean_what_they_do_on_its_ops() {
    let text = "pdlvm-dialect 1\r\nconstraint Number = signless | float\r\n\
                constraint Fit = like(Number) | memref(vector<4xf32>) | !toy.ptr<1> | !toy.box<...> | tuple\r\n\
                op toy.use\r\n  operand x: Fit\r\n";
    let ods = Ods::from_dialect_file(&Source::new("toy.dialect", text)).unwrap();
    assert!(ods.defines_op("toy.use") && ods.constraint_names().eq(["Fit", "Number"]));
    assert_eq!(ods.definitions(), Some(text));
    let (fit, mut context) =
        (Condition::on_types(ods.constraint("Fit").unwrap().test.unwrap()).unwrap(), Context::new());
    for (types, expected) in [
        ("i8 tensor<*xf32> memref<2xvector<4xf32>> !toy.ptr<1> !toy.box<i8> tuple<none>", true),
        ("ui8 memref<2xf32> memref<2xvector<2xf32>> !toy.ptr<2> !toy.boxes", false),
    ] {
        for text in types.split(' ') {
            let ty = context.parse_type(text).unwrap();
            assert_eq!(fit.holds(&context, ty), expected, "{text}");
        }
    }
}

#[test]
fn a_constraint_that_the_importer_wrote_has_no_test() {
    let text = "pdlvm-dialect 1\n// Made by `pdlvm dialect import`.\nconstraint Toy_Matrix = tensor(f32)\n";
    let ods = Ods::from_dialect_file(&Source::new("toy.dialect", text)).unwrap();
    assert_eq!(ods.constraint("Toy_Matrix"), Some(OdsConstraint { subject: Subject::Type, test: None }));
}

#[test]
fn a_fault_in_a_dialect_file_has_its_place() {
    let source = Source::new("toy.dialect", "pdlvm-dialect 1\nop toy.use\n  operand x: ranked\n");
    assert!(Ods::from_dialect_file(&source).unwrap_err().render(false).contains("toy.dialect:3:14"));
}

#[test]
fn a_missing_file_a_missing_program_and_a_circle_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let options = Tablegen { program: Some("no-such-tblgen".into()), cache: Some(folder.path().join("cache")) };
    for (name, text) in [
        ("a.td", "include \"b.td\""),
        ("b.td", "include \"a.td\""),
        ("guarded.td", "#ifndef G\n#define G\ninclude \"guarded.td\"\n#endif\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    for (name, words) in [
        ("none.td", "cannot read"),
        (".", "not a plain file"),
        ("a.td", "`b.td` includes itself"),
        ("guarded.td", "cannot find the program `no-such-tblgen`"),
    ] {
        let error = Ods::from_tablegen(&folder.path().join(name), &[], &options).unwrap_err();
        assert!(error.message().contains(words), "{}", error.message());
    }
}
