//! The families that are circuits.

use mbf_poset::{Domain, Variable};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom, index};
use rand_chacha::ChaCha8Rng;

use super::circuit::Circuit;
use super::{BlackBox, cube, grid, scale};

/// Alternating gates, some of them k-of-n, with shared events and shared subtrees.
pub(super) fn fault_tree(rng: &mut ChaCha8Rng) -> BlackBox {
    let (leaves, mut tree) = (scale(rng, 6, 120), FaultTree::new(rng, 0.4));
    let or_gate = rng.random();
    tree.grow(rng, leaves, or_gate).over(cube(tree.events))
}

struct FaultTree {
    events: usize,
    gates: Vec<Circuit>,
    sharing: f64,
    voting: f64,
}

impl FaultTree {
    fn new(rng: &mut ChaCha8Rng, most_sharing: f64) -> Self {
        let voting = if rng.random_bool(0.3) { 0.5 } else { 0.05 };
        Self { events: 0, gates: Vec::new(), sharing: rng.random_range(0.0..most_sharing), voting }
    }

    fn grow(&mut self, rng: &mut ChaCha8Rng, leaves: usize, or_gate: bool) -> Circuit {
        if leaves <= 3
            && rng.random_bool(self.sharing / 2.0)
            && let Some(gate) = self.gates.choose(rng)
        {
            return gate.clone();
        }
        if leaves == 1 {
            if self.events > 2 && rng.random_bool(self.sharing / 2.0) {
                return Circuit::on(rng.random_range(0..self.events));
            }
            self.events += 1;
            return Circuit::on(self.events - 1);
        }
        let width = scale(rng, 2, if or_gate { 7 } else { 3 }).min(leaves);
        let mut cuts: Vec<usize> =
            index::sample(rng, leaves - 1, width - 1).iter().map(|cut| cut + 1).collect();
        cuts.extend([0, leaves]);
        cuts.sort_unstable();
        let inputs: Vec<_> = cuts
            .windows(2)
            .map(|span| {
                let or_below = rng.random_bool(if or_gate { 0.25 } else { 0.95 });
                self.grow(rng, span[1] - span[0], or_below)
            })
            .collect();
        let quota = match or_gate {
            _ if width > 2 && rng.random_bool(self.voting) => rng.random_range(2..width),
            true => 1,
            false => width,
        };
        self.gates.push(Circuit::count(quota, inputs));
        self.gates[self.gates.len() - 1].clone()
    }
}

/// Safety systems with redundant trains, which share their supplies of power, water and the like.
pub(super) fn plant(rng: &mut ChaCha8Rng) -> BlackBox {
    let (trains, mut tree) = (scale(rng, 2, 4), FaultTree::new(rng, 0.1));
    let mut parts = |rng: &mut ChaCha8Rng, most| {
        let leaves = scale(rng, 1, most);
        Vec::from_iter((0..trains).map(|_| tree.grow(rng, leaves, true)))
    };
    let supplies = Vec::from_iter((0..scale(rng, 1, 3)).map(|_| parts(rng, 5)));
    let systems = (0..scale(rng, 2, 5)).map(|_| {
        let mut failures = parts(rng, 7);
        for supply in &supplies {
            let (is_needed, shift) = (rng.random_bool(0.7), rng.random_range(0..=1));
            for (train, failure) in failures.iter_mut().enumerate().filter(|_| is_needed) {
                *failure =
                    Circuit::any([failure.clone(), supply[(train + shift) % trains].clone()]);
            }
        }
        Circuit::count(rng.random_range(trains.div_ceil(2)..=trains), failures)
    });
    let systems = Vec::from_iter(systems);
    let accidents = (0..scale(rng, 1, 3)).map(|_| {
        let size = scale(rng, 1, 3);
        Circuit::all(systems.sample(rng, size).cloned())
    });
    Circuit::any(Vec::from_iter(accidents)).over(cube(tree.events))
}

/// Weighted votes, often with ties, and sometimes with a second condition on the head count.
pub(super) fn voting(rng: &mut ChaCha8Rng) -> BlackBox {
    let voters = rng.random_range(4..=15);
    let (largest, classes) = (scale(rng, 4, 60), scale(rng, 2, 20));
    let classes: Vec<usize> = (0..classes).map(|_| scale(rng, 1, largest)).collect();
    let mut weights: Vec<usize> =
        (0..voters).filter_map(|_| classes.choose(rng).copied()).collect();
    weights.sort_unstable_by(|a, b| b.cmp(a));
    let quota = (weights.iter().sum::<usize>() as f64 * rng.random_range(0.5..0.85)) as usize + 1;
    let vote = Circuit::Vote(quota, weights.into_iter().zip((0..).map(Circuit::on)).collect());
    let heads = if rng.random_bool(0.25) { voters * rng.random_range(50..75) / 100 } else { 0 };
    Circuit::all([vote, Circuit::count(heads, (0..voters).map(Circuit::on))]).over(cube(voters))
}

/// Which sets of columns tell all the rows of a random table apart?
pub(super) fn table_keys(rng: &mut ChaCha8Rng) -> BlackBox {
    let (columns, rows, widest) = (scale(rng, 7, 36), scale(rng, 15, 200), scale(rng, 4, 600));
    let narrowest = scale(rng, 2, widest / 8 + 2);
    let values: Vec<usize> = (0..columns).map(|_| scale(rng, narrowest, widest)).collect();
    let copying = rng.random_range(0.0..0.5);
    let mut table: Vec<Vec<usize>> = Vec::new();
    for _ in 0..rows {
        let model = table.choose(rng).cloned();
        let row = (0..columns).map(|column| match &model {
            Some(model) if rng.random_bool(copying) => model[column],
            _ => scale(rng, 1, values[column]),
        });
        table.push(row.collect());
    }
    let differences = |(a, b): (usize, usize)| -> u64 {
        (0..columns).map(|column| u64::from(table[a][column] != table[b][column]) << column).sum()
    };
    let pairs = (0..rows).flat_map(|a| (0..a).map(move |b| (a, b)));
    meets_all(pairs.map(differences).filter(|&columns| columns != 0).collect(), columns)
}

/// True where some variable of each of the `sets` is on.
fn meets_all(mut sets: Vec<u64>, variables: usize) -> BlackBox {
    sets.sort_unstable_by_key(|&set| (set.count_ones(), set));
    sets.dedup();
    let rule = move |point: &mbf_poset::Point| sets.iter().all(|set| set & point.words()[0] != 0);
    BlackBox { domain: cube(variables), rule: Box::new(rule) }
}

/// Which sets of clauses are unsatisfiable?
pub(super) fn unsatisfiable_cores(rng: &mut ChaCha8Rng) -> BlackBox {
    if rng.random_bool(0.35) { random_formula(rng) } else { planted_cores(rng) }
}

fn random_formula(rng: &mut ChaCha8Rng) -> BlackBox {
    let (letters, shortest) = (rng.random_range(3..=9), rng.random_range(1..=2));
    // For each assignment, the clauses that it falsifies.
    let (mut broken, mut clauses, mut spare) =
        (vec![0u64; 1 << letters], 0, rng.random_range(1..8));
    while spare > 0 && clauses < 60 {
        let length = rng.random_range(shortest..=5usize).div_ceil(2).max(shortest);
        let used: usize =
            index::sample(rng, letters, length).iter().map(|letter| 1 << letter).sum();
        let signs = rng.random_range(0..broken.len());
        for (assignment, broken) in broken.iter_mut().enumerate() {
            *broken |= u64::from((assignment ^ signs) & used == 0) << clauses;
        }
        clauses += 1;
        spare -= usize::from(!broken.contains(&0));
    }
    meets_all(broken, clauses)
}

/// Clauses that every core needs and a few alternatives, in runs among irrelevant clauses.
fn planted_cores(rng: &mut ChaCha8Rng) -> BlackBox {
    let (mut tree, necessary) = (FaultTree::new(rng, 0.5), scale(rng, 2, 45));
    let mut parts = Vec::new();
    for _ in 0..scale(rng, 1, 7) - rng.random_range(0..2) {
        let leaves = scale(rng, 2, 16);
        parts.push(tree.grow(rng, leaves, true));
    }
    let relevant = tree.events + necessary;
    let choices = Circuit::all(parts.into_iter().chain((tree.events..relevant).map(Circuit::on)));
    let total = relevant + scale(rng, 1, 25 * relevant).min(1200);
    let stickiness = *[0.0, 0.5, 0.8, 0.95, 0.99].choose(rng).unwrap_or(&0.0);
    let (mut places, mut place) =
        (Vec::new(), if rng.random_bool(0.3) { 0 } else { rng.random_range(0..total) });
    while places.len() < relevant {
        if !places.contains(&place) {
            places.push(place);
        }
        place = if rng.random_bool(stickiness) {
            (place + 1) % total
        } else {
            rng.random_range(0..total)
        };
    }
    let turn = rng.random_range(0..relevant);
    places.rotate_left(turn);
    let inner = choices.over(cube(relevant));
    let pick = move |point: &mbf_poset::Point| {
        mbf_poset::Point::from_levels(places.iter().map(|&place| point.level(place)))
    };
    BlackBox { domain: cube(total), rule: Box::new(move |point| (inner.rule)(&pick(point))) }
}

/// Attributes with a few levels, scored directly or through a hierarchy of graded criteria.
pub(super) fn decision_table(rng: &mut ChaCha8Rng) -> BlackBox {
    let attributes = rng.random_range(2..=9);
    let most = if attributes < 5 { scale(rng, 4, 12) } else { 5 } as u32;
    let counts: Vec<u32> =
        (0..attributes).map(|_| rng.random_range(2..=most).max(rng.random_range(2..=3))).collect();
    // A criterion is the list of the conditions for its grades, lowest first.
    let grades = |(attribute, &count): (usize, &u32)| {
        (1..count).map(|level| Circuit::AtLeast(attribute, level)).collect()
    };
    let mut criteria: Vec<Vec<Circuit>> = counts.iter().enumerate().map(grades).collect();
    let (additive, vetoes) = (rng.random_bool(0.3), rng.random_range(0.0..0.5));
    while criteria.len() > 1 {
        let width =
            if additive { criteria.len() } else { rng.random_range(2..=3).min(criteria.len()) };
        let parts: Vec<_> = criteria.drain(..width).collect();
        criteria.push(aggregate(rng, &parts, if additive { 0.0 } else { vetoes }));
    }
    criteria[0].choose(rng).expect("a criterion has grades").clone().over(grid(counts))
}

fn aggregate(rng: &mut ChaCha8Rng, parts: &[Vec<Circuit>], vetoes: f64) -> Vec<Circuit> {
    let (mut steps, mut musts) = (Vec::new(), Vec::new());
    for part in parts {
        let (weight, even) = (scale(rng, 4, 12), rng.random_bool(0.4));
        for (rank, grade) in part.iter().enumerate() {
            let step = if even { 2 * weight } else { weight * rng.random_range(1..8) / (rank + 1) };
            steps.push((step, grade.clone()));
        }
        musts.extend(rng.random_bool(vetoes).then(|| part[0].clone()));
    }
    let total: usize = steps.iter().map(|step| step.0).sum();
    let mut quotas: Vec<_> =
        (0..rng.random_range(2..=3)).map(|_| total * rng.random_range(20..90) / 100).collect();
    quotas.sort_unstable();
    let grade = |quota| {
        Circuit::all(musts.iter().cloned().chain([Circuit::Vote(quota, steps.clone().into())]))
    };
    quotas.into_iter().map(grade).collect()
}

/// Random causes, with some variables far more common than others and some causes near copies.
pub(super) fn hypergraph(rng: &mut ChaCha8Rng) -> BlackBox {
    let (variables, count) = (scale(rng, 6, 70), scale(rng, 3, 150));
    let size = scale(rng, 2, (variables / 2).min(9));
    let (skew, copying) = (rng.random_range(1.0..4.0), rng.random_range(0.0..1.3f64).min(0.95));
    let mut names: Vec<usize> = (0..variables).collect();
    names.shuffle(rng);
    let mut causes: Vec<Vec<usize>> = Vec::new();
    for _ in 0..count {
        let mut cause =
            causes.choose(rng).filter(|_| rng.random_bool(copying)).cloned().unwrap_or_default();
        cause.shuffle(rng);
        cause.truncate(cause.len().saturating_sub(scale(rng, 1, 3)));
        for _ in cause.len()..size + rng.random_range(0..=size / 2) {
            cause.push(names[(rng.random::<f64>().powf(skew) * variables as f64) as usize]);
        }
        causes.push(cause);
    }
    disjunction(&causes).over(cube(variables))
}

/// Pairs that conflict: because their spans overlap, their loads add up, or their kinds clash.
pub(super) fn conflicts(rng: &mut ChaCha8Rng) -> BlackBox {
    let (count, kinds, reason) = (scale(rng, 6, 60), scale(rng, 3, 16), rng.random_range(0..3));
    let mut traits = Vec::from_iter((0..count).map(|_| [(); 2].map(|()| scale(rng, 1, kinds))));
    traits.sort_unstable();
    let (density, limit) = (rng.random_range(0.1..0.7), scale(rng, 3, 2 * kinds));
    let clashes = Vec::from_iter((0..kinds * kinds).map(|_| rng.random_bool(density)));
    let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
    let exceptions = rng.random_range(-0.1..0.1f64).max(0.0);
    let conflicts = pairs.filter(|&(a, b)| {
        let ([first, _], [second, length]) = (traits[a], traits[b]);
        let conflicts = match reason {
            0 => first < second + length,
            1 => first + second >= limit,
            _ => clashes[(first - 1) * kinds + second - 1],
        };
        conflicts && !rng.random_bool(exceptions)
    });
    disjunction(&Vec::from_iter(conflicts.map(|(a, b)| vec![a, b]))).over(cube(count))
}

fn disjunction(causes: &[Vec<usize>]) -> Circuit {
    Circuit::any(causes.iter().map(|cause| Circuit::all(cause.iter().copied().map(Circuit::on))))
}

/// Which sets of items are in few of some random baskets?
pub(super) fn rare_itemsets(rng: &mut ChaCha8Rng) -> BlackBox {
    let (items, count, skew) = (scale(rng, 7, 60), scale(rng, 20, 300), rng.random_range(0.3..1.5));
    let mut taste = || -> Vec<f64> { (0..items).map(|_| rng.random::<f64>().powf(skew)).collect() };
    let (common, tastes) = (taste(), [taste(), taste(), taste()]);
    let blend = rng.random_range(0.0..0.5);
    let baskets: Vec<u64> = (0..count)
        .map(|basket| {
            let chance =
                |item: usize| common[item] + blend * (tastes[basket % 3][item] - common[item]);
            (0..items).map(|item| u64::from(rng.random_bool(chance(item))) << item).sum()
        })
        .collect();
    let support = count * rng.random_range(5..70) / 100;
    let rule = move |point: &mbf_poset::Point| {
        baskets.iter().filter(|&basket| point.words()[0] & !basket == 0).count() < support
    };
    BlackBox { domain: cube(items), rule: Box::new(rule) }
}

/// A few small causes, which may overlap, among many variables.
pub(super) fn few_causes(rng: &mut ChaCha8Rng) -> BlackBox {
    let (variables, count) = (scale(rng, 12, 2500), scale(rng, 1, 7));
    disjunction(&small_causes(rng, variables, count)).over(cube(variables))
}

fn small_causes(rng: &mut ChaCha8Rng, variables: usize, count: usize) -> Vec<Vec<usize>> {
    let (overlap, largest) = (rng.random_range(-0.5..0.7f64).max(0.0), rng.random_range(2..=6));
    let mut causes: Vec<Vec<usize>> = Vec::new();
    for _ in 0..count {
        let (used, size) =
            (causes.concat(), rng.random_range(1..=largest).max(rng.random_range(1..=2)));
        let member = |_| match used.choose(rng) {
            Some(&variable) if rng.random_bool(overlap) => variable,
            _ => rng.random_range(0..variables),
        };
        causes.push((0..size).map(member).collect());
    }
    causes
}

/// A few causes among options that require one another.
pub(super) fn options_with_rules(rng: &mut ChaCha8Rng) -> BlackBox {
    let (count, density) = (scale(rng, 8, 150), rng.random_range(0.1..0.7));
    let options = (0..count).map(|option| {
        let variable = Variable::switch(format!("x{option}"));
        match option > 0 && rng.random_bool(density) {
            true => variable.requires(format!("x{}", rng.random_range(0..option))),
            false => variable,
        }
    });
    let domain = Domain::new(options).expect("options require earlier ones only");
    let causes = scale(rng, 1, 10);
    disjunction(&small_causes(rng, count, causes)).over(domain)
}
