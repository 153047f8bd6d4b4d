//! Checks the answers on which merging relies.

use std::hash::{DefaultHasher, Hasher};

use hashbrown::HashSet;

use super::edits::{Editor, MOST_OPS};
use super::survey::describe;
use super::{HostFault, HostRule};
use crate::host::Host;

impl<H: Host> Editor<'_, '_, H> {
    pub(super) fn check_merging(&self) -> Result<(), HostFault> {
        let (trial, host) = (self.trial.of(HostRule::Merging), &*self.host);
        let hash = |op| {
            let mut hasher = DefaultHasher::new();
            host.hash_attrs(op, &mut hasher);
            hasher.finish()
        };
        let mergeable = Vec::from_iter(self.model.facts().filter(|&(op, _)| host.is_mergeable(op)).take(MOST_OPS));
        for &(op, facts) in &mergeable {
            let name = describe(host, op);
            trial.ensure(host.have_same_attrs(op, op), || format!("{name} has other attributes than itself"))?;
            for &(other, theirs) in
                mergeable.iter().filter(|it| it.1.name == facts.name && host.have_same_attrs(op, it.0))
            {
                let both = || format!("{name} and {} have the same attributes", describe(host, other));
                trial.ensure(facts.attrs == theirs.attrs, || format!("{}, but `attr` tells them apart", both()))?;
                trial.ensure(hash(op) == hash(other), || format!("{}, but different hashes", both()))?;
            }
        }
        for (op, facts) in self.model.facts() {
            let is_open = host.is_standalone(op) && !host.is_isolated(op);
            trial.of(HostRule::Isolation).ensure(!is_open, || format!("{} is not isolated", describe(host, op)))?;
            let mut regions = facts.regions.iter().enumerate().filter(|(_, blocks)| blocks.len() > 1);
            regions.try_for_each(|(region, blocks)| self.check_dominators(op, region, blocks))?;
        }
        Ok(())
    }

    fn check_dominators(&self, op: H::Op, region: usize, blocks: &[H::Block]) -> Result<(), HostFault> {
        let (trial, host) = (self.trial.of(HostRule::Dominators), &*self.host);
        let (mut path, mut listed) = (Vec::new(), HashSet::new());
        for (block, depth) in host.dominator_tree(op, region) {
            let fits = blocks.contains(&block) && depth <= path.len() && (depth == 0) == (block == blocks[0]);
            let place = || format!("the tree of {} has {block:?} at depth {depth}", describe(host, op));
            trial.ensure(fits && listed.insert(block), place)?;
            path.truncate(depth);
            if let Some(&parent) = path.last() {
                let (mut reached, mut pending) = (HashSet::<_>::from_iter([parent]), vec![blocks[0]]);
                while let Some(next) = pending.pop() {
                    pending.extend(reached.insert(next).then(|| host.successors(next)).into_iter().flatten());
                }
                trial.ensure(!reached.contains(&block), || {
                    format!("{}, but {parent:?} does not dominate it", place())
                })?;
            }
            path.push(block);
        }
        Ok(())
    }
}
