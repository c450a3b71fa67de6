//! Starting a session, and answering it with several questions in flight.

use mbf_learn::{Domain, Point, Session, Stop, Strategy};

pub(crate) fn start(domain: &Domain, strategy: impl Strategy + 'static) -> Session {
    Session::builder(domain).learner(strategy).start().unwrap()
}

/// Keeps up to `jobs` questions in flight until the session is complete. Given their number, `pick`
/// says which to answer, where 0 is the oldest. Returns the most that were in flight.
pub(crate) fn run_jobs(
    session: &mut Session,
    jobs: usize,
    mut pick: impl FnMut(usize) -> usize,
    oracle: impl Fn(&Point) -> bool,
) -> usize {
    let mut most = 0;
    loop {
        while session.in_flight().len() < jobs && session.ask().is_some() {}
        let waiting = session.in_flight();
        if waiting.is_empty() {
            assert_eq!(session.stop(), Stop::Complete);
            return most;
        }
        most = most.max(waiting.len());
        let point = waiting[pick(waiting.len())].clone();
        session.tell(&point, oracle(&point)).unwrap();
    }
}
