//! The command's allocator: the system's, with large blocks on huge pages.
//!
//! Reading a large file spends about a third of its time in page faults, most of which this spares. It belongs to the
//! command and not to the libraries, because the allocator is a host's own choice.
#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};

use rustix::mm::{Advice, madvise};

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

pub(crate) struct HugePages;

/// Asks for huge pages under a block that was just allocated, and returns it.
#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_PAGE && !block.is_null() {
        let lead = block.addr() % PAGE;
        // SAFETY: the range is the block and the rest of its first page, all of which is mapped, and this advice changes
        // no content. Where the kernel refuses it, the pages stay small.
        let _ = unsafe { madvise(block.wrapping_sub(lead).cast(), size + lead, Advice::LinuxHugepage) };
    }
    block
}

// SAFETY: every call is passed to `System` unchanged, and its result is returned unchanged.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
