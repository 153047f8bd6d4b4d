//! Transposes elements that lie in row-major order.
//!
//! It halves the longest axis until a block fits the processor's cache, so each line of memory is fetched about once
//! whatever the shape and the permutation.

use std::cmp::Reverse;

/// The most items that are copied without a further split.
const BLOCK: usize = 1024;

/// One dimension of a block, with its strides in the source and in the result.
#[derive(Clone, Copy)]
struct Axis {
    size: usize,
    from: usize,
    to: usize,
}

/// Dimension `i` of the result is dimension `order[i]` of `shape`. There is at least one element, and `bytes` has them all.
pub(super) fn transpose(bytes: &[u8], shape: &[u64], order: &[usize]) -> Vec<u8> {
    let element = shape.iter().fold(bytes.len(), |length, &size| length / size as usize);
    match element.trailing_zeros() {
        0 => in_items::<1>(bytes, element, shape, order),
        1 => in_items::<2>(bytes, element, shape, order),
        2 => in_items::<4>(bytes, element, shape, order),
        _ => in_items::<8>(bytes, element, shape, order),
    }
}

/// Moves items of `N` bytes. The items of one element are a last axis, which stays where it is.
fn in_items<const N: usize>(bytes: &[u8], element: usize, shape: &[u64], order: &[usize]) -> Vec<u8> {
    let sizes = shape.iter().map(|&size| size as usize).chain([element / N]);
    let mut axes: Vec<Axis> = sizes.map(|size| Axis { size, from: 1, to: 1 }).collect();
    let (mut from, mut to) = (element / N, element / N);
    for (old, &new) in order.iter().enumerate().rev() {
        (axes[old].from, axes[new].to) = (from, to);
        (from, to) = (from * axes[old].size, to * axes[new].size);
    }
    axes.retain(|axis| axis.size > 1);
    let mut result = vec![0; bytes.len()];
    split(&mut axes, bytes.as_chunks::<N>().0, result.as_chunks_mut().0);
    result
}

fn split<T: Copy>(axes: &mut [Axis], source: &[T], result: &mut [T]) {
    // Of equal axes it takes the one that writes in order, since scattered writes cost more than scattered reads.
    let longest = (0..axes.len()).max_by_key(|&axis| (axes[axis].size, Reverse(axes[axis].to)));
    let Some(longest) = longest else { return result[0] = source[0] };
    let whole = axes[longest];
    if axes.iter().map(|axis| axis.size).product::<usize>() <= BLOCK {
        // The innermost loop is the cheapest, so it takes the longest axis.
        axes.swap(0, longest);
        copy(axes, source, result);
        return axes.swap(0, longest);
    }
    let half = whole.size / 2;
    axes[longest].size = half;
    split(axes, source, result);
    axes[longest].size = whole.size - half;
    split(axes, &source[half * whole.from..], &mut result[half * whole.to..]);
    axes[longest] = whole;
}

fn copy<T: Copy>(axes: &[Axis], source: &[T], result: &mut [T]) {
    match *axes {
        [] => {}
        [Axis { size, from, to }] => (0..size).for_each(|step| result[step * to] = source[step * from]),
        [ref inner @ .., Axis { size, from, to }] => {
            (0..size).for_each(|step| copy(inner, &source[step * from..], &mut result[step * to..]));
        }
    }
}
