//! The `mbf` command.

fn main() {}
