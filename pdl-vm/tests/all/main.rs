//! The VM as a host sees it, a module for each topic.

mod build_script;
mod control;
mod drivers;
mod fixture;
mod format;
mod host_check;
mod layers;
mod natives;
mod pointers;
mod prefilter;
mod scale;
mod validation;
