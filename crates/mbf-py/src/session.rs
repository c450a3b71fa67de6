//! The library's session as a Python class.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mbf_learn::{Audit, Builder, Domain, Find, Journal, Noise, Reply, Saved};
use pyo3::prelude::*;
use pyo3::types::PyFrozenSet;

use crate::convert::{self, Names, exception, invalid, unless_conflict};
use crate::oracle;

/// The native part of `mbf.Session`, which documents it.
#[pyclass(module = "mbf._native")]
pub(crate) struct Session {
    domain: Domain,
    names: Arc<Names>,
    /// `None` once it is closed. The lock is never taken: Python wants a type that threads can share.
    open: Mutex<Option<mbf_learn::Session>>,
    cancel: Arc<AtomicBool>,
}

#[pymethods]
impl Session {
    #[new]
    #[pyo3(signature = (
        names, *, journal=None, tag=None, max_size=None, max_causes=None, max_queries=None,
        time_limit=None, find=None, near=None, audit=None, fail_rate=None, error_rate=None,
    ))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        names: &Bound<'_, PyAny>,
        journal: Option<PathBuf>,
        tag: Option<String>,
        max_size: Option<usize>,
        max_causes: Option<usize>,
        max_queries: Option<u64>,
        time_limit: Option<f64>,
        find: Option<bool>,
        near: Option<String>,
        audit: Option<usize>,
        fail_rate: Option<f64>,
        error_rate: Option<f64>,
    ) -> PyResult<Self> {
        let domain = Domain::named(convert::strings(names)?).map_err(invalid)?;
        let cancel = Arc::<AtomicBool>::default();
        let journal = match (journal.map(Journal::new), tag) {
            (None, Some(_)) => return Err(invalid("a tag needs a journal")),
            (Some(journal), Some(tag)) => Some(journal.tag("tag", tag)),
            (journal, None) => journal,
        };
        let noise = match (fail_rate, error_rate) {
            (Some(_), Some(_)) => return Err(invalid("give fail_rate or error_rate, not both")),
            (Some(rate), None) => Some(Noise::one_sided(rate, CONFIDENCE)),
            (None, rate) => rate.map(|rate| Noise::two_sided(rate, CONFIDENCE)),
        };
        let time_limit =
            time_limit.map(Duration::try_from_secs_f64).transpose().map_err(invalid)?;
        let mut builder = (mbf_learn::Session::builder(&domain).cancel_on(Arc::clone(&cancel)))
            .find(find.map_or(Find::Auto, |find| if find { Find::True } else { Find::False }))
            .audit(audit.map_or(Audit::Standard, Audit::Calls));
        builder = journal.into_iter().fold(builder, Builder::journal);
        builder = max_size.into_iter().fold(builder, Builder::max_size);
        builder = max_causes.into_iter().fold(builder, Builder::max_causes);
        builder = max_queries.into_iter().fold(builder, Builder::max_queries);
        builder = time_limit.into_iter().fold(builder, Builder::time_limit);
        builder = near.into_iter().fold(builder, Builder::near);
        builder = noise.transpose().map_err(exception)?.into_iter().fold(builder, Builder::noise);
        let session = builder.start().map_err(exception)?;
        let names = Names::new(names.py(), &domain).into();
        Ok(Self { domain, names, open: Some(session).into(), cancel })
    }

    fn ask<'py>(
        &mut self,
        py: Python<'py>,
        count: usize,
    ) -> PyResult<Vec<Bound<'py, PyFrozenSet>>> {
        let session = self.session()?;
        let points = py.detach(|| session.ask_many(count));
        points.iter().map(|point| self.names.set(py, point)).collect()
    }

    fn tell(
        &mut self,
        on: &Bound<'_, PyAny>,
        answer: &Bound<'_, PyAny>,
        hint: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let (point, answer) = (convert::point(&self.domain, on)?, convert::answer(answer)?);
        let hint = hint.map(|hint| convert::point(&self.domain, hint)).transpose()?;
        let reply = hint.map_or(Reply::from(answer), |hint| answer.with_hint(hint));
        self.session()?.tell(&point, reply).or_else(unless_conflict)
    }

    fn abandon(&mut self, on: &Bound<'_, PyAny>) -> PyResult<()> {
        let point = convert::point(&self.domain, on)?;
        self.session().map(|session| session.abandon(&point))
    }

    fn run(&mut self, py: Python<'_>, test: Py<PyAny>, jobs: usize) -> PyResult<()> {
        let (names, cancel) = (Arc::clone(&self.names), Arc::clone(&self.cancel));
        let session = self.session()?;
        session.withdraw();
        py.detach(|| oracle::run(session, &test, &names, jobs, &cancel))
    }

    fn answers(&mut self) -> PyResult<usize> {
        Ok(self.session()?.answers().len())
    }

    fn saved(&mut self) -> PyResult<String> {
        serde_json::to_string(&Saved::from(self.session()?.outcome())).map_err(invalid)
    }

    fn close(&mut self) {
        self.open = None.into();
    }
}

/// The chance that a result is right, given the rate at which the test errs.
const CONFIDENCE: f64 = 0.99;

impl Session {
    fn session(&mut self) -> PyResult<&mut mbf_learn::Session> {
        let open = self.open.get_mut().ok().and_then(Option::as_mut);
        open.ok_or_else(|| invalid("the session is closed"))
    }
}
