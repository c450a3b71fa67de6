//! Forecasts answers, and guesses the border point inside a set, with two small networks.

mod atom_inputs;
mod correction;
mod inputs;
mod peers;
mod point_inputs;

use std::sync::{Arc, LazyLock};

use mbf_poset::{Atoms, Bits, Domain, Side, Sides};

use self::atom_inputs::Interior;
use self::correction::Correction;
use self::inputs::Inputs;
use self::point_inputs::Description;
use super::evidence::{CoreGuess, Evidence};
use super::network::{Activations, Network, sigmoid};
use super::settings::{Networks, Part, Settings};
use crate::Error;

/// What finding a border point is worth beyond its surprise, in nats.
const BORDER_BONUS: f32 = 0.08;
/// No question is trusted to be free with less risk than this.
const LEAST_WASTE: f32 = 0.04;

/// The names of the inputs of the network for points, and of the one for atoms.
///
/// # Errors
/// None: they are read off the description of a point in a tiny domain.
pub fn input_names() -> Result<[Vec<String>; 2], Error> {
    let atoms = Atoms::new(&Domain::cube(1)?, 2, []);
    let (top, evidence) = (atoms.flip(&atoms.none()), Evidence::new(atoms, None));
    let point = Description::new(&evidence, &top, Inputs::named()).map(|point| point.inputs);
    let mut atom = Inputs::named();
    Interior::new(&evidence, true, &top, &mut atom).describe(0, &mut atom);
    Ok([point.unwrap_or_default(), atom].map(|inputs| inputs.names.unwrap_or_default()))
}

impl Settings {
    /// Those of [`Algorithm::Auto`](crate::Algorithm::Auto).
    ///
    /// # Errors
    /// A weights file does not fit the inputs that the code gives.
    pub fn shipped() -> Result<Self, Error> {
        static NETWORKS: LazyLock<Result<Arc<Networks>, String>> = LazyLock::new(|| {
            let [points, atoms] = input_names().map_err(|error| error.to_string())?;
            let points = Network::parse(&points, include_str!("points.weights"))?;
            let atoms = Network::parse(&atoms, include_str!("atoms.weights"))?;
            Ok(Arc::new(Networks { points, atoms }))
        });
        let networks = NETWORKS.clone().map_err(Error::Weights)?;
        Ok(Self { networks, seed: 0, without: None, watcher: None })
    }
}

/// What asking a point is expected to bring.
pub(super) struct Forecast {
    pub(super) description: Description,
    activations: Activations,
    /// For each side, the chance that the point is on it.
    pub(super) chances: Sides<f32>,
    /// For each side, the chance that the point is a border point if it is on that side.
    pub(super) tightness: Sides<f32>,
    /// The chance that the point is on a border, which makes it free: every learner must ask it.
    pub(super) border: f32,
    /// Information per expected wasted query.
    pub(super) value: f32,
}

pub(super) struct Judge {
    settings: Settings,
    corrections: Vec<Correction>,
}

impl Judge {
    pub(super) fn new(settings: &Settings) -> Self {
        let corrections = vec![Correction::new(); Description::CLASSES];
        Self { settings: settings.clone(), corrections }
    }

    /// The forecast for the point whose true set is `point`, unless it is classified.
    pub(super) fn forecast(
        &self,
        evidence: &Evidence,
        point: &Bits,
        is_answered: bool,
    ) -> Option<Forecast> {
        let description = Description::new(evidence, point, Inputs::default())?;
        let (side, inputs) = (description.side, &description.inputs.values);
        if let Some(watcher) = &self.settings.watcher {
            let is_minimal = Sides::from_fn(|side| description.free[side] == 0);
            watcher.point(&evidence.borders.atoms, point, is_answered, side, is_minimal, inputs);
        }
        let activations = self.settings.networks.points.run(inputs);
        let chance = sigmoid(self.corrections[description.class()].apply(&activations));
        let chances = Sides::from_fn(|other| if other == side { chance } else { 1.0 - chance });
        let tightness = Sides::from_fn(|other| match description.free[other] {
            0 => 1.0,
            _ => sigmoid(activations.last[1 + usize::from(other != side)]),
        });
        let border = chances[false] * tightness[false] + chances[true] * tightness[true];
        let entropy: f32 = chances.0.iter().map(|&chance| -chance * (chance + 1e-9).ln()).sum();
        let value = (entropy + BORDER_BONUS * border) / (1.0 + LEAST_WASTE - border);
        Some(Forecast { description, activations, chances, tightness, border, value })
    }

    /// Learns from the answer to a forecast point.
    pub(super) fn correct(&mut self, forecast: &Forecast, side: Side) {
        if self.settings.without != Some(Part::Correction) {
            let description = &forecast.description;
            self.corrections[description.class()]
                .update(&forecast.activations, side == description.side);
        }
    }

    /// Guesses the core of `set`, which is on `side`.
    pub(super) fn guess(&self, evidence: &Evidence, side: Side, set: Bits) -> CoreGuess {
        let (mut inputs, mut previous) = (Inputs::default(), Vec::new());
        let interior = Interior::new(evidence, side, &set, &mut inputs);
        let (mut chances, mut chance) = (vec![1.0; evidence.borders.atoms.len()], 0.0);
        let shared = inputs.values.len();
        for atom in interior.doubtful.iter() {
            inputs.values.truncate(shared);
            interior.describe(atom, &mut inputs);
            if let Some(watcher) = &self.settings.watcher {
                watcher.atom(&evidence.borders.atoms, side, &set, atom, &inputs.values);
            }
            // Among thousands of atoms, long runs look alike.
            if inputs.values[shared..] != previous {
                let odds = self.settings.networks.atoms.run(&inputs.values).last[0];
                chance = sigmoid(odds).clamp(1e-7, 0.99);
                inputs.values[shared..].clone_into(&mut previous);
            }
            chances[atom] = chance;
        }
        let Interior { doubtful, constraints, .. } = interior;
        let mass = doubtful.iter().map(|atom| chances[atom]).sum();
        CoreGuess { set, doubtful, chances, mass, constraints }
    }
}
