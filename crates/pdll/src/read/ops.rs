//! Reads ops: those to match and those to create.

use std::rc::Rc;

use pdl_vm::{Kind, counted};
use pdlvm_pattern::{Action, Def, OpSpec, Text, Var, Vars};

use super::attributes::Entry;
use super::definitions::{Groups, OpInfo};
use super::scopes::Meaning;
use super::value::{Expr, Value};
use super::{Note, Read, Reader, Span, all};
use crate::syntax::{Node, SyntaxKind as K, child, tokens};

/// The operands or the result types of one op.
#[derive(Clone, Copy)]
struct List<'a> {
    /// `Kind::Values` or `Kind::Types`.
    kind: Kind,
    op_name: &'a str,
    /// What the op's definition says, if it has one.
    groups: Option<&'a Groups>,
    is_included: bool,
    span: Span,
}

impl<'a> List<'a> {
    fn both(name: Option<&'a str>, info: Option<&'a OpInfo>, span: Span) -> [Self; 2] {
        let (op_name, is_included) = (name.unwrap_or_default(), info.is_some_and(|info| info.is_included));
        let list = |kind, groups| Self { kind, op_name, groups, is_included, span };
        [list(Kind::Values, info.map(|info| &info.operands)), list(Kind::Types, info.map(|info| &info.results))]
    }

    fn noun(self) -> &'static str {
        if self.kind == Kind::Values { "operand" } else { "result" }
    }
}

impl Reader<'_> {
    /// The name between the `<` and the `>` of `node`, if there is one.
    pub(super) fn op_name(&mut self, node: &Node) -> Read<Option<Text>> {
        let Some(written) = child(node, K::OpName) else { return Ok(None) };
        let (name, span) = (tokens(&written).fold(String::new(), |name, part| name + part.text()), self.span(&written));
        if name.contains('.') {
            return Ok(Some(name.into()));
        } else if !matches!(self.meaning(&name), Some(Meaning::Item(..) | Meaning::Broken)) {
            let help = "write the dialect before it, as in `arith.addi`, or make it a name of a `for`";
            return self.error_with_help(span, format!("`{name}` is no op's name"), help);
        }
        match self.look_up(&name, span)? {
            Value::OpName(name) => Ok(Some(name)),
            value => self.mismatch(&Expr { value, span }, "an op's name"),
        }
    }

    fn definition(&mut self, name: Option<&str>) -> (Option<Text>, Option<Rc<OpInfo>>) {
        name.map(|name| self.definitions.op(name)).map_or((None, None), |(name, info)| (Some(name), info))
    }

    fn check_unconditional(&mut self, span: Span) -> Read {
        if self.draft.is_conditional && self.is_matching() {
            return self.error_with_help(
                span,
                "an op cannot be matched under `||` or `!`",
                "write a pattern for each case",
            );
        }
        Ok(())
    }

    /// A matched op of which nothing is said but perhaps its name.
    pub(super) fn any_op(&mut self, name: Option<&str>, span: Span) -> Read<Value> {
        self.check_unconditional(span)?;
        let (name, info) = self.definition(name);
        let [operands, types] = List::both(name.as_deref(), info.as_deref(), span).map(|list| self.any_list(list));
        Ok(Value::Op(self.add_op(OpSpec { name: name.clone(), operands, types, ..OpSpec::default() }, span), name))
    }

    fn add_op(&mut self, spec: OpSpec, span: Span) -> Var {
        let op = self.declare(Def::Op(Box::new(spec)), Kind::Op, span);
        self.list_in_block(op);
        if !self.is_matching() {
            self.draft.builder.act(Action::create(op));
        }
        op
    }

    pub(super) fn operation(&mut self, node: &Node) -> Read<Value> {
        // Messages underline the op up to its regions.
        let regions = Vec::from_iter(node.children().filter(|child| child.kind() == K::Region));
        let head = regions.first().and_then(Node::prev_sibling).map(|last| self.span(&last).end);
        let span = Span { end: head.unwrap_or(self.span(node).end), ..self.span(node) };
        self.check_unconditional(span)?;
        let name = self.op_name(node)?;
        if name.is_none() && !self.is_matching() {
            return self.error(span, "a new op has no name");
        }
        let (name, info) = self.definition(name.as_deref());
        let lists @ [operands, types] = List::both(name.as_deref(), info.as_deref(), span);
        let mut spec = OpSpec { name: name.clone(), ..OpSpec::default() };
        let parts = [
            self.list(operands, child(node, K::Arguments), &mut spec.eithers).map(|operands| spec.operands = operands),
            child(node, K::Dictionary).map_or(Ok(()), |entries| self.op_attrs(&entries, &mut spec)),
            child(node, K::Successors)
                .map(|list| self.successors(&list))
                .transpose()
                .map(|blocks| spec.successors = blocks),
            self.list(types, child(node, K::ResultTypes), &mut Vec::new()).map(|types| spec.types = types),
        ];
        let regions = self.open_regions(&regions, &mut spec, span);
        parts.into_iter().collect::<Read>()?;
        let regions = regions?;
        if !self.is_matching() {
            lists.into_iter().try_for_each(|list| self.add_segment_sizes(list, &mut spec))?;
        }
        let op = self.add_op(spec, span);
        self.fill_regions(op, regions).map(|()| Value::Op(op, name))
    }

    /// `constant(attr)`.
    pub(super) fn constant_op(&mut self, attr: &Expr, span: Span) -> Read<Value> {
        self.check_unconditional(span)?;
        if self.is_matching() {
            let attr = self.matched_attr(attr)?;
            return Ok(Value::Var(self.declare(Def::Constant { attr }, Kind::Value, span)));
        }
        let attr = self.attr(attr)?;
        // The type is listed for the hosts that infer none.
        let types = Vars::from_slice(&[self.derive(Def::TypeOf(attr), Kind::Type, span)]);
        let (name, attrs) = (Some(self.definitions.op("arith.constant").0), [(Text::from("value"), attr)].into());
        let op = self.add_op(OpSpec { name, attrs, types, ..OpSpec::default() }, span);
        Ok(Value::Var(self.derive(Def::Result { op, position: 0 }, Kind::Value, span)))
    }

    fn op_attrs(&mut self, node: &Node, spec: &mut OpSpec) -> Read {
        let entries = self.entries(node)?;
        if !self.is_matching() {
            self.check_distinct(&entries)?;
        }
        let op_name = spec.name.clone().unwrap_or_default();
        let add = |Entry { name, span, value, is_optional }| {
            let Some(value) = value else {
                spec.absent_attrs.push(name);
                return if self.is_matching() {
                    Ok(())
                } else {
                    self.error(span, "`!` is only for the attributes of a matched op")
                };
            };
            let value = self.with_enum(&value, &op_name, &name)?;
            let var = match (self.is_matching(), is_optional) {
                (true, true) => self.optional_attr(&value),
                (true, false) => self.matched_attr(&value),
                (false, _) => self.attr(&value),
            }?;
            self.note_enum(var, &op_name, &name)?;
            spec.attrs.push((name, var));
            Ok(())
        };
        all(entries, add).map(drop)
    }

    /// What stands for a list that a matched op leaves out. Where the definition fixes its length, singles are quicker to test.
    fn any_list(&mut self, list: List<'_>) -> Vars {
        let count = list.groups.and_then(Groups::fixed_count);
        let kind = if count.is_some() { list.kind.element() } else { list.kind };
        let def = match kind {
            Kind::Type => Def::Type(None),
            Kind::Types => Def::Types(None),
            _ => Def::Operand { ty: None },
        };
        let vars: Vars = (0..count.unwrap_or(1)).map(|_| self.declare(def.clone(), kind, list.span)).collect();
        if kind == Kind::Types {
            self.draft.notes.insert(vars[0], Note::AnyResults);
        }
        vars
    }

    fn list(&mut self, list: List<'_>, node: Option<Node>, eithers: &mut Vec<usize>) -> Read<Vars> {
        let written = match &node {
            Some(node) => self.exprs(node)?,
            None if self.is_matching() => return Ok(self.any_list(list)),
            None if list.kind == Kind::Types => return Ok(Vars::new()),
            None => Vec::new(),
        };
        let mut entries = Vec::new();
        for expr in &written {
            match &expr.value {
                Value::Either(pair) if list.kind == Kind::Values && self.is_matching() => {
                    eithers.push(entries.len());
                    entries.extend(pair.iter().map(|side| (side.ungrouped(), true)));
                }
                _ => entries.push((expr, false)),
            }
        }
        let groups = list.groups.map(|groups| &groups.list[..]).filter(|_| list.is_included);
        match groups {
            Some(groups) if entries.is_empty() && groups.iter().all(|group| !group.is_single) => {
                let ranges = if self.is_matching() || groups.len() == 1 { 0 } else { groups.len() };
                return (0..ranges).map(|_| self.range(&[], list.kind, list.span)).collect();
            }
            Some(groups) if entries.len() != 1 && entries.len() != groups.len() => {
                return self.wrong_groups(list, entries.len());
            }
            _ => {}
        }
        let groups = groups.filter(|_| entries.len() > 1);
        let vars = all(entries.iter().enumerate(), |(position, &(expr, is_in_either))| {
            let is_single = groups.map(|groups| groups[position].is_single);
            let var = match &expr.value {
                Value::Op(op, _) if is_in_either => self.as_entry(*op, expr.span),
                _ if is_in_either => self.var_of(expr, Kind::Value)?,
                _ => self.entry(list, expr, is_single, position + 1 == entries.len())?,
            };
            if is_in_either && self.pattern()[var].kind.is_range() {
                return self.error(expr.span, "an op in an `either` must have one result");
            }
            self.check_bindable(var, expr.span).map(|()| var)
        });
        vars.map(Vars::from_vec)
    }

    fn wrong_groups<T>(&mut self, list: List<'_>, found: usize) -> Read<T> {
        let groups = list.groups.map_or(&[][..], |groups| &groups.list);
        let names = Vec::from_iter(groups.iter().map(|group| format!("`{}`", group.name))).join(", ");
        let message =
            format!("`{}` has {} of {}s, not {found}", list.op_name, counted(groups.len(), "group"), list.noun());
        let help = if groups.is_empty() {
            "leave the list empty".to_owned()
        } else {
            format!("give {names} in turn, with a tuple for several, or one range for all")
        };
        self.error_with_help(list.span, message, help)
    }

    /// One entry of a list. With an include, its group says whether it `is_single`.
    fn entry(&mut self, list: List<'_>, expr: &Expr, is_single: Option<bool>, is_last: bool) -> Read<Var> {
        let expr = if is_single == Some(false) || list.groups.is_some_and(|groups| groups.has_segments) {
            expr
        } else {
            expr.ungrouped()
        };
        let ty = match &expr.value {
            _ if is_single == Some(true) => list.kind.element(),
            Value::Op(op, _) if list.kind == Kind::Values => {
                // A range of one is that one, unless it stands for a segment.
                let is_positional = !self.is_matching() || list.groups.is_some_and(|groups| !groups.has_segments);
                let would_swallow_others = self.is_matching() && is_single.is_none() && !is_last;
                if would_swallow_others || (is_positional && self.result_count(*op) == Some(1)) {
                    return Ok(self.as_entry(*op, expr.span));
                }
                list.kind
            }
            _ => list.kind,
        };
        match self.convert(expr, &ty.into())? {
            Value::Var(var) => Ok(var),
            _ => self.mismatch(expr, list.noun()),
        }
    }

    /// Gives a new op the size of each group, if it has segments, its groups are given one by one, and the author did not.
    fn add_segment_sizes(&mut self, list: List<'_>, spec: &mut OpSpec) -> Read {
        let (name, span) = (format!("{}SegmentSizes", list.noun()), list.span);
        let entries = if list.kind == Kind::Values { &spec.operands } else { &spec.types };
        let is_given =
            spec.attrs.iter().any(|attr| *attr.0 == name || *attr.0 == format!("{}_segment_sizes", list.noun()));
        if is_given
            || entries.is_empty()
            || !list.groups.is_some_and(|groups| groups.has_segments && groups.list.len() == entries.len())
        {
            return Ok(());
        }
        let is_single = |var: &Var| !self.pattern()[*var].kind.is_range();
        let size = |entry: &Var| match &self.pattern()[*entry].def {
            Def::Range(parts) if parts.iter().all(is_single) => Some(parts.len()),
            _ => is_single(entry).then_some(1),
        };
        let known: Vec<Option<usize>> = entries.iter().map(size).collect();
        let texts = Vec::from_iter(known.iter().map(|size| size.unwrap_or(0).to_string()));
        let mut sizes = self.attr_constant(&format!("array<i32: {}>", texts.join(", ")), span)?;
        for (position, &range) in entries.iter().enumerate().filter(|entry| known[entry.0].is_none()) {
            let (length, narrow) =
                (self.compute("length", &[range], Kind::Attr, span), self.constant(Kind::Type, "i32", span)?);
            let (size, index) = (
                self.compute("int_trunc", &[length, narrow], Kind::Attr, span),
                self.attr_constant(&format!("{position} : i64"), span)?,
            );
            sizes = self.compute("array_set", &[sizes, index, size], Kind::Attr, span);
        }
        spec.attrs.push((name.into(), sizes));
        Ok(())
    }
}
