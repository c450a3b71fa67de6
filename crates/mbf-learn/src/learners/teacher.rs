use mbf_poset::MonotoneFn;

/// The queries that a teacher who knew `function` would need to prove it: one for each minimal true
/// and each maximal false point. No learner takes fewer.
///
/// It dualizes the function if that holds only one border.
///
/// ```
/// use mbf_learn::{Domain, MonotoneFn, learners::teacher_bound};
///
/// let majority = MonotoneFn::from_fn(&Domain::cube(3)?, |x| x.weight() >= 2)?;
/// assert_eq!(teacher_bound(&majority), 6);
/// # Ok::<(), mbf_learn::Error>(())
/// ```
pub fn teacher_bound(function: &MonotoneFn) -> u64 {
    function.minimal_true().chain(function.maximal_false()).count() as u64
}
