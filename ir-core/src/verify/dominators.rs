//! The dominator tree of a region's blocks, by Lengauer and Tarjan's method with path compression.
//!
//! It takes time near to linear in the blocks and branches whatever their shape, and does not recurse.

use hashbrown::HashMap;

use crate::{Block, Module, Region};

/// A step of a walk down the dominator tree.
pub(super) enum Visit {
    Enter(Block),
    Leave(Block),
}

/// A block's number in a depth-first search from the entry.
type Node = usize;
const NONE: Node = Node::MAX;

/// For each node a list of nodes, all linked through one table.
struct Lists {
    heads: Vec<usize>,
    links: Vec<(Node, usize)>,
}

impl Lists {
    fn new(count: usize) -> Self {
        Self { heads: vec![NONE; count], links: Vec::with_capacity(count) }
    }

    fn push(&mut self, list: Node, item: Node) {
        self.links.push((item, self.heads[list]));
        self.heads[list] = self.links.len() - 1;
    }

    fn pop(&mut self, list: Node) -> Option<Node> {
        let (item, next) = *self.links.get(self.heads[list])?;
        self.heads[list] = next;
        Some(item)
    }
}

/// The blocks that the entry reaches.
struct Search {
    blocks: Vec<Block>,
    parents: Vec<Node>,
    predecessors: Lists,
}

fn search(module: &Module, blocks: &[Block], position_of: impl Fn(Block) -> Option<usize>) -> Search {
    let mut found = Search { blocks: Vec::new(), parents: Vec::new(), predecessors: Lists::new(blocks.len()) };
    let mut nodes = vec![NONE; blocks.len()];
    let mut pending = vec![(0, NONE)];
    while let Some((position, from)) = pending.pop() {
        if nodes[position] == NONE {
            nodes[position] = found.blocks.len();
            found.blocks.push(blocks[position]);
            found.parents.push(from);
            let successors = module.last_op(blocks[position]).map_or(&[][..], |last| module.successors(last));
            // A branch out of the region is reported when its op is visited.
            let inside = |block: &Block| {
                let target = position_of(*block)?;
                (blocks.get(target) == Some(block)).then_some((target, nodes[position]))
            };
            pending.extend(successors.iter().rev().filter_map(inside));
        }
        if from != NONE {
            found.predecessors.push(nodes[position], from);
        }
    }
    found
}

/// The part of the search tree that has been processed.
struct Forest {
    ancestors: Vec<Node>,
    labels: Vec<Node>,
    semidominators: Vec<Node>,
    path: Vec<Node>,
}

impl Forest {
    /// The node with the least semidominator on the way from `node` up to, but without, its tree's root.
    fn least(&mut self, node: Node) -> Node {
        let mut top = node;
        while self.ancestors[top] != NONE && self.ancestors[self.ancestors[top]] != NONE {
            self.path.push(top);
            top = self.ancestors[top];
        }
        while let Some(below) = self.path.pop() {
            let above = self.ancestors[below];
            if self.semidominators[self.labels[above]] < self.semidominators[self.labels[below]] {
                self.labels[below] = self.labels[above];
            }
            self.ancestors[below] = self.ancestors[above];
        }
        self.labels[node]
    }
}

fn immediate_dominators(parents: &[Node], mut predecessors: Lists) -> Vec<Node> {
    let count = parents.len();
    let own: Vec<Node> = (0..count).collect();
    let mut forest =
        Forest { ancestors: vec![NONE; count], labels: own.clone(), semidominators: own, path: Vec::new() };
    let (mut dominators, mut waiting) = (vec![0; count], Lists::new(count));
    for node in (1..count).rev() {
        while let Some(predecessor) = predecessors.pop(node) {
            let least = forest.least(predecessor);
            forest.semidominators[node] = forest.semidominators[node].min(forest.semidominators[least]);
        }
        waiting.push(forest.semidominators[node], node);
        forest.ancestors[node] = parents[node];
        while let Some(other) = waiting.pop(parents[node]) {
            let least = forest.least(other);
            dominators[other] =
                if forest.semidominators[least] < forest.semidominators[other] { least } else { parents[node] };
        }
    }
    for node in 1..count {
        if dominators[node] != forest.semidominators[node] {
            dominators[node] = dominators[dominators[node]];
        }
    }
    dominators
}

/// Walks the dominator tree of the reachable among `blocks`. `position_of` gives a block's place in them.
pub(super) fn order(module: &Module, blocks: &[Block], position_of: impl Fn(Block) -> Option<usize>) -> Vec<Visit> {
    let Search { blocks, parents, predecessors } = search(module, blocks, position_of);
    let mut children = Lists::new(blocks.len());
    for (node, dominator) in immediate_dominators(&parents, predecessors).into_iter().enumerate().skip(1).rev() {
        children.push(dominator, node);
    }
    let (mut visits, mut path) = (vec![Visit::Enter(blocks[0])], vec![0]);
    while let Some(&node) = path.last() {
        match children.pop(node) {
            Some(child) => {
                visits.push(Visit::Enter(blocks[child]));
                path.push(child);
            }
            None => {
                visits.push(Visit::Leave(blocks[node]));
                path.pop();
            }
        }
    }
    visits
}

impl Module {
    /// The reachable blocks of `region` in pre-order of its dominator tree, each with its depth there.
    #[doc(hidden)]
    pub fn dominator_tree(&self, region: Region) -> Vec<(Block, usize)> {
        let (blocks, mut tree, mut depth) = (self.blocks(region), Vec::new(), 0);
        let positions: HashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        for visit in if blocks.is_empty() { Vec::new() } else { order(self, blocks, |it| positions.get(&it).copied()) }
        {
            match visit {
                Visit::Enter(block) => {
                    tree.push((block, depth));
                    depth += 1;
                }
                Visit::Leave(_) => depth -= 1,
            }
        }
        tree
    }
}
