//! The custom forms that are written by hand.

use super::{OpState, Parsed, Parser, Printed, Printer};
use crate::Op;

#[derive(Clone, Copy)]
pub(super) struct Form(fn(&mut Parser<'_>, &mut OpState) -> Parsed, fn(&mut Printer<'_>, Op) -> Printed);

impl Form {
    pub(super) fn parse(self, parser: &mut Parser<'_>, state: &mut OpState) -> Parsed {
        self.0(parser, state)
    }

    pub(super) fn print(self, printer: &mut Printer<'_>, op: Op) -> Printed {
        self.1(printer, op)
    }
}

pub(super) fn find(_name: &str) -> Option<Form> {
    None
}
