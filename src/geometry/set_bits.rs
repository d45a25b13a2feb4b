//! Iteration over the set bits of a mask.

/// An iterator over the indices of a mask's set bits, lowest first.
#[derive(Clone, Copy)]
pub(crate) struct SetBits(pub u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        (self.0 != 0).then(|| {
            let bit_index = self.0.trailing_zeros() as usize;
            self.0 &= self.0 - 1;
            bit_index
        })
    }
}
