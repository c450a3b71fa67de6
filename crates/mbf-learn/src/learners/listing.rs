use mbf_poset::{Domain, Point, Poset};

use crate::Error;

/// A small domain of any kind, written out as an explicit poset.
pub(super) struct Listing {
    domain: Domain,
    /// For a domain of variables: its order, and the point for each element.
    derived: Option<(Poset, Vec<Point>)>,
}

impl Listing {
    pub(super) fn new(domain: &Domain, learner: &'static str) -> Result<Self, Error> {
        let what = "points where there are rules";
        let too_large = |_| Error::TooLarge { learner, what, limit: Poset::MAX_LEN };
        let derived = match domain.poset() {
            Some(_) => None,
            None => Some((domain.to_poset().map_err(too_large)?, domain.points().collect())),
        };
        Ok(Self { domain: domain.clone(), derived })
    }

    pub(super) fn poset(&self) -> &Poset {
        let derived = self.derived.as_ref().map(|(poset, _)| poset);
        derived.or(self.domain.poset()).expect("a poset is given or derived")
    }

    pub(super) fn point(&self, element: usize) -> Point {
        match &self.derived {
            Some((_, points)) => points[element].clone(),
            None => self.domain.element_point(element).expect("the element is in the poset"),
        }
    }

    pub(super) fn element(&self, point: &Point) -> usize {
        match &self.derived {
            Some((_, points)) => points.partition_point(|other| other < point),
            None => self.domain.element(point).expect("the point is in the domain"),
        }
    }
}
