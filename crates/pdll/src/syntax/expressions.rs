//! The grammar of expressions.

use super::SyntaxKind as K;
use super::items::is_reserved;
use super::parser::{Parsed, Parser};

const COMPARISON: u8 = 3;

/// How tightly an operator binds, as in Rust.
fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => COMPARISON,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "<<" | ">>" => 7,
        "+" | "-" => 8,
        "*" | "/" | "%" => 9,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed {
        self.binary(0)
    }

    /// An expression whose operators all bind tighter than `loosest`.
    fn binary(&mut self, loosest: u8) -> Parsed {
        let (start, nesting) = (self.mark(), self.nesting);
        let (mut outcome, mut last) = (self.operand(), 0);
        while let Some(tightness) = precedence(self.word()).filter(|&tightness| outcome.is_ok() && tightness > loosest)
        {
            outcome = self.wrap(start, K::Binary, |parser| {
                if (last, tightness) == (COMPARISON, COMPARISON) {
                    return parser.error("comparisons cannot be chained; join them with `&&`");
                }
                parser.deepen()?;
                parser.take();
                parser.binary(tightness)
            });
            last = tightness;
        }
        self.nesting = nesting;
        outcome
    }

    /// An expression with no binary operator outside its brackets.
    pub(super) fn operand(&mut self) -> Parsed {
        self.nested(|parser| {
            let is_negative = parser.at("-") && parser.peek::<1>()[0].starts_with(|first: char| first.is_ascii_digit());
            if ["-", "~", "!", "not"].contains(&parser.word()) && !is_negative {
                return parser.node(K::Unary, |parser| {
                    parser.eat(parser.word());
                    parser.operand()
                });
            }
            let start = parser.mark();
            parser.primary()?;
            loop {
                match parser.word() {
                    "(" => parser.wrap(start, K::Call, |parser| parser.arguments("the arguments")),
                    "." => parser.wrap(start, K::Member, Self::member),
                    _ => return Ok(()),
                }?;
                parser.deepen()?;
            }
        })
    }

    fn member(&mut self) -> Parsed {
        self.take();
        if matches!(self.kind(), K::Integer | K::Float) {
            self.take_digits();
            return Ok(());
        }
        self.identifier("a name or a number after `.`")
    }

    fn arguments(&mut self, what: &str) -> Parsed {
        self.node(K::Arguments, |parser| parser.list(")", what, Self::expression))
    }

    fn primary(&mut self) -> Parsed {
        match (self.kind(), self.word()) {
            (K::Integer | K::Float, _) | (_, "-") => self.node(K::Number, Self::number),
            (K::String, _) => self.node(K::Text, |parser| parser.string("")),
            (_, "(") => self.node(K::Tuple, |parser| parser.list(")", "the tuple", Self::element)),
            (_, "[") => self.array(),
            (_, "{") => self.dictionary(),
            (_, "^") => self.label(),
            (_, "Constraint" | "Rewrite") => self.declaration(false),
            (K::Identifier, word) => match (word, self.peek()) {
                ("op", ["<"]) => self.node(K::Operation, Self::operation),
                ("attr" | "type", ["<"]) => {
                    self.node(if word == "attr" { K::AttrLiteral } else { K::TypeLiteral }, |parser| {
                        parser.take_keyword();
                        parser.take();
                        parser.string("MLIR's text for it, in quotes")?;
                        parser.expect(">", "after the string")
                    })
                }
                ("_", [":"]) => self.variable(),
                ("_", _) => self.error("`_` needs a constraint, as in `_: Value`"),
                _ if is_reserved(word) => self.expected("an expression"),
                (_, [":"]) => self.variable(),
                _ => self.node(K::Name, |parser| parser.identifier("")),
            },
            _ => self.expected("an expression"),
        }
    }

    fn variable(&mut self) -> Parsed {
        self.node(K::Variable, |parser| {
            parser.take();
            parser.take();
            parser.constraints()
        })
    }

    fn number(&mut self) -> Parsed {
        self.eat("-");
        self.take();
        if !self.eat(":") {
            return Ok(());
        } else if !(["tensor", "vector"].contains(&self.word()) && self.peek() == ["<"]) {
            return self.operand();
        }
        self.node(K::ShapedType, |parser| {
            while !parser.word().starts_with('>') && !parser.at(";") && !matches!(parser.kind(), K::End | K::Unknown) {
                parser.take();
            }
            parser.expect(">", "at the end of the type")
        })
    }

    fn element(&mut self) -> Parsed {
        if self.kind() != K::Identifier || self.peek() != ["="] {
            return self.expression();
        }
        self.node(K::Labelled, |parser| {
            parser.take();
            parser.take();
            parser.expression()
        })
    }

    pub(super) fn array(&mut self) -> Parsed {
        self.node(K::Array, |parser| parser.list("]", "the list", Self::expression))
    }

    fn dictionary(&mut self) -> Parsed {
        self.node(K::Dictionary, |parser| {
            parser.list("}", "the attributes", |parser| parser.node(K::Entry, Self::entry))
        })
    }

    fn entry(&mut self) -> Parsed {
        let is_negated = self.eat("!");
        if self.kind() == K::Identifier {
            self.take()
        } else {
            self.string("an attribute's name")?
        }
        if !is_negated && (self.eat("?") || self.at("=")) {
            self.expect("=", "after `?`")?;
            self.expression()?;
        }
        Ok(())
    }

    fn label(&mut self) -> Parsed {
        self.node(K::Label, |parser| {
            parser.expect("^", "and a block's name")?;
            parser.identifier("a block's name after `^`")
        })
    }

    /// `<name>`, or `<>`.
    pub(super) fn op_name(&mut self) -> Parsed {
        self.take();
        if !self.word().starts_with('>') {
            self.node(K::OpName, |parser| {
                parser.identifier("an op's name, such as `arith.addi`")?;
                while parser.eat(".") {
                    parser.identifier("the rest of the op's name after `.`")?;
                }
                Ok(())
            })?;
        }
        self.expect(">", "after the op's name")
    }

    fn operation(&mut self) -> Parsed {
        self.take_keyword();
        self.op_name()?;
        if self.at("(") {
            self.arguments("the operands")?;
        }
        if self.at("{") && !self.is_at_region() {
            self.dictionary()?;
        }
        if self.at("[") {
            self.node(K::Successors, |parser| parser.list("]", "the successors", Self::label))?;
        }
        if self.at("->") {
            self.node(K::ResultTypes, |parser| {
                parser.take();
                if parser.at("(") {
                    parser.list(")", "the result types", Self::expression)
                } else {
                    parser.expected("`(` before the result types")
                }
            })?;
        }
        while self.at("{") {
            self.node(K::Region, Self::region)?;
        }
        Ok(())
    }

    /// Whether the braces right after an op's operands are no attributes.
    fn is_at_region(&self) -> bool {
        match self.peek() {
            ["^", _] | ["op", "<"] => true,
            ["let", after] => !["=", ",", "}", "?"].contains(&after),
            _ => false,
        }
    }

    fn region(&mut self) -> Parsed {
        self.take();
        if !self.at("^") && !self.at("}") {
            self.node(K::Block, Self::statements)?;
        }
        while self.at("^") {
            self.node(K::Block, |parser| {
                if matches!(parser.peek(), ["(" | ":"]) {
                    parser.take()
                } else {
                    parser.label()?
                }
                if parser.at("(") {
                    parser.arguments("the block's arguments")?;
                }
                parser.expect(":", "before the block's ops")?;
                parser.body()
            })?;
        }
        self.expect("}", "or another `^block` in the region")
    }
}
