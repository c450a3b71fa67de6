//! Tests of the public interface.

mod cases;
mod counting;
mod search;
