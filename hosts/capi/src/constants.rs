//! Gives a C host the standard natives.

use pdl_vm::HostError;
use pdlvm_natives::foreign::{ForeignIr, Mirror};

use crate::boundary::{c_string, slice};
use crate::host::{TableHost, call, try_call, unsupported};
use crate::messages::Buffer;

impl ForeignIr for TableHost {
    fn mirror(&self) -> &Mirror<Self> {
        &self.mirror
    }

    fn type_text(&self, ty: Self::Type) -> String {
        Buffer::filled_by(|out| call!(self.print_type(ty, out)))
    }

    fn attr_text(&self, attr: Self::Attr) -> String {
        Buffer::filled_by(|out| call!(self.print_attr(attr, out)))
    }

    fn parse_type(&self, text: &str) -> Result<Self::Type, HostError> {
        Buffer::or_reason(|error| call!(self.parse_type(c_string(text).as_ptr(), error)))
    }

    fn parse_attr(&self, text: &str) -> Result<Self::Attr, HostError> {
        Buffer::or_reason(|error| call!(self.parse_attr(c_string(text).as_ptr(), error)))
    }

    fn constant_of(&self, op: Self::Op) -> Option<Self::Attr> {
        try_call!(self.constant(op))?
    }

    fn is_pure(&self, op: Self::Op) -> bool {
        try_call!(self.is_pure(op)) == Some(true)
    }

    fn copy_attrs(&mut self, from: Self::Op, to: Self::Op) -> Result<(), HostError> {
        self.table.copy_attrs.ok_or_else(|| unsupported("copy_attrs"))?;
        self.forget();
        Buffer::or_reason(|error| call!(self.copy_attrs(from, to, error)).then_some(()))
    }

    fn with_regions(&mut self, op: Self::Op, count: usize) -> Result<Self::Op, HostError> {
        self.forget();
        try_call!(self.add_regions(op, count)).ok_or_else(|| unsupported("add_regions"))
    }

    fn is_before(&self, first: Self::Op, second: Self::Op) -> Option<bool> {
        try_call!(self.is_before(first, second))
    }

    #[inline]
    fn word(&self, attr: Self::Attr) -> Option<(Self::Type, u64)> {
        let mut bits = 0;
        let ty = try_call!(self.read_integer(attr, &mut bits))??;
        Some((ty, bits))
    }

    #[inline]
    fn word_attr(&self, ty: Self::Type, bits: u64) -> Option<Self::Attr> {
        try_call!(self.make_integer(ty, bits))?
    }

    fn elements(&self, attr: Self::Attr) -> Option<&[u8]> {
        let mut size = 0;
        let bytes = try_call!(self.read_elements(attr, &mut size)).filter(|bytes| !bytes.is_null())?;
        Some(unsafe { slice(bytes, size) })
    }

    fn elements_attr(&self, ty: Self::Type, bytes: &[u8]) -> Option<Self::Attr> {
        try_call!(self.make_elements(ty, bytes.as_ptr(), bytes.len()))?
    }
}
