//! End-to-end tests of the `mbf` binary.

mod ask;
mod damage;
mod general;
mod inputs;
mod journal;
mod processes;
mod sandbox;
mod scenarios;
