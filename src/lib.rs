//! A compiler and virtual machine for PDL.
