//! The options of the convert driver.

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use pdl_vm::Convert;
use pdlvm_ir::{Context, Module, Type};

use crate::cli::failure::{Failure, Outcome};

#[derive(Args)]
pub(super) struct ConversionOptions {
    /// Have the convert driver turn the type FROM into TO, also as an element type; repeat as needed
    #[arg(long, value_name = "FROM=TO", value_parser = Rule::parse)]
    convert_type: Vec<Rule>,
    /// Fail if an op or a dialect called NAME remains after the convert driver; repeat as needed
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    illegal: Vec<String>,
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
        let mut read =
            |text| context.parse_type(text).map_err(|error| format!("`{text}` is not a type: {}", error.message()));
        Ok((read(&self.from)?, read(&self.to)?))
    }
}

impl ConversionOptions {
    /// Refuses options that would be ignored.
    pub(super) fn check(&self, is_converting: bool) -> Outcome {
        let given = [(!self.convert_type.is_empty(), "--convert-type"), (!self.illegal.is_empty(), "--illegal")];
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
        self.illegal.iter().map(String::as_str).fold(Convert::with_rules(self.rules(context)), Convert::illegal)
    }
}
