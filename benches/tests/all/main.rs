//! Checks that the benchmarks measure what they claim to.

mod allocation;
mod by_hand;
mod workloads;
