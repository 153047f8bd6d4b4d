//! Stands in for the text form's methods of the same names, which take precedence wherever they exist.
#![allow(dead_code)]

use crate::{Attr, Context, Type};

pub(super) trait Spelling {
    fn type_text(&self, ty: Type) -> String;
    fn attr_text(&self, attr: Attr) -> String;
    fn parse_attr(&mut self, text: &str) -> Result<Attr, String>;
}

impl Spelling for Context {
    fn type_text(&self, ty: Type) -> String {
        format!("{:?}", self.type_kind(ty))
    }

    fn attr_text(&self, attr: Attr) -> String {
        format!("{:?}", self.attr_kind(attr))
    }

    fn parse_attr(&mut self, _: &str) -> Result<Attr, String> {
        Err("attributes cannot be read yet".into())
    }
}
