//! The table of the built-in `.td` files, which this test writes from the installed MLIR.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use pdlvm_ods::{Ods, Subject};

use super::{INCLUDE, OP_BASE, declared_constraints, dumped_ops, from_tablegen, main_files, mlir_pdll};
use crate::sandbox::{Sandbox, entries, project};
use crate::snapshots;

/// A name, its kind, and a tab and its test if it has one.
type Fact = (String, &'static str, String);

fn name_of(path: &Path) -> String {
    path.strip_prefix(&*INCLUDE).unwrap().to_str().unwrap().to_owned()
}

/// All that `ods` knows, after comparing it with what `mlir-pdll` makes of the same file.
fn facts(name: &str, ods: &Ods, op_base: &Ods) -> BTreeSet<Fact> {
    let (declarations, dump) = mlir_pdll(name);
    let theirs: BTreeSet<_> = declared_constraints(&declarations).map(|constraint| constraint.0).collect();
    assert_eq!(ods.constraint_names().chain(op_base.constraint_names()).collect::<BTreeSet<_>>(), theirs, "{name}");
    let ops = dumped_ops(&dump).map(|(op, _)| {
        assert!(ods.defines_op(op), "{op}");
        (op.to_owned(), "op", String::new())
    });
    let constraints = declared_constraints(&declarations).filter_map(|(name, subject, _)| {
        let constraint = ods.constraint(name)?;
        assert_eq!(constraint.subject, subject, "{name}");
        let kind = match subject {
            Subject::Type => "type",
            Subject::Attr => "attr",
            Subject::Op => "op-interface",
        };
        Some((name.to_owned(), kind, constraint.test.map_or(String::new(), |test| format!("\t{test}"))))
    });
    ops.chain(constraints).collect()
}

/// The built-in files: those beside a main file, those of MLIR's core, and all that they include. A file is left out if
/// TableGen refuses it alone, or if it has an op that is not built in.
fn built_in_files() -> BTreeMap<String, BTreeSet<Fact>> {
    let cache = Sandbox::new();
    let op_base = from_tablegen(&INCLUDE.join(OP_BASE), &cache).unwrap();
    let folders = main_files().into_iter().map(|main| INCLUDE.join(main).parent().unwrap().to_owned());
    let beside = folders.chain([INCLUDE.join("mlir/Interfaces")]).flat_map(|folder| entries(&folder));
    let mut pending: Vec<_> = beside.filter(|file| file.extension().is_some_and(|end| end == "td")).collect();
    // These describe bytecode, in a language that cannot be mixed with ODS.
    pending.retain(|file| !name_of(file).contains("Bytecode"));
    let (mut seen, mut files) = (BTreeSet::new(), BTreeMap::new());
    while let Some(path) = pending.pop() {
        if seen.insert(path.clone())
            && let Ok(ods) = from_tablegen(&path, &cache)
            && ods.definitions().is_none()
        {
            pending.extend_from_slice(ods.files());
            files.insert(name_of(&path), facts(&name_of(&path), &ods, &op_base));
        }
    }
    main_files().iter().for_each(|main| assert!(files.contains_key(main), "some ops of {main} are not built in"));
    files
}

#[test]
fn the_built_in_files_make_known_what_they_do_in_mlir_pdll() {
    let files = built_in_files();
    let stem = |file: &str| Path::new(file).file_stem().unwrap().to_str().unwrap().to_owned();
    // A fact comes from the smallest file that has it. Ops stand apart, since another file may share only the constraints.
    let mut by_size: Vec<_> = files.iter().collect();
    by_size.sort_by_key(|file| file.1.len());
    let mut origins = BTreeMap::new();
    for (file, facts) in by_size {
        for fact in facts {
            origins.entry(fact).or_insert_with(|| stem(file) + if fact.1 == "op" { ".ops" } else { "" });
        }
    }
    let mut lines: Vec<_> =
        origins.iter().map(|((name, kind, test), origin)| format!("{name}\t{kind}\t{origin}{test}\n")).collect();
    for (file, facts) in &files {
        let seen: BTreeSet<&str> = facts.iter().map(|fact| &*origins[fact]).collect();
        let extra =
            origins.iter().find(|(fact, origin)| fact.1 == "op" && seen.contains(&***origin) && !facts.contains(fact));
        assert_eq!(extra, None, "{file} would define an op too many");
        // A file that makes nothing known still needs an origin, for an editor may strip a line's last tab.
        let seen = if seen.is_empty() { "-".to_owned() } else { Vec::from_iter(seen).join(" ") };
        lines.push(format!("{file}\tfile\t{seen}\n"));
    }
    lines.sort();
    snapshots::equal_to_file(&lines.concat(), &project("crates/ods/src/built_in.tsv")).unwrap();

    // A table that was just written is not yet compiled in.
    for (file, facts) in files.iter().filter(|_| std::env::var_os("PDLVM_BLESS").is_none()) {
        let ods = Ods::built_in(file).unwrap();
        for (name, kind, test) in facts {
            let found = ods.constraint(name).map(|constraint| constraint.test);
            assert!(
                if *kind == "op" { ods.defines_op(name) } else { found == Some(test.strip_prefix('\t')) },
                "{name}"
            );
        }
    }
}
