//! What pdlvm is measured on: seeded [`workloads`], and one of their pattern sets written [`by_hand`].
//!
//! ```
//! let workload = pdlvm_benches::workloads::peephole(1, 300);
//! assert_eq!(workload.program().patterns().len(), 24);
//! assert!(workload.module().verify().is_ok());
//! ```
#![forbid(unsafe_code)]

pub mod by_hand;
pub mod workloads;
