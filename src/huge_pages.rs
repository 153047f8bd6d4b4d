//! The command's allocator, which keeps memory on huge pages.
//!
//! A run would otherwise spend a quarter of its time in page faults. Most runs are short, so the first few megabytes are
//! handed out in order from one arena, and never taken back. After that, small blocks come from the system's allocator,
//! and each large one is a mapping of its own.
//!
//! This belongs to the command and not to the libraries, because the allocator is a host's own choice.
#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

use rustix::mm::{Advice, MapFlags, MremapFlags, ProtFlags, madvise, mmap_anonymous, mremap, munmap};

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// The most memory that can be lost by never being freed.
const ARENA: usize = 4 * HUGE_PAGE;

pub(crate) struct HugePages {
    /// The start of the arena, which is null if it could not be mapped.
    arena: OnceLock<AtomicPtr<u8>>,
    /// How many of its bytes are handed out.
    used: AtomicUsize,
}

impl HugePages {
    pub(crate) const fn new() -> Self {
        Self { arena: OnceLock::new(), used: AtomicUsize::new(0) }
    }

    #[inline]
    fn arena(&self) -> Option<*mut u8> {
        Some(self.arena.get_or_init(|| map(ARENA).into()).load(Relaxed)).filter(|start| !start.is_null())
    }

    /// A zeroed block from the arena, if that has room.
    #[inline]
    fn take(&self, layout: Layout) -> Option<*mut u8> {
        let start = self.arena().filter(|_| layout.size() <= HUGE_PAGE && layout.align() <= PAGE)?;
        let aligned = |used: usize| (used + layout.align() - 1) & !(layout.align() - 1);
        let grow = |used| Some(aligned(used) + layout.size()).filter(|&end| end <= ARENA);
        Some(start.wrapping_add(aligned(self.used.try_update(Relaxed, Relaxed, grow).ok()?)))
    }

    #[inline]
    fn is_in_arena(&self, block: *mut u8) -> bool {
        self.arena().is_some_and(|start| block.addr().wrapping_sub(start.addr()) < ARENA)
    }
}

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

// SAFETY: no byte of the arena is handed out twice. The layout of any other block decides whether it is a mapping of its
// own or comes from `System`, so each block goes back to where it came from. A mapping starts at a page, and is at least
// as long as its block.
unsafe impl GlobalAlloc for HugePages {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let mapped = || mapped_length(layout.size(), layout.align()).map(map);
        self.take(layout).or_else(mapped).unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let mapped = || mapped_length(layout.size(), layout.align()).map(map);
        self.take(layout).or_else(mapped).unwrap_or_else(|| unsafe { System.alloc_zeroed(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let is_in_arena = self.is_in_arena(block);
        match [layout.size(), size].map(|size| mapped_length(size, layout.align())) {
            _ if is_in_arena && size <= layout.size() => block,
            [None, None] if !is_in_arena => unsafe { System.realloc(block, layout, size) },
            [Some(old), Some(new)] if !is_in_arena => {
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

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match mapped_length(layout.size(), layout.align()) {
            _ if self.is_in_arena(block) => {}
            Some(length) => _ = unsafe { munmap(block.cast(), length) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }
}

#[cfg(test)]
mod tests {
    use std::alloc::{GlobalAlloc, Layout};

    use super::{ARENA, HUGE_PAGE, HugePages, PAGE};

    #[test]
    fn a_block_keeps_its_content_as_it_grows_and_shrinks_across_the_sizes() {
        // The first rounds use up the arena.
        for _ in 0..=ARENA / HUGE_PAGE {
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

    #[test]
    fn threads_get_aligned_zeroed_blocks_of_their_own_in_the_arena_and_past_it() {
        let allocator = &HugePages::new();
        let work = |mark: u8| {
            let layouts = (0..ARENA / 2000).map(|n| Layout::from_size_align(1 + n, 1 << (n % 14)).unwrap());
            // SAFETY: no layout is empty, and each block is used within its size and then freed once.
            unsafe {
                let blocks = Vec::from_iter(layouts.map(|layout| {
                    let block = std::slice::from_raw_parts_mut(allocator.alloc_zeroed(layout), layout.size());
                    assert!(block.as_ptr().addr() % layout.align() == 0 && block.iter().all(|&byte| byte == 0));
                    block.fill(mark);
                    (block, layout)
                }));
                for (block, layout) in blocks {
                    assert!(block.iter().all(|&byte| byte == mark));
                    allocator.dealloc(block.as_mut_ptr(), layout);
                }
            }
        };
        std::thread::scope(|scope| (1..=3).for_each(|mark| _ = scope.spawn(move || work(mark))));
        assert!(allocator.take(Layout::new::<[u8; 2 * PAGE]>()).is_none());
    }
}
