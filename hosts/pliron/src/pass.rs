//! Patterns as a pliron pass: linked once, and run on any number of ops of one context.

use pdl_vm::{ApplyError, Greedy, LinkError, Matcher, Natives, Program};
use pliron::context::{Context, Ptr};
use pliron::identifier::Identifier;
use pliron::location::Location;
use pliron::op::Op;
use pliron::operation::Operation;
use pliron::pass::{AnalysisManager, Pass, PassResult};
use pliron::{arg_err_noloc, input_error};

use crate::PlironHost;
use crate::host::fresh_identity;

/// A [`Pass`] that applies patterns with the greedy driver. `Passes::add_pass` needs `'p` to be `'static`: keep the
/// [`Program`] in a `LazyLock`.
pub struct PatternPass<'p> {
    /// Holds an empty context, except while it has the caller's on loan.
    host: PlironHost,
    matcher: Matcher<'p, PlironHost>,
    driver: Greedy,
    context: ContextMark,
}

impl<'p> PatternPass<'p> {
    /// Links `program` to `ctx`, the only context that the pass will run on.
    ///
    /// # Errors
    /// With every native that is missing or does not fit its call, and every constant that pliron cannot read.
    pub fn link(
        program: &'p Program<'_>,
        ctx: &mut Context,
        natives: Natives<'p, PlironHost>,
    ) -> Result<Self, LinkError> {
        let mut host = PlironHost::new(Context::new());
        let matcher = Matcher::link(program, Loan::new(&mut host, ctx).host, natives)?;
        Ok(Self { host, matcher, driver: Greedy::new(), context: ContextMark::of(ctx) })
    }

    /// Lets the patterns create ops of type `O`.
    pub fn register<O: Op>(&mut self) -> &mut Self {
        self.host.register::<O>();
        self
    }

    /// Like [`Self::register`], for [a constant-like op](PlironHost::register_constant).
    pub fn register_constant<O: Op>(&mut self, value: Identifier) -> &mut Self {
        self.host.register_constant::<O>(value);
        self
    }

    /// Sets the driver's order and limits.
    pub fn set_driver(&mut self, driver: Greedy) -> &mut Self {
        self.driver = driver;
        self
    }

    /// The matcher, for switching patterns on and off.
    pub fn matcher_mut(&mut self) -> &mut Matcher<'p, PlironHost> {
        &mut self.matcher
    }
}

impl Pass for PatternPass<'_> {
    fn name(&self) -> &str {
        "pdl-patterns"
    }

    fn run(
        &mut self,
        op: Ptr<Operation>,
        ctx: &mut Context,
        _: &mut AnalysisManager,
    ) -> pliron::result::Result<PassResult> {
        if ContextMark::of(ctx) != self.context {
            return arg_err_noloc!(ApplyError::<Location>::WrongHost);
        }
        let outcome = self.driver.run(&mut self.matcher, Loan::new(&mut self.host, ctx).host, op);
        let summary = outcome.map_err(|error| {
            let location = match &error {
                ApplyError::Rewrite { location, .. } | ApplyError::Match { location, .. } => location.clone(),
                _ => op.deref(ctx).loc().clone(),
            };
            input_error!(location, error)
        })?;
        let mut result = PassResult::default();
        // The driver stops after the first iteration that changes nothing, not even an unreachable block.
        result.ir_changed = (summary.iterations > 1).into();
        Ok(result)
    }
}

/// A host that has the caller's context for now. The context goes back when this is dropped, also if a native panics.
///
/// A host that borrowed the context would put that borrow into the matcher's type, and need linking for every run.
struct Loan<'a> {
    host: &'a mut PlironHost,
    owner: &'a mut Context,
}

impl<'a> Loan<'a> {
    fn new(host: &'a mut PlironHost, owner: &'a mut Context) -> Self {
        std::mem::swap(&mut host.ctx, owner);
        Self { host, owner }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        std::mem::swap(&mut self.host.ctx, self.owner);
    }
}

/// Tells contexts apart, since one's type handles mean something else in another. It is kept in the context.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ContextMark(u64);

impl ContextMark {
    fn of(ctx: &mut Context) -> Self {
        const KEY: Identifier = pliron::ident!("pdlvm_context_mark");
        let kept = ctx.aux_data_map.get(&KEY).and_then(|&index| ctx.aux_data.get(index)?.downcast_ref().copied());
        kept.unwrap_or_else(|| {
            let mark = Self(fresh_identity());
            ctx.aux_data_map.insert(KEY, ctx.aux_data.insert(Box::new(mark)));
            mark
        })
    }
}
