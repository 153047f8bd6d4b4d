//! Has the program print a result, and finds the op at fault if it refuses to.

use std::collections::HashMap;
use std::ffi::OsStr;

use pdlvm_compiler::Source;
use pdlvm_ir::{Dialects, Dict, Module, Op, OpName, PrintOptions};

use super::Via;
use crate::cli::failure::Outcome;
use crate::cli::reading::decode;
use crate::cli::session::Session;
use crate::cli::split;

/// How a result is to be written.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    pub(crate) is_generic: bool,
    pub(crate) has_locations: bool,
    pub(crate) is_bytecode: bool,
}

impl Via {
    /// `module` as the program is to read it. Bytecode always holds locations.
    pub(crate) fn text_for(module: &mut Module, form: Form) -> String {
        drop_defaults(module);
        module.to_text(&PrintOptions::default().generic(true).locations(form.has_locations || form.is_bytecode))
    }

    /// What the program makes of `parts`, which come from [`Self::text_for`].
    pub(crate) fn print(&self, parts: &[String], form: Form) -> Outcome<Vec<u8>> {
        let flags = [
            (form.is_generic, "--mlir-print-op-generic"),
            (form.has_locations, "--mlir-print-debuginfo"),
            (form.is_bytecode, "--emit-bytecode"),
        ];
        let flags: Vec<&OsStr> = flags.iter().filter(|flag| flag.0).map(|flag| flag.1.as_ref()).collect();
        self.run(&flags, parts.len() > 1, split::join(parts).as_bytes(), "to read the result")
    }

    /// `printed`, which [`Self::print`] made of `parts`, with its unregistered attributes and types put right.
    pub(crate) fn finish(&self, session: &Session, parts: &[String], printed: Vec<u8>, form: Form) -> Outcome<Vec<u8>> {
        const NAME: &str = "the result";
        if form.is_bytecode {
            // Bytecode cannot be put right afterwards, so the text that the program makes of it must need nothing.
            let text = self.print(parts, Form { is_bytecode: false, has_locations: true, ..form })?;
            return match self.restore(session, &split::join(parts), decode(NAME, text)?.text(), NAME)? {
                Some(_) => Err(self.would_change(NAME, "in bytecode it would lose what it refers to")),
                None => Ok(printed),
            };
        }
        let printed = split::parts(&decode(NAME, printed)?, parts.len() > 1);
        let restore = |(at, printed): (usize, &Source)| {
            let restored = self.restore(session, parts.get(at).map_or("", String::as_str), printed.text(), NAME)?;
            Ok(restored.unwrap_or_else(|| printed.text().to_owned()))
        };
        Ok(split::join(&printed.iter().enumerate().map(restore).collect::<Outcome<Vec<_>>>()?).into())
    }

    /// The op that the program finds invalid, if there is one, and its words.
    pub(crate) fn find_fault(&self, session: &Session, module: &mut Module) -> Option<(Op, String)> {
        let text = Self::text_for(module, Form { is_generic: true, has_locations: false, is_bytecode: false });
        let (status, written) = self.external().try_run(&self.all_arguments(&[], false), text.as_bytes()).ok()?;
        let (line, message) = written.stderr.lines().filter(|_| !status.success()).find_map(|line| {
            let (place, message) = line.strip_prefix("<stdin>:")?.split_once(": error: ")?;
            Some((place.split(':').next()?.parse::<u32>().ok()?, message))
        })?;
        // Generic form has each op on a line of its own, in the order of a walk.
        let again = Module::parse(session.context(), "", &text).ok()?;
        let line_of = |op| again.source_offset(again.location(op)).map(|offset| again.source_position(offset).line);
        let position = again.walk(again.root()).take_while(|&op| line_of(op) <= Some(line)).count().checked_sub(1)?;
        Some((module.walk(module.root()).nth(position)?, message.to_owned()))
    }
}

/// Takes from each op of a built-in dialect the properties that have their default. The program puts back those that it
/// knows, and an older one would refuse the others.
fn drop_defaults(module: &mut Module) {
    let (built_in, mut known) = (Dialects::default(), HashMap::<(OpName, Dict), Dict>::new());
    for op in module.walk(module.root()).collect::<Vec<_>>() {
        let (name, properties) = (module.op_name(op), module.properties(op));
        let context = module.context_mut();
        let rest = *known.entry((name, properties)).or_insert_with(|| {
            let mut entries = context.dict_entries(properties).to_vec();
            for attr in built_in.op(context.op_name_text(name)).into_iter().flat_map(|op| op.attributes()) {
                if let Some(default) = attr.default_text().and_then(|text| context.parse_attr(text).ok()) {
                    entries.retain(|&(name, value)| (context.name_text(name), value) != (attr.name(), default));
                }
            }
            context.dict(entries)
        });
        if rest != properties {
            module.set_properties(op, rest);
        }
    }
}
