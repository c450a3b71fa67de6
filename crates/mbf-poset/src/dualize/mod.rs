//! From one border of a monotone function to the other.

pub(crate) mod check;
mod cluster;
pub(crate) mod count;
mod diagram;
mod family;
mod job;
mod lanes;
mod list;
mod lists;
mod pool;
mod rivals;
mod terms;
mod tree;
mod walk;

pub(crate) use cluster::holders;
pub(crate) use job::Job;
use num_bigint::BigUint;
pub(crate) use tree::Tree;
pub(crate) use walk::{Growing, Step, Walk};

use crate::{Domain, Point};

/// What `gather` makes of each batch of the other border of the function whose minimal true
/// (`value`) or maximal false points are given, lazily. It may leave out points with more than
/// `max_size` conditions, and on a grid it leaves out all of those. The domain is not an explicit
/// poset.
pub(crate) fn other_border<T: Default + Send + 'static>(
    domain: &Domain,
    border: &[Point],
    value: bool,
    max_size: usize,
    is_parallel: bool,
    gather: impl Fn(&mut T, &Point) + Send + Sync + 'static,
) -> impl Iterator<Item = T> + Send {
    let (job, domain) = (Job::new(domain, border, value, max_size), domain.clone());
    list::list(job, is_parallel, move |batch, point| {
        if value {
            gather(batch, point);
        } else if let Some(point) = Some(domain.mirror(point)).filter(|point| domain.allows(point))
        {
            gather(batch, &point);
        }
    })
}

/// The length of [`other_border`] less the points that are too large, if that is known without
/// listing them.
pub(crate) fn other_border_len(
    domain: &Domain,
    border: &[Point],
    value: bool,
    max_size: usize,
) -> Option<BigUint> {
    let has_limit = max_size < domain.variables().len();
    let has_filter = has_limit && !domain.is_grid() || !value && !domain.exclusions().is_empty();
    let count = || count::count(Job::new(domain, border, value, max_size));
    (domain.poset().is_none() && !has_filter).then(count)
}
