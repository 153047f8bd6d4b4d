//! Checks that the host knows the names, constants and ops of a program, including those that linking leaves for later.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::{HostFault, HostRule, Trial};
use crate::bytecode::{Program, TemplateId};
use crate::error::HostError;
use crate::host::{Handle, Host};

/// The attribute names that the program mentions and the host knows.
pub(super) type AttrNames<'p, H> = [(&'p str, <H as crate::host::ReadIr>::AttrName)];

pub(super) fn check<'p, H: Host>(
    trial: &Trial,
    host: &mut H,
    program: &'p Program<'_>,
) -> Result<Box<AttrNames<'p, H>>, HostFault> {
    let tables = program.tables();
    let mut op_names: BTreeSet<&str> = tables.strings(tables.op_names).collect();
    let mut attr_names: BTreeSet<&str> = tables.strings(tables.attr_names).collect();
    trial.of(HostRule::Templates);
    for row in (0..tables.templates.len() as u32).map(|id| tables.template(TemplateId(id))) {
        let (name, names) = (tables.string(row.name), tables.strings(tables.list(row.attr_names)).collect::<Vec<_>>());
        host.template(name, &names).map_err(|error| trial.fault(format!("`template` refuses `{name}`: {error}")))?;
        op_names.insert(name);
        attr_names.extend(names);
    }

    trial.of(HostRule::Constants);
    for table in [tables.types, tables.late_types] {
        resolve_all(trial, "resolve_type", tables.strings(table), |text| host.resolve_type(text).map(Some))?;
    }
    for table in [tables.attrs, tables.late_attrs] {
        resolve_all(trial, "resolve_attr", tables.strings(table), |text| host.resolve_attr(text).map(Some))?;
    }

    trial.of(HostRule::Names);
    resolve_all(trial, "resolve_op_name", op_names, |text| Ok(host.resolve_op_name(text)))?;
    resolve_all(trial, "resolve_attr_name", attr_names, |text| Ok(host.resolve_attr_name(text))).map(Into::into)
}

/// Each text that `resolve` knows, with its handle.
fn resolve_all<'p, T: Handle>(
    trial: &Trial,
    method: &str,
    texts: impl IntoIterator<Item = &'p str>,
    mut resolve: impl FnMut(&str) -> Result<Option<T>, HostError>,
) -> Result<Vec<(&'p str, T)>, HostFault> {
    let (mut known, mut spellings) = (Vec::new(), HashMap::new());
    for text in texts {
        let mut ask = || resolve(text).map_err(|error| trial.fault(format!("`{method}` refuses `{text}`: {error}")));
        let (first, second) = (ask()?, ask()?);
        trial.ensure(first == second, || format!("`{method}` reads `{text}` as {first:?}, and then as {second:?}"))?;
        let Some(handle) = first else { continue };
        if let Some(other) = spellings.insert(handle, text) {
            return Err(trial.fault(format!("`{method}` reads both `{other}` and `{text}` as {handle:?}")));
        }
        known.push((text, handle));
    }
    Ok(known)
}
