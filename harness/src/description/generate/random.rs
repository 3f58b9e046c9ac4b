//! Random numbers that are the same on every system and in every release: Steele, Lea and Flood's
//! SplitMix64.

use crate::description::state::Range;

pub struct Random(pub u64);

impl Random {
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    #[inline]
    pub fn within(&mut self, Range { low, high }: Range) -> i128 {
        let count = (high - low + 1).max(1) as u128;
        let wide = u128::from(self.bits());
        low + if count >> 64 == 0 {
            (wide * count) >> 64
        } else {
            (wide << 64 | u128::from(self.bits())) % count
        } as i128
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
