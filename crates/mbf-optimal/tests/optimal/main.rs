//! Tests of the public interface.

mod limits;
mod paper;
mod plain;
mod random;
