//! A bit mask of an image's solid pixels, so that a row can be scanned 64 pixels at a time.

use bevy::math::{IVec2, UVec2};

use super::set_bits::SetBits;

const BITS_PER_WORD: usize = u64::BITS as usize;

/// One bit per pixel, with the origin at the top left.
#[derive(Debug, Clone)]
pub struct PixelMask {
    size: UVec2,
    /// The row stride. Each row has at least one clear bit after its last pixel.
    words_per_row: usize,
    /// The bits, padded with a clear row above and below to avoid bounds checks at the image's edge.
    words: Vec<u64>,
}

impl PixelMask {
    /// Creates a mask from `pixels` in row-major order.
    pub fn new<T>(size: UVec2, pixels: &[T], is_solid: impl Fn(&T) -> bool) -> Self {
        let mut mask = Self::empty(size);
        let rows = mask.words.chunks_exact_mut(mask.words_per_row).skip(1);
        for (words, row) in rows.zip(pixels.chunks_exact(size.x.max(1) as usize)) {
            for (word, pixels) in words.iter_mut().zip(row.chunks(BITS_PER_WORD)) {
                *word = pixels
                    .iter()
                    .enumerate()
                    .fold(0, |word, (bit_index, pixel)| word | u64::from(is_solid(pixel)) << bit_index);
            }
        }
        mask
    }

    /// Creates a mask with all bits clear.
    pub(super) fn empty(size: UVec2) -> Self {
        let words_per_row = size.x as usize / BITS_PER_WORD + 1;
        Self { size, words_per_row, words: vec![0; words_per_row * (size.y as usize + 2)] }
    }

    pub(super) fn size(&self) -> UVec2 {
        self.size
    }

    /// Returns the bit index of `pixel`, which may lie one pixel outside the image on any side.
    fn compute_bit_index(&self, pixel: IVec2) -> usize {
        // (-1, -1) has no bit. Clamp it into the top padding row, which is all clear.
        ((pixel.y + 1) as isize * (self.words_per_row * BITS_PER_WORD) as isize + pixel.x as isize).max(0) as usize
    }

    pub(super) fn is_set(&self, pixel: IVec2) -> bool {
        let bit_index = self.compute_bit_index(pixel);
        self.words[bit_index / BITS_PER_WORD] >> (bit_index % BITS_PER_WORD) & 1 == 1
    }

    pub(super) fn set_pixel(&mut self, pixel: IVec2) {
        let bit_index = self.compute_bit_index(pixel);
        self.words[bit_index / BITS_PER_WORD] |= 1 << (bit_index % BITS_PER_WORD);
    }

    fn row_words(&self, y: i32) -> &[u64] {
        &self.words[(y + 1) as usize * self.words_per_row..][..self.words_per_row]
    }

    /// Returns the x of each solid pixel in row `y` that has no solid pixel directly above it.
    pub(super) fn iter_top_edges(&self, y: i32) -> impl Iterator<Item = i32> {
        iter_set_bit_positions(
            self.row_words(y).iter().zip(self.row_words(y - 1)).map(|(word, word_above)| word & !word_above),
        )
    }

    /// Returns the x of each pixel in row `y` that differs from its left neighbour: alternating run starts and ends.
    pub(super) fn iter_run_boundaries(&self, y: i32) -> impl Iterator<Item = i32> {
        let previous_word = [&0].into_iter().chain(self.row_words(y));
        iter_set_bit_positions(
            self.row_words(y)
                .iter()
                .zip(previous_word)
                .map(|(word, previous_word)| word ^ (word << 1 | previous_word >> (BITS_PER_WORD - 1))),
        )
    }
}

fn iter_set_bit_positions(words: impl Iterator<Item = u64>) -> impl Iterator<Item = i32> {
    words.enumerate().flat_map(|(word_index, word)| {
        SetBits(word).map(move |bit_index| (word_index * BITS_PER_WORD + bit_index) as i32)
    })
}
