//! Tests of the public interface.

mod counting;
