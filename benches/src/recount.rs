//! The baseline for `balanced`: K1 and K0 are counted afresh before each query.

use std::iter;

use mbf_learn::{Context, Domain, Learner, Point};

/// Minimises |K1 - K0| on a cube with two vectorised zeta transforms a query, in O(n · 2ⁿ).
pub struct Recount {
    variables: usize,
    open: Vec<u32>,
    reach: [Vec<u32>; 2],
    read: usize,
}

impl Recount {
    /// A learner for this cube.
    pub fn new(domain: &Domain) -> Self {
        let variables = domain.variables().len();
        let open = vec![1; 1 << variables];
        Self { variables, reach: [open.clone(), open.clone()], open, read: 0 }
    }

    /// Takes in answers. Each call must pass a longer start of the same list.
    pub fn read(&mut self, answers: &[(Point, bool)]) {
        for (point, value) in &answers[self.read..] {
            let index = point.words()[0] as usize;
            let free = if *value { index ^ (self.open.len() - 1) } else { index };
            let subsets = iter::successors(Some(free), |&set| Some(set.checked_sub(1)? & free));
            subsets.for_each(|set| self.open[index ^ set] = 0);
        }
        self.read = answers.len();
    }

    /// The smallest of the best open points.
    pub fn choose(&mut self) -> Option<Point> {
        let [k0, k1] = &mut self.reach;
        k0.copy_from_slice(&self.open);
        k1.copy_from_slice(&self.open);
        for variable in 0..self.variables {
            // Short strides are only quick as constants.
            match variable {
                0 => add_along(k0, k1, 1),
                1 => add_along(k0, k1, 2),
                2 => add_along(k0, k1, 4),
                _ => add_along(k0, k1, 1 << variable),
            }
        }
        let costs = iter::zip(&self.open, iter::zip(&*k0, &*k1))
            .map(|(open, (k0, k1))| k0.abs_diff(*k1) | open.wrapping_sub(1));
        let least = costs.clone().min().filter(|&least| least < u32::MAX)?;
        let index = costs.into_iter().position(|cost| cost == least)?;
        Some(Point::from_words(self.variables, [index as u64]))
    }
}

impl Learner for Recount {
    fn propose(&mut self, context: &mut Context<'_>) -> Option<Point> {
        self.read(context.knowledge().answers());
        self.choose()
    }
}

#[inline(always)]
fn add_along(k0: &mut [u32], k1: &mut [u32], stride: usize) {
    for (k0, k1) in iter::zip(k0.chunks_exact_mut(2 * stride), k1.chunks_exact_mut(2 * stride)) {
        let ((k0_off, k0_on), (k1_off, k1_on)) = (k0.split_at_mut(stride), k1.split_at_mut(stride));
        iter::zip(k0_on, k0_off).for_each(|(on, off)| *on += *off);
        iter::zip(k1_off, k1_on).for_each(|(off, on)| *off += *on);
    }
}
