//! DCLearn: a tree of LearnUDNF runs. The other two algorithms are the cases that may not divide,
//! or not even flip.

use std::sync::Arc;

use mbf_poset::Point;

use super::atoms::{Atoms, Bit};
use super::leaf::{Ask, Fault, Leaf, difference, narrow};
use super::{Dnf, Edge, GeneralError, Membership, Node, Tree};

/// What the target is known to be, and so which algorithm learns it. A target outside its class
/// ends in an error with a witness, once the answers show it.
///
/// The bounds are for a target of m terms in n variables. A *run* takes at most m + 1 equivalence
/// queries and m descents. A descent to a term of k literals usually takes O(k log n) membership
/// queries, and O(n²) at worst.
///
/// ```
/// # use mbf_learn::general::{Class, Exhaustive};
/// # use mbf_learn::{Domain, Session, from_fn};
/// let domain = Domain::named(["a", "b"])?;
/// let mut session = Session::builder(&domain).general(Class::Monotone(domain.point(["b"])?))?;
/// session.run(from_fn(|x| x[0] || !x[1]), Exhaustive)?;
/// assert_eq!(session.outcome().dnf.to_string(), "a or not b");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Class {
    /// LearnMonotone: the variables that are on in this point occur only negated, and the others
    /// only plain. One run.
    Monotone(Point),
    /// LearnUDNF: no variable occurs both plain and negated. With r negated ones, r + 1 runs.
    Unate,
    /// DCLearn: any function. With t divides, (2t + 1)(n + 1) runs; t is below 2^(m - 1).
    #[default]
    Any,
}

enum Branch {
    Leaf(Box<Leaf>),
    /// The atom, and the branches where it is off and on.
    Divide(usize, [usize; 2]),
}

pub(super) struct Divider<'a> {
    atoms: &'a Arc<Atoms>,
    class: &'a Class,
    /// The root comes first.
    branches: Vec<Branch>,
    /// The leaves that may have a fault.
    suspects: Vec<usize>,
}

impl<'a> Divider<'a> {
    pub(super) fn new(atoms: &'a Arc<Atoms>, class: &'a Class) -> Self {
        let origin = match class {
            Class::Monotone(origin) => origin.clone(),
            Class::Unate | Class::Any => Point::zero(atoms.len()),
        };
        let branches = vec![Branch::Leaf(Box::new(Leaf::new(origin, Vec::new())))];
        Self { atoms, class, branches, suspects: Vec::new() }
    }

    /// Makes the hypothesis fit every answer used so far, each of which is a free counterexample if
    /// it does not. Says whether that changed anything.
    pub(super) fn fit(&mut self, membership: &mut Membership<'_>) -> Result<bool, GeneralError> {
        let (atoms, mut changed) = (self.atoms, false);
        loop {
            membership.take_fresh().for_each(|(x, value)| self.insert(atoms.encode(&x), value));
            let Some(&index) = self.suspects.last() else { return Ok(changed) };
            if self.mend(index, &mut |bits| membership.value(&atoms.decode(bits)))? {
                changed = true;
            } else {
                self.suspects.pop();
            }
        }
    }

    fn insert(&mut self, bits: Point, value: bool) {
        let mut index = 0;
        loop {
            match &mut self.branches[index] {
                Branch::Divide(atom, halves) => index = halves[usize::from(bits[*atom])],
                Branch::Leaf(leaf) => {
                    return self.suspects.extend(leaf.insert(bits, value).then_some(index));
                }
            }
        }
    }

    /// Mends one fault of a leaf, and says whether it had any.
    fn mend(&mut self, index: usize, ask: Ask<'_>) -> Result<bool, GeneralError> {
        let Branch::Leaf(leaf) = &mut self.branches[index] else { return Ok(false) };
        let edge = match leaf.fault() {
            None => return Ok(false),
            Some(Fault::Missed(point)) => {
                leaf.descend(point, ask);
                return Ok(true);
            }
            Some(Fault::Reversed(edge)) if matches!(self.class, Class::Monotone(_)) => {
                return Err(GeneralError::NotMonotone(Box::new(edge)));
            }
            Some(Fault::Reversed(edge)) => narrow(edge, ask),
        };
        let gap = difference(&edge.true_at, &edge.false_at);
        let (atom, witnessed) = (gap[0], gap.len() == 1);
        match leaf.flips.iter().find(|(flipped, _)| *flipped == atom) {
            None if witnessed => leaf.flip(atom, edge, ask),
            Some((_, earlier)) if witnessed && *self.class == Class::Unate => {
                return Err(not_unate(atom, earlier.clone(), edge));
            }
            // Where untestable points hide which atom is to blame, dividing assumes nothing.
            _ => {
                let halves = [false, true].map(|value| leaf.half(Bit { atom, value }, ask));
                let indices = [self.branches.len(), self.branches.len() + 1];
                self.branches[index] = Branch::Divide(atom, indices);
                self.branches.extend(halves.map(|half| Branch::Leaf(Box::new(half))));
                self.suspects.extend(indices);
            }
        }
        Ok(true)
    }

    /// The conquer step: one formula for all leaves.
    pub(super) fn hypothesis(&self) -> Dnf {
        let leaves = self.branches.iter().filter_map(|branch| match branch {
            Branch::Leaf(leaf) => Some(leaf),
            Branch::Divide(..) => None,
        });
        Dnf { atoms: self.atoms.clone(), terms: leaves.flat_map(|leaf| leaf.terms(true)).collect() }
    }

    pub(super) fn tree(&self) -> Tree {
        let node = |branch: &Branch| match *branch {
            Branch::Leaf(ref leaf) => {
                Node::Leaf(Dnf { atoms: self.atoms.clone(), terms: leaf.terms(false).collect() })
            }
            Branch::Divide(atom, [no, yes]) => {
                Node::Divide { test: self.atoms.literal(Bit { atom, value: true }), no, yes }
            }
        };
        Tree { domain: self.atoms.domain.clone(), nodes: self.branches.iter().map(node).collect() }
    }
}

fn not_unate(variable: usize, first: Edge, second: Edge) -> GeneralError {
    let (rising, falling) = if first.true_at[variable] { (first, second) } else { (second, first) };
    GeneralError::NotUnate { variable, rising: Box::new(rising), falling: Box::new(falling) }
}
