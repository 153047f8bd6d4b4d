//! The command's allocator: the system's, but large blocks are mapped by themselves, on huge pages.
//!
//! Reading a large file spends about a third of its time in page faults, most of which this spares. It belongs to the
//! command and not to the libraries, because the allocator is a host's own choice.
#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

use rustix::mm::{Advice, MapFlags, MremapFlags, ProtFlags, madvise, mmap_anonymous, mremap, munmap};

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

pub(crate) struct HugePages;

/// The length of a large block's mapping. Linux starts a mapping of whole huge pages at the start of one.
#[inline]
fn mapped_length(size: usize, align: usize) -> Option<usize> {
    // Below half a huge page, clearing one takes longer than the faults that it spares.
    (size >= HUGE_PAGE / 2 && align <= PAGE).then(|| size.next_multiple_of(HUGE_PAGE))
}

/// Fresh zeroed memory, or null.
#[cold]
fn map(length: usize) -> *mut u8 {
    // SAFETY: the kernel chooses the address, so nothing is overwritten.
    let mapped = unsafe { mmap_anonymous(null_mut(), length, ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE) };
    let Ok(block) = mapped else { return null_mut() };
    // SAFETY: the range is that mapping, and this advice changes no content. If it is refused, the pages stay small.
    let _ = unsafe { madvise(block, length, Advice::LinuxHugepage) };
    block.cast()
}

// SAFETY: a block's layout alone decides whether it is a mapping of its own or comes from `System`, so each block goes
// back to where it came from. A mapping starts at a page, and is at least as long as its block.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        mapped_length(layout.size(), layout.align()).map_or_else(|| unsafe { System.alloc(layout) }, map)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        mapped_length(layout.size(), layout.align()).map_or_else(|| unsafe { System.alloc_zeroed(layout) }, map)
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| mapped_length(size, layout.align())) {
            [None, None] => unsafe { System.realloc(block, layout, size) },
            [Some(old), Some(new)] => {
                unsafe { mremap(block.cast(), old, new, MremapFlags::MAYMOVE) }.map_or(null_mut(), <*mut _>::cast)
            }
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match mapped_length(layout.size(), layout.align()) {
            Some(length) => _ = unsafe { munmap(block.cast(), length) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::HUGE_PAGE;

    #[test]
    fn a_block_keeps_its_content_as_it_grows_and_shrinks_across_the_sizes() {
        let mut words: Vec<usize> = Vec::new();
        for bytes in [HUGE_PAGE / 4, HUGE_PAGE / 2, HUGE_PAGE, 5 * HUGE_PAGE + 8, HUGE_PAGE, 64] {
            words.truncate(bytes / 8);
            words.extend(words.len()..bytes / 8);
            words.shrink_to_fit();
            assert!(words.iter().copied().eq(0..bytes / 8));
        }
        assert!(vec![0u8; 3 * HUGE_PAGE].iter().all(|&byte| byte == 0));
    }
}
