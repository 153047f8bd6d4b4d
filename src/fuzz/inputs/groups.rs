//! Decides which of a definition's groups each operand or result of a generated op belongs to.

use pdlvm_ir::{GroupDefinition, OpDefinition};

/// The group of the value at `position`, when `count` values are shared out among `groups`.
fn group_at<'g>(groups: &[GroupDefinition<'g>], count: usize, position: usize) -> Option<GroupDefinition<'g>> {
    let sizes = groups.iter().zip(share_out(count, groups));
    sizes.flat_map(|(&group, size)| std::iter::repeat_n(group, size)).nth(position)
}

/// Gives the group of each value in one entry of a pattern's list. The entry has `length` values, after `first` others.
pub(super) fn group_in_entry<'g>(
    groups: &[GroupDefinition<'g>],
    (entry, entries): (usize, usize),
    first: usize,
    length: usize,
) -> impl Fn(usize) -> Option<GroupDefinition<'g>> {
    move |offset| match entries == groups.len() {
        true => Some(groups[entry]),
        false => group_at(groups, first + length + entries - entry - 1, first + offset),
    }
}

/// The groups of operands, and those of results.
pub(super) fn groups(definition: Option<OpDefinition<'_>>) -> [Vec<GroupDefinition<'_>>; 2] {
    definition.map(|definition| [definition.operands().collect(), definition.results().collect()]).unwrap_or_default()
}

/// Sizes for `groups` that add up to `count`, if any do.
pub(super) fn share_out(count: usize, groups: &[GroupDefinition<'_>]) -> Vec<usize> {
    let mut spare = count.saturating_sub(groups.iter().map(|group| group.bounds().0).sum());
    let size = |group: &GroupDefinition<'_>| {
        let (fewest, most) = group.bounds();
        let more = most.map_or(spare, |most| spare.min(most - fewest));
        spare -= more;
        fewest + more
    };
    groups.iter().map(size).collect()
}
