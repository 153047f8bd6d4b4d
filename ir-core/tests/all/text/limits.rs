//! Text within the limits is read and printed on a small stack, and text past them is refused.

use pdlvm_ir::limits::{MAX_AFFINE_OPERATORS, MAX_NESTING};
use pdlvm_ir::{Context, Module, NewOp, PrintOptions};

use super::{parse, try_parse};

fn on_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[track_caller]
fn assert_past_limit(text: &str) {
    let error = try_parse(text).expect_err("the text was accepted");
    assert!(error.message().contains("past the limit"), "{error}");
}

fn nest(depth: usize, [before, open, core, close, after]: [&str; 5]) -> String {
    [before, &open.repeat(depth), core, &close.repeat(depth), after].concat()
}

const ATTR: &str = "\"t.a\"() {a = ";
const END: &str = "} : () -> ()";
const MAP: &str = "\"t.a\"() {a = affine_map<(i)[n] -> (";
const MAP_END: &str = ")>} : () -> ()";

#[test]
fn nesting_is_bounded() {
    on_small_stack(|| {
        for shape in [
            ["", "\"t.a\"() ({", "", "}) : () -> ()", ""],
            ["", "module {", "", "}", ""],
            ["", "func.func @f() {", "return", "}", ""],
            ["", "pdl.rewrite {", "", "}", ""],
            ["", "scf.forall () in () {", "", "}", ""],
            ["", "scf.reduce {", "", "}", ""],
            [ATTR, "[", "1", "]", END],
            [ATTR, "{a = ", "1", "}", END],
            [ATTR, "tuple<", "i1", ">", END],
            [ATTR, "() -> (", "i1", ")", END],
            [ATTR, "memref<", "i1", ">", END],
            [MAP, "(", "i", ") mod n", MAP_END],
            [MAP, "-", "i", "", MAP_END],
            ["\"t.a\"() : () -> () loc(", "callsite(\"a\" at ", "unknown", ")", ")"],
        ] {
            let module = parse(&nest(MAX_NESTING - 2, shape));
            assert!(module.to_text(&PrintOptions::default().locations(true)).len() > 50);
            assert_past_limit(&nest(MAX_NESTING + 1, shape));
            assert_past_limit(&nest(100_000, shape));
        }
        assert_past_limit(&nest(100_000, [ATTR, "tensor<i1, dense<1> : ", "i1", ">", END]));
        assert_past_limit(&nest(100_000, [ATTR, "#t.a : tensor<i1, ", "1", ">", END]));
        assert_past_limit(&nest(100_000, ["#a = dense<", "[", "1", "]", "> : tensor<1xi8>"]));
    });
}

#[test]
fn affine_expressions_are_bounded() {
    on_small_stack(|| {
        let chain = |count| nest(count, [MAP, "", "i", " + n + i", MAP_END]);
        assert!(try_parse(&chain(MAX_AFFINE_OPERATORS / 2)).is_ok());
        assert_past_limit(&chain(MAX_AFFINE_OPERATORS));
    });
}

fn aliases(count: usize, body: &str) -> String {
    let define = |number: usize| format!("#a{} = {}\n", number + 1, body.replace('@', &format!("#a{number}")));
    format!("#a0 = loc(\"x\")\n{}", (0..count).map(define).collect::<String>())
}

#[test]
fn aliases_cannot_get_around_the_limits() {
    assert!(try_parse(&aliases(100, "[@]")).is_ok());
    assert_past_limit(&aliases(MAX_NESTING, "[@]"));
    for doubling in ["[@, @]", "#t<a(@, @)>", "#t.a<@ @ x>", "loc(callsite(@ at @))"] {
        assert_past_limit(&aliases(40, doubling));
    }
    assert_past_limit(&(aliases(18, "[@, @]") + &"\"t.a\"() {a = #a18} : () -> ()\n".repeat(100)));
}

#[test]
fn doubling_parameters_of_another_dialect_stay_small_in_print() {
    let text = aliases(40, "#t.a<@, @>") + "\"t.a\"() {a = #a40} : () -> ()";
    let printed = try_parse(&text).unwrap().to_text(&PrintOptions::default());
    assert!(printed.len() < 20_000, "{} bytes", printed.len());
}

#[test]
fn integers_are_bounded() {
    assert!(try_parse("!a = i16777215 #a = -1 : i65536").is_ok());
    assert_past_limit("!a = i16777216");
    assert_past_limit("!a = i99999999999999999999");
    assert_past_limit("#a = 1 : i65537");
    assert_past_limit(&format!("#a = dense<[{}0]> : tensor<10001xi65536>", "0,".repeat(10_000)));
    assert!(try_parse(&format!("#a = {} : i128", "9".repeat(1_000_000))).is_err());
}

#[test]
fn regions_of_any_depth_are_printed() {
    on_small_stack(|| {
        let mut module = Module::new(Context::new());
        let name = module.context_mut().op_name("t.a");
        let mut block = module.blocks(module.regions(module.root())[0])[0];
        for _ in 0..3000 {
            let (region, inner) = (module.create_region(), module.create_block());
            module.append_block(region, inner);
            let mut new = NewOp::new(name);
            let regions = [region];
            new.regions = &regions;
            let op = module.create_op(&new);
            module.append_op(std::mem::replace(&mut block, inner), op);
        }
        assert_eq!(module.to_text(&PrintOptions::default()).matches("t.a").count(), 3000);
    });
}
