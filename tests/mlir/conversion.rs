//! Real programs stay valid for MLIR when their types are converted and their ops merged.

use crate::sandbox::{Sandbox, entries, project};

const VERIFY: &str = "ulimit -v 8000000; timeout 300 mlir-opt-22 --allow-unregistered-dialect";
const RETYPE: &str = "pdlvm apply std:retype --driver convert --convert-signatures";

#[test]
fn climate_kernels_become_single_precision() {
    for name in ["atmosphere-arith", "ocean-gu-arith"] {
        let (sandbox, input) = (Sandbox::new(), project(&format!("../shared/corpus/real-ir/{name}.mlir")));
        sandbox
            .output(&format!("{RETYPE} '{}' --convert-type f64=f32 --illegal-type f64 -o out.mlir", input.display()));
        let (before, after) = (std::fs::read_to_string(input).unwrap(), sandbox.output(&format!("{VERIFY} out.mlir")));
        assert!(before.contains("f64") && !after.contains("f64") && !after.contains("unrealized"), "{name}");
        assert_eq!(after.matches("arith.mulf").count(), before.matches("arith.mulf").count(), "{name}");
    }
}

#[test]
fn every_real_program_stays_valid() {
    let mut programs = entries(&project("../shared/corpus/real-ir"));
    programs.retain(|path| path.to_string_lossy().ends_with(".generic.mlir"));
    assert!(!programs.is_empty());
    let converted = format!("{RETYPE} --convert-type f32=f16 --convert-type index=i32 --cast-op arith.index_cast");
    for program in programs {
        for command in [&converted, "pdlvm apply std:arith --with std:scf --with std:cf --cse"] {
            Sandbox::new().output(&format!("{command} '{}' -o out.mlir && ({VERIFY} out.mlir)", program.display()));
        }
    }
}
