//! What the benchmarks need to refit the `auto` learner's priors and to ablate its parts.
//!
//! This is not a stable interface.

mod progress;
mod tutor;

use mbf_poset::{Found, Knowledge, MonotoneFn, Search};

pub use self::progress::PROGRESS_INPUTS;
use self::tutor::Tutor;
pub use self::tutor::{Example, Rehearsal, Step};
use super::encoding::Encoding;
pub use super::judge::{
    ATOM_INPUTS, Activations, FIRST, Network, OUTPUTS, POINT_INPUTS, POLICY_INPUTS, Priors, SECOND,
    sigmoid,
};
use super::planner::Planner;
use super::round::Surroundings;
use super::set::Set;
pub use super::settings::{Part, Settings};

/// Learns `function` with randomised choices and at most `budget` queries, and labels about
/// `examples` of the points and atoms that the learner looked at.
pub fn rehearse(
    settings: &Settings,
    function: &MonotoneFn,
    budget: usize,
    examples: usize,
) -> Rehearsal {
    let (domain, encoding) = (function.domain(), Encoding::new(function.domain()));
    let atoms = encoding.atoms(domain);
    let border = |side| {
        function.border(side == 1).map(|point| atoms.turn(side, &encoding.set(&point))).collect()
    };
    let mut tutor = Tutor::new(&atoms, [border(0), border(1)], examples, settings.seed);
    let mut planner = Planner::new(atoms, settings);
    let mut world = Alone {
        encoding,
        knowledge: Knowledge::new(domain),
        search: Search::default(),
        found: None,
    };
    while world.knowledge.answers().len() < budget && !tutor.is_done() {
        let Some(set) = planner.choose(&mut world, &mut tutor) else { break };
        let point = world.encoding.point(&set);
        let value = function.evaluate(&point);
        planner.observe(set, usize::from(value), &mut tutor);
        if world.knowledge.insert(point, value).is_err() {
            break;
        }
    }
    tutor.finish()
}

/// The surroundings of a run with one question at a time, all of them testable.
struct Alone {
    encoding: Encoding,
    knowledge: Knowledge,
    search: Search,
    /// The search gives each point once, so the last is kept while it is open.
    found: Option<mbf_poset::Point>,
}

impl Surroundings for Alone {
    fn shunned(&self) -> &[Set] {
        &[]
    }

    fn allows(&self, _set: &Set) -> bool {
        true
    }

    fn search(&mut self) -> Option<Set> {
        self.found.take_if(|point| self.knowledge.value(point).is_some());
        if self.found.is_none()
            && let Found::Point(point) = self.search.next(&self.knowledge, &|| false)
        {
            self.found = Some(point);
        }
        self.found.as_ref().map(|point| self.encoding.set(point))
    }
}
