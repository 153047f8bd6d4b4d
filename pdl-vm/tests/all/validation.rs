//! Each rule of the loader refuses the code that breaks it.

use pdl_vm::bytecode::*;
use pdl_vm::{Kind, Program};
use pdlvm_compiler::writer::{Label, Writer};

const ROOT: OpIn = OpIn(0);

fn register(kind: Kind, number: u32) -> Item {
    Item::Register(kind, Register(number))
}

/// What the loader says of this code, which is followed by a `finish` at `end`.
fn verdict(code: impl FnOnce(&mut Writer, Label)) -> String {
    let mut writer = Writer::default();
    writer.pattern(PatternRow::default(), None, "", None);
    let end = writer.label();
    code(&mut writer, end);
    writer.place_label(end);
    writer.emit(Instr::Finish {});
    match Program::from_vec(writer.finish().unwrap()) {
        Ok(_) => "valid".to_owned(),
        Err(error) => error.message().trim_start_matches("the bytecode is invalid: ").to_owned(),
    }
}

fn present(item: Item, fail: Label) -> Instr {
    Instr::CheckPresent { item: item.into(), fail: fail.into() }
}

fn bind_first_operand(to: Item) -> Instr {
    Instr::BindOperand { op: ROOT, position: Number(0), to: to.into() }
}

fn record(writer: &mut Writer, end: Label) {
    let inputs = writer.list(&[register(Kind::Op, 0)]);
    writer.list(&[]);
    writer.emit(Instr::Record { pattern: PatternIndex(0), inputs, taken: end.into(), refused: end.into() });
}

/// Opens a loop over the root's results, and returns its head.
fn open_loop(writer: &mut Writer, done: Label) -> Label {
    let (head, to) = (writer.label(), register(Kind::Value, 0).into());
    writer.place_label(head);
    writer.emit(Instr::ForEach { depth: Number(0), range: Item::Results(ROOT).into(), done: done.into(), to });
    head
}

#[test]
fn a_register_must_be_written_on_every_path_to_its_reader() {
    let with_bypass = |bypass: bool| {
        verdict(|writer, end| {
            let join = writer.label();
            writer.emit(present(register(Kind::Op, 0), if bypass { join } else { end }));
            writer.emit(bind_first_operand(register(Kind::Value, 0)));
            writer.place_label(join);
            writer.emit(present(register(Kind::Value, 0), end));
        })
    };
    assert_eq!(with_bypass(false), "valid");
    assert_eq!(with_bypass(true), "a register is read before it is written");
}

#[test]
fn single_instructions_are_held_to_their_fields() {
    let one = |instr: fn(Label) -> Instr| verdict(|writer, end| writer.emit(instr(end)));
    assert_eq!(one(|_| bind_first_operand(register(Kind::Value, 1_000_000))), "a register is written out of turn");
    assert_eq!(one(|_| bind_first_operand(register(Kind::Type, 0))), "an instruction is given the wrong kind of item");
    assert_eq!(one(|_| bind_first_operand(Item::Results(ROOT))), "something that is no register is written");
    assert_eq!(one(|end| present(Item::Type(TypeId(0)), end)), "no such constant");
    assert_eq!(one(|end| Instr::CheckShape { op: ROOT, shape: ShapeId(0), fail: end.into() }), "no such shape");
    assert_eq!(one(|end| Instr::CheckNative { call: CallId(0), fail: end.into() }), "no such call");
    assert_eq!(
        one(|end| Instr::SwitchName { op: ROOT, fail: end.into(), cases: CasesId(7) }),
        "a switch's cases are out of range"
    );
    assert_eq!(one(|_| Instr::Erase { op: ROOT }), "the search changes the IR");
}

#[test]
fn only_the_end_of_a_loop_goes_backwards() {
    let backwards = verdict(|writer, _| {
        let start = writer.label();
        writer.place_label(start);
        writer.emit(Instr::Jump { to: start.into() });
    });
    assert_eq!(backwards, "a jump does not go forward in the code");

    let whole_loop = |enter_from_the_side: bool| {
        verdict(|writer, end| {
            let inside = writer.label();
            writer.emit(present(register(Kind::Op, 0), if enter_from_the_side { inside } else { end }));
            let head = open_loop(writer, end);
            writer.place_label(inside);
            writer.emit(Instr::Repeat { head: head.into() });
        })
    };
    assert_eq!(whole_loop(false), "valid");
    assert_eq!(whole_loop(true), "a jump enters a loop");
    assert_eq!(
        verdict(|writer, end| writer.emit(Instr::Repeat { head: end.into() })),
        "a `repeat` does not end the innermost loop"
    );
}

#[test]
fn a_rewrite_and_the_search_stay_apart() {
    assert_eq!(verdict(record), "the search and a rewrite share code");
    let twice = verdict(|writer, end| {
        record(writer, end);
        let other = writer.label();
        record(writer, other);
        writer.place_label(other);
        writer.emit(Instr::Finish {});
    });
    assert_eq!(twice, "a rewrite records a match");
    let repeats = verdict(|writer, end| {
        let head = open_loop(writer, end);
        record(writer, end);
        writer.emit(Instr::Repeat { head: head.into() });
    });
    assert_eq!(repeats, "a rewrite repeats a loop of the search");
}
