//! Reads all of a host's IR into plain tables, and checks that its answers agree. No wrong answer makes it loop.

use std::ops::Range;

use hashbrown::HashMap;

use super::vocabulary::AttrNames;
use super::{HostFault, HostRule, Trial};
use crate::host::{Handle, Host};

/// No list in a sample is this long, unless the host's iterator never ends.
const ENDLESS: usize = 1 << 20;
/// A table for an index this large would take hundreds of megabytes.
const LARGE_INDEX: usize = 1 << 28;

/// What the host says of one op.
pub(super) struct Facts<H: Host> {
    pub(super) name: H::OpName,
    pub(super) operands: Vec<H::Value>,
    pub(super) results: Vec<H::Value>,
    pub(super) result_types: Vec<H::Type>,
    /// For each of the program's attribute names.
    pub(super) attrs: Vec<Option<H::Attr>>,
    pub(super) regions: Vec<Vec<H::Block>>,
}

impl<H: Host> Facts<H> {
    /// The first thing in which `self` is not as `expected`.
    pub(super) fn difference(&self, expected: &Self) -> Option<String> {
        macro_rules! compare {
            ($($field:ident $noun:literal)*) => {$(
                if self.$field != expected.$field {
                    return Some(format!("has the {} {:?}, and should have {:?}", $noun, self.$field, expected.$field));
                }
            )*};
        }
        compare!(name "name" operands "operands" result_types "result types" results "results");
        compare!(attrs "attributes" regions "regions");
        None
    }
}

pub(super) struct Survey<H: Host> {
    /// Each op comes before the ops in it.
    pub(super) order: Vec<H::Op>,
    pub(super) ops: HashMap<H::Op, Facts<H>>,
    pub(super) blocks: HashMap<H::Block, Vec<H::Op>>,
}

/// What findings call an op.
pub(super) fn describe<H: Host>(host: &H, op: H::Op) -> String {
    format!("`{}` ({op:?})", host.spell_op_name(host.op_name(op)))
}

impl<H: Host> Survey<H> {
    pub(super) fn take(trial: &Trial, host: &mut H, root: H::Op, names: &AttrNames<'_, H>) -> Result<Self, HostFault> {
        let mut survey = Self { order: vec![root], ops: HashMap::new(), blocks: HashMap::new() };
        while let Some(&op) = survey.order.get(survey.ops.len()) {
            let facts = read_op(trial, host, op, names)?;
            for &block in facts.regions.iter().flatten() {
                survey.enter(trial, host, op, block)?;
            }
            survey.ops.insert(op, facts);
        }
        survey.check_definitions(trial, host)?;
        survey.check_users(trial, host)?;
        survey.check_successors(trial, host)?;
        survey.check_standalone(trial, host)?;
        check_indices(trial, "op_index", survey.order.iter().copied(), H::op_index)?;
        check_indices(trial, "op_name_index", survey.facts().map(|(_, facts)| facts.name), H::op_name_index)?;
        check_indices(trial, "type_index", survey.values().map(|value| host.value_type(value)), H::type_index)?;
        let attrs = survey.facts().flat_map(|(_, facts)| facts.attrs.iter().flatten().copied());
        check_indices(trial, "attr_index", attrs, H::attr_index)?;
        Ok(survey)
    }

    pub(super) fn facts(&self) -> impl DoubleEndedIterator<Item = (H::Op, &Facts<H>)> {
        self.order.iter().filter_map(|op| Some((*op, self.ops.get(op)?)))
    }

    fn values(&self) -> impl Iterator<Item = H::Value> {
        self.facts().flat_map(|(_, facts)| facts.results.iter().chain(&facts.operands)).copied()
    }

    pub(super) fn is_used(&self, op: H::Op) -> bool {
        self.facts().any(|(_, user)| user.operands.iter().any(|operand| self.ops[&op].results.contains(operand)))
    }

    fn enter(&mut self, trial: &Trial, host: &H, parent: H::Op, block: H::Block) -> Result<(), HostFault> {
        trial.of(HostRule::Nesting).ensure(!self.blocks.contains_key(&block), || format!("{block:?} is met twice"))?;
        let said = host.block_op(block);
        trial.ensure(said == Some(parent), || {
            format!("{block:?} is in {}, but `block_op` gives {said:?}", describe(host, parent))
        })?;
        let mut ops = Vec::new();
        for op in std::iter::successors(host.first_op(block), |&op| host.next_op(op)) {
            trial.ensure(!self.order.contains(&op), || format!("{} is met twice", describe(host, op)))?;
            let said = host.parent_block(op);
            trial.ensure(said == Some(block), || {
                format!("{} is in {block:?}, but `parent_block` gives {said:?}", describe(host, op))
            })?;
            self.order.push(op);
            ops.push(op);
        }
        self.blocks.insert(block, ops);
        Ok(())
    }

    fn check_definitions(&self, trial: &Trial, host: &H) -> Result<(), HostFault> {
        trial.of(HostRule::Definitions);
        let (mut definers, mut values) = (HashMap::new(), Vec::new());
        for (op, facts) in self.facts() {
            let arguments = facts.regions.iter().flatten().flat_map(|&block| host.arguments(block).take(ENDLESS));
            let results = facts.results.iter().map(|&result| (result, Some(op)));
            for (value, definer) in results.chain(arguments.map(|argument| (argument, None))) {
                trial.ensure(definers.insert(value, definer).is_none(), || format!("{value:?} is defined twice"))?;
                values.push(value);
            }
        }
        values.into_iter().chain(self.values()).try_for_each(|value| {
            let (said, definer) = (host.defining_op(value), definers.get(&value).copied().flatten());
            trial.ensure(said == definer, || {
                format!("`defining_op` of {value:?} is {said:?}, and should be {definer:?}")
            })
        })
    }

    fn check_users(&self, trial: &Trial, host: &H) -> Result<(), HostFault> {
        trial.of(HostRule::Users);
        let mut users: HashMap<H::Value, Vec<H::Op>> = HashMap::new();
        for (op, facts) in self.facts() {
            facts.operands.iter().for_each(|&operand| users.entry(operand).or_default().push(op));
        }
        let arguments = self.blocks.keys().flat_map(|&block| host.arguments(block));
        for value in self.values().chain(arguments) {
            let expected = users.get(&value).map_or(&[][..], Vec::as_slice);
            let said: Vec<H::Op> = host.users(value).take(expected.len() + 1).collect();
            let count = |ops: &[H::Op], op: &H::Op| ops.iter().filter(|&other| other == op).count();
            let agree = said.len() == expected.len() && said.iter().all(|op| count(&said, op) == count(expected, op));
            trial.ensure(agree, || format!("{value:?} is used by {expected:?}, but `users` gives {said:?}"))?;
        }
        Ok(())
    }

    fn check_standalone(&self, trial: &Trial, host: &H) -> Result<(), HostFault> {
        trial.of(HostRule::Standalone);
        for parent in self.order.iter().copied().filter(|&op| host.is_standalone(op)) {
            trial.ensure(!host.is_removable(parent), || format!("{} is also removable", describe(host, parent)))?;
            let (mut pending, mut defined, mut used) = (vec![parent], Vec::new(), Vec::new());
            while let Some(op) = pending.pop() {
                for block in self.ops[&op].regions.iter().flatten() {
                    defined.extend(host.arguments(*block));
                    for inner in &self.blocks[block] {
                        defined.extend(&self.ops[inner].results);
                        used.extend(self.ops[inner].operands.iter().copied());
                        pending.push(*inner);
                    }
                }
            }
            if let Some(outer) = used.iter().find(|value| !defined.contains(value)) {
                return Err(trial.fault(format!("an op in {} uses {outer:?}, from outside", describe(host, parent))));
            }
        }
        Ok(())
    }

    fn check_successors(&self, trial: &Trial, host: &H) -> Result<(), HostFault> {
        trial.of(HostRule::Successors);
        for region in self.facts().flat_map(|(_, facts)| &facts.regions) {
            for &block in region {
                if let Some(stray) = host.successors(block).take(ENDLESS).find(|next| !region.contains(next)) {
                    return Err(trial.fault(format!("{block:?} branches to {stray:?}, which is not in its region")));
                }
            }
        }
        Ok(())
    }
}

fn read_op<H: Host>(trial: &Trial, host: &mut H, op: H::Op, names: &AttrNames<'_, H>) -> Result<Facts<H>, HostFault> {
    trial.of(HostRule::Names);
    let name = host.op_name(op);
    let spelling = host.spell_op_name(name);
    let resolved = host.resolve_op_name(&spelling);
    trial.ensure(resolved == Some(name), || {
        format!("{name:?} is spelled `{spelling}`, which `resolve_op_name` reads as {resolved:?}")
    })?;

    let host = &*host;
    let list = |method: &str, count: fn(&H, H::Op) -> usize, value: fn(&H, H::Op, usize) -> Option<H::Value>| {
        trial.of(HostRule::Counts);
        let count = count(host, op);
        for position in (0..count).chain([count, count + 1, u32::MAX as usize]) {
            let said = value(host, op, position);
            trial.ensure(said.is_some() == (position < count), || {
                format!("`{method}_count` of {} is {count}, but `{method}` {position} is {said:?}", describe(host, op))
            })?;
        }
        Ok((0..count).filter_map(|position| value(host, op, position)).collect::<Vec<_>>())
    };
    let (operands, results) =
        (list("operand", H::operand_count, H::operand)?, list("result", H::result_count, H::result)?);

    trial.ensure(host.operands(op).take(ENDLESS).eq(operands.iter().copied().take(ENDLESS)), || {
        format!("`operands` of {} differ from those that `operand` gives", describe(host, op))
    })?;

    trial.of(HostRule::Segments);
    let operand_segments = host.operand_segments(op).map(|segments| segments.take(ENDLESS).collect());
    let result_segments = host.result_segments(op).map(|segments| segments.take(ENDLESS).collect());
    for (noun, count, segments) in
        [("operand", operands.len(), operand_segments), ("result", results.len(), result_segments)]
    {
        let Some(segments): Option<Vec<Range<usize>>> = segments else { continue };
        let end = segments.iter().try_fold(0, |at, next| (next.start == at && next.end >= at).then_some(next.end));
        trial.ensure(end == Some(count), || {
            format!("`{noun}_count` of {} is {count}, but its {noun} segments are {segments:?}", describe(host, op))
        })?;
    }

    trial.of(HostRule::Constants);
    let read_types = || results.iter().map(|&result| host.value_type(result)).collect::<Vec<_>>();
    let read_attrs = || names.iter().map(|&(_, name)| host.attr(op, name)).collect::<Vec<_>>();
    let (result_types, attrs) = (read_types(), read_attrs());
    let attr_types = || attrs.iter().flatten().map(|&attr| host.attr_type(attr));
    trial.ensure(result_types == read_types() && attrs == read_attrs() && attr_types().eq(attr_types()), || {
        format!("the types or attributes of {} have other handles each time they are read", describe(host, op))
    })?;

    trial.of(HostRule::Nesting);
    let regions = (0..host.region_count(op)).map(|region| host.blocks(op, region).take(ENDLESS).collect()).collect();
    Ok(Facts { name, operands, results, result_types, attrs, regions })
}

fn check_indices<T: Handle>(
    trial: &Trial,
    method: &str,
    handles: impl Iterator<Item = T>,
    index: fn(T) -> Option<usize>,
) -> Result<(), HostFault> {
    trial.of(HostRule::Indices);
    let (mut owners, mut numbered) = (HashMap::new(), None);
    for handle in handles {
        let said = index(handle);
        let is_consistent = *numbered.get_or_insert(said.is_some()) == said.is_some();
        trial.ensure(is_consistent, || format!("`{method}` numbers only some handles; {handle:?} has {said:?}"))?;
        let Some(number) = said else { continue };
        trial
            .ensure(number < LARGE_INDEX, || format!("`{method}` of {handle:?} is {number}, too large for a table"))?;
        let owner = *owners.entry(number).or_insert(handle);
        trial.ensure(owner == handle, || format!("`{method}` is {number} for both {owner:?} and {handle:?}"))?;
    }
    Ok(())
}
