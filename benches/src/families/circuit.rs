//! Monotone circuits of weighted votes.

use std::rc::Rc;

use mbf_poset::{Domain, Point};

use super::BlackBox;

#[derive(Clone)]
pub(super) enum Circuit {
    /// A variable is at this level or above.
    AtLeast(usize, u32),
    /// The weights of the inputs that hold reach the quota.
    Vote(usize, Rc<[(usize, Circuit)]>),
}

impl Circuit {
    pub(super) fn on(variable: usize) -> Self {
        Self::AtLeast(variable, 1)
    }

    pub(super) fn count(quota: usize, inputs: impl IntoIterator<Item = Self>) -> Self {
        Self::Vote(quota, inputs.into_iter().map(|input| (1, input)).collect())
    }

    pub(super) fn any(inputs: impl IntoIterator<Item = Self>) -> Self {
        Self::count(1, inputs)
    }

    pub(super) fn all(inputs: impl IntoIterator<Item = Self>) -> Self {
        let inputs: Vec<_> = inputs.into_iter().collect();
        Self::count(inputs.len(), inputs)
    }

    pub(super) fn over(self, domain: Domain) -> BlackBox {
        BlackBox { domain, rule: Box::new(move |point| self.holds(point)) }
    }

    fn holds(&self, point: &Point) -> bool {
        match self {
            Self::AtLeast(variable, level) => point.level(*variable) >= *level,
            Self::Vote(quota, inputs) => {
                let (mut won, mut possible) =
                    (0, inputs.iter().map(|input| input.0).sum::<usize>());
                for (weight, input) in inputs.iter() {
                    if won >= *quota || possible < *quota {
                        break;
                    }
                    if input.holds(point) { won += weight } else { possible -= weight }
                }
                won >= *quota
            }
        }
    }
}
