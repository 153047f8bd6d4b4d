//! Finds the native for each call when linking, and refuses a call that could never work as its author meant.

use crate::bytecode::{CallRow, Item, Kind, ListId, Tables};
use crate::error::{RewriteError, counted};
use crate::host::Host;
use crate::natives::{NativeId, Natives, Signature};

/// The native that `call` runs. An error's message continues "the pattern calls `name`, ".
pub(super) fn find<H: Host>(
    tables: &Tables<'_>,
    call: &CallRow,
    host: &mut H,
    natives: &Natives<'_, H>,
    as_constraint: bool,
) -> Result<NativeId, RewriteError> {
    let name = tables.string(call.name);
    let native = match natives.find(name) {
        Some(native) if !(call.has_cpp_body && natives.is_standard(native)) => native,
        standard if call.has_cpp_body => {
            let cure = if standard.is_some() { ", or delete the body to call the standard native" } else { "" };
            return Err(RewriteError::new("whose body is C++, and which is not registered")
                .with_help(format!("pdlvm runs no C++: the host must register its own `{name}`{cure}")));
        }
        _ => return Err(RewriteError::new("which is not registered").with_help(nearest(natives, name))),
    };
    let kinds = || tables.items(call.arguments).map(Item::kind);
    let native = match natives.find_for(name, kinds) {
        Some(overload) => overload,
        None if natives.signatures(name).count() == 1 => native,
        None => {
            let given = Signature { arguments: kinds().collect(), results: Vec::new(), rewrites: false };
            let all: Vec<_> = natives.signatures(name).map(|signature| format!("`{name}{signature}`")).collect();
            return Err(RewriteError::new(format!("which does not take `{given}`"))
                .with_help(format!("its signatures are {}", all.join(", "))));
        }
    };
    let signature = natives.signature_of(native);
    if let Some(complaint) = mismatch(tables, call, signature, as_constraint) {
        return Err(
            RewriteError::new(format!("which {complaint}")).with_help(format!("its signature is `{name}{signature}`"))
        );
    }
    for (position, check) in natives.literal_checks(native) {
        let text = match tables.items(call.arguments).nth(position) {
            Some(Item::Attr(attr)) => tables.constant_in(tables.attrs, attr.index()),
            Some(Item::LateAttr(attr)) => tables.constant_in(tables.late_attrs, attr.index()),
            _ => continue,
        };
        // A constant that the host cannot read is reported where it is resolved.
        if let Ok(literal) = host.resolve_attr(&text) {
            let passes = format!("which does not take `{text}` as argument {}", position + 1);
            check(host, literal).map_err(|error| error.within(&passes))?;
        }
    }
    Ok(native)
}

fn mismatch(tables: &Tables<'_>, call: &CallRow, signature: &Signature, as_constraint: bool) -> Option<String> {
    let compare = |verb: &str, noun: &str, wanted: &[Kind], list: ListId| {
        let found = tables.items(list).map(Item::kind);
        if found.len() != wanted.len() {
            return Some(format!("{verb} {}, not {}", counted(wanted.len(), noun), found.len()));
        }
        let (position, (found, wanted)) = found.zip(wanted).enumerate().find(|(_, kinds)| kinds.0 != *kinds.1)?;
        Some(format!("{verb} `{wanted}` as {noun} {}, not `{found}`", position + 1))
    };
    if as_constraint && signature.rewrites {
        return Some("changes the IR, and so cannot be a constraint".to_owned());
    }
    compare("takes", "argument", &signature.arguments, call.arguments)
        .or_else(|| compare("gives", "result", &signature.results, call.results))
}

fn nearest<H: Host>(natives: &Natives<'_, H>, name: &str) -> String {
    // Edit distance takes quadratic time, and no one mistypes a name this long.
    let known = natives.iter().filter(|_| name.len() < 200).map(|(known, _)| known);
    match known.map(|known| (strsim::damerau_levenshtein(known, name), known)).min() {
        Some((distance, known)) if distance <= name.len().max(known.len()) / 2 => format!("did you mean `{known}`?"),
        Some((_, known)) => format!("the host must register it; the nearest name that it has is `{known}`"),
        None => "the host must register it".to_owned(),
    }
}
