use std::borrow::Cow;

/// One input of a function: an on/off switch, or a setting with ordered levels.
///
/// ```
/// use mbf_poset::{Domain, Variable};
///
/// let domain = Domain::new([
///     Variable::switch("net"),
///     Variable::switch("tls").requires("net"),
///     Variable::levels("load", ["low", "mid", "high"]),
///     Variable::range("threads", 1_000_000),
/// ])?;
/// assert_eq!(domain.tokens(&domain.bottom()), ["load=low", "threads=0"]);
/// # Ok::<(), mbf_poset::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub(crate) name: String,
    pub(crate) levels: Levels,
    pub(crate) requires: Vec<String>,
    pub(crate) excludes: Vec<String>,
    /// What a command gets in place of the name.
    pub(crate) passed_as: Option<String>,
    /// The bits of its prior weight, which unlike a float can be `Eq`.
    pub(crate) prior: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Levels {
    Switch,
    Named(Vec<String>),
    Numbered(u32),
}

impl Variable {
    /// A variable that is on or off.
    pub fn switch(name: impl Into<String>) -> Self {
        let (requires, excludes) = (Vec::new(), Vec::new());
        let (name, prior) = (name.into(), 1f64.to_bits());
        Self { name, levels: Levels::Switch, requires, excludes, passed_as: None, prior }
    }

    /// A variable with named levels, lowest first.
    pub fn levels(name: impl Into<String>, levels: impl IntoIterator<Item: Into<String>>) -> Self {
        let levels = Levels::Named(levels.into_iter().map(Into::into).collect());
        Self { levels, ..Self::switch(name) }
    }

    /// A variable whose levels are the numbers `0..count`. It takes no memory per level.
    pub fn range(name: impl Into<String>, count: u32) -> Self {
        Self { levels: Levels::Numbered(count), ..Self::switch(name) }
    }

    /// Lets this variable leave its lowest level only while `other` holds. `other` is a name (that
    /// variable is on, or above its lowest level) or `name=level` (at that level or above).
    /// Variables that require each other go on and off together.
    #[must_use]
    pub fn requires(mut self, other: impl Into<String>) -> Self {
        self.requires.push(other.into());
        self
    }

    /// Keeps this variable at its lowest level while `other` holds, which is written as for
    /// [`requires`](Self::requires). No point has both.
    ///
    /// ```
    /// # use mbf_poset::{Domain, Variable};
    /// let gnutls = Variable::switch("gnutls").excludes("openssl");
    /// assert_eq!(Domain::new([Variable::switch("openssl"), gnutls])?.points().count(), 3);
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    #[must_use]
    pub fn excludes(mut self, other: impl Into<String>) -> Self {
        self.excludes.push(other.into());
        self
    }

    /// How much to suspect this variable, against 1 for one without a prior. It must be finite and
    /// at least 0. It guides the default learner and never changes a result.
    ///
    /// ```
    /// assert_eq!(mbf_poset::Variable::switch("new_parser").prior(5.0).prior_weight(), 5.0);
    /// ```
    #[must_use]
    pub fn prior(self, weight: f64) -> Self {
        Self { prior: weight.to_bits(), ..self }
    }

    /// Its [`prior`](Self::prior).
    pub fn prior_weight(&self) -> f64 {
        f64::from_bits(self.prior)
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is an on/off variable.
    pub fn is_switch(&self) -> bool {
        self.levels == Levels::Switch
    }

    /// The number of levels; 2 for a switch.
    pub fn level_count(&self) -> u32 {
        match &self.levels {
            Levels::Switch => 2,
            Levels::Named(names) => u32::try_from(names.len()).unwrap_or(u32::MAX),
            Levels::Numbered(count) => *count,
        }
    }

    /// The names of the levels, if they were given.
    pub fn level_names(&self) -> Option<&[String]> {
        if let Levels::Named(names) = &self.levels { Some(names) } else { None }
    }

    /// Whether its levels are numbers that fall, so that a higher level is a smaller number. Only
    /// the steps at both ends are read. Fractions such as 3.9 and 3.10 are taken for versions.
    ///
    /// ```
    /// # use mbf_poset::Variable;
    /// assert!(Variable::levels("memory", ["512", "256", "128"]).counts_down());
    /// assert!(Variable::levels("tolerance", ["0.5", "0.25", "1e-3"]).counts_down());
    /// assert!(!Variable::levels("python", ["3.9", "3.10"]).counts_down());
    /// ```
    pub fn counts_down(&self) -> bool {
        let falls = |step: Option<&[String; 2]>| {
            let [from, to] = step?.each_ref().map(|name| name.parse::<f64>().ok());
            let (from, to) = (from?, to?);
            Some(from > to && (from < 1.0 || to < from.floor() || to.fract() == 0.0))
        };
        let names = self.level_names().unwrap_or_default();
        [names.first_chunk(), names.last_chunk()].map(falls) == [Some(true); 2]
    }

    /// The name of a level: `off` and `on` for a switch, and its number if it has no name.
    pub fn level_name(&self, level: u32) -> Cow<'_, str> {
        match &self.levels {
            Levels::Switch if level < 2 => ["off", "on"][level as usize].into(),
            Levels::Named(names) if (level as usize) < names.len() => {
                (&names[level as usize]).into()
            }
            _ => level.to_string().into(),
        }
    }

    /// How a point lists this variable at `level`, unless it is a switch that is off.
    pub fn token(&self, level: u32) -> Cow<'_, str> {
        if self.is_switch() {
            return self.name().into();
        }
        format!("{}={}", self.name, self.level_name(level)).into()
    }
}
