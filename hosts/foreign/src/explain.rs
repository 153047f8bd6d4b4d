//! Says why each pattern matches at an op or does not, with the direct matcher and in the words of `pdlvm explain`.

use std::cmp::Reverse;

use pdl_vm::bytecode::PatternIndex;
use pdl_vm::{Entity, Host, Natives, PatternLabel};
use pdlvm_compiler::Diagnostic;
use pdlvm_compiler::direct::{self, Bindings, FailedTest};
use pdlvm_compiler::pattern::Pattern;

use crate::PatternSet;

/// A longer type or attribute is cut short.
const MAX_CONSTANT: usize = 200;

/// How one pattern fares at one op.
pub struct Finding {
    /// The pattern.
    pub pattern: PatternLabel,
    /// Whether it matches, even if a better one does too.
    pub matches: bool,
    /// What it binds, or the first test that fails. It points at the pattern or at that test.
    pub diagnostic: Diagnostic,
}

/// How a host prints its types and attributes.
pub struct Spelling<H: Host> {
    /// Prints a type.
    pub ty: fn(&H, H::Type) -> String,
    /// Prints an attribute.
    pub attr: fn(&H, H::Attr) -> String,
}

impl<H: Host> Spelling<H> {
    /// A few words for something that a variable is bound to. A value goes by its definition, since it may have no name.
    pub fn entity(&self, host: &H, entity: &Entity<H>) -> String {
        let shorten = |text: String| match text.floor_char_boundary(MAX_CONSTANT) {
            end if end < text.len() => format!("{}...", &text[..end]),
            _ => text,
        };
        let list = |items: Vec<Entity<H>>| {
            format!("({})", Vec::from_iter(items.iter().map(|item| self.entity(host, item))).join(", "))
        };
        match entity {
            Entity::Op(op) => host.spell_op_name(host.op_name(*op)),
            Entity::Value(value) => spell_value(host, *value),
            Entity::Type(ty) => shorten((self.ty)(host, *ty)),
            Entity::Attr(attr) => shorten((self.attr)(host, *attr)),
            Entity::Ops(ops) => list(ops.iter().copied().map(Entity::Op).collect()),
            Entity::Values(values) => list(values.iter().copied().map(Entity::Value).collect()),
            Entity::Types(types) => list(types.iter().copied().map(Entity::Type).collect()),
        }
    }
}

fn spell_value<H: Host>(host: &H, value: H::Value) -> String {
    let Some(op) = host.defining_op(value) else {
        let position = host.argument_block(value).and_then(|block| host.arguments(block).position(|it| it == value));
        return position.map_or("<argument>".to_owned(), |position| format!("<argument {position}>"));
    };
    let position = (0..host.result_count(op)).take_while(|&position| host.result(op, position) != Some(value)).count();
    format!("<result {position} of {}>", host.spell_op_name(host.op_name(op)))
}

impl PatternSet {
    /// Whether a pattern is called `name`, with or without its `@`.
    pub fn has_pattern(&self, name: &str) -> bool {
        let (tables, bare) = (self.program.tables(), name.strip_prefix('@').unwrap_or(name));
        (0..tables.pattern_count() as u32).any(|pattern| tables.pattern_name(PatternIndex(pattern)) == Some(bare))
    }

    /// A finding for each pattern whose root can be `op`, best first, or only for those called `name`.
    ///
    /// # Errors
    /// If the set came as bytecode, or a native gives an error.
    pub fn explain<H: Host>(
        &self,
        (host, spelling): (&mut H, &Spelling<H>),
        natives: &mut Natives<'_, H>,
        op: H::Op,
        name: Option<&str>,
    ) -> Result<Vec<Finding>, Diagnostic> {
        let op_name = host.spell_op_name(host.op_name(op));
        let fits = |pattern: &Pattern| {
            pattern.op_spec(pattern.root).and_then(|root| root.name.as_deref()).is_none_or(|root| root == op_name)
        };
        let mut candidates = Vec::from_iter(self.model()?.iter().zip(0..).filter(|candidate| fits(candidate.0)));
        candidates.sort_by_key(|candidate| Reverse(candidate.0.benefit));

        let (mut findings, mut winner) = (Vec::new(), None);
        for (pattern, number) in candidates {
            let outcome = direct::match_at(pattern, host, natives, op)
                .map_err(|error| Diagnostic::error(format!("matching failed at `{op_name}`: {error}")))?;
            let (matches, spell) = (outcome.is_ok(), |entity: &Entity<H>| spelling.entity(host, entity));
            let diagnostic = match outcome {
                Ok(bindings) => {
                    let verdict = winner.map(|winner| format!(", but loses to {winner}")).unwrap_or_default();
                    winner.get_or_insert(pattern);
                    let note = Diagnostic::note(format!("{pattern} matches `{op_name}`{verdict}"));
                    with_bindings(pattern.site.point(note, &pattern.source, ""), pattern, &bindings, &spell)
                }
                Err(miss) => {
                    let FailedTest { wants, found, site, help, .. } =
                        FailedTest::new(pattern, &miss, host, &spell, None);
                    let note = Diagnostic::note(format!("{pattern} misses `{op_name}`: wants {wants}, found {found}"));
                    help.into_iter().fold(site.point(note, &pattern.source, ""), Diagnostic::with_help)
                }
            };
            if name.is_none_or(|name| pattern.name.as_deref() == Some(name.strip_prefix('@').unwrap_or(name))) {
                findings.push(Finding {
                    pattern: self.program.tables().label(PatternIndex(number)),
                    matches,
                    diagnostic,
                });
            }
        }
        Ok(findings)
    }
}

fn with_bindings<H: Host>(
    diagnostic: Diagnostic,
    pattern: &Pattern,
    bindings: &Bindings<H>,
    spell: &dyn Fn(&Entity<H>) -> String,
) -> Diagnostic {
    let bound = pattern.named_vars().filter_map(|(var, name)| Some((name, bindings[var.index()].as_ref()?)));
    let list = Vec::from_iter(bound.map(|(name, entity)| format!("{name} is `{}`", spell(entity)))).join(", ");
    if list.is_empty() { diagnostic } else { diagnostic.with_note(list) }
}
