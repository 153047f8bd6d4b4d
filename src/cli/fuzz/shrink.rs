//! Takes parts out of a generated input for as long as it still shows its fault.
//!
//! Each try is printed and read again, so what is kept behaves as the file will, down to the order of its use lists.

use pdlvm_ir::{AttrKind, Block, Dict, Location, Module, Op, PrintOptions, TypeKind, Value};

use crate::cli::session::Session;

#[derive(Clone, Copy)]
enum Cut {
    /// Arguments take the place of its results.
    Op(Op),
    /// The operand at this position of the function's return.
    Returned(usize),
    /// The op's discardable attributes.
    Attributes(Op),
    /// The property at this position.
    Property(Op, usize),
    /// It changes only the form of the text.
    Nothing,
}

/// A text from which no one part can be taken and `fails` still hold. `fails` must refuse invalid IR.
pub(super) fn shrink(session: &Session, mut text: String, mut fails: impl FnMut(&str) -> bool) -> String {
    let (mut position, mut has_shrunk) = (0, false);
    loop {
        let Ok(mut module) = Module::parse(session.context(), "<generated>", &text) else { return text };
        let Some((function, block)) = body(&module) else { return text };
        let Some(&cut) = cuts(&module, function, block).get(position) else {
            if !std::mem::take(&mut has_shrunk) {
                return text;
            }
            position = 0;
            continue;
        };
        let smaller = apply(&mut module, function, block, cut).map(|()| module.to_text(&PrintOptions::default()));
        // A property with a default comes back when the text is read.
        let reread = smaller.and_then(|text| Module::parse(session.context(), "<generated>", &text).ok());
        match reread.map(|module| module.to_text(&PrintOptions::default())) {
            Some(smaller) if smaller != text && fails(&smaller) => {
                has_shrunk |= !matches!(cut, Cut::Nothing);
                position += usize::from(matches!(cut, Cut::Nothing));
                text = smaller;
            }
            _ => position += 1,
        }
    }
}

/// The generated function, which comes after any declarations, and its block.
fn body(module: &Module) -> Option<(Op, Block)> {
    let entry = |op: Op| module.blocks(*module.regions(op).first()?).first().copied();
    let function = module.last_op(entry(module.root())?)?;
    Some((function, entry(function)?))
}

fn cuts(module: &Module, function: Op, block: Block) -> Vec<Cut> {
    let mut ops: Vec<Op> = module.ops(block).collect();
    let returned = ops.pop().map_or(0, |last| module.operand_count(last));
    let declarations = std::iter::successors(module.previous_op(function), |&op| module.previous_op(op));
    let mut cuts = vec![Cut::Nothing];
    cuts.extend(ops.iter().rev().copied().chain(declarations).map(Cut::Op));
    cuts.extend((0..returned).map(Cut::Returned));
    for op in ops {
        cuts.extend((module.attributes(op) != Dict::EMPTY).then_some(Cut::Attributes(op)));
        cuts.extend((0..module.context().dict_entries(module.properties(op)).len()).map(|at| Cut::Property(op, at)));
    }
    cuts
}

fn apply(module: &mut Module, function: Op, block: Block, cut: Cut) -> Option<()> {
    let end = module.last_op(block)?;
    let mut returned: Vec<Value> = module.operands(end).collect();
    match cut {
        Cut::Op(op) => {
            returned.retain(|&value| module.defining_op(value) != Some(op));
            for result in module.results(op) {
                let argument = module.append_argument(block, module.value_type(result), Location::UNKNOWN);
                module.replace_uses(result, argument);
            }
            module.erase_op(op).ok()?;
        }
        Cut::Returned(position) => _ = returned.remove(position),
        Cut::Attributes(op) => module.set_attributes(op, Dict::EMPTY),
        Cut::Property(op, position) => {
            let mut entries = module.context().dict_entries(module.properties(op)).to_vec();
            entries.remove(position);
            let properties = module.context_mut().dict(entries);
            module.set_properties(op, properties);
        }
        Cut::Nothing => {}
    }
    module.set_operands(end, &returned);
    settle_signature(module, function, block)
}

/// Moves the body to a block with only the arguments that are used, and makes the function's type agree.
fn settle_signature(module: &mut Module, function: Op, old: Block) -> Option<()> {
    let block = module.create_block();
    module.append_block(module.regions(function)[0], block);
    for argument in module.arguments(old).to_vec() {
        if module.is_used(argument) {
            let new = module.append_argument(block, module.value_type(argument), Location::UNKNOWN);
            module.replace_uses(argument, new);
        }
    }
    while let Some(op) = module.first_op(old) {
        module.detach_op(op);
        module.append_op(block, op);
    }
    module.erase_blocks(&[old]).ok()?;
    let inputs = module.arguments(block).iter().map(|&value| module.value_type(value)).collect();
    let results = module.operands(module.last_op(block)?).map(|value| module.value_type(value)).collect();
    let properties = module.properties(function);
    let context = module.context_mut();
    let ty = context.intern_type(TypeKind::Function { inputs, results });
    let (name, ty) = (context.name("function_type"), context.intern_attr(AttrKind::Type(ty)));
    let properties = context.dict_with(properties, name, ty);
    module.set_properties(function, properties);
    Some(())
}
