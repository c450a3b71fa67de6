//! The files that users hand in.

pub(crate) mod space;
mod text;

pub(crate) use self::text::{lines, read_text};
