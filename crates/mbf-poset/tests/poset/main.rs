//! Tests of the public interface.

mod cases;
mod counting;
mod partition;
mod search;
