//! The VM as a host sees it, a module for each topic.

mod build_script;
mod control;
mod fixture;
mod format;
mod host_check;
mod natives;
mod scale;
mod settling;
mod short_cuts;
mod validation;
