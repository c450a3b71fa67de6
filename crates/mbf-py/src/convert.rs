//! Points, answers and errors, between Rust and Python.

use std::fmt::Display;

use mbf_learn::{Answer, Domain, Error, JournalError, Point};
use pyo3::exceptions::{PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyString};

/// The type of `mbf.SKIP`, the answer for a set that cannot be tested.
#[pyclass(frozen, module = "mbf._native")]
pub(crate) struct Skip;

#[pymethods]
impl Skip {
    #[new]
    fn new() -> Self {
        Self
    }

    fn __repr__(&self) -> &'static str {
        "mbf.SKIP"
    }

    /// It must cross to and from a pool of processes.
    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Bound<'py, pyo3::types::PyTuple> {
        pyo3::types::PyTuple::empty(py)
    }
}

/// Anything else is refused, since `None` or an exit status would be taken for the wrong answer.
pub(crate) fn answer(value: &Bound<'_, PyAny>) -> PyResult<Answer> {
    if value.is_instance_of::<Skip>() {
        return Ok(Answer::Untestable);
    }
    value.extract::<bool>().map(Answer::from).map_err(|_| {
        PyTypeError::new_err(format!("an answer is True, False or mbf.SKIP, not {value:?}"))
    })
}

pub(crate) fn strings(names: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    if names.is_instance_of::<PyString>() {
        return Err(PyTypeError::new_err(format!("expected several names, not just {names:?}")));
    }
    names.try_iter()?.map(|name| name?.extract()).collect()
}

pub(crate) fn point(domain: &Domain, on: &Bound<'_, PyAny>) -> PyResult<Point> {
    domain.point(strings(on)?).map_err(invalid)
}

/// The variables' names as Python strings, which all questions share.
pub(crate) struct Names(Vec<Py<PyString>>);

impl Names {
    pub(crate) fn new(py: Python<'_>, domain: &Domain) -> Self {
        Self(domain.variables().iter().map(|it| PyString::new(py, it.name()).unbind()).collect())
    }

    pub(crate) fn set<'py>(
        &self,
        py: Python<'py>,
        point: &Point,
    ) -> PyResult<Bound<'py, PyFrozenSet>> {
        PyFrozenSet::new(py, point.ones().map(|variable| &self.0[variable]))
    }
}

pub(crate) fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(format!("{error:#}"))
}

pub(crate) fn failed(error: impl Display) -> PyErr {
    PyOSError::new_err(format!("{error:#}"))
}

pub(crate) fn exception(error: Error) -> PyErr {
    match error {
        Error::Journal(JournalError::Io { .. } | JournalError::Locked { .. })
        | Error::Thread(_) => failed(error),
        _ => invalid(error),
    }
}

/// A conflict is part of the result, and no exception.
pub(crate) fn unless_conflict(error: Error) -> PyResult<()> {
    if let Error::Conflict(_) = error { Ok(()) } else { Err(exception(error)) }
}
