//! Tests of the public interface.

mod cases;
mod counting;
mod domain;
mod partition;
mod search;
