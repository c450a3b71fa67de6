//! The integers that hold counts of functions and sums of costs.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, Mul, Sub};

/// `u64` where it is enough, and `u128` elsewhere.
pub(crate) trait Total:
    Copy
    + Debug
    + Ord
    + Send
    + Sync
    + From<u64>
    + Into<u128>
    + Add<Output = Self>
    + AddAssign
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + 'static
{
    const ZERO: Self;
    const ONE: Self;
    const MAX: Self;

    fn truncate(value: u128) -> Self;
    fn checked_mul(self, other: Self) -> Option<Self>;
    fn saturating_sub(self, other: Self) -> Self;
    fn div_ceil(self, other: Self) -> Self;

    /// The least sum of the depths of `self` leaves in a binary tree.
    fn huffman(self) -> Self;
}

macro_rules! total {
    ($type:ty) => {
        impl Total for $type {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const MAX: Self = <$type>::MAX;

            fn truncate(value: u128) -> Self {
                value as Self
            }

            fn checked_mul(self, other: Self) -> Option<Self> {
                self.checked_mul(other)
            }

            fn saturating_sub(self, other: Self) -> Self {
                self.saturating_sub(other)
            }

            fn div_ceil(self, other: Self) -> Self {
                self.div_ceil(other)
            }

            fn huffman(self) -> Self {
                let depth = self.ilog2();
                self * Self::from(depth) + 2 * (self - (1 << depth))
            }
        }
    };
}
total!(u64);
total!(u128);
