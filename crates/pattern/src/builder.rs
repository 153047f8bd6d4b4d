//! Collects the parts of one pattern as a front end meets them, and makes a [`Pattern`] that is checked.

use pdl_vm::Kind;
use pdlvm_ir::{Diagnostic, Dialects, Source};

use crate::*;

/// Which part of a pattern a variable belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "they are the two parts")]
pub enum Phase {
    Match,
    Rewrite,
}

/// A pattern that is being read. Variables of both parts may be declared in any order.
#[derive(Clone)]
pub struct Builder {
    /// Its `match_size`, `root` and `searches` are not set yet.
    pattern: Pattern,
    phases: PerVar<Phase>,
    /// The calls that bind the items of arrays and dictionaries, on which any other condition may depend.
    unpacking: Vec<Condition>,
}

impl Builder {
    /// A pattern with nothing in it yet, which will have about this many `variables`.
    pub fn new(
        (source, language): (&Source, Language),
        site: Site,
        name: Option<Text>,
        benefit: u16,
        variables: usize,
    ) -> Self {
        let pattern = Pattern {
            name,
            benefit,
            source: source.clone(),
            language,
            site,
            variables: Vec::with_capacity(variables),
            spelling: Spelling { spans: Vec::with_capacity(variables), ..Spelling::default() },
            blocks: Vec::new(),
            match_size: 0,
            root: Var(0),
            searches: Vec::new(),
            conditions: Vec::new(),
            actions: Vec::with_capacity(2),
        };
        Self { pattern, phases: PerVar::new(), unpacking: Vec::new() }
    }

    /// What it has so far. Only the variables, the blocks and the wording of errors mean anything yet.
    #[inline]
    pub fn so_far(&self) -> &Pattern {
        &self.pattern
    }

    /// Adds a variable.
    #[inline]
    pub fn declare(&mut self, def: Def, kind: Kind, phase: Phase, site: Site) -> Var {
        let var = Var(self.phases.len() as u32);
        self.pattern.spelling.spans.push(site.span);
        self.pattern.spelling.origins.extend(site.origin.map(|origin| (var, origin)));
        self.pattern.variables.push(Variable { def, kind });
        self.phases.push(phase);
        var
    }

    /// Names `var`, unless it has a name.
    #[inline]
    pub fn name(&mut self, var: Var, name: Box<str>) {
        let names = &mut self.pattern.spelling.names;
        if let Err(position) = names.binary_search_by_key(&var, |named| named.0) {
            names.insert(position, (var, name));
        }
    }

    /// Changes a variable that is declared already.
    pub fn variable_mut(&mut self, var: Var) -> &mut Variable {
        &mut self.pattern.variables[var.index()]
    }

    /// Whether the match knows `var`, as it does any constant.
    pub fn is_known_to_match(&self, var: Var) -> bool {
        self.phases[var.index()] == Phase::Match || self.pattern[var].def.is_constant()
    }

    /// Adds a block that has no label, arguments or ops yet.
    pub fn declare_block(&mut self, site: Site) -> BlockVar {
        self.pattern.blocks.push(BlockSpec { name: None, site, arguments: None, ops: Vec::new() });
        BlockVar(self.pattern.blocks.len() as u32 - 1)
    }

    /// Changes a block.
    pub fn block_mut(&mut self, block: BlockVar) -> &mut BlockSpec {
        &mut self.pattern.blocks[block.index()]
    }

    /// Adds a condition. The constants that it mentions become part of the match.
    pub fn require(&mut self, test: Test, site: Site) {
        let mut condition = Condition { test, site };
        condition.visit(&mut |var| self.phases[var.index()] = Phase::Match);
        self.pattern.conditions.push(condition);
    }

    /// Adds a call that goes before all other conditions, because it binds a variable that the author declared.
    pub fn unpack(&mut self, call: Call) {
        self.unpacking.push(Condition { site: call.site.clone(), test: Test::Call(call) });
    }

    /// The number of conditions so far.
    pub fn condition_count(&self) -> usize {
        self.pattern.conditions.len()
    }

    /// Takes back the conditions after the first `count`, so that they can be nested in another.
    pub fn take_conditions(&mut self, count: usize) -> Vec<Condition> {
        self.pattern.conditions.split_off(count)
    }

    /// Adds a step to the rewrite.
    #[inline]
    pub fn act(&mut self, action: Action) {
        self.pattern.actions.push(action);
    }

    /// The pattern. Without a `root`, the best one is chosen.
    ///
    /// # Errors
    /// If a variable is not bound, an op cannot be found, or a new op cannot get its types.
    pub fn finish(mut self, mut root: Option<Var>, dialects: &Dialects) -> Result<Pattern, Diagnostic> {
        if self.pattern.language == Language::Pdll {
            self.pattern.conditions.splice(0..0, std::mem::take(&mut self.unpacking));
            self.settle_optional_attrs();
            self.put_match_first(&mut root);
        }
        let mut pattern = self.pattern;
        pattern.match_size = self.phases.iter().filter(|&&phase| phase == Phase::Match).count();
        binding::check_used(&mut pattern, root)?;
        roots::plan_search(&mut pattern, root)?;
        binding::check_match(&pattern)?;
        binding::type_new_ops(&mut pattern, dialects)?;
        Ok(pattern)
    }

    /// An absent attribute may be handed to a new op. Any other use of it gives no match.
    fn settle_optional_attrs(&mut self) {
        let pattern = &self.pattern;
        if !pattern.vars().any(|var| pattern.is_optional(var)) {
            return;
        }
        let mut binders = vec![0; pattern.variables.len()];
        for var in pattern.vars().filter(|var| self.phases[var.index()] == Phase::Match) {
            match &pattern[var].def {
                Def::Op(spec) => spec.attrs.iter().for_each(|attr| binders[attr.1.index()] += 1),
                Def::Constant { attr } => binders[attr.index()] += 2,
                _ => {}
            }
        }
        pattern.conditions.iter().flat_map(Condition::outputs).for_each(|var| binders[var.index()] += 2);
        let others = pattern.actions.iter().filter(|action| !matches!(action, Action::Create { .. }));
        others.flat_map(|action| pattern.inputs_of(action)).for_each(|var| binders[var.index()] += 2);
        for (variable, binders) in self.pattern.variables.iter_mut().zip(binders) {
            if binders > 1 && matches!(variable.def, Def::OptionalAttr) {
                variable.def = Def::Attr { ty: None, value: None };
            }
        }
        // Now that all who bind it need it, none is absent.
        let Pattern { variables, conditions, .. } = &mut self.pattern;
        let is_required = |var: Var| !matches!(variables[var.index()].def, Def::OptionalAttr);
        let mut pending: Vec<&mut Condition> = conditions.iter_mut().collect();
        while let Some(condition) = pending.pop() {
            if matches!(condition.test, Test::Absent(var) if is_required(var)) {
                condition.test = Test::Any(Vec::new());
            }
            match &mut condition.test {
                Test::Not(list) | Test::Store(list, _) => pending.extend(list),
                Test::Any(lists) => pending.extend(lists.iter_mut().flatten()),
                _ => {}
            }
        }
    }

    /// Numbers the variables again, with those of the match first.
    fn put_match_first(&mut self, root: &mut Option<Var>) {
        if self.phases.is_sorted() {
            return;
        }
        let mut order: Vec<Var> = self.pattern.vars().collect();
        order.sort_by_key(|var| self.phases[var.index()]);
        let mut numbers = vec![Var(0); order.len()];
        self.pattern.vars().zip(&order).for_each(|(new, old)| numbers[old.index()] = new);
        let mut renumber = |var: &mut Var| *var = numbers[var.index()];

        let Pattern { variables, spelling, blocks, conditions, actions, .. } = &mut self.pattern;
        let mut old: Vec<Option<Variable>> = variables.drain(..).map(Some).collect();
        variables.extend(order.iter().filter_map(|var| old[var.index()].take()));
        variables.iter_mut().for_each(|variable| variable.def.visit(renumber));
        blocks
            .iter_mut()
            .flat_map(|block| block.arguments.iter_mut().flatten().chain(&mut block.ops))
            .for_each(renumber);
        conditions.iter_mut().for_each(|condition| condition.visit(&mut renumber));
        actions.iter_mut().for_each(|action| action.visit(renumber));
        root.iter_mut().for_each(renumber);

        spelling.spans = order.iter().map(|var| spelling.spans[var.index()].clone()).collect();
        spelling.names.iter_mut().for_each(|named| renumber(&mut named.0));
        spelling.names.sort_unstable_by_key(|named| named.0);
        spelling.origins.iter_mut().for_each(|origin| renumber(&mut origin.0));
        spelling.origins.sort_unstable_by_key(|origin| origin.0);
    }
}
