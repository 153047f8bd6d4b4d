//! The section `{-# ... #-}`, which holds the data of `dense_resource` attributes and of tools.

use super::{Parser, Target};
use crate::Context;
use crate::lex::Parsed;
use crate::resources::{Resource, Resources, Section};

impl Context {
    /// Reads the sections that start at these offsets of `text`.
    pub(in crate::text) fn parse_resources(&mut self, text: &str, starts: &[usize]) -> Parsed<Resources> {
        let mut parser = Parser::new(Target::Context(self), text)?;
        for &start in starts {
            parser.seek(start);
            parser.resource_section()?;
        }
        Ok(parser.resources)
    }
}

impl Parser<'_> {
    pub(super) fn resource_section(&mut self) -> Parsed {
        self.expect_mark("{-#")?;
        if !self.at_mark("#-}") {
            self.separated(|parser| {
                let section = Section::ALL.into_iter().find(|section| parser.eat_keyword(section.keyword()));
                let section = section.ok_or_else(|| parser.expected("`dialect_resources` or `external_resources`"))?;
                parser.expect(b':')?;
                parser.delimited(b"{}", |parser| parser.resource_group(section))
            })?;
        }
        self.expect_mark("#-}")
    }

    fn resource_group(&mut self, section: Section) -> Parsed {
        let group = self.keyword_or_string("the name of a group of resources")?;
        self.expect(b':')?;
        self.delimited(b"{}", |parser| {
            let key = parser.keyword_or_string("a resource's name")?;
            parser.expect(b':')?;
            let start = parser.position();
            if !parser.eat_keyword("true") && !parser.eat_keyword("false") {
                parser.string()?;
            }
            let value = parser.text()[parser.span_from(start)].into();
            parser.resources.add(Resource { section, group: (*group).into(), key: key.into(), value });
            Ok(())
        })
    }
}
