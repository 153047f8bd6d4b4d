//! What `dialect import` makes of the details of `.td` files, in both releases of MLIR.

use pdlvm_ir::matchers::constant;
use pdlvm_ir::{Context, Dialects, Import, Module};

use super::installed::{MLIR_19, MLIR_22, Mlir};
use super::{loaded, ours, shares};
use crate::sandbox::Sandbox;

const PRELUDE: &str = r#"include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
def Toy : Dialect { let name = "toy"; let cppNamespace = "::toy"; }
"#;

fn import_toy(mlir: Mlir, records: &str) -> Import {
    let sandbox = Sandbox::new();
    mlir.import(&sandbox.write("toy.td", [PRELUDE, records].concat()).path("toy.td")).unwrap()
}

fn gaps(import: &Import, name: &str) -> String {
    import.ops().iter().find(|op| op.name() == name).unwrap().gaps().join("; ")
}

#[test]
fn defaults_have_the_values_that_cpp_gives_them() {
    let lines = include_str!("defaults.txt").lines().filter(|line| !line.starts_with("//"));
    let cases: Vec<(&str, &str, &str)> = lines
        .map(|line| {
            let (class, rest) = line.split_once(' ').unwrap();
            let (code, value) = rest.split_once(" => ").unwrap();
            (class, code, value)
        })
        .collect();
    let mut records = r#"
        def Doubled : SignlessIntegerAttrBase<I64, "doubled"> { let constBuilderCall = "$_builder.getI64IntegerAttr(2 * $0)"; }
        def Flags : I32BitEnumAttr<"Flags", "", [I32BitEnumAttrCaseBit<"a", 0>, I32BitEnumAttrCaseBit<"b", 2>]>;
        def Mode : I64EnumAttr<"Mode", "", [I64EnumAttrCase<"slow", 1>, I64EnumAttrCase<"fast", 7>]>;
    "#
    .to_owned();
    for (number, (class, code, _)) in cases.iter().enumerate() {
        let argument = format!("(ins DefaultValuedAttr<{class}, [{{ {code} }}]>:$x)");
        records += &format!("def Op{number} : Op<Toy, \"op{number}\"> {{ let arguments = {argument}; }}\n");
    }
    for mlir in [MLIR_19, MLIR_22] {
        let import = import_toy(mlir, &records);
        let (dialects, mut context) = (loaded(&import), Context::new());
        for (number, &(class, code, expected)) in cases.iter().enumerate() {
            let name = format!("toy.op{number}");
            let found = dialects.op(&name).unwrap().attributes().next().unwrap().default_text();
            let expected = Some(expected).filter(|&expected| expected != "gap");
            let [value, right] = [found, expected].map(|text| text.map(|text| context.parse_attr(text).unwrap()));
            assert_eq!(value, right, "{class} {code} gives {found:?}");
            assert_eq!(gaps(&import, &name).contains("the default of `x`"), expected.is_none(), "{class} {code}");
        }
    }
}

#[test]
fn a_default_dialect_needs_the_interface_and_a_plain_name() {
    let op = |name: &str, traits: &str, code: &str| {
        format!(
            "def Op_{name} : Op<Toy, \"{name}\", [{traits}]> {{ let regions = (region AnyRegion:$body); \
             let extraClassDeclaration = [{{ {code} }}]; }}\n"
        )
    };
    let plain = r#"static StringRef getDefaultDialect() { /* not "other" */ return "toy"; }"#;
    let records = [
        op("plain", "OpAsmOpInterface", plain),
        op("lacking", "", plain),
        op("remark", "OpAsmOpInterface", &format!("// {plain}\n")),
        op("computed", "OpAsmOpInterface", r#"static StringRef getDefaultDialect() { return x ? "a" : "b"; }"#),
        op("elsewhere", r#"DeclareOpInterfaceMethods<OpAsmOpInterface, ["getDefaultDialect"]>"#, ""),
    ];
    for mlir in [MLIR_19, MLIR_22] {
        let import = import_toy(mlir, &records.concat());
        assert_eq!(import.text().matches("default-dialect").count(), 1, "{}", import.text());
        assert!(import.text().contains("op toy.plain\n  region body\n  default-dialect toy\n"));
        let unsure = import.ops().iter().filter(|op| op.gaps().concat().contains("default dialect"));
        assert_eq!(unsure.map(|op| op.name()).collect::<Vec<_>>(), ["toy.computed", "toy.elsewhere"]);
    }
}

#[test]
fn mlir_reads_what_is_printed_inside_transform_foreach() {
    let text = "transform.sequence failures(propagate) {\n^bb0(%all: !transform.any_op):\n\
        transform.foreach %all : !transform.any_op {\n^bb0(%one: !transform.any_op):\n\
        %parent = transform.get_parent_op %one : (!transform.any_op) -> !transform.any_op\n}\n}";
    for mlir in [MLIR_19, MLIR_22] {
        let dialects = loaded(&mlir.import_dialect("Transform"));
        let generic = mlir.print(&[text.to_owned()], true).remove(0).unwrap();
        let printed = ours(&dialects, &generic, false).unwrap();
        assert!(printed.contains("transform.foreach %"), "{printed}");
        assert_eq!(mlir.print(std::slice::from_ref(&printed), true), [Some(generic)], "{printed}");
    }
}

#[test]
fn an_attribute_that_is_spelled_in_its_own_way_is_a_gap() {
    let records = r#"
        def Mode : I32EnumAttr<"Mode", "", [I32EnumAttrCase<"slow", 0>]> { let genSpecializedAttr = 0; }
        def Boxed : EnumAttr<Toy, Mode, "mode"> { let assemblyFormat = "`[` $value `]`"; }
        def Odd : I32EnumAttr<"Odd", "", [I32EnumAttrCase<"back", 0, "a\\b">]>;
        class Shown<string name, Attr attr> : Op<Toy, name> { let arguments = (ins attr:$x); let assemblyFormat = "$x attr-dict"; }
        def BoxedOp : Shown<"boxed", Boxed>;
        def OddOp : Shown<"odd", Odd>;
        def PlainOp : Shown<"plain", Mode>;
    "#;
    for mlir in [MLIR_19, MLIR_22] {
        let import = import_toy(mlir, records);
        let report: Vec<_> = import.ops().iter().map(|op| (op.name(), op.has_format(), op.gaps().len())).collect();
        assert_eq!(report, [("toy.boxed", true, 1), ("toy.odd", false, 1), ("toy.plain", true, 0)]);
    }
}

#[test]
fn every_file_of_mlir_19_imports_and_loads() {
    let (mut dialects, mut enums) = (Dialects::default(), 0);
    for import in MLIR_19.files_ending_with("Ops.td").iter().filter_map(|td| MLIR_19.import(td)) {
        dialects.load(import.text()).unwrap();
        import.ops().iter().for_each(|op| assert!(dialects.op(op.name()).is_some(), "{}: {:?}", op.name(), op.gaps()));
        enums += import.text().matches("\nenum ").count();
    }
    assert!(enums > 100, "only {enums} enums were found");
}

#[test]
fn custom_forms_with_enums_agree_with_mlir_19() {
    for (dialect, file, least) in [
        ("index", "Index/IR/IndexOps.td", 26),
        ("complex", "Complex/IR/ComplexOps.td", 26),
        ("vector", "Vector/IR/VectorOps.td", 15),
        ("memref", "MemRef/IR/MemRefOps.td", 10),
        ("llvm", "LLVMIR/LLVMOps.td", 17),
        ("gpu", "GPU/IR/GPUOps.td", 10),
    ] {
        let import = MLIR_19.import_file(file);
        assert!(import.text().contains("\nenum "), "{dialect}");
        let tried = shares(MLIR_19, &import, dialect)[2];
        assert!(tried >= least, "only {tried} ops of {dialect} worked");
    }
}

#[test]
fn a_constants_value_is_the_attribute_that_mlir_folds_it_to() {
    let mut dialects = Dialects::default();
    let files = ["Complex", "Index", "Shape", "SPIRV", "Tosa"].map(|folder| MLIR_22.import_dialect(folder));
    for import in files.into_iter().chain(["LLVMIR/LLVMOps.td", "EmitC/IR/EmitC.td"].map(|td| MLIR_22.import_file(td)))
    {
        dialects.load(import.text()).unwrap();
    }
    for (name, attrs, ty, is_value) in [
        ("complex.constant", "value = [1.0 : f32, 2.0 : f32]", "complex<f32>", true),
        ("emitc.constant", "value = #emitc.opaque<\"NULL\">", "!emitc.ptr<i8>", true),
        ("index.bool.constant", "value = true", "i1", true),
        ("llvm.dso_local_equivalent", "function_name = @f", "!llvm.ptr", false),
        ("llvm.mlir.addressof", "global_name = @g", "!llvm.ptr", true),
        ("llvm.mlir.constant", "value = 1 : i64", "i32", true),
        ("llvm.mlir.undef", "", "i32", false),
        ("llvm.mlir.zero", "value = 1 : i32", "i32", false),
        ("shape.const_shape", "shape = dense<1> : tensor<2xindex>", "!shape.shape", true),
        ("shape.const_size", "value = 2 : index", "!shape.size", true),
        ("shape.const_witness", "passing = true", "!shape.witness", true),
        ("spirv.ARM.GraphConstant", "graph_constant_id = 1 : i32", "!spirv.arm.tensor<2xi32>", false),
        ("spirv.Constant", "value = 1 : i32", "i32", true),
        ("tosa.const", "values = dense<1> : tensor<2xi8>", "tensor<2xi8>", true),
        ("tosa.const_shape", "values = dense<1> : tensor<2xindex>", "!tosa.shape<2>", true),
        ("ub.poison", "value = #ub.poison", "i32", true),
    ] {
        let text = format!("%0 = \"{name}\"() {{{attrs}}} : () -> {ty}");
        let module = Module::parse(Context::with_dialects(dialects.clone()), "", &text).unwrap();
        let op = module.walk(module.root()).find(|&op| module.op_name_text(op) == name).unwrap();
        let expected = attrs.split_once(' ').filter(|_| is_value).map(|attr| module.attr_named(op, attr.0).unwrap());
        assert_eq!((module.matches(op, constant()), module.op_constant(op)), (true, expected), "{name}");
    }
}

#[test]
fn tablegen_gets_the_text_of_a_pipe_and_no_byte_order_mark() {
    let (sandbox, text) = (Sandbox::new(), format!("{PRELUDE}include \"ops.td\"\n"));
    sandbox.write("in/ops.td", "def Done : Op<Toy, \"done\">;\n");
    sandbox.write("in/plain.td", &text).write("in/marked.td", format!("\u{feff}{text}"));
    let import = format!("timeout 60 pdlvm dialect import -I '{}'", MLIR_22.include_folder().display());
    for script in [
        format!("{import} in/marked.td"),
        format!("cat in/plain.td | {import} -I in /dev/stdin"),
        format!("{import} -I in /dev/stdin < in/plain.td"),
        format!("bash -c \"{import} -I in <(cat in/marked.td)\""),
        format!("mkfifo in/pipe.td; cat in/plain.td > in/pipe.td & {import} in/pipe.td"),
    ] {
        let ran = sandbox.run(&script);
        assert!(ran.code == Some(0) && ran.stdout.contains("op toy.done"), "{script}: {ran:?}");
    }
}
