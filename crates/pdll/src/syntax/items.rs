//! The grammar of items, declarations and statements.

use super::SyntaxKind as K;
use super::parser::{Parsed, Parser, Stop};

/// The words that cannot name anything.
const RESERVED: [&str; 17] = [
    "Attr",
    "Constraint",
    "Op",
    "OpName",
    "Pattern",
    "Rewrite",
    "Type",
    "TypeRange",
    "Value",
    "ValueRange",
    "_",
    "erase",
    "let",
    "not",
    "replace",
    "return",
    "rewrite",
];

pub(super) fn is_reserved(word: &str) -> bool {
    word == "with" || RESERVED.contains(&word)
}

impl Parser<'_> {
    /// Whether an item begins here that cannot be the rest of a broken statement.
    fn is_at_new_item(&self) -> bool {
        self.at("#include")
            || (self.at("Pattern") && !matches!(self.peek(), ["=" | "," | "}" | "." | ">"]))
            || (["Constraint", "Rewrite", "for"].contains(&self.word()) && self.is_at_line_start())
    }

    /// One item, or after an error all up to the next.
    pub(super) fn item(&mut self) {
        let braces = self.open_braces;
        let outcome = match self.word() {
            "#include" => self.node(K::Include, |parser| {
                parser.take();
                parser.string("the file's name in quotes")
            }),
            "Pattern" => self.node(K::Pattern, Self::pattern),
            "Constraint" | "Rewrite" => self.declaration(true),
            "for" => self.node(K::For, |parser| parser.nested(Self::for_each)),
            _ => {
                let stop = self.expected("`Pattern`, `Constraint`, `Rewrite`, `for` or `#include`");
                self.node(K::Error, Self::take);
                stop
            }
        };
        if outcome.is_err() {
            let starts_item = |parser: &Self| ["Constraint", "Rewrite", "for"].contains(&parser.word());
            let ends_for = |parser: &Self| parser.nesting > 0 && parser.at("}");
            self.skip(|parser| {
                parser.is_at_new_item() || (parser.open_braces <= braces && (starts_item(parser) || ends_for(parser)))
            });
            self.open_braces = braces;
        }
    }

    fn for_each(&mut self) -> Parsed {
        self.take_keyword();
        let name = |parser: &mut Self| parser.node(K::Name, |parser| parser.new_name("a name after `for`"));
        if self.at("(") { self.node(K::Tuple, |parser| parser.list(")", "the names", name)) } else { name(self) }?;
        self.expect("in", "after the names of `for`")?;
        if !self.at("[") {
            return self.expected("a list in `[...]`");
        }
        self.array()?;
        self.expect("{", "before the patterns of `for`")?;
        while !self.at("}") && self.kind() != K::End {
            self.item();
        }
        self.expect("}", "after the patterns of `for`")
    }

    pub(super) fn new_name(&mut self, what: &str) -> Parsed {
        if is_reserved(self.word()) {
            return self.error(&format!("expected {what}, and `{}` is a keyword", self.word()));
        }
        self.identifier(what)
    }

    fn pattern(&mut self) -> Parsed {
        self.take_keyword();
        if self.kind() == K::Identifier && !self.at("with") {
            self.new_name("the pattern's name")?;
        }
        let (mut goes_on, mut given) = (self.eat("with"), Vec::new());
        while goes_on {
            match self.word() {
                word if given.contains(&word) => return self.error(&format!("`{word}` is given twice")),
                word @ ("benefit" | "recursion") => given.push(word),
                _ => return self.expected("`benefit(N)` or `recursion`"),
            }
            if !self.eat("recursion") {
                self.node(K::Benefit, |parser| {
                    parser.take_keyword();
                    parser.expect("(", "after `benefit`")?;
                    parser.expression()?;
                    parser.expect(")", "after the benefit")
                })?;
            }
            goes_on = self.eat(",");
        }
        match self.word() {
            "{" => self.body(),
            "=>" => self.lambda(true),
            _ => self.expected("`{` or `=>` before the pattern's body"),
        }
    }

    /// A constraint or a rewrite. One that is no item is an expression, whose `;` is that of its statement.
    pub(super) fn declaration(&mut self, is_item: bool) -> Parsed {
        self.node(K::Declaration, |parser| {
            parser.take_keyword();
            if is_item || !parser.at("(") {
                parser.new_name("a name")?;
            }
            if !parser.at("(") {
                return parser.expected("`(` before the parameters");
            }
            parser.node(K::Parameters, |parser| parser.list(")", "the parameters", |parser| parser.parameter(true)))?;
            if parser.at("->") {
                parser.node(K::Results, |parser| {
                    parser.take();
                    if parser.at("(") {
                        parser.list(")", "the results", |parser| parser.parameter(false))
                    } else {
                        parser.parameter(false)
                    }
                })?;
            }
            match parser.word() {
                "{" => parser.body(),
                "=>" => parser.lambda(is_item),
                ";" if is_item => parser.expect(";", ""),
                _ if is_item => parser.string("a body or `;`").and_then(|()| parser.expect(";", "after the C++")),
                _ => {
                    parser.string("a body, since a native without one is declared at the top level")?;
                    // `mlir-pdll` wants a `;` here even where the expression goes on.
                    if matches!(parser.peek(), [";" | "(" | ")" | "]" | "," | "="]) {
                        parser.eat(";");
                    }
                    Ok(())
                }
            }
        })
    }

    fn parameter(&mut self, needs_name: bool) -> Parsed {
        self.node(K::Parameter, |parser| {
            if needs_name || parser.peek() == [":"] {
                parser.new_name("a parameter's name")?;
                parser.expect(":", "and a constraint after the name")?;
            }
            parser.constraints()
        })
    }

    pub(super) fn constraints(&mut self) -> Parsed {
        self.node(K::Constraints, |parser| match parser.word() {
            "[" => parser.list("]", "the constraints", Self::constraint),
            _ => parser.constraint(),
        })
    }

    fn constraint(&mut self) -> Parsed {
        match self.word() {
            "Constraint" => self.nested(|parser| parser.declaration(false)),
            word @ ("Attr" | "Op" | "Type" | "TypeRange" | "Value" | "ValueRange") => {
                self.node(K::CoreConstraint, |parser| {
                    parser.take_keyword();
                    match word {
                        "Op" if parser.at("<") => parser.op_name(),
                        "Attr" | "Value" | "ValueRange" if parser.eat("<") => {
                            parser.operand()?;
                            parser.expect(">", "after the type")
                        }
                        _ => Ok(()),
                    }
                })
            }
            _ => self.node(K::Name, |parser| parser.new_name("a constraint, such as `Value` or `Attr`")),
        }
    }

    fn lambda(&mut self, has_semicolon: bool) -> Parsed {
        self.node(K::Lambda, |parser| {
            parser.take();
            parser.statement(has_semicolon)
        })
    }

    pub(super) fn body(&mut self) -> Parsed {
        self.node(K::Body, |parser| {
            parser.expect("{", "before the statements")?;
            parser.statements()?;
            parser.expect("}", "after the statements")
        })
    }

    /// All statements up to a `}`.
    pub(super) fn statements(&mut self) -> Parsed {
        let braces = self.open_braces;
        while !self.at("}") && !self.at("Pattern") && !self.at("#include") && self.kind() != K::End {
            if self.nested(|parser| parser.statement(true)).is_err() {
                let starts_statement =
                    |parser: &Self| ["let", "erase", "replace", "rewrite", "return"].contains(&parser.word());
                let is_too_deep = self.nesting >= crate::limits::MAX_NESTING;
                let ends =
                    |parser: &Self| parser.at(";") || parser.at("}") || (starts_statement(parser) && !is_too_deep);
                self.skip(|parser| parser.is_at_new_item() || (parser.open_braces <= braces && ends(parser)));
                if !self.eat(";") && (self.is_at_new_item() || self.kind() == K::End) {
                    return Err(Stop);
                }
            }
        }
        Ok(())
    }

    fn statement(&mut self, has_semicolon: bool) -> Parsed {
        let kind = match self.word() {
            "let" => K::Let,
            "erase" => K::Erase,
            "replace" => K::Replace,
            "rewrite" => K::Rewrite,
            "return" => K::Return,
            _ => K::Statement,
        };
        self.node(kind, |parser| {
            if kind != K::Statement {
                parser.take_keyword();
            }
            if kind == K::Let { parser.variable_of_let() } else { parser.expression() }?;
            if matches!(kind, K::Replace | K::Rewrite) {
                parser.expect("with", "after the op")?;
                if kind == K::Replace { parser.expression() } else { parser.body() }?;
            }
            if has_semicolon { parser.expect(";", "after the statement") } else { Ok(()) }
        })
    }

    fn variable_of_let(&mut self) -> Parsed {
        self.new_name("a name after `let`")?;
        if self.eat(":") {
            self.constraints()?;
        }
        if self.eat("=") { self.expression() } else { Ok(()) }
    }
}
