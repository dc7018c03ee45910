//! The order of a job's layers: the thickest that fits, unless thinner ones are faster.

use std::cell::OnceCell;

use crate::error::Result;
use crate::game::Stretch;
use crate::lengths::Forecast;
use crate::run::Need;
use crate::solver::request::CheckedRequest;

/// No stretch shrinks a job by as much as this.
const MOST_GAIN: f64 = 5.0;
/// Adding residues waits for memory, so beyond this many positions the thinnest layers, which stay in a CPU's caches,
/// repay their extra searching. Floats and moments wait for arithmetic, and are fastest unstretched.
const POSITIONS_TO_STRETCH: f64 = 1e6;

/// What is foretold of one request in each order. Each is worked out once, when first asked for.
pub struct Forecasts<'a> {
    pub request: &'a CheckedRequest,
    by_stretch: [OnceCell<Forecast>; Stretch::ALL.len()],
}

impl<'a> Forecasts<'a> {
    pub fn new(request: &'a CheckedRequest) -> Self {
        Self { request, by_stretch: Default::default() }
    }

    pub fn at(&self, stretch: Stretch) -> Result<&Forecast> {
        let cell = &self.by_stretch[Stretch::ALL.partition_point(|&thicker| thicker < stretch)];
        if let Some(forecast) = cell.get() {
            return Ok(forecast);
        }
        let forecast = Forecast::new(stretch.apply(self.request.rules()?), self.request.counted_moves()?)?;
        Ok(cell.get_or_init(|| forecast))
    }
}

/// The stretch in which a CPU counts exactly in the least time.
pub fn fastest_for_residues(positions: Option<f64>) -> Stretch {
    if positions.is_some_and(|positions| positions > POSITIONS_TO_STRETCH) { Stretch::MOST } else { Stretch::NONE }
}

/// An order, and what a job needs in it.
#[derive(Clone, Copy)]
pub struct StretchedNeed {
    pub stretch: Stretch,
    pub need: Need,
}

/// The first order from `fastest` on that fits; or, if none does, the one that comes nearest.
///
/// `load` is the share of the memory that a need takes, so it fits up to 1.
pub fn choose(
    fastest: Stretch,
    need_in: impl Fn(Stretch) -> Result<Need>,
    load: impl Fn(Need) -> f64,
) -> Result<StretchedNeed> {
    let mut best = StretchedNeed { stretch: fastest, need: need_in(fastest)? };
    let is_hopeless = load(best.need) > MOST_GAIN;
    for stretch in Stretch::ALL.into_iter().filter(|&stretch| stretch > fastest) {
        if load(best.need) <= 1.0 {
            break;
        }
        // A refusal is to be quick, and only the least need is of interest.
        if is_hopeless && stretch != Stretch::MOST {
            continue;
        }
        let need = need_in(stretch)?;
        if load(need) < load(best.need) {
            best = StretchedNeed { stretch, need };
        }
    }
    Ok(best)
}
