//! Tests of the public interface.

mod canonical;
mod cases;
mod counting;
mod domain;
mod partition;
mod search;
