//! What a monotone session has found, as JSON.

use mbf_learn::{Conflict, Domain, Outcome, Point};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

pub(crate) struct Borders<'a>(pub(crate) &'a Domain, pub(crate) &'a Outcome);

impl Serialize for Borders<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(domain, outcome) = self;
        let mut map = serializer.serialize_map(None)?;
        for (key, points) in [
            ("minimal_true", &outcome.minimal_true),
            ("maximal_false", &outcome.maximal_false),
            ("unconfirmed_true", &outcome.unconfirmed_true),
            ("unconfirmed_false", &outcome.unconfirmed_false),
            ("untestable", &outcome.untestable),
        ] {
            map.serialize_entry(key, &Points(domain, points))?;
        }
        map.serialize_entry("exhaustive", &outcome.exhaustive)?;
        if let Some(conflict) = &outcome.conflict {
            map.serialize_entry("conflict", &conflict_json(domain, conflict))?;
        }
        map.end()
    }
}

pub(crate) fn conflict_json(domain: &Domain, Conflict { true_at, false_at }: &Conflict) -> Value {
    json!({ "true_at": domain.tokens(true_at), "false_at": domain.tokens(false_at) })
}

/// Spells out one point at a time, since names take far more memory than bits.
struct Points<'a>(&'a Domain, &'a [Point]);

impl Serialize for Points<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.1.iter().map(|point| self.0.tokens(point)))
    }
}
