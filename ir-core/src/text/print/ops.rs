//! One op, up to the holes that its regions leave.

use super::cache::Cached;
use super::{Printed, Printer, RegionStyle, Unprintable};
use crate::lex::is_keyword;
use crate::memo::OpKey;
use crate::text::hooks;
use crate::text::syntax::ByHand;
use crate::{Dict, Op, OpName};

/// How ops of one name are printed.
#[derive(Clone, Copy)]
pub(super) struct Style {
    form: Option<ByHand>,
    is_custom: bool,
    /// The name for its result.
    pub(super) hint: Option<&'static str>,
}

impl Printer<'_> {
    #[inline]
    pub(super) fn style(&mut self, name: OpName) -> Style {
        self.styles.get(name.index()).copied().flatten().unwrap_or_else(|| self.find_style(name))
    }

    #[inline(never)]
    fn find_style(&mut self, name: OpName) -> Style {
        let text = self.context.op_name_text(name);
        let form = ByHand::find(self.context, name);
        let hint = match text {
            "arith.constant" => Some("cst"),
            "func.constant" => Some("f"),
            _ => None,
        };
        let is_custom = is_keyword(text) && (form.is_some() || hooks::has_format(self.context, name));
        self.styles.resize(self.styles.len().max(name.index() + 1), None);
        *self.styles[name.index()].insert(Style { form, is_custom, hint })
    }

    /// Writes `op`, in a region where the prefix `default_dialect` is left out.
    #[inline]
    pub(super) fn op(&mut self, op: Op, default_dialect: Option<&str>) {
        self.result_names(op);
        for &region in self.module.regions(op) {
            self.name_entry_arguments(region);
        }
        let start = self.out.len();
        if self.options.generic || self.custom_op(op, default_dialect).is_err() {
            self.out.truncate(start);
            self.holes.clear();
            self.generic_op(op);
        }
        if self.options.locations {
            self.trailing_location(self.module.location(op));
        }
    }

    #[inline(never)]
    fn custom_op(&mut self, op: Op, default_dialect: Option<&str>) -> Printed {
        let (style, name) = (self.style(self.module.op_name(op)), self.module.op_name_text(op));
        if !style.is_custom || self.module.raw_properties(op).is_some() {
            return Err(Unprintable);
        }
        let short = default_dialect.and_then(|dialect| name.strip_prefix(dialect)?.strip_prefix('.'));
        self.put(short.filter(|short| !short.contains('.') && is_keyword(short)).unwrap_or(name));
        match style.form {
            Some(form) => form.print(self, op),
            None => hooks::print_custom(self, op),
        }?;
        if self.lacks_a_label() { Err(Unprintable) } else { Ok(()) }
    }

    #[inline]
    fn generic_op(&mut self, op: Op) {
        let (module, name) = (self.module, self.module.op_name(op));
        self.cached(Cached::GenericName, name.index(), |writer| {
            writer.string(writer.context.op_name_text(name).as_bytes());
            writer.put("(");
        });
        self.values(module.operands(op));
        match OpKey::of(module, op).map(|key| key.by_attributes(module.attributes(op))) {
            Some(key) => self.cached_tail(key, |printer| printer.after_operands(op)),
            None => self.after_operands(op),
        }
    }

    #[inline(never)]
    fn after_operands(&mut self, op: Op) {
        let module = self.module;
        self.put(")");
        if let successors @ [_, ..] = module.successors(op) {
            self.put("[");
            self.each(successors.iter().copied(), Self::successor);
            self.put("]");
        }
        if module.properties(op) != Dict::EMPTY {
            self.put(" <");
            self.dict(module.properties(op));
            self.put(">");
        } else if let Some(properties) = module.raw_properties(op) {
            self.enclosed(" <", ">", |writer| writer.attr(properties));
        }
        if let regions @ [_, ..] = module.regions(op) {
            self.put(" (");
            self.each(regions, |printer, &region| printer.region(region, RegionStyle::WHOLE));
            self.holes.iter_mut().for_each(|hole| hole.is_generic = true);
            self.put(")");
        }
        if module.attributes(op) != Dict::EMPTY {
            self.put(" ");
            self.dict(module.attributes(op));
        }
        self.put(" : ");
        let type_of = |value| module.value_type(value);
        self.signature(module.operands(op).map(type_of), module.results(op).map(type_of));
    }
}
