//! The options of the convert driver.

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use pdl_vm::Convert;
use pdlvm_ir::{Context, Dialects, Module, Type};

use crate::cli::failure::{Failure, Outcome};

#[derive(Args)]
pub(super) struct ConversionOptions {
    /// Have the convert driver turn the type FROM into TO, also as an element type; repeat as needed
    #[arg(long, value_name = "FROM=TO", value_parser = Rule::parse)]
    convert_type: Vec<Rule>,
    /// Fail if an op or a dialect called NAME remains after the convert driver; repeat as needed
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    illegal: Vec<String>,
    /// Fail if a value of type TYPE remains, also as an element type, and say why; repeat as needed
    #[arg(long, value_name = "TYPE", value_parser = |text: &str| read_type(&mut Context::new(), text).map(|_| text.to_owned()))]
    illegal_type: Vec<String>,
    /// Also convert function types, block arguments, calls, returns, branches, loops and conditionals
    #[arg(long)]
    pub(super) convert_signatures: bool,
    /// Also apply patterns to the ops that patterns create
    #[arg(long)]
    pub(super) convert_new_ops: bool,
    /// Replace each cast that remains with the first op NAME that is valid for its types; repeat as needed
    #[arg(long, value_name = "NAME", value_parser = op_name)]
    cast_op: Vec<String>,
}

fn read_type(context: &mut Context, text: &str) -> Result<Type, String> {
    context.parse_type(text).map_err(|error| format!("`{text}` is not a type: {}", error.message()))
}

fn op_name(text: &str) -> Result<String, &'static str> {
    let is_name = text.split_once('.').is_some_and(|(dialect, op)| !dialect.is_empty() && !op.is_empty());
    is_name.then(|| text.to_owned()).ok_or("expected the name of an op, such as `arith.index_cast`")
}

/// The texts of two types, which are known to parse. Each input has a context of its own to read them into.
#[derive(Clone)]
struct Rule {
    from: String,
    to: String,
}

impl Rule {
    /// A type may hold `=` too, so the rule's is the one with a type on each side.
    fn parse(text: &str) -> Result<Self, String> {
        let (mut context, mut fault) = (Context::new(), None);
        for (at, _) in text.match_indices('=') {
            let rule = Self { from: text[..at].into(), to: text[at + 1..].into() };
            match rule.types(&mut context) {
                Ok(_) => return Ok(rule),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        Err(fault.unwrap_or_else(|| "expected two types with `=` between them, such as `index=i32`".into()))
    }

    fn types(&self, context: &mut Context) -> Result<(Type, Type), String> {
        Ok((read_type(context, &self.from)?, read_type(context, &self.to)?))
    }
}

impl ConversionOptions {
    /// Refuses options that would be ignored.
    pub(super) fn check(&self, is_converting: bool) -> Outcome {
        let given = [
            (!self.convert_type.is_empty(), "--convert-type"),
            (!self.illegal.is_empty(), "--illegal"),
            (!self.illegal_type.is_empty(), "--illegal-type"),
            (self.convert_signatures, "--convert-signatures"),
            (self.convert_new_ops, "--convert-new-ops"),
            (!self.cast_op.is_empty(), "--cast-op"),
        ];
        if let Some((_, option)) = given.iter().find(|option| option.0 && !is_converting) {
            return Err(Failure::usage(format!("`{option}` is for the convert driver only"), "add `--driver convert`"));
        }
        if self.convert_type.len() < 2 {
            return Ok(());
        }
        let mut context = Context::new();
        let rules = self.rules(&mut context);
        match rules.iter().find(|rule| rules.iter().any(|other| other.0 == rule.0 && other.1 != rule.1)) {
            Some(&(from, _)) => Err(Failure::usage(
                format!("`--convert-type` turns `{}` into two different types", context.type_text(from)),
                "give one rule for each type",
            )),
            None => Ok(()),
        }
    }

    fn rules(&self, context: &mut Context) -> Vec<(Type, Type)> {
        self.convert_type.iter().filter_map(|rule| rule.types(context).ok()).collect()
    }

    pub(super) fn driver(&self, context: &mut Context) -> Convert<Module> {
        let convert = Convert::with_rules(self.rules(context)).signatures(self.convert_signatures);
        let convert = if self.cast_op.is_empty() { convert } else { convert.cast_ops(&self.cast_op) };
        let illegal_types = self.illegal_type.iter().filter_map(|text| read_type(context, text).ok());
        let convert = illegal_types.fold(convert.new_ops(self.convert_new_ops), Convert::illegal_type);
        self.illegal.iter().map(String::as_str).fold(convert, Convert::illegal)
    }

    /// Refuses a `--cast-op` that is misspelt, which would otherwise never be valid for any types.
    pub(super) fn check_cast_ops(&self, dialects: &Dialects) -> Outcome {
        let is_complete = |name: &str| name.split_once('.').is_some_and(|(dialect, _)| dialects.is_complete(dialect));
        match self.cast_op.iter().find(|name| is_complete(name) && dialects.op(name).is_none()) {
            Some(name) => Err(Failure::usage(
                format!("`--cast-op` names `{name}`, which its dialect does not have"),
                "name an op with one operand and one result, such as `arith.index_cast`",
            )),
            None => Ok(()),
        }
    }
}
