//! The options and the methods that all drivers have.

/// What every driver can be told.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Options {
    pub(super) max_rewrites: Option<u64>,
    pub(super) cse: bool,
}

/// Writes the setters of a driver's `options`, and `run` on top of its `run_with`. They are no trait's methods, so that a
/// caller needs no import. `<H>` makes `run` generic over the host, for a driver that is not.
macro_rules! shared_methods {
    ($(#[$run:meta])* run$(<$host:ident>)?) => {
        /// Fails after this many rewrites. The default is a million and 20 more for each op, with like limits on how much
        /// IR they may make; a higher limit raises those in proportion.
        pub fn max_rewrites(mut self, rewrites: u64) -> Self {
            self.options.max_rewrites = Some(rewrites);
            self
        }

        /// Also merges equal ops that the host calls [mergeable](crate::WalkIr::is_mergeable), so that a pattern which needs
        /// one value twice finds it. This is common subexpression elimination, and is off by default.
        pub fn cse(mut self, cse: bool) -> Self {
            self.options.cse = cse;
            self
        }

        $(#[$run])*
        pub fn run$(<$host: Host>)?(
            &self,
            matcher: &mut Matcher<'_, H>,
            host: &mut H,
            root: H::Op,
        ) -> Result<Summary, ApplyError<H::Location>> {
            self.run_with(matcher, host, root, None)
        }
    };
}

pub(super) use shared_methods;
