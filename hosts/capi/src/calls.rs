//! Calls natives and patterns that are written in C, and hears what they give and what they change.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use pdl_vm::{Caller, InsertPoint, ReadIr, RewriteError, Rewriter, Signature};
use pdlvm_foreign::Diagnostic;

use crate::boundary::{refusal, slice, string};
use crate::host::TableHost;
use crate::table::{Attr, Block, Location, Op, Type, Value};

/// cbindgen:ignore
type Bound = pdl_vm::Entity<TableHost>;

/// What an argument or a result of a native is.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Kind {
    /// One op.
    Op,
    /// One value.
    Value,
    /// One type.
    Type,
    /// One attribute.
    Attr,
    /// A range of ops.
    Ops,
    /// A range of values.
    Values,
    /// A range of types.
    Types,
}

/// The content of an entity, in the field that is named as its kind is.
#[repr(C)]
#[derive(Clone, Copy)]
pub union Content {
    pub op: Option<NonNull<Op>>,
    pub value: Option<NonNull<Value>>,
    pub r#type: Option<NonNull<Type>>,
    pub attr: Option<NonNull<Attr>>,
    pub ops: *const Option<NonNull<Op>>,
    pub values: *const Option<NonNull<Value>>,
    pub types: *const Option<NonNull<Type>>,
}

/// An argument or a result of a native. No handle in it is `NULL`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Entity {
    /// What it is.
    pub kind: Kind,
    /// The handle, or the handles of a range.
    pub content: Content,
    /// The length of a range.
    pub count: usize,
}

impl Entity {
    /// It points into `bound`.
    fn of(bound: &Bound) -> Self {
        let (kind, content, count) = match bound {
            Bound::Op(op) => (Kind::Op, Content { op: Some(*op) }, 1),
            Bound::Value(value) => (Kind::Value, Content { value: Some(*value) }, 1),
            Bound::Type(ty) => (Kind::Type, Content { r#type: Some(*ty) }, 1),
            Bound::Attr(attr) => (Kind::Attr, Content { attr: Some(*attr) }, 1),
            Bound::Ops(ops) => (Kind::Ops, Content { ops: ops.as_ptr().cast() }, ops.len()),
            Bound::Values(values) => (Kind::Values, Content { values: values.as_ptr().cast() }, values.len()),
            Bound::Types(types) => (Kind::Types, Content { types: types.as_ptr().cast() }, types.len()),
        };
        Self { kind, content, count }
    }

    /// `None` if a handle is `NULL`.
    unsafe fn read(self) -> Option<Bound> {
        unsafe fn all<T: Copy>(handles: *const Option<T>, count: usize) -> Option<Vec<T>> {
            unsafe { slice(handles, count) }.iter().copied().collect()
        }
        let Self { kind, content, count } = self;
        unsafe {
            match kind {
                Kind::Op => content.op.map(Bound::Op),
                Kind::Value => content.value.map(Bound::Value),
                Kind::Type => content.r#type.map(Bound::Type),
                Kind::Attr => content.attr.map(Bound::Attr),
                Kind::Ops => all(content.ops, count).map(Bound::Ops),
                Kind::Values => all(content.values, count).map(Bound::Values),
                Kind::Types => all(content.types, count).map(Bound::Types),
            }
        }
    }
}

/// A native or a pattern in C. It says whether it succeeded, and gives its results through `pdlvm_call_give`.
pub type Function =
    Option<unsafe extern "C" fn(user: *mut c_void, call: *mut Call, arguments: *const Entity, count: usize) -> bool>;

/// A function that patterns call by name. It takes the place of a standard native of that name.
#[repr(C)]
pub struct Native {
    /// Its name.
    pub name: *const c_char,
    /// What it takes and gives, such as `(attr, values) -> type`, so that a call with other kinds is refused when patterns
    /// are added. With `NULL` it is given whatever they pass.
    pub signature: *const c_char,
    /// Runs in a match, and changes no op. Without it only rewrites may call the native.
    pub constraint: Function,
    /// Runs in a rewrite, and may change the IR. Without it `constraint` runs there too.
    pub rewrite: Function,
    /// Is passed to both.
    pub user: *mut c_void,
}

/// A [`Native`] that has been checked and copied.
#[derive(Clone)]
pub(crate) struct Registered {
    pub(crate) name: String,
    pub(crate) signature: Option<Signature>,
    constraint: Function,
    rewrite: Function,
    user: *mut c_void,
}

/// cbindgen:ignore
type Results = Result<Option<Vec<Bound>>, RewriteError>;

impl Registered {
    pub(crate) unsafe fn new(native: &Native) -> Result<Self, Vec<Diagnostic>> {
        let &Native { constraint, rewrite, user, .. } = native;
        let name = unsafe { string(native.name) }.ok_or_else(|| refusal("a native has no name"))?.into_owned();
        constraint.or(rewrite).ok_or_else(|| refusal(format!("the native `{name}` has no function")))?;
        let parse = |text: &str| {
            let example = "such as `(attr, values) -> type`";
            let signature = parse_signature(text, constraint.is_none());
            signature.ok_or_else(|| refusal(format!("the native `{name}` has `{text}` for a signature, {example}")))
        };
        let signature = unsafe { string(native.signature) }.map(|text| parse(&text)).transpose()?;
        Ok(Self { name, signature, constraint, rewrite, user })
    }

    pub(crate) fn only_rewrites(&self) -> bool {
        self.constraint.is_none()
    }

    /// The native, for calls that expect this many results.
    pub(crate) fn body(&self, results: usize) -> impl FnMut(Caller<'_, '_, TableHost>, &[Bound]) -> Results + use<> {
        let (constraint, rewrite, user) = (self.constraint, self.rewrite, self.user);
        move |caller, arguments| match caller {
            Caller::Rewrite(rewriter) if rewrite.is_some() => {
                invoke((rewrite, user), Some(rewriter), arguments, results)
            }
            _ => invoke((constraint, user), None, arguments, results),
        }
    }
}

fn parse_signature(text: &str, rewrites: bool) -> Option<Signature> {
    use pdl_vm::Kind::*;
    let kinds = |list: &str| {
        let words = list.split([' ', ',', '(', ')']).filter(|word| !word.is_empty());
        let kind = |word| [Op, Value, Type, Attr, Ops, Values, Types].into_iter().find(|it| it.to_string() == word);
        words.map(kind).collect::<Option<_>>()
    };
    let (arguments, results) = text.split_once("->").unwrap_or((text, ""));
    Some(Signature::new(kinds(arguments)?, kinds(results)?, rewrites))
}

/// One call of a native or of a pattern in C, which lasts until that returns.
pub struct Call {
    /// A `Rewriter<TableHost>`, if it may change the IR.
    rewriter: Option<NonNull<c_void>>,
    result_count: usize,
    results: Vec<Bound>,
    /// The first error, which stops the driver whatever the function returns.
    error: Option<RewriteError>,
}

pub(crate) fn invoke(
    (function, user): (Function, *mut c_void),
    rewriter: Option<&mut Rewriter<'_, TableHost>>,
    arguments: &[Bound],
    result_count: usize,
) -> Results {
    let Some(function) = function else { return Ok(None) };
    let rewriter = rewriter.map(NonNull::from);
    let mut call = Call { rewriter: rewriter.map(NonNull::cast), result_count, results: Vec::new(), error: None };
    let has_succeeded = match arguments {
        [only] => unsafe { function(user, &mut call, &Entity::of(only), 1) },
        _ => unsafe {
            function(user, &mut call, Vec::from_iter(arguments.iter().map(Entity::of)).as_ptr(), arguments.len())
        },
    };
    if let Some(rewriter) = rewriter {
        unsafe { rewriter.as_ref() }.forget();
    }
    call.error.map_or(Ok(has_succeeded.then_some(call.results)), Err)
}

impl Call {
    fn fail(&mut self, message: &str) {
        self.error.get_or_insert_with(|| RewriteError::new(message));
    }

    /// Gives `None` if `act` fails or may not be done, which becomes the call's error.
    fn edit<T>(&mut self, act: impl FnOnce(&mut Rewriter<'_, TableHost>) -> Result<T, RewriteError>) -> Option<T> {
        let Some(rewriter) = self.rewriter else {
            self.fail("a constraint cannot change the IR");
            return None;
        };
        let rewriter = unsafe { rewriter.cast::<Rewriter<'_, TableHost>>().as_mut() };
        rewriter.forget();
        let outcome = catch_unwind(AssertUnwindSafe(|| act(rewriter)));
        let outcome = outcome.unwrap_or_else(|_| Err(RewriteError::new("pdlvm panicked at one of its edits")));
        outcome.map_err(|error| _ = self.error.get_or_insert(error)).ok()
    }
}

/// The number of results that the pattern expects.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_call_result_count(call: &Call) -> usize {
    call.result_count
}

/// Gives the native's next result. A range is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_call_give(call: &mut Call, result: Entity) {
    match unsafe { result.read() } {
        Some(result) => call.results.push(result),
        None => call.fail("one of its results is null"),
    }
}

/// Has the driver stop with this error, once the function returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_call_fail(call: &mut Call, message: *const c_char) {
    call.fail(&unsafe { string(message) }.unwrap_or_default());
}

/// Where a rewrite's new ops go.
#[repr(C)]
#[derive(Default)]
pub struct Position {
    /// Right before this op, unless it is `NULL`.
    pub before: Option<NonNull<Op>>,
    /// Otherwise at the end of this block. It is `NULL` too if the block is erased.
    pub block: Option<NonNull<Block>>,
}

/// In a rewrite, where new ops go.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_call_position(call: &mut Call) -> Position {
    match call.edit(|rewriter| Ok(rewriter.insert_point())).flatten() {
        Some(InsertPoint::Before(op)) => Position { before: Some(op), block: None },
        Some(InsertPoint::End(block)) => Position { before: None, block: Some(block) },
        None => Position::default(),
    }
}

/// In a rewrite, sets where the pattern's further new ops go.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_call_set_position(call: &mut Call, position: Position) {
    if let Some(at) = position.before.map(InsertPoint::Before).or(position.block.map(InsertPoint::End)) {
        call.edit(|rewriter| {
            rewriter.set_insert_point(at);
            Ok(())
        });
    }
}

/// In a rewrite, the location that new ops get.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_call_location(call: &mut Call) -> Option<NonNull<Location>> {
    call.edit(|rewriter| Ok(*rewriter.new_location()))?
}

/// In a rewrite, replaces each result of the op with one of the values, and erases it. `false` if that is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_call_replace(
    call: &mut Call,
    op: NonNull<Op>,
    values: *const NonNull<Value>,
    count: usize,
) -> bool {
    call.edit(|rewriter| rewriter.replace(op, unsafe { slice(values, count) })).is_some()
}

/// In a rewrite, erases an op whose results are unused. `false` if that is an error.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_call_erase(call: &mut Call, op: NonNull<Op>) -> bool {
    call.edit(|rewriter| rewriter.erase(op)).is_some()
}

/// An edit that a rewrite makes through your IR's own functions. The driver must hear of each.
#[repr(C)]
#[expect(dead_code, reason = "only C makes these")]
pub enum Edit {
    /// The op was created and is in its place.
    Created,
    /// The op was changed or moved.
    Modified,
    /// The op is about to be erased. Each op that is nested in it must come first.
    Erased,
}

/// In a rewrite, tells the driver of an edit.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_call_notify(call: &mut Call, edit: Edit, op: NonNull<Op>) {
    call.edit(|rewriter| {
        match edit {
            Edit::Created => rewriter.note_created(op),
            Edit::Modified => rewriter.note_modified(op),
            Edit::Erased => rewriter.note_erased(op),
        }
        Ok(())
    });
}

/// In a rewrite, tells the driver that a block is about to be erased.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_call_notify_block_erased(call: &mut Call, block: NonNull<Block>) {
    call.edit(|rewriter| {
        rewriter.note_block_erased(block);
        Ok(())
    });
}

/// The body of a pattern in C, whose one argument is the op.
pub(crate) fn pattern_body(
    function: (Function, *mut c_void),
) -> impl FnMut(&mut Rewriter<'_, TableHost>, <TableHost as ReadIr>::Op) -> Result<bool, RewriteError> {
    move |rewriter, op| {
        let applied = invoke(function, Some(rewriter), &[Bound::Op(op)], 0)?.is_some();
        if !applied {
            rewriter.keep_edits();
        }
        Ok(applied)
    }
}
