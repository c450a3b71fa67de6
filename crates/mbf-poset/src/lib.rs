//! Ordered domains, monotone Boolean functions and dualization.
