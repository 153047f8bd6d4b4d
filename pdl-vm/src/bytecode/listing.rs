//! Shows instructions as text.

use std::convert::Infallible;
use std::fmt;

use super::Kind;
use super::fields::*;
use super::{Instr, Tables};

/// A program's code, one instruction a line.
pub struct Listing<'p>(pub Tables<'p>);

impl Listing<'_> {
    fn item(&self, item: Item) -> String {
        let tables = &self.0;
        match item {
            Item::Register(kind, register) => {
                let bank = match kind {
                    Kind::Op => "op",
                    Kind::Value => "val",
                    Kind::Type => "ty",
                    Kind::Attr => "attr",
                    Kind::Ops => "ops",
                    Kind::Values => "vals",
                    Kind::Types => "tys",
                };
                format!("{bank}{}", register.0)
            }
            Item::Type(ty) => format!("`{}`", tables.string_in(tables.types, ty.index())),
            Item::Attr(attr) => format!("`{}`", tables.string_in(tables.attrs, attr.index())),
            Item::LateType(ty) => format!("`{}`", tables.string_in(tables.late_types, ty.index())),
            Item::LateAttr(attr) => format!("`{}`", tables.string_in(tables.late_attrs, attr.index())),
            Item::Operand(op, position) => format!("op{}.operand{position}", op.0),
            Item::Result(op, position) => format!("op{}.result{position}", op.0),
            Item::ResultType(op, position) => format!("op{}.type{position}", op.0),
            Item::Results(op) => format!("op{}.results", op.0),
            Item::ResultTypes(op) => format!("op{}.types", op.0),
        }
    }

    fn list(&self, list: ListId) -> String {
        self.0.items(list).map(|item| self.item(item)).collect::<Vec<_>>().join(", ")
    }

    fn op_name(&self, name: OpNameId) -> String {
        self.0.string_in(self.0.op_names, name.index()).escape_debug().to_string()
    }

    fn shape(&self, shape: ShapeId) -> String {
        let row = self.0.shape(shape);
        format!("{}/{}/{}", self.op_name(row.name), row.operands, row.results)
    }

    /// What the case of a switch with this key asks for.
    pub fn case(&self, switch: Instr, key: u32) -> String {
        let tables = &self.0;
        let by_attr = matches!(switch, Instr::SwitchAttr { .. })
            || matches!(switch, Instr::SwitchConstant { item, .. } if item.item().kind() == Kind::Attr);
        // Keys are only ever compared, so the validator lets them be anything.
        let known = match switch {
            Instr::SwitchName { .. } => ((key as usize) < tables.op_names.len()).then(|| self.op_name(OpNameId(key))),
            Instr::SwitchShape { .. } | Instr::SwitchProducer { .. } => {
                ((key as usize) < tables.shapes.len()).then(|| self.shape(ShapeId(key)))
            }
            _ if by_attr => ((key as usize) < tables.attrs.len()).then(|| self.item(Item::Attr(AttrId(key)))),
            _ => ((key as usize) < tables.types.len()).then(|| self.item(Item::Type(TypeId(key)))),
        };
        known.unwrap_or_else(|| format!("#{key}"))
    }

    /// An instruction without its jumps.
    pub fn instruction(&self, instr: Instr) -> String {
        let tables = &self.0;
        let (mut written, mut parts) = (String::new(), Vec::new());
        let Ok(()) = instr.try_for_each_field(|field| {
            match field {
                View::Write(item) => written = self.item(item),
                View::Read(item) => parts.push(self.item(item)),
                View::WriteBlock(block) => written = format!("block{}", block.0),
                View::ReadBlock(block) => parts.push(format!("block{}", block.0)),
                View::Blocks(blocks) => {
                    let blocks: Vec<String> = tables.blocks(blocks).map(|block| format!("block{}", block.0)).collect();
                    parts.push(format!("[{}]", blocks.join(", ")));
                }
                View::Number(u32::MAX) => parts.push("any".to_owned()),
                View::Number(number) => parts.push(number.to_string()),
                View::List(list) => parts.push(format!("({})", self.list(list))),
                View::OpName(name) => parts.push(self.op_name(name)),
                View::AttrName(name) => parts.push(format!("{:?}", tables.string_in(tables.attr_names, name.index()))),
                View::Shape(shape) => parts.push(self.shape(shape)),
                View::Pattern(pattern) => parts.push(tables.label(pattern).to_string()),
                View::Template(template) => {
                    let row = tables.template(template);
                    let names: Vec<&str> = tables.strings(tables.list(row.attr_names)).collect();
                    let names = if names.is_empty() { String::new() } else { format!(" {names:?}") };
                    let regions = " {}".repeat(row.regions.into());
                    parts.push(format!("{}{names}{regions}", tables.string(row.name).escape_debug()));
                }
                View::Call(call) => {
                    let row = tables.call(call);
                    written = self.list(row.results);
                    parts.push(format!("{}({})", tables.string(row.name).escape_debug(), self.list(row.arguments)));
                }
                View::Target(_) | View::Head(_) | View::Cases(_) => {}
            }
            Ok::<(), Infallible>(())
        });
        let assignment = if written.is_empty() { "" } else { " = " };
        format!("{written}{assignment}{} {}", instr.mnemonic(), parts.join(", ")).trim_end().to_owned()
    }

    /// Each jump of an instruction: when it is taken, and where to.
    pub fn jumps(&self, instr: Instr) -> Vec<(String, Target)> {
        let named = |name: &str, target| (name.to_owned(), target);
        match instr {
            Instr::Jump { to } => return vec![named("to", to)],
            Instr::ForEach { done, .. } => return vec![named("done", done)],
            Instr::Repeat { head } => return vec![named("from", Target(head.0))],
            Instr::Record { taken, refused, .. } => return vec![named("taken", taken), named("refused", refused)],
            _ => {}
        }
        let (mut jumps, mut fail) = (Vec::new(), None);
        let Ok(()) = instr.try_for_each_field(|field| {
            match field {
                View::Target(target) => fail = Some(target),
                View::Cases(cases) => {
                    let real = self.0.cases(cases).iter().filter(|case| Some(case.1) != fail);
                    jumps.extend(real.map(|(key, target)| (self.case(instr, key), target)));
                }
                _ => {}
            }
            Ok::<(), Infallible>(())
        });
        jumps.extend(fail.map(|target| named("else", target)));
        jumps
    }

    /// The instruction at `pc` with its jumps, which get a line each if there are many.
    pub fn entry(&self, pc: usize, instr: Instr) -> String {
        let (mut text, jumps) = (format!("{pc:5}  {}", self.instruction(instr)), self.jumps(instr));
        let separator = if jumps.len() > 2 { "\n         " } else { "  " };
        text.extend(jumps.iter().map(|(condition, target)| format!("{separator}{condition} -> {}", target.0)));
        text
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.instructions().enumerate().try_for_each(|(pc, instr)| writeln!(f, "{}", self.entry(pc, instr)))
    }
}
