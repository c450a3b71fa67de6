use mbf_poset::MonotoneFn;

/// The queries that a teacher who knew `function` would need to prove it: one for each minimal true
/// and each maximal false point. No learner takes fewer, so this is the *floor*.
///
/// It costs [`MonotoneFn::border_len`] for each border, and saturates at `u64::MAX`.
///
/// ```
/// use mbf_learn::{Domain, MonotoneFn, learners::teacher_bound};
///
/// let majority = MonotoneFn::from_fn(&Domain::cube(3)?, |x| x.weight() >= 2)?;
/// assert_eq!(teacher_bound(&majority), 6);
/// # Ok::<(), mbf_learn::Error>(())
/// ```
pub fn teacher_bound(function: &MonotoneFn) -> u64 {
    (function.border_len(true) + function.border_len(false)).try_into().unwrap_or(u64::MAX)
}
