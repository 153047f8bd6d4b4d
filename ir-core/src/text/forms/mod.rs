//! The custom forms that are written by hand, with a file for each dialect.
//!
//! A form is printed only for an op that fits its definition, and only if reading it gives the same op back.

mod affine;
mod builtin;
mod cf;
mod function;
mod gpu;
mod linalg;
mod llvm;
mod memref;
mod pdl;
mod pieces;
mod reading;
mod regions;
mod scf;
mod tosa;
mod vector;
mod writing;

pub(super) use pieces::HandleTypes;

use super::{OpParser, OpPrinter, OpState, OpSyntax, Parser, Printed, Printer, Unprintable};
use crate::Op;
use crate::lex::Parsed;

const SEGMENT_SIZES: &str = "operandSegmentSizes";

type Read = fn(&mut Parser<'_>, &mut OpState) -> Parsed;
type Write = fn(&mut Printer<'_>, Op) -> Printed;

/// How to read and write what follows an op's name.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Code(Read, Write),
    Pieces(&'static [pieces::Piece]),
}

impl OpSyntax for Form {
    fn parse(&self, OpParser { parser, state }: &mut OpParser<'_, '_>) -> Parsed {
        match *self {
            Form::Code(read, _) => read(parser, state),
            Form::Pieces(pieces) => pieces::parse(pieces, parser, state),
        }
    }

    fn print(&self, &mut OpPrinter { ref mut printer, op }: &mut OpPrinter<'_, '_>) -> Printed {
        let module = printer.module();
        match *self {
            Form::Code(_, write) => write(printer, op),
            Form::Pieces(_) if pdl::runs_into_next(module, op) => Err(Unprintable),
            Form::Pieces(pieces) => pieces::print(pieces, printer, op),
        }
    }
}

/// The form of the op called `name`.
pub(super) fn find(name: &str) -> Option<Form> {
    match name.split_once('.')? {
        ("builtin", name) => builtin::find(name),
        ("func" | "pdl_interp", "func") => Some(Form::Code(function::parse, function::print)),
        ("cf", "switch") => Some(Form::Code(cf::parse_switch, cf::print_switch)),
        ("affine", name) => affine::find(name),
        ("gpu", name) => gpu::find(name),
        ("linalg", name) => linalg::find(name),
        ("llvm", name) => llvm::find(name),
        ("memref", name) => memref::find(name),
        ("tosa", name) => tosa::find(name),
        ("vector", name) => vector::find(name),
        ("scf", name) => scf::find(name),
        ("pdl", name) => pdl::find(name),
        ("pdl_interp", name) => pdl::find_interp(name),
        _ => None,
    }
}

fn require(condition: bool) -> Printed {
    if condition { Ok(()) } else { Err(Unprintable) }
}
